"""Ink made comparable across writers and tablets: one size, upright, at equal steps, dots and bars aside."""

from dataclasses import dataclass

import numpy as np

from ownhand.arrays import Bools, Floats, Ints, kernel
from ownhand.errors import InkError
from ownhand.ink import Ink
from ownhand.ink.geometry import downstrokes, indexed, low_pass, moves, resample
from ownhand.segmentation.late import BODY, DOT, classify_strokes

STEP = 0.3
"""X-heights between frames: about 16 frames a letter."""
SMOOTHING = 0.07
"""X-heights; removes pixel steps and sensor noise but not the eye of an e."""
SIDEWAYS = 0.35
"""What sideways travel counts for in a word's size: little, as people stretch words, but a dash has no other."""

X, Y, LIFT, HEIGHT, MARKS = range(5)
"""Columns of `Frames.table`. `MARKS` starts six: dots, then bars, to the left, above and to the right."""
COLUMNS = MARKS + 6


@dataclass(frozen=True, slots=True)
class Outline:
    """All the strokes of an ink, filtered, upright and in x-heights."""

    points: Floats
    """(points, 3): x, y, and the fractional index of the ink's point that it came from."""
    bounds: Ints
    x_height: float
    """In the ink's units."""


@dataclass(frozen=True, slots=True)
class Frames:
    """What the letter models see: the body strokes in order, with one frame for each pen lift."""

    table: Floats
    """(frames, COLUMNS) float32."""
    point: Ints
    """Each frame's place in the outline; -1 for a lift."""
    kinds: Ints
    """For each stroke: BODY, DOT or BAR."""


def travel(steps: Floats) -> Floats:
    """The measure of size, for each of the pen's moves."""
    return np.abs(steps[:, 1]) + SIDEWAYS * np.abs(steps[:, 0])


def outline(ink: Ink, expected_travel: float) -> Outline:
    """Scale the ink so that the pen travels as many x-heights as its transcript predicts."""
    if not ink.stroke_count:
        raise InkError("the ink is empty")
    points = indexed(ink.xy - ink.xy[0])
    unit = (travel(moves(points, ink.bounds)).sum() or np.ptp(ink.xy, axis=0).max() or 1.0) / expected_travel
    points[:, :2] /= unit
    points, bounds = resample(points, ink.bounds, SMOOTHING)
    points = low_pass(points, bounds, 1.0)
    steps = moves(points, bounds)
    across, down = downstrokes(steps)
    # A lone character is left nearly as it is: its lean may be what tells / from |.
    lean = across / (down + 2.0)
    points[:, 0] -= lean * points[:, 1]
    steps[:, 0] -= lean * steps[:, 1]
    shrink = max(travel(steps).sum() / expected_travel, 0.2)
    points[:, :2] /= shrink
    return Outline(*resample(points, bounds, STEP), unit * shrink)


def frames(shape: Outline, eagerness: int = 1) -> Frames:
    """`eagerness` is how readily strokes are set aside as late: 0 (never), 1 or 2."""
    kinds = classify_strokes(shape.points, shape.bounds, eagerness)
    return Frames(*_tabulate(shape.points, shape.bounds, kinds), kinds)


def lifts(table: Floats) -> Bools:
    return table[:, LIFT] > 0


@kernel
def _tabulate(points: Floats, bounds: Ints, kinds: Ints) -> tuple[Floats, Ints]:
    table = np.zeros((len(points) + len(kinds), COLUMNS), np.float32)
    source = np.empty(len(table), np.int64)
    after = np.zeros(len(kinds), np.int64)
    n = 0
    for s in range(len(kinds)):
        after[s] = n
        if kinds[s] != BODY:
            continue
        if n:
            table[n, X] = (table[n - 1, X] + points[bounds[s], 0]) / 2
            table[n, Y] = (table[n - 1, Y] + points[bounds[s], 1]) / 2
            table[n, LIFT], source[n] = 1, -1
            n += 1
        for i in range(bounds[s], bounds[s + 1]):
            table[n, X], table[n, Y], source[n] = points[i, 0], points[i, 1], i
            n += 1
    for t in range(n):
        total = weight = 0.0
        for u in range(max(t - 48, 0), min(t + 49, n)):  # three letters each way
            near = 49.0 - abs(u - t) if abs(table[u, X] - table[t, X]) < 10 else 0.0
            total += near * table[u, Y]
            weight += near
        table[t, HEIGHT] = table[t, Y] - total / weight
    for s in range(len(kinds)):
        if kinds[s] == BODY:
            continue
        column = MARKS if kinds[s] == DOT else MARKS + 3
        middle = (bounds[s] + bounds[s + 1]) // 2
        for t in range(max(after[s] - 1200, 0), min(after[s] + 60, n)):
            if abs(points[middle, 1] - table[t, Y]) < 3.5:
                for side in range(3):
                    near = 1 - abs(points[middle, 0] - table[t, X] - 0.8 * (side - 1)) / 0.8
                    table[t, column + side] = max(table[t, column + side], near)
    return table[:n], source[:n]
