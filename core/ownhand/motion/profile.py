"""How a person's pen moves: a few numbers, and the delta log-normal profile that they shape."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ownhand.arrays import Floats
from ownhand.errors import StyleError

RANGES = {
    "speed": (1.0, 300.0),
    "isochrony": (0.0, 1.0),
    "corner_speed": (0.2, 300.0),
    "corner_power": (0.0, 2.0),
    "landing": (0.02, 0.95),
    "leaving": (0.02, 0.95),
    "sigma": (0.08, 0.6),
    "antagonist": (0.0, 0.6),
    "lift_ms": (10.0, 1000.0),
    "air_ms": (0.0, 500.0),
    "pressure": (0.05, 1.0),
    "downstroke": (-0.5, 0.5),
    "attack": (0.0, 0.9),
    "release": (0.0, 0.9),
}
"""What a hand can do. A fit stays inside these, and a stored style outside them is damaged."""

ANTAGONIST_LAG = 1.5
"""μ2 − μ1 in units of σ. Speed alone cannot tell the antagonist's timing from its strength, so this is fixed."""
TABLE_STEPS = 256


@dataclass(frozen=True, slots=True)
class Motion:
    """Lengths are in x-heights.

    The defaults are what `fit_population` gives on the corpus, but for pressure, which the corpus
    lacks: those four were chosen to look like a ballpoint.
    """

    speed: float = 17.4
    """Peak speed, in x-heights a second, of a piece one x-height long."""
    isochrony: float = 0.575
    """Peak speed grows as length to this power; at 1, all pieces take the same time."""
    corner_speed: float = 4.7
    """Speed between two pieces that meet at a right angle."""
    corner_power: float = 0.6
    """How fast that speed falls as the corner sharpens."""
    landing: float = 0.21
    """Speed at pen-down, as a share of the first piece's peak."""
    leaving: float = 0.385
    """Speed at pen-up, as a share of the last piece's peak."""
    sigma: float = 0.09
    """σ of Wang et al. eq. 12, for both systems: the larger, the longer the slowing down."""
    antagonist: float = 0.19
    """D2 / D1 of eq. 11."""
    lift_ms: float = 63.0
    """The pause for a pen lift on the spot."""
    air_ms: float = 55.0
    """Added to that pause, times the square root of the distance through the air."""
    pressure: float = 0.55
    """Pressure in the middle of a level stroke."""
    downstroke: float = 0.15
    """The share that is added going straight down, and taken off going straight up."""
    attack: float = 0.4
    """The share that is missing at pen-down."""
    release: float = 0.6
    """The share that is missing at pen-up."""

    def __post_init__(self) -> None:
        for name, (low, high) in RANGES.items():
            if not low <= getattr(self, name) <= high:
                raise StyleError(f"the motion's {name} must be from {low:g} to {high:g}")


def log_normal(t: Floats, mu: float, sigma: float) -> Floats:
    """Wang et al. eq. 12, for times `t` > 0 counted from the activation."""
    return np.exp(-((np.log(t) - mu) ** 2) / (2 * sigma**2)) / (sigma * np.sqrt(2 * np.pi) * t)


def delta_log_normal(t: Floats, sigma: float, antagonist: float) -> Floats:
    """Wang et al. eq. 11 with D1 = 1 and μ1 = 0: a piece's length and peak speed set both scales."""
    return log_normal(t, 0.0, sigma) - antagonist * log_normal(t, ANTAGONIST_LAG * sigma, sigma)


@lru_cache(maxsize=1024)
def profile_table(sigma: float, antagonist: float) -> Floats:
    """Eq. 11 with its peak at 1, tabulated so that timing a point needs no logarithm.

    Rows 0 and 1 give the distance covered when the rising and the falling side pass each speed
    from 0 to 1. Row 2 gives the time at each distance from 0 to 1.
    """
    t = np.exp(np.linspace(-4, 4, 513) * sigma)
    speed = np.maximum(delta_log_normal(t, sigma, antagonist), 0)
    peak, end = int(speed.argmax()), int(np.flatnonzero(speed)[-1]) + 1
    t, speed = t[:end], speed[:end] / speed[peak]
    distance = np.concatenate([[0], np.cumsum(np.diff(t) * (speed[1:] + speed[:-1]) / 2)])
    t, distance = t / distance[-1], distance / distance[-1]
    steps = np.linspace(0, 1, TABLE_STEPS + 1)
    rising = np.interp(steps, speed[: peak + 1], distance[: peak + 1])
    falling = np.interp(steps, speed[peak:][::-1], distance[peak:][::-1])
    return np.array([rising, falling, np.interp(steps, distance, t)])
