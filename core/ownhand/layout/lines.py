"""Find the lines of writing on a page, from where the strokes lie and the order they came in.

Everything here is upright and in x-heights, with the page's common slope taken out.
"""

from dataclasses import dataclass, field

import numpy as np

from ownhand.arrays import Bools, Floats, Ints
from ownhand.errors import LimitError
from ownhand.ink import Ink
from ownhand.ink.geometry import moves
from ownhand.layout.document import stroke_boxes
from ownhand.segmentation.frames import outline, travel

MAX_LINES = 500
STEEPEST = 0.45
"""The tangent of the steepest page that is searched for, about 24°."""
SAME_LINE = 1.35
"""Writing whose middle is nearer than this to a line's is part of it. Lines are seldom less than 2.5 apart."""
STRAY = 2.8
"""How far above or below its line the next word may be, if it is written next."""
NEIGHBOURHOOD = 60
"""Points, about four letters: enough to average ascenders and descenders away."""
MARK_HEIGHT = -1.1
"""Where dots and bars usually lie, from the middle of their line."""


@dataclass(frozen=True, slots=True)
class Strokes:
    """A page's strokes at equal steps, with a row of measures for each."""

    shape: Ink
    low: Floats
    high: Floats
    middle: Floats
    """The mean point."""
    travel: Floats
    """As the segmenter measures it, in the unit in which the page's is what was expected."""
    x_height: float
    """In that unit, judged from the ink alone: from 0.6 to 1.6 if the expectation was right."""
    flat: Bools
    """Mostly sideways: a bar, a dash, an underline or a crossing-out."""
    marks: Bools
    """Too small or too flat to tell which line it is on by its own middle."""


@dataclass(slots=True)
class Line:
    body: list[int]
    """Strokes, as numbers in the page's ink."""
    marks: list[int] = field(default_factory=list)
    x: Floats = field(default_factory=lambda: np.empty(0))
    y: Floats = field(default_factory=lambda: np.empty(0))
    """The line's middle at each of `x`."""
    top: float = 0.0
    bottom: float = 0.0
    """The range of `y`."""

    def trace(self, strokes: Strokes) -> "Line":
        """Follow the middle of the body strokes from left to right."""
        points = strokes.shape.take(self.body).xy
        points = points[np.argsort(points[:, 0], kind="stable")]
        sums = np.append(0, np.cumsum(points[:, 1]))
        at = np.append(np.arange(0, len(points), 10), len(points) - 1)
        first, after = np.maximum(at - NEIGHBOURHOOD, 0), np.minimum(at + NEIGHBOURHOOD, len(points))
        self.x, self.y = points[at, 0], (sums[after] - sums[first]) / (after - first)
        self.top, self.bottom = float(self.y.min()), float(self.y.max())
        return self

    def offsets(self, points: Floats) -> Floats:
        """How far below the line's middle each point is."""
        return points[:, 1] - np.interp(points[:, 0], self.x, self.y)

    def distances(self, x: Floats) -> Floats:
        """How far beyond the line's ends each x is."""
        return np.maximum(0, np.maximum(self.x[0] - x, x - self.x[-1]))


def measure(ink: Ink, expected_travel: float) -> Strokes:
    """`expected_travel` is what the page's transcript predicts, which gives a first idea of the writing's size."""
    even = outline(ink, expected_travel)
    xy, starts = even.points[:, :2].copy(), even.bounds[:-1]
    steps = moves(xy, even.bounds)
    x_height = _x_height(steps[:, 1])
    # The transcript's idea is the better one unless it is plainly not this page's whole text.
    xy /= 1.0 if 0.65 < x_height < 1.55 else x_height
    xy[:, 1] -= _common_slope(xy) * xy[:, 0]
    shape = Ink(xy, even.bounds)
    low, high = stroke_boxes(shape)
    across, down = np.add.reduceat(np.abs(moves(xy, even.bounds)), starts).T
    flat = down < 0.4 * across
    marks = ((high - low).max(axis=1) < 0.65) | (flat & ((high - low)[:, 1] < 1.2))
    middle = np.add.reduceat(xy, starts) / np.diff(even.bounds)[:, None]
    return Strokes(shape, low, high, middle, np.add.reduceat(travel(steps), starts), x_height, flat, marks)


def find_lines(strokes: Strokes, by_time: bool = False) -> list[Line]:
    """The lines from top to bottom.

    `by_time` gives them in the order that they were begun, and keeps apart those that lie side by side
    or on top of one another: for columns, and for a tablet on which one place was written over.
    """
    reach = 6.0 if by_time else np.inf
    sizes = np.diff(strokes.shape.bounds)
    marks = np.flatnonzero(strokes.marks).tolist()
    lines: list[Line] = []
    # Long runs lay the lines down; a word that was added later then finds its own.
    for run in sorted(_runs(strokes, reach), key=lambda run: -sizes[run].sum()):
        points = strokes.shape.take(run).xy
        host, offset = _nearest(lines, points, reach)
        slight = sizes[run].sum() < NEIGHBOURHOOD / 2
        if by_time and host is not None and not slight and np.median(host.distances(points[:, 0])) == 0:
            host = None
        if host is not None and abs(offset) < SAME_LINE:
            host.body += run
            if not slight:
                host.trace(strokes)
        elif host is not None and slight and abs(offset) < 2.2 and not host.distances(points[:, 0]).min():
            marks += run
        elif len(lines) == MAX_LINES:
            raise LimitError(f"the page has more than {MAX_LINES} lines")
        else:
            lines.append(Line(run).trace(strokes))
    if lines:
        _give_marks(strokes, lines, np.array(sorted(marks), np.int64))
    return sorted(lines, key=lambda line: min(line.body)) if by_time else _top_to_bottom(lines)


