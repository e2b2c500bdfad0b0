"""The one curve fitter: Bézier curves and B-splines through pen paths, by least squares.

A Bézier curve is a clamped B-spline with no inner knots, so every fit here is the same three
steps, repeated: `_basis` at each point's parameter, `_moments` for the normal equations, and
`_project` to move each parameter to the foot of its point on the new curve.
"""

import math
from typing import NamedTuple

import numpy as np

from ownhand.arrays import Floats, Ints, kernel
from ownhand.ink.model import Ink

CORNER = np.radians(65)
"""A turn at one point that is sharper than this stays a corner."""
_MAX_TURN = np.radians(170)
"""One cubic seldom follows more turning than this, so longer bends are cut before the first try."""
_ROUNDS = 4
"""Tries at one cubic, each with better parameters, before it is cut in two."""


class Cubics(NamedTuple):
    """Every stroke as a start point and then three points (handle, handle, end) for each cubic."""

    xy: Floats
    bounds: Ints
    """(strokes + 1,) stroke i is `xy[bounds[i]:bounds[i + 1]]`: 3n + 1 points, and one alone for a dot."""
    source: Ints
    """For each row of `xy`, the ink's point that it is, or that it is a handle of."""


class Spline(NamedTuple):
    """A clamped B-spline over the parameters 0 to 1."""

    control: Floats
    knots: Floats

    @property
    def degree(self) -> int:
        return len(self.knots) - len(self.control) - 1

    def at(self, u: Floats) -> Floats:
        """The curve's points at parameters `u`."""
        return _evaluate(self.control, self.knots, np.ascontiguousarray(u, np.float64))


def fit_cubics(ink: Ink, tolerance: float = 0.03) -> Cubics:
    """Cubic Bézier curves within `tolerance` (in the ink's unit) of every stroke, smooth but for corners.

    >>> from ownhand.ink import Stroke
    >>> fit_cubics(Ink.from_strokes([Stroke(x=[0, 1, 2, 3], y=[0, 0, 0, 0])])).xy[:, 0].round(6).tolist()
    [0.0, 1.0, 2.0, 3.0]
    """
    if not tolerance > 0:
        raise ValueError("the tolerance must be above zero")
    xy = np.ascontiguousarray(ink.xy, np.float64)
    return Cubics(*_fit_strokes(xy, np.ascontiguousarray(ink.bounds, np.int64), float(tolerance)))


def fit_spline(path: Floats, anchors: Ints, degree: int = 3, rounds: int = 8) -> tuple[Spline, Floats]:
    """The B-spline with one control point for each anchor that is nearest to `path`, and each point's parameter.

    `anchors` are rising indices in `path`, its ends among them; they place the knots. The degree
    is at most `len(anchors) - 1`, which gives a Bézier curve. The curve keeps the path's ends.
    """
    path = np.ascontiguousarray(path, np.float64)
    control, knots, u = _fit_spline(path, np.asarray(anchors, np.int64), min(degree, len(anchors) - 1), rounds)
    return Spline(control, knots), u


