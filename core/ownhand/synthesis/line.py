"""Setting words on a line, with the person's gaps, and their size, slant and height wandering along it."""

import math
from typing import NamedTuple

import numpy as np

from ownhand.arrays import Floats, Ints, kernel
from ownhand.synthesis.arcs import Complexes
from ownhand.synthesis.chance import DRIFT_NOISE, SIZE_NOISE, SLANT_NOISE, SLOPE_NOISE, SPACE_NOISE, STRETCH_NOISE

MEMORY = 0.6
"""The correlation of one word's size, slant, width and height with the next one's."""
MOST_TILT = 0.3
"""X-heights by which a word's slope may lift its ends off the line."""
TIGHTEST = 1.0
"""Standard deviations by which a word gap may be narrower than usual. Much more, and two words read as one."""
RESOLUTION = 1000
"""Points are rounded to this many a millimetre."""


class Ruling(NamedTuple):
    """As in `Habits`, after the caller's controls."""

    x_height: float
    slant: float
    slant_spread: float
    slope: float
    slope_spread: float
    size_spread: float
    stretch_spread: float
    drift: float
    word_gap: float
    word_gap_spread: float


@kernel
def set_on_line(z: Complexes, owner: Ints, chosen: Ints, reach: Floats, noise: Floats, ruling: Ruling) -> Floats:
    """(points, 2) in millimetres, from x = 0, with the baseline at y = 0."""
    n, xy = len(chosen), np.empty((len(z), 2))
    size = stretch = slant = drift = cursor = 0.0
    fresh, least = 1.0, np.inf
    i = j = 0
    while i < n:
        if chosen[i] < 0:
            # The gap before a word is its own; further spaces add a little over half as much each.
            cursor += 0.6 * ruling.word_gap if i and chosen[i - 1] < 0 else 0.0
            i += 1
            continue
        luck, width = noise[i], 0.0
        while i < n and chosen[i] >= 0:
            width = max(width, reach[i])
            i += 1
        size = MEMORY * size + fresh * luck[SIZE_NOISE]
        stretch = MEMORY * stretch + fresh * luck[STRETCH_NOISE]
        slant = MEMORY * slant + fresh * luck[SLANT_NOISE]
        drift = MEMORY * drift + fresh * luck[DRIFT_NOISE]
        fresh = math.sqrt(1 - MEMORY**2)
        high = math.exp(ruling.size_spread * size)
        wide = high * math.exp(ruling.stretch_spread * stretch)
        lean, steepest = high * (ruling.slant + ruling.slant_spread * slant), 2 * MOST_TILT / (wide * width + 0.1)
        slope = min(max(ruling.slope + ruling.slope_spread * luck[SLOPE_NOISE], -steepest), steepest)
        cursor += ruling.word_gap * math.exp(ruling.word_gap_spread * max(luck[SPACE_NOISE], -TIGHTEST))
        while j < len(z) and owner[j] < i:
            x = wide * z[j].real - lean * z[j].imag
            xy[j, 0] = cursor + x
            xy[j, 1] = ruling.drift * drift + high * z[j].imag + slope * (x - wide * width / 2)
            least = min(least, xy[j, 0])
            j += 1
        cursor += wide * width
    for j in range(len(z)):
        xy[j, 0] = np.rint((xy[j, 0] - least) * (ruling.x_height * RESOLUTION)) / RESOLUTION
        xy[j, 1] = np.rint(xy[j, 1] * (ruling.x_height * RESOLUTION)) / RESOLUTION + 0.0
    return xy
