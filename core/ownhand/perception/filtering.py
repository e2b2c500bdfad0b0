"""Even out a pen's sampling and take off its noise with a Chebyshev low-pass filter."""

from typing import NamedTuple

import numpy as np

from ownhand.arrays import Floats, Ints, kernel

SAMPLES_PER_SIZE = 24
"""On average, along a path as long as the writing is tall."""
CUT_OFF = 0.1
"""Cycles a sample: 12 Hz for a 10 mm digit written at 50 mm/s. It follows the writer's size and tempo."""
RIPPLE = 0.1
"""Decibels, in the pass band."""
DEFAULT_INTERVAL = 10.0
"""Milliseconds between points that have no time."""
_PAD = 12


class Trace(NamedTuple):
    """Ink after the filter. Lengths are in `size`s from `origin`, so that no unit matters."""

    xy: Floats
    t: Floats
    """Milliseconds from the first point, rising."""
    bounds: Ints
    """Pen-down paths, as in `Ink`."""
    place: Floats
    """For each point of the ink, its fractional index in `xy`."""
    origin: Floats
    size: float

    def in_ink(self, xy: Floats) -> Floats:
        return xy * self.size + self.origin


def chebyshev(cut_off: float, ripple: float) -> tuple[float, float, float]:
    """A second-order type I low-pass with unit gain at rest, as g, a1, a2 in g(1 + 1/z)² / (1 + a1/z + a2/z²)."""
    spread = np.arcsinh((10 ** (ripple / 10) - 1) ** -0.5) / 2
    analogue = complex(-np.sinh(spread), np.cosh(spread)) * np.sqrt(0.5) * np.tan(np.pi * cut_off)
    pole = (1 + analogue) / (1 - analogue)
    return abs(1 - pole) ** 2 / 4, -2 * pole.real, abs(pole) ** 2


_GAIN, _A1, _A2 = chebyshev(CUT_OFF, RIPPLE)


@kernel
def low_pass(values: Floats) -> Floats:
    """Filter forwards and backwards, so that nothing lags. The ends stay where they are."""
    n = len(values)
    if n < 3:
        return values.copy()
    # Less the line between its ends, the signal mirrors into an odd periodic one with no edges.
    line = np.linspace(values[0], values[-1], n)
    signal = np.empty(n + 2 * _PAD)
    for i in range(len(signal)):
        at = (i - _PAD) % (2 * n - 2)
        signal[i] = values[at] - line[at] if at < n else line[2 * n - 2 - at] - values[2 * n - 2 - at]
    for view in (signal[::1], signal[::-1]):
        in1 = in2 = out1 = out2 = view[0]
        for i in range(len(view)):
            out = _GAIN * (view[i] + 2 * in1 + in2) - _A1 * out1 - _A2 * out2
            in2, in1, out2, out1, view[i] = in1, view[i], out1, out, out
    line[1:-1] += signal[_PAD + 1 : _PAD + n - 1]
    return line


@kernel
def step_lengths(path: Floats) -> Floats:
    steps = np.empty(len(path) - 1)
    for i in range(len(steps)):
        steps[i] = np.sqrt((path[i + 1, 0] - path[i, 0]) ** 2 + (path[i + 1, 1] - path[i, 1]) ** 2)
    return steps


@kernel
def measure(xy: Floats, bounds: Ints) -> tuple[float, float]:
    """How tall the writing is, as the mean of its paths' heights by length; and its length in that size."""
    total, weighted = 0.0, 0.0
    for s in range(len(bounds) - 1):
        path = xy[bounds[s] : bounds[s + 1]]
        length, width = step_lengths(path).sum(), np.ptp(path[:, 0])
        # A bar has no height to speak of, so a nearly straight path counts by its width.
        weighted += length * max(np.ptp(path[:, 1]), width * (0.6 if length < 1.3 * width else 0.05))
        total += length
    return (weighted / total, total * total / weighted) if weighted > 0 else (1.0, 0.0)


@kernel
def _clock(t: Floats) -> Floats:
    """Rising times from zero. Points that share a stamp, as a browser's do, are spread up to the next one."""
    clock = np.arange(len(t)) * DEFAULT_INTERVAL
    last = 0
    for i in range(1, len(t)):
        if t[i] >= t[last] + 1e-3:
            clock[last : i + 1] = np.linspace(t[last], t[i], i + 1 - last) - t[0]
            last = i
    if last:
        clock[last:] = clock[last] * (1 + np.arange(len(t) - last) / last)
    return clock


@kernel
def _resample(path: Floats, clock: Floats) -> tuple[Floats, Floats, Floats]:
    """Filtered samples at equal times, their times, and each point's place among them."""
    steps = step_lengths(path)
    length = steps.sum()
    if length < 1e-6:
        return path[:1].copy(), clock[:1].copy(), np.zeros(len(path))
    # A rest would use up the samples and a burst would get none, so the pace is held within limits.
    intervals = np.diff(clock)
    pace = (steps * steps / intervals).sum() / length
    place = np.zeros(len(path))
    place[1:] = np.cumsum(np.minimum(np.maximum(intervals, steps / (3 * pace)), steps / (0.12 * pace)))
    n = max(int(length * SAMPLES_PER_SIZE + 0.5), 3) + 1
    place *= (n - 1) / place[-1]
    samples, times, j = np.empty((n, 2)), np.empty(n), 0
    for i in range(n):
        while j < len(path) - 2 and (place[j + 1] < i or place[j + 1] == place[j]):
            j += 1
        share = min((i - place[j]) / max(place[j + 1] - place[j], 1e-12), 1.0)
        times[i] = clock[j] + share * intervals[j]
        for c in range(2):
            samples[i, c] = path[j, c] + share * (path[j + 1, c] - path[j, c])
    for c in range(2):
        samples[:, c] = low_pass(samples[:, c].copy())
    return samples, times, place


@kernel
def filtered(xy: Floats, t: Floats, bounds: Ints) -> tuple[Floats, Floats, Ints, Floats, Floats, float]:
    """The fields of a `Trace`. `t` is NaN where it is not known."""
    size, length = measure(xy, bounds)
    origin = xy[0].copy()
    room = int(length * SAMPLES_PER_SIZE) + 5 * len(bounds)
    out, times, place = np.empty((room, 2)), np.empty(room), np.empty(len(xy))
    edges, now = np.zeros(len(bounds), np.int64), 0.0
    for s in range(len(bounds) - 1):
        a, b, at = bounds[s], bounds[s + 1], edges[s]
        samples, clock, where = _resample((xy[a:b] - origin) / size, _clock(t[a:b]))
        if s:
            now = t[a] - t[0] if t[a] - t[0] > times[at - 1] else times[at - 1] + 10 * DEFAULT_INTERVAL
        edges[s + 1] = at + len(samples)
        out[at : edges[s + 1]], times[at : edges[s + 1]], place[a:b] = samples, clock + now, where + at
    return out[: edges[-1]], times[: edges[-1]], edges, place, origin, size