@kernel
def choose_anchors(path: Floats, count: int) -> Ints:
    """The `count` points of `path`, ends included, whose polygon is nearest to it by least squares.

    This is a shortest path with a fixed number of edges, solved exactly in O(count × points²).
    """
    n = len(path)
    count = min(count, n)
    sums = np.zeros((n + 1, 5))  # running x, y, xx, xy, yy, about the first point
    for i in range(n):
        x, y = path[i, 0] - path[0, 0], path[i, 1] - path[0, 1]
        for k, value in enumerate((x, y, x * x, x * y, y * y)):
            sums[i + 1, k] = sums[i, k] + value
    cost = np.full((count, n), np.inf)
    back = np.zeros((count, n), np.int64)
    cost[0, 0] = 0.0
    for j in range(1, n):
        for i in range(j):
            x, y, m = path[i, 0] - path[0, 0], path[i, 1] - path[0, 1], j - i
            sx, sy = sums[j, 0] - sums[i, 0], sums[j, 1] - sums[i, 1]
            xx = sums[j, 2] - sums[i, 2] - 2 * x * sx + m * x * x
            xy = sums[j, 3] - sums[i, 3] - x * sy - y * sx + m * x * y
            yy = sums[j, 4] - sums[i, 4] - 2 * y * sy + m * y * y
            dx, dy = path[j, 0] - path[i, 0], path[j, 1] - path[i, 1]
            chord = dx * dx + dy * dy
            edge = (dy * dy * xx - 2 * dx * dy * xy + dx * dx * yy) / chord if chord > 0 else xx + yy
            for k in range(1, count):
                if cost[k - 1, i] + edge < cost[k, j]:
                    cost[k, j], back[k, j] = cost[k - 1, i] + edge, i
    anchors = np.full(count, n - 1, np.int64)
    for k in range(count - 1, 0, -1):
        anchors[k - 1] = back[k, anchors[k]]
    return anchors


@kernel
def _bernstein(u: float) -> tuple[float, float, float, float]:
    v = 1 - u
    return v * v * v, 3 * v * v * u, 3 * v * u * u, u * u * u


@kernel
def _basis(knots: Floats, degree: int, u: Floats, first: Ints, value: Floats, slope: Floats) -> None:
    """For each parameter: the first basis function that is not zero, and the values and slopes from it on."""
    if degree == 3 and len(knots) == 8:  # a lone cubic, which is all that a page needs, in closed form
        for i in range(len(u)):
            t, v = u[i], 1 - u[i]
            first[i] = 0
            value[i, 0], value[i, 1], value[i, 2], value[i, 3] = _bernstein(t)
            slope[i, 0], slope[i, 1] = -3 * v * v, 3 * v * (v - 2 * t)
            slope[i, 2], slope[i, 3] = 3 * t * (2 * v - t), 3 * t * t
        return
    for i in range(len(u)):
        span = degree
        while span < len(knots) - degree - 2 and u[i] >= knots[span + 1]:
            span += 1
        first[i], value[i, 0], slope[i, 0] = span - degree, 1.0, 0.0
        for order in range(1, degree + 1):  # the Cox-de Boor recurrence
            carried, rising = 0.0, 0.0
            for k in range(order):
                low, high = knots[span + k + 1 - order], knots[span + k + 1]
                share = value[i, k] / (high - low) if high > low else 0.0
                value[i, k], slope[i, k] = carried + (high - u[i]) * share, order * (rising - share)
                carried, rising = (u[i] - low) * share, share
            value[i, order], slope[i, order] = carried, order * rising


@kernel
def _moments(path: Floats, first: Ints, value: Floats, gram: Floats, moment: Floats) -> None:
    """The normal equations `gram @ control = moment`."""
    for j in range(len(gram)):
        moment[j, 0] = moment[j, 1] = 0.0
        for k in range(len(gram)):
            gram[j, k] = 0.0
    for i in range(len(path)):
        at = first[i]
        for j in range(value.shape[1]):
            weight = value[i, j]
            moment[at + j, 0] += weight * path[i, 0]
            moment[at + j, 1] += weight * path[i, 1]
            for k in range(value.shape[1]):
                gram[at + j, at + k] += weight * value[i, k]


