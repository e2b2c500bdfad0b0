"""Fit `Motion` to ink that has time or pressure."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, replace

import numpy as np

from ownhand.arrays import Floats
from ownhand.ink import Ink
from ownhand.motion.profile import RANGES, Motion
from ownhand.motion.timing import time_and_pressure

POPULATION = Motion()
WINDOW_MS = 20.0
"""Speed is measured over this long, since tablets stamp points in bursts."""
LONGEST_STROKE_MS = 20_000.0
LONGEST_LIFT_MS = 1500.0
"""Past this the person was reading the next prompt, not moving the pen."""
MOST_POINTS = 15_000
"""About 60 words. More would not move fourteen numbers."""
FEWEST_OBSERVATIONS = 10

SPEED_FIELDS = ("speed", "isochrony", "corner_speed", "corner_power", "landing", "leaving", "sigma", "antagonist")
LIFT_FIELDS = ("lift_ms", "air_ms")
PRESSURE_FIELDS = ("pressure", "downstroke", "attack", "release")


def fit_motion(inks: Sequence[Ink], x_heights: Sequence[float], prior: Motion = POPULATION) -> Motion:
    """The motion under which `animate` best predicts these inks' speed, pauses and pressure.

    Whatever the ink does not show (no time, a clock that restarts at each stroke, one pressure
    throughout) stays as in `prior`.
    """
    recording = _Recording(inks, x_heights)
    motion = _fitted(prior, SPEED_FIELDS, recording.paces, recording.predicted_paces)
    motion = _fitted(motion, LIFT_FIELDS, recording.pauses, recording.predicted_pauses)
    return _fitted(motion, PRESSURE_FIELDS, recording.pressures, recording.predicted_pressures)


def fit_population(writers: Iterable[tuple[Sequence[Ink], Sequence[float]]], prior: Motion = POPULATION) -> Motion:
    """Each field's median over the writers whose ink shows it, given each writer's inks and x-heights."""
    fits = np.array([astuple(fit_motion(inks, x_heights, prior)) for inks, x_heights in writers])
    values = []
    for default, column in zip(astuple(prior), fits.reshape(-1, len(RANGES)).T, strict=True):
        shown = column[column != default]
        values.append(float(np.median(shown)) if len(shown) else default)
    return Motion(*values)


def signal_to_noise(inks: Sequence[Ink], x_heights: Sequence[float], motion: Motion) -> float:
    """Decibels of the real pen speed over the error of the speed predicted from shape alone; NaN with no time."""
    recording = _Recording(inks, x_heights)
    if not len(recording.speeds):
        return float("nan")
    error = recording.speeds - recording.predicted_speeds(motion)
    return float(10 * np.log10(np.sum(recording.speeds**2) / np.sum(error**2)))


def _fitted(start: Motion, names: Sequence[str], seen: Floats, predict: Callable[[Motion], Floats]) -> Motion:
    """Least squares on those fields, drawn towards `start` with the weight of a few observations."""
    if len(seen) < FEWEST_OBSERVATIONS:
        return start
    from scipy.optimize import least_squares

    low, high = np.array([RANGES[name] for name in names]).T
    first = np.array([getattr(start, name) for name in names])
    scale, spread = np.abs(first) + 0.01 * (high - low), max(seen.std(), 0.01 * seen.mean())

    def moved(values: Floats) -> Motion:
        return replace(start, **dict(zip(names, values.tolist(), strict=True)))

    def residuals(values: Floats) -> Floats:
        return np.concatenate([(predict(moved(values)) - seen) / spread, (values - first) / scale])

    best = least_squares(residuals, first, bounds=(low, high), x_scale=scale, diff_step=1e-3, ftol=1e-3, max_nfev=15)
    # Rounding hides the last bits, which differ between units of length and between processors.
    return moved(np.clip(best.x.round(3), low, high))


class _Recording:
    """An even sample of the inks as one ink in x-heights, with the speeds, pauses and pressures seen in it."""

    def __init__(self, inks: Sequence[Ink], x_heights: Sequence[float]) -> None:
        strokes = _sample(inks, x_heights)
        points = np.concatenate([np.empty((0, 4)), *(stroke for stroke, _ in strokes)])
        bounds = np.cumsum([0, *(len(stroke) for stroke, _ in strokes)])
        self.ink = Ink(np.ascontiguousarray(points[:, :2]), bounds)
        self.steps = np.hypot(*np.diff(self.ink.xy, axis=0).T)
        t, p = points[:, 2], points[:, 3]
        self._find_speeds(t)

        after = bounds[:-1][np.array([follows for _, follows in strokes], bool)]
        pauses = t[after] - t[after - 1]
        real = (pauses > WINDOW_MS) & (pauses < LONGEST_LIFT_MS)
        self.lifts = after[real] if len(self.speeds) and real.sum() > len(after) / 2 else after[:0]
        # As logarithms, because hesitation gives pauses a long tail.
        self.pauses = np.log(t[self.lifts] - t[self.lifts - 1])

        self.pressed = np.flatnonzero(p > 0)
        if len(self.pressed) and p[self.pressed].std() < 0.01:
            self.pressed = self.pressed[:0]
        self.pressures = p[self.pressed]

    def _find_speeds(self, t: Floats) -> None:
        """The speed in each window of time, and the step of the path that lies at its middle."""
        along = np.concatenate([[0], np.cumsum(self.steps)])
        speeds, places = [np.empty(0)], [np.empty(0, np.int64)]
        timed = []
        for span in self.ink.spans:
            clock, path = t[span], along[span]
            if 2 * WINDOW_MS <= clock[-1] - clock[0] < LONGEST_STROKE_MS and (np.diff(clock) >= 0).all():
                timed.append((span.start, span.stop - 1))
                passed = np.interp(np.arange(clock[0], clock[-1], WINDOW_MS), clock, path)
                speeds.append(np.diff(passed) * 1000 / WINDOW_MS)
                step = np.searchsorted(path, (passed[1:] + passed[:-1]) / 2, side="right") - 1
                places.append(span.start + np.minimum(step, len(path) - 2))
        self.speeds, self.places = np.concatenate(speeds), np.concatenate(places)
        low, high = RANGES["speed"]
        # Outside a hand's range, the clock is not in milliseconds.
        keep = (self.steps[self.places] > 0) & bool(len(self.speeds) and low < self.speeds.mean() < high)
        self.speeds, self.places = self.speeds[keep], self.places[keep]
        self.timed = np.array(timed, np.int64).reshape(-1, 2)
        self.duration = np.diff(t[self.timed]).sum()

    def _animated(self, motion: Motion) -> tuple[Floats, Floats]:
        return time_and_pressure(self.ink, motion, 1.0)

    def predicted_speeds(self, motion: Motion) -> Floats:
        return self._speeds_at(self._animated(motion)[0])

    def _speeds_at(self, t: Floats) -> Floats:
        return 1000 * self.steps[self.places] / np.maximum(np.diff(t)[self.places], 1e-9)

    @property
    def paces(self) -> Floats:
        """The speeds and then their mean, which stands for the time taken."""
        return np.append(self.speeds, self.speeds.mean()) if len(self.speeds) else self.speeds

    def predicted_paces(self, motion: Motion) -> Floats:
        """The speeds, and a last value that is off by as much as the time with the pen down is, weighted like them all.

        Errors in speed cost little where the pen is slow, yet that is where the time goes.
        """
        t = self._animated(motion)[0]
        lateness = np.log(np.diff(t[self.timed]).sum() / self.duration)
        return np.append(self._speeds_at(t), self.speeds.mean() * (1 + lateness * np.sqrt(len(self.speeds))))

    def predicted_pauses(self, motion: Motion) -> Floats:
        return np.log(np.diff(self._animated(motion)[0])[self.lifts - 1])

    def predicted_pressures(self, motion: Motion) -> Floats:
        return self._animated(motion)[1][self.pressed]


def _sample(inks: Sequence[Ink], x_heights: Sequence[float]) -> list[tuple[Floats, bool]]:
    """Strokes as rows of x, y, t and p, each with whether it follows the one before it in the same ink."""
    usable = [(ink, size) for ink, size in zip(inks, x_heights, strict=True) if ink.t is not None or ink.p is not None]
    stride = sum(len(ink.xy) for ink, _ in usable) // MOST_POINTS + 1
    strokes = []
    for ink, x_height in usable[::stride]:
        blank = np.full(len(ink.xy), np.nan)
        rows = np.column_stack([ink.xy / x_height, *(blank if c is None else c for c in (ink.t, ink.p))])
        strokes += [(rows[span], span.start > 0) for span in ink.spans if span.start < MOST_POINTS]
    return strokes
