"""The built-in styles: families of like writers, each pooled into one hand and given a character of its own."""

import string
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ownhand.arrays import Bools, Floats
from ownhand.characters import ALPHABET
from ownhand.files import replacing
from ownhand.motion import Motion
from ownhand.perception.classifier import Classifier
from ownhand.population.borrowing import extra_forms
from ownhand.population.pooling import Pool, pool_forms
from ownhand.population.proportions import Build, among, dotted_in_place, levelled, measure_build, rebuilt
from ownhand.population.writers import Writer
from ownhand.style.builtin import FOLDER, LISTING
from ownhand.style.forms import JOIN, Forms
from ownhand.style.habits import JOIN_GAP, LIFT_CHANCE, LIFT_GAP, PAIR_UNIT, Habits
from ownhand.style.model import Style
from ownhand.style.pairs import even_gaps, fit_pairs

PRINT, MIXED, CURSIVE = range(3)
BANDS = (0.15, 0.72)
"""Shares of joined letters that divide the three."""
JOINING = (0.0, 0.5, 1.0)
LEAST_JOIN_GAP = 0.4
"""X-heights."""
LEGIBLE = (0.45, 0.7, 0.75)
"""The share of each band's writers, the easiest to read, who form its families."""


class Design(NamedTuple):
    band: int
    slant: float
    width: float
    """Against the family's own."""
    ascender: float
    descender: float
    gap: float
    """Between two small letters at a lift."""


DESIGNS = {
    "everyday": Design(MIXED, 0.14, 1.08, 2.0, 1.1, 0.2),
    "print": Design(PRINT, 0.0, 1.05, 1.9, 0.9, 0.27),
    "print-round": Design(PRINT, -0.04, 1.2, 1.6, 0.75, 0.25),
    "print-narrow": Design(PRINT, 0.08, 0.88, 2.2, 1.1, 0.23),
    "print-italic": Design(PRINT, 0.33, 1.0, 2.0, 1.1, 0.26),
    "casual": Design(MIXED, 0.06, 1.15, 1.75, 0.95, 0.2),
    "backhand": Design(MIXED, -0.2, 1.05, 1.9, 1.0, 0.2),
    "brisk": Design(MIXED, 0.36, 1.1, 2.15, 1.25, 0.2),
    "cursive": Design(CURSIVE, 0.25, 1.1, 2.15, 1.25, 0.15),
    "cursive-upright": Design(CURSIVE, 0.0, 1.1, 1.95, 1.1, 0.15),
    "cursive-wide": Design(CURSIVE, 0.16, 1.28, 1.9, 1.1, 0.18),
    "cursive-formal": Design(CURSIVE, 0.48, 1.08, 2.4, 1.45, 0.15),
}
"""The first is the default."""


def build_styles(writers: list[Writer], reader: Classifier, progress: Callable[[float], None]) -> dict[str, Style]:
    pool, rng = Pool.of(writers, reader), np.random.default_rng(0)
    families = _families(pool, writers)
    styles: dict[str, Style] = {}
    for name, design in DESIGNS.items():
        progress(len(styles) / len(DESIGNS))
        forms = pool_forms(pool, families[name], JOINING[design.band], rng)
        styles[name] = _style(forms, design, [w for w, inside in zip(writers, families[name], strict=True) if inside])
    return styles


def save_styles(styles: dict[str, Style], models: Path) -> None:
    (models / FOLDER).mkdir(parents=True, exist_ok=True)
    files = {f"{name}.style": style.to_bytes() for name, style in styles.items()}
    for name, data in (files | {LISTING: "".join(f"{name}\n" for name in styles).encode()}).items():
        with replacing(models / FOLDER / name) as file:
            file.write(data)