@kernel
def _project(path: Floats, control: Floats, first: Ints, value: Floats, slope: Floats, u: Floats) -> tuple[float, int]:
    """Take a Gauss-Newton step in each inner parameter. Gives the worst squared miss before it, and where."""
    worst, where = 0.0, len(path) // 2
    for i in range(1, len(path) - 1):
        ex, ey, dx, dy = path[i, 0], path[i, 1], 0.0, 0.0
        for j in range(value.shape[1]):
            x, y = control[first[i] + j, 0], control[first[i] + j, 1]
            ex, ey = ex - value[i, j] * x, ey - value[i, j] * y
            dx, dy = dx + slope[i, j] * x, dy + slope[i, j] * y
        if ex * ex + ey * ey > worst:
            worst, where = ex * ex + ey * ey, i
        step = (ex * dx + ey * dy) / (dx * dx + dy * dy + 1e-300)
        # Parameters keep their order, so the curve cannot skip part of the path or run it backwards.
        u[i] = min(max(u[i] + min(max(step, -0.1), 0.1), u[i - 1]), 1.0)
    return worst, where


@kernel
def _evaluate(control: Floats, knots: Floats, u: Floats) -> Floats:
    order = len(knots) - len(control)
    first, value, slope = np.empty(len(u), np.int64), np.empty((len(u), order)), np.empty((len(u), order))
    _basis(knots, order - 1, u, first, value, slope)
    points = np.zeros((len(u), 2))
    for i in range(len(u)):
        for j in range(order):
            points[i, 0] += value[i, j] * control[first[i] + j, 0]
            points[i, 1] += value[i, j] * control[first[i] + j, 1]
    return points


@kernel
def _solve(gram: Floats, moment: Floats, control: Floats) -> None:
    """Gaussian elimination, which normal equations let go without pivots. numba's `solve` takes seconds to compile."""
    count = len(gram)
    for j in range(count):
        for row in range(j + 1, count):
            if gram[row, j] != 0:
                share = gram[row, j] / gram[j, j]
                for k in range(j, count):
                    gram[row, k] -= share * gram[j, k]
                for c in range(2):
                    moment[row, c] -= share * moment[j, c]
    for j in range(count - 1, -1, -1):
        for c in range(2):
            rest = moment[j, c]
            for k in range(j + 1, count):
                rest -= gram[j, k] * control[k, c]
            control[j, c] = rest / gram[j, j]


@kernel
def _fit_spline(path: Floats, anchors: Ints, degree: int, rounds: int) -> tuple[Floats, Floats, Floats]:
    n, count = len(path), len(anchors)
    u, knots, control = np.zeros(n), np.zeros(count + degree + 1), np.empty((count, 2))
    for i in range(1, n):
        u[i] = u[i - 1] + math.hypot(path[i, 0] - path[i - 1, 0], path[i, 1] - path[i - 1, 1])
    for i in range(1, n):
        u[i] /= max(u[n - 1], 1e-300)
    for j in range(1, count - degree):  # de Boor's averages keep the equations well posed
        for k in range(j, j + degree):
            knots[degree + j] += u[anchors[k]]
        knots[degree + j] /= degree
    for j in range(count, len(knots)):
        knots[j] = 1.0
    first, value, slope = np.empty(n, np.int64), np.empty((n, degree + 1)), np.empty((n, degree + 1))
    gram, moment = np.empty((count, count)), np.empty((count, 2))
    for done in range(rounds):
        _basis(knots, degree, u, first, value, slope)
        _moments(path, first, value, gram, moment)
        for j in range(count):
            # A faint pull to the anchor settles a control point that few points bear on; the ends are held.
            pull = 1e-3 if 0 < j < count - 1 else 1.0
            if pull == 1.0:
                for k in range(count):
                    gram[j, k] = 0.0
                moment[j, 0] = moment[j, 1] = 0.0
            gram[j, j] += pull
            moment[j, 0] += pull * path[anchors[j], 0]
            moment[j, 1] += pull * path[anchors[j], 1]
        _solve(gram, moment, control)
        if done < rounds - 1:
            _project(path, control, first, value, slope, u)
    return control, knots, u


