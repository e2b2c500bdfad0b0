"""Where on a ligature to cut.

The models find the stroke that joins two letters, but leave most of its rise with the first.
People who label ink cut lower, and midway between the letters. Such a cut also lets any letter's
tail fit any other's head.
"""

import numpy as np

from ownhand.arrays import Floats, Ints, kernel
from ownhand.characters import ALPHABET
from ownhand.segmentation.frames import HEIGHT, LIFT, STEP, X, Y

LEAVE_HIGH = np.array([c in "obvwOQVW" for c in ALPHABET])
"""The last rise of these letters is their own."""
LEAVE_DEEP = np.array([c in "fgjqyzGJYZ" for c in ALPHABET])
"""The ligature of these starts where their loop is back at the baseline."""
TOWARDS_FOOT = 0.25
"""How far a cut moves to the frame after the foot of its ligature."""
BASELINE = 0.7
"""X-heights below the mean height of the writing."""
REACH = 6
"""Frames each way from a cut, to the ink that stands for each letter."""
TOWARDS_MIDDLE = 0.6
"""How far a cut moves to the middle between the letters, on a level ligature."""
USUAL_RISE, DOWN_THE_RISE = 0.5, 0.6
"""The sine of a ligature's slope, and the frames that a cut moves back for each unit beyond it."""
MOST_SHIFT = 2.0
"""Frames."""


def settle_cuts(table: Floats, spans: Ints, characters: Ints) -> Floats:
    """For each level but the first, the fractional frame at which it starts."""
    return _settle(table, spans, LEAVE_HIGH[characters], LEAVE_DEEP[characters])


@kernel
def _settle(table: Floats, spans: Ints, leave_high: Ints, leave_deep: Ints) -> Floats:
    cuts = spans[1:, 0] - 0.5
    for level in range(len(cuts)):
        first, found, end = spans[level, 0], spans[level + 1, 0], spans[level + 1, 1]
        if spans[level, 1] != found or found - first < 2 or end - found < 2:
            continue
        cut = cuts[level] if leave_high[level] else _lowered(table, first, found, leave_deep[level])
        cut = _centred(table, first, cut, end)
        for t in range(max(int(min(cut, found - 0.5)), first + 1), min(int(max(cut, found - 0.5)) + 2, end - 1)):
            if table[t, LIFT]:  # A cut beside a pen lift belongs on it.
                cut = t
        cuts[level] = cut
    return cuts


@kernel
def _lowered(table: Floats, first: int, found: int, deep: bool) -> float:
    """The cut before frame `found`, moved towards the foot of the rise that leads to it."""
    top = found
    while top > max(first + 1, found - 2) and table[top - 1, Y] <= table[top, Y]:
        top -= 1
    foot = top
    while (
        foot > first + 1
        and table[foot - 1, Y] > table[foot, Y]
        and table[foot, X] - table[foot - 1, X] > -0.3 * STEP
        and not table[foot - 1, LIFT]
    ):
        foot -= 1
    cut = found - 0.5
    if foot == top:
        return cut
    while deep and foot < found - 1 and table[foot, HEIGHT] > BASELINE:
        foot += 1
    return cut + TOWARDS_FOOT * (foot + 1 - cut)


@kernel
def _centred(table: Floats, first: int, cut: float, end: int) -> float:
    """The cut, moved away from the letter that it stands nearer to. The two fill frames `first:end`."""
    middle = (_at(table, max(cut - REACH, first), X) + _at(table, min(cut + REACH, end - 1), X)) / 2
    rise = (_at(table, cut - 0.5, Y) - _at(table, cut + 0.5, Y)) / STEP
    shift = TOWARDS_MIDDLE * (middle - _at(table, cut, X)) / STEP - DOWN_THE_RISE * (rise - USUAL_RISE)
    return min(max(cut + min(max(shift, -MOST_SHIFT), MOST_SHIFT), first + 0.5), end - 1.5)


@kernel
def _at(table: Floats, frame: float, column: int) -> float:
    before = min(int(frame), len(table) - 2)
    return float(table[before, column] + (frame - before) * (table[before + 1, column] - table[before, column]))
