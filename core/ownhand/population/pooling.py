"""Pooled letter forms. Each is the mean of like writings by several people, so none is anybody's ink."""

import string
from dataclasses import dataclass
from typing import Self

import numpy as np

from ownhand.arrays import Bools, Floats, Ints
from ownhand.characters import ALPHABET, DOTTED, named
from ownhand.errors import InkError
from ownhand.ink.geometry import low_pass, moves, resample
from ownhand.perception.classifier import Classifier
from ownhand.population.drawn import GLYPHS
from ownhand.population.legibility import doubts
from ownhand.population.writers import Writer
from ownhand.style.forms import DOT, JOIN, LATE, POOLED, Forms
from ownhand.style.kinship import by_character, distances, nearest, sketches, stroke_plans
from ownhand.style.landmarks import FINE_STEP, in_pieces
from ownhand.style.shapes import Pull, fit_shapes

LEAST_WRITERS, WRITERS = 5, 8
"""In one pooled form."""
FORMS_PER_LETTER, FORMS_PER_SIGN = 10, 3
CANDIDATES, POOL = 60, 1200
"""Writings of a character in one context that are tried as a centre, and that are searched for its kin."""
OUTSIDER = 0.06
"""X-heights added to the distance of a writing by someone outside the family."""
DOUBT = 0.12
"""X-heights of distance that one unit of the segmenter's doubt counts as."""
READ_BACK, MISREAD = 24, 0.1
"""The tightest groups whose means are read back, and the x-heights that one unit of that doubt counts as."""
SKIMPED = 0.5
"""X-heights, times the share by which a path is shorter than usual: writings that skimp their loops look most alike."""
_LEAVE_HIGH = [ord(c) for c in "obvw"]


@dataclass(frozen=True)
class Pool:
    """Every writer's forms together."""

    forms: Forms
    writer: Ints
    marks: Floats
    plans: Ints
    lengths: Floats
    contexts: Ints
    """Entered free, by a low join or by a high one; left free or by a join."""
    reader: Classifier

    @classmethod
    def of(cls, writers: list[Writer], reader: Classifier) -> Self:
        forms = Forms.joined([writer.forms for writer in writers])
        table = forms.table
        entry = (table["entry"] == JOIN) * (1 + np.isin(table["previous"], _LEAVE_HIGH))
        writer = np.repeat(np.arange(len(writers)), [len(writer.forms) for writer in writers])
        lengths = np.bincount(forms.owners, np.hypot(*moves(forms.points, forms.stroke_bounds).T)).astype(float)
        contexts = 2 * entry + (table["exit"] == JOIN)
        return cls(forms, writer, sketches(forms), stroke_plans(forms), lengths, contexts, reader)


def pool_forms(pool: Pool, family: Bools, joining: float, rng: np.random.Generator) -> Forms:
    """A full set of forms typical of some writers, `family`, who join that share of their letters."""
    groups = []
    for members in by_character(pool.forms):
        character = chr(pool.forms.table["character"][members[0]])
        if character in GLYPHS:
            continue
        if character in DOTTED:
            members = members[pool.plans[members] == 10_001]
        if character in string.ascii_lowercase:
            entry = np.array([1 - joining * 0.8, joining * 0.6, joining * 0.2])
            shares = np.outer(entry, [1 - joining * 0.8, joining * 0.8]).ravel()
            quotas = np.ceil(FORMS_PER_LETTER * shares * (0.5 + joining / 2) - 0.01).astype(int)
        else:
            quotas = np.array([FORMS_PER_SIGN])
        model = None
        for context in np.argsort(-quotas, kind="stable")[: np.count_nonzero(quotas)]:
            found = _typical(pool, members[pool.contexts[members] == context], family, model, quotas[context], rng)
            model = found[0][0] if found and model is None else model
            groups += found
    forms = _averaged(pool.forms, groups) if groups else pool.forms.take(np.empty(0, np.int64))
    if lacking := "".join(c for c in ALPHABET if c not in GLYPHS and ord(c) not in forms.table["character"]):
        raise InkError(f"the corpus needs {LEAST_WRITERS} writers who write alike each of {named(lacking)}")
    return forms.with_columns(subclass=nearest(forms, 1, 0)[1], origin=POOLED, sample=-1, position=0, cost=0)


