"""Where on a ligature to cut.

The models find the stroke that joins two letters, but leave most of its rise with the first.
People who label ink cut lower, and a low cut also lets any letter's tail fit any other's head.
"""

import numpy as np

from ownhand.arrays import Floats, Ints, kernel
from ownhand.characters import ALPHABET
from ownhand.segmentation.frames import HEIGHT, LIFT, STEP, X, Y

LEAVE_HIGH = np.array([c in "obvw" for c in ALPHABET])
"""The last rise of these letters is their own."""
LEAVE_DEEP = np.array([c in "fgjqyzGJYZ" for c in ALPHABET])
"""The ligature of these starts where their loop is back at the baseline."""
TOWARDS_FOOT = 0.45
"""How far a cut moves to the frame after the foot of its ligature."""
BASELINE = 0.7
"""X-heights below the mean height of the writing."""


def settle_cuts(table: Floats, spans: Ints, characters: Ints) -> Floats:
    """For each level but the first, the fractional frame at which it starts."""
    return _settle(table, spans, LEAVE_HIGH[characters], LEAVE_DEEP[characters])


@kernel
def _settle(table: Floats, spans: Ints, leave_high: Ints, leave_deep: Ints) -> Floats:
    cuts = spans[1:, 0] - 0.5
    for level in range(len(cuts)):
        first, cut, end = spans[level, 0], spans[level + 1, 0], spans[level + 1, 1]
        if spans[level, 1] != cut or cut - first < 2 or end - cut < 2:
            continue
        top = cut
        while top > max(first + 1, cut - 2) and table[top - 1, Y] <= table[top, Y]:
            top -= 1
        foot = top
        while (
            foot > first + 1
            and table[foot - 1, Y] > table[foot, Y]
            and table[foot, X] - table[foot - 1, X] > -0.3 * STEP
            and not table[foot - 1, LIFT]
        ):
            foot -= 1
        if foot < top and not leave_high[level]:
            while leave_deep[level] and foot < cut - 1 and table[foot, HEIGHT] > BASELINE:
                foot += 1
            cuts[level] += TOWARDS_FOOT * (foot + 1 - cuts[level])
        for t in range(max(int(cuts[level]) - 1, first + 1), min(cut + 2, end - 1)):
            if table[t, LIFT]:  # A cut beside a pen lift belongs on it.
                cuts[level] = t
    return cuts
