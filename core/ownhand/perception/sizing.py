"""How large writing is, and where its lines are, when there is no transcript to say."""

import numpy as np

from ownhand.arrays import Floats, Ints, kernel
from ownhand.ink import Ink
from ownhand.ink.geometry import moves
from ownhand.perception.filtering import measure
from ownhand.segmentation.frames import travel

TREMOR = 0.1
"""A reversal of the pen by less than this share of the writing's height is no swing."""


@kernel
def _swings(y: Floats, bounds: Ints, least: float) -> Floats:
    """The height of each run of the pen up or down."""
    found, count = np.empty(len(y)), 0
    for s in range(len(bounds) - 1):
        start = extreme = y[bounds[s]]
        for i in range(bounds[s] + 1, bounds[s + 1] + 1):
            ended = i == bounds[s + 1]
            if not ended and ((y[i] - extreme) * (extreme - start) > 0 or extreme == start):
                extreme = y[i]
            elif ended or abs(y[i] - extreme) > least:
                if abs(extreme - start) > least:
                    found[count], count = abs(extreme - start), count + 1
                start, extreme = extreme, y[min(i, len(y) - 1)]
    return found[:count]


def guess_travel(ink: Ink) -> float:
    """The pen's travel in x-heights, which is how the segmenter is told the size. Most swings are an x-height."""
    xy = np.ascontiguousarray(ink.xy, np.float64)
    size = measure(xy, ink.bounds)[0]
    swings = _swings(xy[:, 1].copy(), ink.bounds, TREMOR * size)
    # Fitted on words and lines, where it is within a quarter two times in three.
    x_height = 0.85 * np.exp(np.log(swings).mean()) ** 0.7 * size**0.3 if len(swings) else size
    return max(float(travel(moves(xy, ink.bounds)).sum() / x_height), 1.0)


def lines_of(ink: Ink) -> list[Ints]:
    """The strokes of each line, from top to bottom."""
    whole: list[Ints] = [np.arange(ink.stroke_count)]
    xy = np.ascontiguousarray(ink.xy, np.float64)
    if ink.stroke_count < 4 or np.ptp(xy[:, 1]) < 2.5 * measure(xy, ink.bounds)[0]:
        return whole
    from ownhand.layout import lines

    strokes = lines.measure(ink, guess_travel(ink))
    found = lines.find_lines(strokes)
    sizes = np.diff(strokes.shape.bounds)
    if sum(sizes[line.body].sum() > lines.NEIGHBOURHOOD / 2 for line in found) < 2:
        return whole
    return [np.sort(line.body + line.marks) for line in found]
