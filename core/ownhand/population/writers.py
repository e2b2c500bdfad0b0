"""The corpus's writers, each taken apart as a person's samples are."""

import string
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ownhand.arrays import Floats, Ints
from ownhand.characters import ALPHABET, EXTENTS
from ownhand.corpus import Sample
from ownhand.errors import InkError
from ownhand.ink import Ink
from ownhand.population.proportions import among
from ownhand.segmentation import Segmented
from ownhand.segmentation.model import LetterModels
from ownhand.style.forms import DOT, JOIN, LATE, Forms
from ownhand.style.habits import Habits
from ownhand.style.pairs import pair_gaps
from ownhand.style.quality import select_forms
from ownhand.style.survey import survey

PER_CHARACTER = 8
"""A writer's samples are taken while they have a character that is short of this many."""
MOST_LETTERS = 900
_FLAT = {".": 0.13, "-": 0.75, "_": 1.3, "~": 1.05, "=": 0.95}
"""Characters that are sized by their width, in x-heights."""


@dataclass(frozen=True)
class Writer:
    forms: Forms
    habits: Habits
    gaps: tuple[Ints, Ints, Ints, Floats]
    """As `pair_gaps` gives them."""
    doubt: float
    """The segmenter's mean, over their small letters: low for a legible hand."""


def survey_writers(corpus: Sequence[Sample], models: LetterModels, progress: Callable[[float], None]) -> list[Writer]:
    inks: dict[int, list[Ink]] = defaultdict(list)
    for index in np.random.default_rng(0).permutation(len(corpus)):
        if not corpus[index].held_out:
            inks[corpus[index].writer].append(corpus[index].ink)
    writers = []
    for done, samples in enumerate(inks.values()):
        progress(done / len(inks))
        with suppress(InkError):
            found = survey(_covering(samples), models=models)
            small = among(found.letters, string.ascii_lowercase)
            doubt = float(np.mean(np.append(found.letters.table["cost"][small], 1)))
            forms = select_forms(found.letters.take(among(found.letters, ALPHABET)))
            if len(forms):
                writers.append(Writer(_standard(forms), found.habits, pair_gaps(found.letters), doubt))
    return writers


def _covering(inks: list[Ink]) -> list[Ink | Segmented]:
    seen: Counter[str] = Counter()
    chosen: list[Ink | Segmented] = []
    for ink in inks:
        # A small letter written by itself shows neither its size nor how it stands in a word.
        isolated = len(ink.text) == 1
        if isolated and (ink.text.islower() or seen[ink.text] >= 2):
            continue
        if isolated or (seen.total() < MOST_LETTERS and min(seen[c] for c in ink.text) < PER_CHARACTER):
            seen.update(ink.text)
            chosen.append(ink)
    return chosen


def _standard(forms: Forms) -> Forms:
    """Capitals, digits and signs stand apart and at their usual height, whatever they were written beside."""
    small = among(forms, string.ascii_lowercase)
    forms = forms.take(small | ((forms.table["entry"] != JOIN) & (forms.table["exit"] != JOIN)))
    if not len(forms):
        return forms
    small, everywhere = among(forms, string.ascii_lowercase)[forms.owners], np.ones(len(forms.flags), bool)
    (left, right), (top, bottom) = (forms.extent(axis, everywhere) for axis in forms.points.T)
    characters = [chr(code) for code in forms.table["character"]]
    low, high = np.array([EXTENTS[c] for c in characters]).T
    width = np.array([_FLAT.get(c, 0) for c in characters])
    scale = np.where(
        width > 0, width / np.maximum(right - left, bottom - top).clip(0.01), (high - low) / (bottom - top).clip(0.1)
    )
    centre, wanted = np.column_stack([left + right, top + bottom]) / 2, np.column_stack([0 * low, -(low + high) / 2])
    placed = (forms.points - centre[forms.owners]) * scale[forms.owners, None] + wanted[forms.owners]
    flags = np.where(small, forms.flags, forms.flags & ~np.uint8(LATE | DOT))
    return replace(forms, points=np.where(small[:, None], forms.points, placed), flags=flags)
