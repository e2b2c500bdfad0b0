"""Where a digit's codes lie: a Gaussian over their geometry for each sequence that many people write."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from ownhand.arrays import Floats, Ints
from ownhand.bundle import load_arrays, save_arrays
from ownhand.corpus import Sample
from ownhand.errors import InkError
from ownhand.perception.codes import Code
from ownhand.perception.filtering import step_lengths
from ownhand.perception.grouping import HEADING
from ownhand.perception.sequences import CodeModels
from ownhand.perception.structure import Structure, decompose

VERSION = 1
GUIDES = 9
"""Points at equal distances along each code, which hold its geometry."""
LEAST_WRITERS, LEAST_SAMPLES, MOST_FROM_ONE = 6, 16, 8
"""A form is a statistic over many people, never one person's digit."""
MODES = 8
"""Principal components kept of each form."""
HOOK = 0.12
"""A digit with a code shorter than this share of its height is left out: that is the tablet, not the hand."""


class Form(NamedTuple):
    digit: int
    samples: int
    codes: Ints
    lifted: Ints
    """1 for each code that starts a pen-down path."""
    mean: Floats
    """(codes, GUIDES, 2), for a digit of height 1."""
    modes: Floats
    """(MODES, codes, GUIDES, 2), each one standard deviation long."""


@dataclass(frozen=True)
class DigitModels:
    """All that the codes alone know of digits: how to score a sequence, and how to draw one."""

    sequences: CodeModels
    forms: tuple[Form, ...]

    @cached_property
    def chances(self) -> Floats:
        """Each form's probability within its digit.

        A length is drawn as the corpus has them; then a sequence of that length from the digit's
        HMM, among those that have a form; then one of that sequence's forms. This is their product.
        """
        lengths, sequences, likelihoods = Counter[tuple](), Counter[tuple](), dict[tuple, float]()
        keys = [(form.digit, len(form.codes), form.codes.tobytes()) for form in self.forms]
        for key, form in zip(keys, self.forms, strict=True):
            lengths[key[:2]] += form.samples
            sequences[key] += form.samples
            likelihoods[key] = np.exp(self.sequences.log_likelihoods(form.codes)[form.digit])
        chances = np.empty(len(keys))
        for i, (key, form) in enumerate(zip(keys, self.forms, strict=True)):
            drawn = likelihoods[key] / sum(value for other, value in likelihoods.items() if other[:2] == key[:2])
            chances[i] = lengths[key[:2]] * drawn * form.samples / sequences[key]
        digits = [form.digit for form in self.forms]
        return chances / np.bincount(digits, chances)[digits]

    def save(self, path: Path) -> None:
        digits, samples, codes, lifted, means, modes = zip(*self.forms, strict=True)
        arrays = {
            "forms": np.column_stack([digits, samples, [len(own) for own in codes]]),
            "codes": np.concatenate(codes),
            "lifted": np.concatenate(lifted),
            "means": np.concatenate(means).astype(np.float16),
            "modes": np.concatenate(modes, axis=1).astype(np.float16),
        }
        save_arrays(path, VERSION, arrays | self.sequences._asdict())

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays = load_arrays(path, VERSION)
        forms, at = [], 0
        for digit, samples, length in arrays["forms"].tolist():
            own, at = slice(at, at + length), at + length
            geometry = arrays["means"][own].astype(float), arrays["modes"][:, own].astype(float)
            forms.append(Form(digit, samples, arrays["codes"][own], arrays["lifted"][own], *geometry))
        return cls(CodeModels.from_arrays(arrays), tuple(forms))

    @classmethod
    def train(cls, digits: Sequence[Sample]) -> Self:
        sequences: list[list[Ints]] = [[] for _ in range(10)]
        found: defaultdict[tuple, defaultdict[int, list[Floats]]] = defaultdict(lambda: defaultdict(list))
        for ink, writer in digits:
            structure = decompose(ink)
            sequences[int(ink.text)].append(structure.sequence)
            if (guides := _guides(structure)) is not None:
                reach = structure.reach
                lifted = np.append(True, reach[1:, 0] != reach[:-1, 1])
                key = (int(ink.text), *map(tuple, (structure.sequence, lifted, structure.codes[:, HEADING])))
                found[key][writer].append(guides)
        forms = []
        for (digit, codes, lifted, _), writers in sorted(found.items()):
            shapes = [shape for own in writers.values() for shape in own[:MOST_FROM_ONE]]
            if len(writers) >= LEAST_WRITERS and len(shapes) >= LEAST_SAMPLES and Code.AIN not in codes:
                forms.append(Form(digit, len(shapes), np.array(codes), np.array(lifted, int), *_gaussian(shapes)))
        if missing := sorted(set(range(10)) - {form.digit for form in forms}):
            raise InkError(f"the corpus needs isolated digits by more writers, for {', '.join(map(str, missing))}")
        return cls(CodeModels.train(sequences), tuple(forms))


def _guides(structure: Structure) -> Floats | None:
    xy = structure.trace.xy
    width, height = np.ptp(xy, axis=0)
    if height <= 0.7 * width:
        return None
    guides = []
    for a, b in structure.reach:
        path = (xy[a : b + 1] - (xy.min(axis=0) + xy.max(axis=0)) / 2) / height
        along = np.append(0, np.cumsum(step_lengths(path)))
        if along[-1] < HOOK:
            return None
        guides.append([np.interp(np.linspace(0, along[-1], GUIDES), along, column) for column in path.T])
    return np.array(guides).transpose(0, 2, 1)


def _gaussian(shapes: list[Floats]) -> tuple[Floats, Floats]:
    """The mean and modes of the shapes, less the tenth that lie farthest out."""
    rows = np.array(shapes).reshape(len(shapes), -1)
    distance = np.square(rows - np.median(rows, axis=0)).sum(axis=1)
    rows = rows[distance <= np.quantile(distance, 0.9)]
    _, spread, modes = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    modes = modes[:MODES] * spread[:MODES, None] / np.sqrt(len(rows))
    return rows.mean(axis=0).reshape(shapes[0].shape), modes.reshape(MODES, *shapes[0].shape)