def _x_height(falls: Floats) -> float:
    """Much of the pen's way down is in short letters' downstrokes, which span the x-height."""
    down = falls > 0
    starts = np.flatnonzero(down & ~np.roll(down, 1))
    if len(starts) < 20:
        return 1.0
    heights = np.sort(np.add.reduceat(falls * down, starts))
    return float(heights[np.searchsorted(heights.cumsum(), 0.3 * heights.sum())])


def _common_slope(xy: Floats) -> float:
    """The slope at which the points fall into the sharpest rows."""
    x, y = xy[:: len(xy) // 20_000 + 1].T
    if np.ptp(x) < 15:
        return 0.0
    slopes = np.linspace(-STEEPEST, STEEPEST, 91)
    rows = (np.unique(np.floor((y - slope * x) / 0.7), return_counts=True)[1] for slope in slopes)
    return float(slopes[np.argmax([(counts**2).sum() for counts in rows])])


def _runs(strokes: Strokes, reach: float) -> list[list[int]]:
    """Body strokes that followed one another along one line."""
    runs: list[list[int]] = []
    level = front = weight = 0.0
    sizes = np.diff(strokes.shape.bounds)
    for stroke in np.flatnonzero(~strokes.marks).tolist():
        (left, top), (right, bottom), y = strokes.low[stroke], strokes.high[stroke], strokes.middle[stroke, 1]
        on_level = abs(y - level) < 1 or (abs(y - level) < 1.7 and top < level + 0.2 and bottom > level - 0.2)
        if runs and not on_level:
            # A new line starts further left. A hand that goes on to the right has only strayed, or made a tail.
            last = runs[-1][-1]
            beside = left > strokes.low[last, 0] - 1 and top < strokes.high[last, 1] and bottom > strokes.low[last, 1]
            on_level = (left > front or (beside and right > front - 1)) and abs(y - level) < STRAY
            weight = min(weight, NEIGHBOURHOOD / 4)
        if not (runs and on_level and right > front - 5 and left < front + min(reach, 12)):
            runs.append([])
            front, weight = right, 0.0
        runs[-1].append(stroke)
        weight = min(weight, NEIGHBOURHOOD) + sizes[stroke]
        level, front = level + (y - level) * sizes[stroke] / weight, max(front, right)
    return runs


def _nearest(lines: list[Line], points: Floats, reach: float) -> tuple[Line | None, float]:
    """The line that the points are most nearly on, and their offset from it where the two come closest."""
    best, least = None, np.inf
    top, bottom = points[:, 1].min() - 4, points[:, 1].max() + 4
    for line in lines:
        if line.bottom < top or line.top > bottom:
            continue
        distances = line.distances(points[:, 0])
        offset = float(line.offsets(points[distances <= distances.min() + 8]).mean())
        if distances.min() < reach and abs(offset) < abs(least):
            best, least = line, offset
    return best, least


def _give_marks(strokes: Strokes, lines: list[Line], marks: Ints) -> None:
    """A mark is on the line that was being written at the time, if it can be; else it is a late dot or bar."""
    middle = strokes.middle[marks]
    offsets = np.array([line.offsets(middle) for line in lines])
    beyond = np.array([line.distances(middle[:, 0]) for line in lines])
    costs = np.abs(offsets - MARK_HEIGHT) + 0.3 * np.maximum(beyond - 2, 0)
    owner = np.full(len(strokes.marks), -1)
    for number, line in enumerate(lines):
        owner[line.body] = number
    bodies, each = np.flatnonzero(owner >= 0), np.arange(len(marks))
    after = np.searchsorted(bodies, marks)
    for neighbour in (bodies[np.maximum(after - 1, 0)], bodies[np.minimum(after, len(bodies) - 1)]):
        near = (strokes.low[neighbour, 0] - 4 < middle[:, 0]) & (middle[:, 0] < strokes.high[neighbour, 0] + 4)
        possible = np.abs(offsets[owner[neighbour], each] + 0.5) < 2
        costs[owner[neighbour], each] -= possible * np.where(near & (np.abs(neighbour - marks) < 6), 2.5, 0.2)
    for mark, number, cost in zip(marks.tolist(), costs.argmin(axis=0), costs.min(axis=0), strict=True):
        if cost < 3:
            lines[number].marks.append(mark)


def _top_to_bottom(lines: list[Line]) -> list[Line]:
    """By their heights at the left margin, since lines that slope may fan out to the right."""
    if not lines:
        return lines
    x = float(np.median([line.x[0] for line in lines]))
    return sorted(lines, key=lambda line: float(np.interp(x, line.x, line.y)))