@kernel
def _place_handles(gram: Floats, moment: Floats, ends: Floats, length: float, control: Floats) -> None:
    """Solve the normal equations for a cubic whose ends and end directions (rows of `ends`) are given."""
    right0, right1 = 0.0, 0.0
    for c in range(2):
        start, end = control[0, c], control[3, c]
        right0 += ends[0, c] * (moment[1, c] - (gram[1, 0] + gram[1, 1]) * start - (gram[1, 2] + gram[1, 3]) * end)
        right1 += ends[1, c] * (moment[2, c] - (gram[2, 0] + gram[2, 1]) * start - (gram[2, 2] + gram[2, 3]) * end)
    pull = 1e-4  # towards a third of the length, for when the points leave the handles free
    a, b = gram[1, 1] + pull, gram[2, 2] + pull
    cross = gram[1, 2] * (ends[0, 0] * ends[1, 0] + ends[0, 1] * ends[1, 1])
    right0, right1 = right0 + pull * length / 3, right1 + pull * length / 3
    reach0 = min(max((b * right0 - cross * right1) / (a * b - cross * cross), 0.02 * length), length)
    reach1 = min(max((a * right1 - cross * right0) / (a * b - cross * cross), 0.02 * length), length)
    for c in range(2):
        control[1, c] = control[0, c] + reach0 * ends[0, c]
        control[2, c] = control[3, c] + reach1 * ends[1, c]


@kernel
def _strays(path: Floats, control: Floats, u: Floats, tolerance: float) -> int:
    """The first edge of `path` that the cubic leaves between two points, or -1."""
    for i in range(len(path) - 1):
        dx, dy = path[i + 1, 0] - path[i, 0], path[i + 1, 1] - path[i, 1]
        scale = 1 / (dx * dx + dy * dy)
        for share in (0.25, 0.5, 0.75):
            a, b, c, d = _bernstein(u[i] + share * (u[i + 1] - u[i]))
            x = a * control[0, 0] + b * control[1, 0] + c * control[2, 0] + d * control[3, 0] - path[i, 0]
            y = a * control[0, 1] + b * control[1, 1] + c * control[2, 1] + d * control[3, 1] - path[i, 1]
            along = min(max((x * dx + y * dy) * scale, 0.0), 1.0)
            if (x - along * dx) ** 2 + (y - along * dy) ** 2 > tolerance * tolerance:
                return i
    return -1


@kernel
def _bridge(ends: Floats, tolerance: float, control: Floats) -> None:
    """Handles for a cubic over one edge: as long as they can be while it stays near the edge."""
    dx, dy = control[3, 0] - control[0, 0], control[3, 1] - control[0, 1]
    length = np.sqrt(dx * dx + dy * dy)
    for side in range(2):
        aside = abs(ends[side, 0] * dy - ends[side, 1] * dx) / length
        reach = min(length / 3, tolerance / (0.75 * aside + 1e-300))
        for c in range(2):
            control[1 + side, c] = control[3 * side, c] + reach * ends[side, c]


@kernel
def _survey(
    xy: Floats, start: int, stop: int, tolerance: float, path: Floats, source: Ints, arc: Floats, tangent: Floats
) -> int:
    """Copy a stroke without its repeated points, with arc lengths and tangents (in, out). Gives their number."""
    n = 0
    for i in range(start, stop):
        x, y = xy[i, 0] - xy[start, 0], xy[i, 1] - xy[start, 1]
        if n:
            dx, dy = x - path[n - 1, 0], y - path[n - 1, 1]
            step = np.sqrt(dx * dx + dy * dy)
            if step <= 0.01 * tolerance:
                continue
            arc[n] = arc[n - 1] + step
            tangent[n - 1, 2] = tangent[n, 0] = tangent[n, 2] = dx / step
            tangent[n - 1, 3] = tangent[n, 1] = tangent[n, 3] = dy / step
        else:
            arc[0] = 0.0
        path[n, 0], path[n, 1], source[n] = x, y, i
        n += 1
    return n


