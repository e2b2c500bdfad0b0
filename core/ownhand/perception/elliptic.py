"""The static half of the Beta-elliptic model: cut a trace into strokes, each an arc of an ellipse.

A stroke is the quarter of an ellipse about the end of its small axis. Its large axis is then
parallel to its chord, whose direction is θ of the paper's eq. 3, and a, b, x0, y0 and θ alone draw it.
"""

import numpy as np

from ownhand.arrays import Floats, Ints, kernel
from ownhand.perception.filtering import step_lengths

DIP = 0.85
"""A minimum of speed ends a stroke if it is below this share of the peaks on both sides."""
SHORTEST = 0.07
"""A stroke's least length, in sizes."""
TOLERANCE = 0.018
"""A stroke that its arc misses by more than this, in sizes, is cut in two."""
ROUNDEST = 0.75
"""So is one with b above this share of a: it turns through more than 74 degrees."""

A, B, X0, Y0, THETA, LENGTH = range(6)
"""Columns of the table of arcs. With y down, θ grows clockwise, and b is positive for a clockwise arc."""
_HALF = np.sqrt(0.5)


@kernel
def _fit_arc(path: Floats, arc: Floats) -> tuple[float, int]:
    """Fill in `arc` by least squares. Gives its worst miss, and the point farthest from its chord."""
    dx, dy = path[-1, 0] - path[0, 0], path[-1, 1] - path[0, 1]
    chord = max(np.sqrt(dx * dx + dy * dy), 1e-9)
    ux, uy = (dx / chord, dy / chord) if chord > 1e-9 else (1.0, 0.0)  # a closed loop's chord has no direction
    aside, bulge, beyond = np.empty(len(path)), np.empty(len(path)), np.empty(len(path))
    for i in range(len(path)):
        x, y = path[i, 0] - path[0, 0], path[i, 1] - path[0, 1]
        along = x * ux + y * uy
        within = min(max(along, 0.0), chord)
        aside[i], beyond[i] = x * uy - y * ux, along - within
        bulge[i] = np.sqrt(1 - 2 * (within / chord - 0.5) ** 2) - _HALF
    b = (aside * bulge).sum() / ((bulge * bulge).sum() + 1e-9)
    arc[A], arc[B], arc[THETA], arc[LENGTH] = chord * _HALF, b, np.arctan2(dy, dx), step_lengths(path).sum()
    arc[X0], arc[Y0] = path[0, 0] + dx / 2 - b * _HALF * uy, path[0, 1] + dy / 2 + b * _HALF * ux
    return np.sqrt(((aside - b * bulge) ** 2 + beyond**2).max()), int(np.argmax(aside**2 + beyond**2))


@kernel
def _slowest(path: Floats, cuts: Ints) -> int:
    """Stack the path's end and its marked minima of speed, last first. Gives their number."""
    steps = step_lengths(path)
    cuts[0], depth = len(path) - 1, 1
    peak, low, at, behind, since, total = 0.0, np.inf, 0, 0.0, 0.0, steps.sum()
    walked = 0.0
    for i in range(len(path) - 2, 0, -1):
        walked += steps[i]
        speed = steps[i] + steps[i - 1]
        if speed < low:
            low, at, behind = speed, i, walked
        if low < DIP * min(peak, speed):
            if behind - since >= SHORTEST and total - behind >= SHORTEST:
                cuts[depth], depth, since = at, depth + 1, behind
            peak = 0.0
        if speed > peak:
            peak, low = speed, np.inf
    return depth


@kernel
def cut_strokes(xy: Floats, bounds: Ints) -> tuple[Ints, Floats]:
    """Each stroke's (path, first sample, last sample), and its arc. Strokes of one path share their ends."""
    spans, arcs = np.empty((len(xy), 3), np.int64), np.empty((len(xy), 6))
    cuts, count = np.empty(len(xy), np.int64), 0
    for s in range(len(bounds) - 1):
        path = xy[bounds[s] : bounds[s + 1]]
        a, depth = 0, _slowest(path, cuts)
        while depth:
            b = cuts[depth - 1]
            arc = arcs[count]
            miss, farthest = _fit_arc(path[a : b + 1], arc)
            if (miss > TOLERANCE or abs(arc[B]) > ROUNDEST * arc[A]) and b - a > 1 and arc[LENGTH] > 2 * SHORTEST:
                margin = max((b - a) // 10, 1)
                cuts[depth], depth = min(max(a + farthest, a + margin), b - margin), depth + 1
                continue
            spans[count, 0], spans[count, 1], spans[count, 2] = s, bounds[s] + a, bounds[s] + b
            a, depth, count = b, depth - 1, count + 1
    return spans[:count], arcs[:count]


def draw_arcs(arcs: Floats, points: int = 12) -> Floats:
    """(strokes, points, 2): each arc from its start to its end, from its first five columns."""
    angle = np.linspace(-np.pi / 4, np.pi / 4, points)
    a, b, x0, y0, theta = arcs.T[:5, :, None]
    z = x0 + 1j * y0 + np.exp(1j * theta) * (a * np.sin(angle) - 1j * b * np.cos(angle))
    return np.stack([z.real, z.imag], axis=-1)


def arc_lengths(drawn: Floats) -> Floats:
    """(strokes, points): the distance along each drawn arc."""
    return np.linalg.norm(np.diff(drawn, axis=1, prepend=drawn[:, :1]), axis=2).cumsum(axis=1)
