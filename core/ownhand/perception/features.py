"""What the character networks see of one character: two views of it, whose errors differ.

The picture knows nothing of the order and direction of writing, so it reads a digit that is drawn
backwards. The movement has the pen's path and the geometry of its perceptual codes, so it tells
apart shapes that only look alike.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ownhand.arrays import Floats, Ints, kernel
from ownhand.perception.codes import Code
from ownhand.perception.filtering import step_lengths
from ownhand.perception.grouping import CODE, FIRST, STOP, shape_codes

_FINE, _COARSE, _ZONES = 8, 5, 3
"""Cells along a side of the picture, of the maps of direction and of path ends, and of the map of codes."""
_STEPS = 24
_CODES = len(Code)
PICTURE = 4 * _FINE**2 + _COARSE**2 + 1
MOVEMENT = 8 * _COARSE**2 + _CODES * _ZONES**2 + 5 * _STEPS + 1


class Views(NamedTuple):
    """One row for each character."""

    picture: Floats
    movement: Floats


Shape = list[Floats]
"""One character's pen-down paths."""


def gather(shapes: Sequence[Shape]) -> tuple[Floats, Ints, Ints]:
    """All points, where each path starts among them, and where each shape starts among the paths."""
    paths = [path for shape in shapes for path in shape]
    return np.concatenate(paths), np.cumsum([0, *map(len, paths)]), np.cumsum([0, *map(len, shapes)])


def views(xy: Floats, bounds: Ints, firsts: Ints) -> Views:
    """Of shapes as `gather` gives them."""
    return Views(*_views(np.ascontiguousarray(xy, np.float64), bounds, firsts))


@kernel
def _spread(grid: Floats, at: int, side: int, x: float, y: float, amount: float) -> None:
    """Add to the nine cells about (x, y), in the square from -1 to 1, of the map that starts at `at`."""
    x, y = (min(max(x, -1.0), 1.0) + 1) * (side - 1) / 2, (min(max(y, -1.0), 1.0) + 1) * (side - 1) / 2
    for row in range(max(int(y - 0.5), 0), min(int(y + 2.5), side)):
        down = abs(row - y)
        share = amount * (0.75 - down**2 if down < 0.5 else 0.5 * (1.5 - down) ** 2)
        for column in range(max(int(x - 0.5), 0), min(int(x + 2.5), side)):
            across = abs(column - x)
            grid[at + row * side + column] += share * (0.75 - across**2 if across < 0.5 else 0.5 * (1.5 - across) ** 2)


@kernel
def _normalise(xy: Floats, drawn: Floats) -> float:
    """Centre and scale by the ink's moments, widening a narrow shape part of the way. Gives the log aspect."""
    mean, spread, total = np.zeros(2), np.zeros(2), drawn.sum() + 1e-9
    for c in range(2):
        for i in range(len(drawn)):
            middle = (xy[i, c] + xy[i + 1, c]) / 2
            mean[c] += drawn[i] * middle / total
            spread[c] += drawn[i] * middle * middle / total
        spread[c] = np.sqrt(max(spread[c] - mean[c] ** 2, 0.0)) + 0.02
    larger = spread.max()
    for c in range(2):
        scale = 1.75 * np.sqrt(spread[c] * larger)
        for i in range(len(xy)):
            xy[i, c] = (xy[i, c] - mean[c]) / scale
    return np.log(spread[0] / spread[1])


@kernel
def _follow(xy: Floats, steps: Floats, lifted: Ints, out: Floats) -> None:
    """Position, direction and pen lift at equal distances along the path, moves in the air included."""
    stride, j, walked = steps.sum() / (_STEPS - 1), 0, 0.0
    for i in range(_STEPS if stride > 0 else 0):
        while j < len(steps) - 1 and walked + steps[j] < i * stride:
            walked, j = walked + steps[j], j + 1
        for c in range(2):
            direction = (xy[j + 1, c] - xy[j, c]) / (steps[j] + 1e-9)
            out[5 * i + c], out[5 * i + 2 + c] = xy[j, c] + direction * (i * stride - walked), 0.6 * direction
        out[5 * i + 4] = lifted[j]


@kernel
def _view(points: Floats, bounds: Ints, picture: Floats, movement: Floats) -> None:
    xy, spans, codes = shape_codes(points, bounds)
    lifted = np.ones(len(xy), np.int64)
    for stroke in range(len(spans)):
        lifted[spans[stroke, 1] : spans[stroke, 2]] = 0
    drawn = step_lengths(xy)
    for i in range(len(drawn)):
        drawn[i] *= 1 - lifted[i]
    aspect = _normalise(xy, drawn)
    steps = step_lengths(xy)
    for i in range(len(xy)):
        if lifted[i] or lifted[i - 1]:
            _spread(picture, 4 * _FINE**2, _COARSE, xy[i, 0], xy[i, 1], 0.5)
        if not lifted[i]:
            x, y = (xy[i, 0] + xy[i + 1, 0]) / 2, (xy[i, 1] + xy[i + 1, 1]) / 2
            eighths = np.arctan2(xy[i + 1, 1] - xy[i, 1], xy[i + 1, 0] - xy[i, 0]) * 4 / np.pi + 8
            for heading in range(int(eighths), int(eighths) + 2):
                amount = steps[i] * (1 - abs(eighths - heading))
                _spread(picture, heading % 4 * _FINE**2, _FINE, x, y, 8 * amount)
                _spread(movement, heading % 8 * _COARSE**2, _COARSE, x, y, 5 * amount)
    for k in range(len(codes)):
        a, b = spans[codes[k, FIRST], 1], spans[codes[k, STOP] - 1, 2]
        x, y = xy[a : b + 1, 0].mean(), xy[a : b + 1, 1].mean()
        _spread(movement, 8 * _COARSE**2 + codes[k, CODE] * _ZONES**2, _ZONES, x, y, 0.3 * steps[a:b].sum())
    path = MOVEMENT - 5 * _STEPS - 1
    for i in range(PICTURE):
        picture[i] = np.sqrt(picture[i])
    for i in range(path):
        movement[i] = np.sqrt(movement[i])
    _follow(xy, steps, lifted, movement[path:])
    picture[-1] = movement[-1] = aspect


@kernel
def _views(xy: Floats, bounds: Ints, firsts: Ints) -> tuple[Floats, Floats]:
    count = len(firsts) - 1
    picture, movement = np.zeros((count, PICTURE), np.float32), np.zeros((count, MOVEMENT), np.float32)
    for i in range(count):
        own = bounds[firsts[i] : firsts[i + 1] + 1]
        _view(xy[own[0] : own[-1]], own - own[0], picture[i], movement[i])
    return picture, movement
