"""The kinematic half of the Beta-elliptic model: the pen's speed as a sum of overlapping Beta impulses.

Each stroke has one impulse, whose area is the stroke's length. So it needs no amplitude, and the
sum of the impulses carries the pen over the arcs exactly once.
"""

from math import lgamma

import numpy as np

from ownhand.arrays import Floats, Ints, kernel

T0, T1, TC, P, Q = range(5)
"""Columns of the table of impulses: start, end and peak in milliseconds, and the two exponents."""
_SWEEPS = 10
_EXPONENTS = (0.3, 12.0)


@kernel
def impulse(t: Floats, t0: float, t1: float, p: float, q: float, length: float) -> Floats:
    """The paper's eq. 1, ((t-t0)/(tc-t0))^p ((t1-t)/(t1-tc))^q, scaled to the area `length`."""
    scale = length / (t1 - t0) * np.exp(lgamma(p + q + 2) - lgamma(p + 1) - lgamma(q + 1))
    speed = np.zeros(len(t))
    for i in range(len(t)):
        u = (t[i] - t0) / (t1 - t0)
        if 0 < u < 1:
            speed[i] = scale * np.exp(p * np.log(u) + q * np.log(1 - u))
    return speed


@kernel
def _shaped(t: Floats, shape: Floats, start: float, span: float, length: float) -> Floats:
    """An impulse from its ends, in stroke durations from the stroke's start, and its log exponents."""
    return impulse(t, start + shape[0] * span, start + shape[1] * span, np.exp(shape[2]), np.exp(shape[3]), length)


@kernel
def _improve(t: Floats, rest: Floats, shape: Floats, limits: Floats, start: float, span: float, length: float) -> None:
    """One damped Gauss-Newton step for one impulse. `rest` is the speed that all impulses leave unexplained."""
    now = _shaped(t, shape, start, span, length)
    slopes = np.empty((4, len(t)))
    for k in range(4):
        moved = shape.copy()
        moved[k] += 1e-3
        slopes[k] = (_shaped(t, moved, start, span, length) - now) / 1e-3
    gram, pull = slopes @ slopes.T, slopes @ rest
    for damping in (0.003, 0.05, 1.0):
        step = np.linalg.solve(gram + np.eye(4) * (damping * np.trace(gram) + 1e-30), pull)
        moved = np.minimum(np.maximum(shape + step, limits[0]), limits[1])
        left = rest + now - _shaped(t, moved, start, span, length)
        if (left * left).sum() < (rest * rest).sum():
            shape[:], rest[:] = moved, left
            return


@kernel
def fit_impulses(t: Floats, speed: Floats, spans: Ints, lengths: Floats) -> tuple[Floats, Floats]:
    """Each stroke's impulse, fitted in turn to what the others leave; and their sum at each sample."""
    count = len(spans)
    shapes, limits, windows = np.empty((count, 4)), np.empty((count, 2, 4)), np.empty((count, 2), np.int64)
    starts, durations = t[spans[:, 1]], np.maximum(t[spans[:, 2]] - t[spans[:, 1]], 1e-3)
    rest = speed.copy()
    for i in range(count):
        # An impulse may overlap its neighbours in the same path, and reach a little past the path's ends.
        early, late = i > 0 and spans[i - 1, 0] == spans[i, 0], i + 1 < count and spans[i + 1, 0] == spans[i, 0]
        before = durations[i - 1] / durations[i] if early else 0.15
        after = durations[i + 1] / durations[i] if late else 0.15
        limits[i, :, 2:] = np.log(np.array(_EXPONENTS)).reshape(2, 1)
        limits[i, 0, 0], limits[i, 1, 0], limits[i, 0, 1], limits[i, 1, 1] = -before, 0.3, 0.7, 1 + after
        shapes[i, 0], shapes[i, 1], shapes[i, 2:] = -min(before / 2, 0.3), 1 + min(after / 2, 0.3), 0.5
        a, b = spans[i - 1 if early else i, 1], spans[i + 1 if late else i, 2] + 1
        windows[i, 0], windows[i, 1] = a, b
        rest[a:b] -= _shaped(t[a:b], shapes[i], starts[i], durations[i], lengths[i])
    for _ in range(_SWEEPS):
        for i in range(count):
            a, b = windows[i, 0], windows[i, 1]
            _improve(t[a:b], rest[a:b], shapes[i], limits[i], starts[i], durations[i], lengths[i])
    table = np.empty((count, 5))
    table[:, T0], table[:, T1] = starts + shapes[:, 0] * durations, starts + shapes[:, 1] * durations
    table[:, P], table[:, Q] = np.exp(shapes[:, 2]), np.exp(shapes[:, 3])
    table[:, TC] = (table[:, P] * table[:, T1] + table[:, Q] * table[:, T0]) / (table[:, P] + table[:, Q])
    return table, speed - rest


@kernel
def travelled(t: Floats, impulses: Floats, lengths: Floats) -> Floats:
    """How far the impulses have carried the pen by each of the rising times `t`."""
    u = np.linspace(0.0, 1.0, 33)
    distance, finished = np.zeros(len(t)), np.zeros(len(t) + 1)
    for i in range(len(impulses)):
        t0, t1 = impulses[i, T0], impulses[i, T1]
        share = np.zeros(len(u))
        share[1:] = np.cumsum(impulse((u[1:] + u[:-1]) / 2, 0.0, 1.0, impulses[i, P], impulses[i, Q], 1.0))
        a, b = np.searchsorted(t, t0), np.searchsorted(t, t1)
        distance[a:b] += np.interp((t[a:b] - t0) / (t1 - t0), u, share * (lengths[i] / share[-1]))
        finished[b] += lengths[i]
    return distance + np.cumsum(finished)[:-1]