def _typical(
    pool: Pool, members: Ints, family: Bools, model: int | None, count: int, rng: np.random.Generator
) -> list[Ints]:
    """Up to `count` tight groups of writings, each by different writers, and near `model` if there is one."""
    inside = family[pool.writer[members]]
    members = members[np.argsort(rng.random(len(members)) - inside)[:POOL]]
    penalty = OUTSIDER * ~family[pool.writer[members]] + DOUBT * pool.forms.table["cost"][members]
    penalty += SKIMPED * (1 - pool.lengths[members] / np.median(np.append(pool.lengths[members], 1))).clip(0)
    tried = members[: np.clip(inside.sum(), 12, CANDIDATES)]
    apart = distances(pool.marks[tried], pool.marks[members]) + penalty
    apart[pool.plans[tried, None] != pool.plans[members]] = np.inf
    scored = []
    for index, row in enumerate(apart):
        row[index] = 0
        order = np.argsort(row, kind="stable")[: min(np.isfinite(row).sum(), 12 * WRITERS)]
        kin = order[np.sort(np.unique(pool.writer[members[order]], return_index=True)[1])][:WRITERS]
        if len(kin) >= LEAST_WRITERS:
            scored.append((row[kin[1:]].mean() + penalty[index] + 0.1 * (WRITERS - len(kin)), members[kin]))
    scored = sorted(scored, key=lambda item: item[0])[:READ_BACK]
    if scored:
        misread = doubts(_averaged(pool.forms, [kin for _, kin in scored]), pool.reader)
        scored = [(score + MISREAD * doubt, kin) for (score, kin), doubt in zip(scored, misread, strict=True)]
    groups: list[Ints] = []
    while scored and len(groups) < count:
        centres = np.array([kin[0] for _, kin in scored])
        cost = np.array([score + 0.02 * sum(np.isin(kin, taken).sum() for taken in groups) for score, kin in scored])
        if model is not None:
            cost += 0.5 * distances(pool.marks[centres], pool.marks[[model]])[:, 0]
        groups.append(scored.pop(int(cost.argmin()))[1])
        model = groups[0][0] if model is None else model
    return groups


def _averaged(forms: Forms, groups: list[Ints]) -> Forms:
    """Each group's mean and modes. The first mean is redrawn evenly and matched again, which sharpens it."""
    members = forms.take(np.concatenate(groups))
    neighbours = np.full((len(groups), WRITERS), -1)
    sizes = np.array([len(group) for group in groups])
    neighbours[np.arange(WRITERS) < sizes[:, None]] = len(groups) + np.arange(len(members))
    means = forms.take(np.array([group[0] for group in groups]))
    for kin in (neighbours[:, 1:], neighbours):
        means = _redrawn(fit_shapes(Forms.joined([means, members]), np.ascontiguousarray(kin), Pull(1, 1, 0.6)))
    return fit_shapes(Forms.joined([means, members]), neighbours, Pull(0, 0, 2.5)).with_columns(
        entry_turn=0, exit_turn=0
    )


def _redrawn(forms: Forms) -> Forms:
    strokes = forms.stroke_bounds
    fine, bounds = resample(forms.points, strokes, FINE_STEP)
    points, flags, bounds = in_pieces(low_pass(fine, bounds, 1.8), bounds)
    flags |= np.repeat(forms.flags[strokes[:-1]] & (LATE | DOT), np.diff(bounds))
    sized = forms.with_columns(size=np.bincount(forms.owners[strokes[:-1]], np.diff(bounds)))
    return Forms.rigid(sized.table, points, flags)