def _families(pool: Pool, writers: list[Writer]) -> dict[str, Bools]:
    """Cluster each band's writers by the mean shapes of their small letters; match families to designs by slant."""
    from sklearn.cluster import KMeans

    small = among(pool.forms, string.ascii_lowercase)
    counts = np.zeros((len(writers), 26))
    totals = np.zeros((len(writers), 26, pool.marks.shape[1]))
    at = pool.writer[small], pool.forms.table["character"][small] - ord("a")
    np.add.at(counts, at, 1)
    np.add.at(totals, at, pool.marks[small])
    joining = np.array([np.mean(np.append(writer.gaps[2] == JOIN, 0)) for writer in writers])
    doubts, slants = np.array([(writer.doubt, writer.habits.slant) for writer in writers]).T
    prolific = (counts > 0).sum(axis=1) >= 20
    families: dict[str, Bools] = {}
    for band in (PRINT, MIXED, CURSIVE):
        names = sorted((name for name in DESIGNS if DESIGNS[name].band == band), key=lambda n: DESIGNS[n].slant)
        inside = prolific & (np.digitize(joining, BANDS) == band)
        if inside.sum() < 3 * len(names):  # too few to tell apart
            families |= dict.fromkeys(names, inside if inside.any() else counts.sum(axis=1) > 0)
            continue
        inside &= doubts <= np.quantile(doubts[inside], LEGIBLE[band])
        usual = totals[inside].sum(axis=0) / counts[inside].sum(axis=0).clip(1)[:, None]
        shapes: Floats = (totals[inside] + usual) / (counts[inside, :, None] + 1)
        clusters = KMeans(len(names), n_init=10, random_state=0).fit(shapes.reshape(len(shapes), -1))
        # Equal shares of the band, nearest each centre, so that no family is a handful of oddities.
        ranks = clusters.transform(shapes.reshape(len(shapes), -1))
        ranks = (ranks - ranks.mean(axis=1, keepdims=True)).argsort(axis=0).argsort(axis=0)
        members = np.zeros((len(names), len(writers)), bool)
        members[:, inside] = np.ceil(inside.sum() / len(names)) > ranks.T
        families |= zip(names, sorted(members, key=lambda family: slants[family].mean()), strict=True)
    return families


def _style(forms: Forms, design: Design, family: list[Writer]) -> Style:
    before = measure_build(forms)
    build = Build(
        design.width * before.width, design.ascender, design.descender, min(design.ascender, 2.2), before.roundness
    )
    pairs, _ = fit_pairs(*(np.concatenate(column) for column in zip(*(w.gaps for w in family), strict=True)))
    # Many in the corpus were asked to keep their letters apart, so only the pattern of their gaps is kept.
    pattern = PAIR_UNIT * (pairs[LIFT_GAP, :26, :26] - np.median(pairs[LIFT_GAP, :26, :26]))
    pairs[LIFT_GAP] = (
        even_gaps(design.gap) + np.pad(0.4 * pattern.clip(-0.2, 0.15), (0, len(ALPHABET) - 26))
    ) / PAIR_UNIT
    pairs[JOIN_GAP] = np.maximum(pairs[JOIN_GAP], LEAST_JOIN_GAP / PAIR_UNIT)
    # A family's members lift in different places; one hand would be surer of its own.
    lift = PAIR_UNIT * pairs[LIFT_CHANCE]
    pairs[LIFT_CHANCE] = (1 if design.band == PRINT else lift**2 / (lift**2 + (1 - lift) ** 2)) / PAIR_UNIT
    habits = {name: np.median([asdict(w.habits)[name] for w in family]) for name in asdict(Habits())}
    # Spreads measured over a family would hold its members' differences too.
    habits |= {name: value for name, value in asdict(Habits()).items() if name.endswith(("spread", "slope", "drift"))}
    habits |= {"slant": design.slant, "gap_spread": 0.03, "word_gap": 0.75 * (build.width + 1) + design.gap}
    everything = Forms.joined([dotted_in_place(levelled(rebuilt(forms, before, build), build)), extra_forms(build)])
    return Style(everything.packed(), pairs, Habits.within_range(**habits), Motion())