@kernel
def _first_cuts(n: int, arc: Floats, tangent: Floats, cuts: Ints) -> int:
    """Stack the corners and the ends of long bends, last first, and give smooth points one tangent."""
    cuts[0], depth, turned = n - 1, 1, 0.0
    for i in range(n - 2, 0, -1):
        ax, ay, bx, by = tangent[i, 0], tangent[i, 1], tangent[i, 2], tangent[i, 3]
        corner = ax * bx + ay * by < np.cos(CORNER)
        turned += abs(ax * by - ay * bx)
        if corner or turned > _MAX_TURN:
            cuts[depth], depth, turned = i, depth + 1, 0.0
        if not corner:  # the tangent of the circle through three points
            before, after = arc[i] - arc[i - 1], arc[i + 1] - arc[i]
            x, y = after * ax + before * bx, after * ay + before * by
            size = np.sqrt(x * x + y * y)
            tangent[i, 0] = tangent[i, 2] = x / size
            tangent[i, 1] = tangent[i, 3] = y / size
    return depth


@kernel
def _fit_strokes(xy: Floats, bounds: Ints, tolerance: float) -> tuple[Floats, Ints, Ints]:
    """Schneider's method: fit one cubic between two cuts, and cut again at the worst point if it misses."""
    most = 1
    for s in range(len(bounds) - 1):
        most = max(most, bounds[s + 1] - bounds[s])
    path, tangent, arc, u = np.empty((most, 2)), np.empty((most, 4)), np.empty(most), np.empty(most)
    source, cuts, first = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int64)
    value, slope, knots = np.empty((most, 4)), np.empty((most, 4)), np.array([0.0, 0, 0, 0, 1, 1, 1, 1])
    gram, moment, control, ends = np.empty((4, 4)), np.empty((4, 2)), np.empty((4, 2)), np.empty((2, 2))
    out, origin, edges = np.empty((3 * len(xy), 2)), np.empty(3 * len(xy), np.int64), np.zeros(len(bounds), np.int64)
    size = 0
    for s in range(len(bounds) - 1):
        n = _survey(xy, bounds[s], bounds[s + 1], tolerance, path, source, arc, tangent)
        x0, y0 = xy[bounds[s], 0], xy[bounds[s], 1]
        out[size, 0], out[size, 1], origin[size] = x0, y0, bounds[s]
        size += 1
        a, depth = 0, _first_cuts(n, arc, tangent, cuts) if n > 1 else 0
        while depth:
            b = cuts[depth - 1]
            for c in range(2):
                control[0, c], control[3, c] = path[a, c], path[b, c]
                ends[0, c], ends[1, c] = tangent[a, 2 + c], -tangent[b, c]
            cut = -1
            if b == a + 1:
                _bridge(ends, tolerance, control)
            else:
                piece, at, length = path[a : b + 1], u[a : b + 1], arc[b] - arc[a]
                for i in range(a, b + 1):
                    u[i] = (arc[i] - arc[a]) / length
                for _ in range(_ROUNDS):
                    _basis(knots, 3, at, first, value, slope)
                    _moments(piece, first, value, gram, moment)
                    _place_handles(gram, moment, ends, length, control)
                    worst, cut = _project(piece, control, first, value, slope, at)
                    if worst <= tolerance**2:
                        cut = _strays(piece, control, at, tolerance)
                        cut = 1 if cut == 0 else cut
                        break
                    if worst > (6 * tolerance) ** 2:
                        break
            if cut > 0:
                margin = (b - a) // 8  # a cut near an end each time would take quadratic time
                cuts[depth], depth = min(max(a + cut, a + margin), b - margin), depth + 1
                continue
            for j in range(1, 4):
                out[size, 0], out[size, 1] = control[j, 0] + x0, control[j, 1] + y0
                origin[size] = source[a if j == 1 else b]
                size += 1
            a, depth = b, depth - 1
        edges[s + 1] = size
    return out[:size].copy(), edges, origin[:size].copy()
