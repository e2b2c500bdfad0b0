"""The one type for pen strokes, from tablet to page."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from ownhand.arrays import Floats, Ints
from ownhand.errors import InkError, LimitError

MAX_POINTS = 2_000_000
"""In one ink that comes from outside: a dense page has about a tenth of this."""
MAX_VALUE = 1e15
"""Room for nanometres and for milliseconds since 1970, far from overflow when squared."""


class Stroke(NamedTuple):
    """One pen-down path, as columns of one value a point."""

    x: ArrayLike
    y: ArrayLike
    t: ArrayLike | None = None
    p: ArrayLike | None = None
    char: ArrayLike | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Ink:
    """A word, a line or a page: all its points in writing order, and where each stroke starts.

    The constructor trusts its arrays; ink from outside comes through `from_strokes`.

    >>> ink = Ink.from_strokes([Stroke(x=[0, 0], y=[0, 5]), Stroke(x=[0], y=[-2])], text="i")
    >>> ink.bounds.tolist()
    [0, 2, 3]
    """

    xy: Floats
    """(points, 2) float64 in millimetres; x runs right and y down."""
    bounds: Ints
    """(strokes + 1,) int64; stroke i is `xy[bounds[i]:bounds[i + 1]]` and is never empty."""
    text: str = ""
    t: Floats | None = None
    """Milliseconds, float64; NaN throughout a stroke that has none when others do."""
    p: Floats | None = None
    """Pressure from 0 to 1, float64; NaN as for `t`."""
    char: Ints | None = None
    """int32 index in `text` of each point's character, or -1."""

    @classmethod
    def from_strokes(cls, strokes: Iterable[Stroke], text: str = "") -> Self:
        """Check and gather strokes, leaving out those with no points. Raises `InkError`."""
        kept: list[list[Floats | None]] = []
        bounds = [0]
        for number, stroke in enumerate(strokes, 1):
            try:
                columns = _checked(stroke, len(text))
            except InkError as error:
                raise InkError(f"stroke {number}: {error}") from None
            if columns[0] is not None:
                kept.append(columns)
                bounds.append(bounds[-1] + len(columns[0]))
            if bounds[-1] > MAX_POINTS:
                raise LimitError(f"the ink has more than {MAX_POINTS:,} points")
        edges = np.array(bounds, np.int64)
        x, y, t, p = (_joined([stroke[i] for stroke in kept], edges, np.nan) for i in range(4))
        char = _joined([stroke[4] for stroke in kept], edges, -1)
        xy = np.empty((0, 2)) if x is None or y is None else np.column_stack([x, y])
        return cls(xy, edges, text, t, p, None if char is None else char.astype(np.int32))

    @property
    def stroke_count(self) -> int:
        return len(self.bounds) - 1

    @property
    def spans(self) -> list[slice]:
        """Each stroke's place in `xy`, `t`, `p` and `char`."""
        return [slice(a, b) for a, b in pairwise(self.bounds.tolist())]

    @property
    def paths(self) -> list[Floats]:
        """Each stroke's points, as views of `xy`."""
        return [self.xy[span] for span in self.spans]

    def take(self, strokes: Sequence[int] | Ints, text: str | None = None) -> "Ink":
        """Those strokes, in that order. With a new `text`, the old `char` means nothing and is dropped."""
        chosen = np.asarray(strokes, np.int64)
        sizes = self.bounds[chosen + 1] - self.bounds[chosen]
        bounds = np.concatenate([[0], np.cumsum(sizes)])
        at = np.arange(bounds[-1]) + np.repeat(self.bounds[chosen] - bounds[:-1], sizes)
        return Ink(
            self.xy[at],
            bounds,
            self.text if text is None else text,
            None if self.t is None else self.t[at],
            None if self.p is None else self.p[at],
            None if self.char is None or text is not None else self.char[at],
        )


def _checked(stroke: Stroke, characters: int) -> list[Floats | None]:
    """The stroke's columns as arrays, with None for one that is absent or empty."""
    x, y, t, p, char = columns = [_column(name, values) for name, values in zip(Stroke._fields, stroke, strict=True)]
    points = 0 if x is None else len(x)
    if y is None and points:
        raise InkError(f"x has {points} values but y has 0")
    for name, column in zip(Stroke._fields, columns, strict=True):
        if column is not None and len(column) != points:
            raise InkError(f"x has {points} values but {name} has {len(column)}")
    if p is not None and (p.min() < 0 or p.max() > 1):
        raise InkError("p must lie between 0 and 1")
    if char is not None and (char.min() < -1 or char.max() >= characters or (char % 1).any()):
        raise InkError(f"char must be -1 or an index in the text, which has {characters} characters")
    return [x, y, t, p, char]


def _column(name: str, values: ArrayLike | None) -> Floats | None:
    if values is None:
        return None
    try:
        column = np.asarray(values, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InkError(f"{name} must be a list of numbers") from None
    if column.ndim != 1:
        raise InkError(f"{name} must be a list of numbers")
    if not len(column):
        return None
    if not np.abs(column).max() <= MAX_VALUE:
        point = int(np.argmin(np.abs(column) <= MAX_VALUE))
        cause = "NaN or null" if np.isnan(column[point]) else f"beyond ±{MAX_VALUE:g}"
        raise InkError(f"{name} is {cause} at point {point + 1}")
    return column


def _joined(columns: list[Floats | None], bounds: Ints, blank: float) -> Floats | None:
    if all(column is None for column in columns):
        return None
    sizes = np.diff(bounds)
    return np.concatenate([np.full(n, blank) if c is None else c for c, n in zip(columns, sizes, strict=True)])
