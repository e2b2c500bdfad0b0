"""Joining and spacing, for each pair of characters.

Each table is a level, plus a term for the first character and one for the second, plus a little
for the pair itself, all shrunk towards a prior. A pair never seen still gets what its letters suggest.
"""

import string

import numpy as np
from numpy.typing import NDArray

from ownhand.arrays import Floats, Ints
from ownhand.characters import ALPHABET, letter_index
from ownhand.style.forms import JOIN, LIFT, Forms, cores, edges
from ownhand.style.habits import JOIN_GAP, LIFT_CHANCE, LIFT_GAP, PAIR_UNIT

_SIZE = len(ALPHABET)
_SMALL = np.array([c in string.ascii_lowercase for c in ALPHABET])
_CAPITAL = np.array([c in string.ascii_uppercase for c in ALPHABET])
_JOINABLE = (_SMALL | _CAPITAL)[:, None] & _SMALL
_BOTH_SMALL = _SMALL[:, None] & _SMALL
_NARROW = np.array([c in "1Il|!.,:;'" for c in ALPHABET])
_POINT = np.array([c in ".,:" for c in ALPHABET])
_DIGIT = np.array([c.isdigit() for c in ALPHABET])
_LARGE = _CAPITAL | _DIGIT


def pair_gaps(forms: Forms) -> tuple[Ints, Ints, Ints, Floats]:
    """For each two letters in a row: their indices in `ALPHABET`, LIFT or JOIN, and the gap.

    That is between their edges at a lift, and between their cores at a join.
    """
    table = forms.table
    (left, right), (core_left, core_right) = edges(forms), cores(forms)
    letters = np.array([letter_index(chr(code)) for code in table["character"]])
    second = 1 + np.flatnonzero((table["following"][:-1] == table["character"][1:]) & (table["previous"][1:] > 0))
    kind = table["entry"][second]
    gap = np.where(kind == JOIN, core_left[second] - core_right[second - 1], left[second] - right[second - 1])
    return letters[second - 1], letters[second], kind, gap


def fit_pairs(first: Ints, second: Ints, kind: Ints, gap: Floats) -> tuple[NDArray[np.int16], float]:
    """`Style.pairs`, and the spread of gaps at lifts about it."""
    tables = np.empty((3, _SIZE, _SIZE))
    small, lifted = _BOTH_SMALL[first, second], kind == LIFT
    share = (lifted[small].sum() + 0.5) / (small.sum() + 1)
    logits = np.where(_BOTH_SMALL, np.log(share / (1 - share)), np.where(_JOINABLE, 5.0, 12.0))
    terms = np.zeros((3, _SIZE, _SIZE))
    for _ in range(20):  # Newton steps on each kind of term in turn
        for axis, stiffness in enumerate((0.25, 0.25, 0.6)):
            chance = 1 / (1 + np.exp(-(logits + terms.sum(axis=0))[first, second]))
            slope, curve = (_totals(first, second, v, axis) for v in (lifted - chance, chance * (1 - chance)))
            terms[axis] += ((slope - stiffness * terms[axis]) / (curve + stiffness)).clip(-1, 1)
    tables[LIFT_CHANCE] = np.where(_JOINABLE, 1 / (1 + np.exp(-logits - terms.sum(axis=0))), 1)

    usual = np.median(np.append(gap[lifted & small], [0.2] * 5))
    tables[LIFT_GAP] = _additive(first[lifted], second[lifted], gap[lifted], even_gaps(usual))
    joined = kind == JOIN
    level = np.full((_SIZE, _SIZE), np.median(np.append(gap[joined], 0.6)))
    tables[JOIN_GAP] = _additive(first[joined], second[joined], gap[joined], level)
    misses = np.append(gap[lifted] - tables[LIFT_GAP][first[lifted], second[lifted]], [0.05] * 5)
    return np.rint(tables.clip(-5, 5) / PAIR_UNIT).astype(np.int16), float(np.median(np.abs(misses)))


def even_gaps(usual: float) -> Floats:
    """Gaps at lifts for a hand whose small letters are `usual` apart. Other characters must not touch."""
    apart = np.clip(usual, 0.22, 0.6) + 0.07 * (_NARROW[:, None] + 1.0 * _NARROW) + 0.08 * (_LARGE[:, None] & _LARGE)
    apart += 0.14 * (_DIGIT[:, None] & _POINT | _POINT[:, None] & _DIGIT)  # 48.50 must not pass for 4850
    return np.where(_BOTH_SMALL, usual, apart - 0.08 * (_CAPITAL[:, None] & _SMALL))


def _totals(first: Ints, second: Ints, values: Floats, axis: int) -> Floats:
    """Sums by first character (0), second character (1) or pair (2), shaped to broadcast over a table."""
    table = np.bincount(first * _SIZE + second, values, _SIZE**2).astype(float).reshape(_SIZE, _SIZE)
    return table if axis == 2 else table.sum(axis=1 - axis, keepdims=True)


def _additive(first: Ints, second: Ints, gap: Floats, prior: Floats) -> Floats:
    terms = np.zeros((3, _SIZE, _SIZE))
    for _ in range(4):
        for axis, stiffness in enumerate((3.0, 3.0, 2.0)):
            miss = (gap - (prior + terms.sum(axis=0))[first, second]).clip(-0.6, 0.6)
            count = _totals(first, second, np.ones(len(gap)), axis)
            terms[axis] += (_totals(first, second, miss, axis) - stiffness * terms[axis]) / (count + stiffness)
    # What a small letter does beside its own kind says little of how it stands beside a comma.
    own = np.stack(np.broadcast_arrays(_BOTH_SMALL | ~_SMALL[:, None], _BOTH_SMALL | ~_SMALL, True))
    return prior + (terms * own).sum(axis=0)
