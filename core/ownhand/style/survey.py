"""Taking one person's samples apart into letters and habits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ownhand.errors import InkError, OwnhandError
from ownhand.ink import Ink
from ownhand.segmentation import Segmented, segment
from ownhand.segmentation.model import LetterModels
from ownhand.style.cutting import cut_forms
from ownhand.style.forms import Forms
from ownhand.style.habits import Habits
from ownhand.style.observing import observe_habits
from ownhand.style.pairs import fit_pairs, pair_gaps
from ownhand.style.report import Rejected
from ownhand.style.ruling import find_rules
from ownhand.style.runs import find_runs

Sample = Ink | Segmented | OwnhandError
"""An error stands for an item that could not be read, as `read_inks` gives it."""
MISMATCH = "the ink does not look like its transcript"


@dataclass(frozen=True)
class Survey:
    letters: Forms
    """Every letter of the usable words, as cut. `cost` is the segmenter's doubt."""
    pairs: NDArray[np.int16]
    habits: Habits
    inks: list[Ink]
    """The samples that were used."""
    x_heights: list[float]
    """Of each of those, in its own units."""
    words: int
    rejected: list[Rejected]


def survey(
    samples: Sequence[Sample],
    progress: Callable[[float], None] = lambda done: None,
    models: LetterModels | None = None,
) -> Survey:
    usable, rejected = _segmented(samples, progress, models)
    runs = find_runs(usable.items())
    if runs is None:
        raise nothing_usable(rejected)
    rules = find_rules(runs)
    letters = cut_forms(runs, rules)
    pairs, gap_spread = fit_pairs(*pair_gaps(letters))
    habits = observe_habits(runs, rules, letters, gap_spread)
    numbers, first_letters = np.unique(runs.letters["sample"], return_index=True)
    x_heights = rules.line[runs.word[first_letters], 2].tolist()
    return Survey(letters, pairs, habits, [usable[n].ink for n in numbers], x_heights, len(rules.letters), rejected)


def _segmented(
    samples: Sequence[Sample], progress: Callable[[float], None], models: LetterModels | None
) -> tuple[dict[int, Segmented], list[Rejected]]:
    usable, rejected = {}, []
    for number, sample in enumerate(samples):
        progress(number / len(samples))
        if isinstance(sample, OwnhandError):
            rejected.append(Rejected(number, "", str(sample)))
            continue
        ink = sample if isinstance(sample, Ink) else sample.ink
        try:
            cut = segment(sample, models) if isinstance(sample, Ink) else sample
        except OwnhandError as error:
            rejected.append(Rejected(number, ink.text, str(error)))
            continue
        if ink.char is not None and (ink.char >= 0).any():
            cut = replace(cut, ink=ink)
        words = cut.words
        # Where most of a line is wrong, its few good-looking words are chance.
        unlike = [word for word in words if not word.matches]
        if 2 * len(unlike) > len(words):
            rejected.append(Rejected(number, ink.text, MISMATCH))
        else:
            rejected += [Rejected(number, ink.text[word.start : word.end], MISMATCH) for word in unlike]
            usable[number] = cut
    return usable, rejected


def nothing_usable(rejected: list[Rejected]) -> InkError:
    if not rejected:
        return InkError("there are no letters to learn from")
    return InkError(f"no word can be learned from; sample {rejected[0].sample + 1}: {rejected[0].reason}")
