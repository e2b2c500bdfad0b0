"""Placing an accent or a stroke on the person's own letter."""

import numpy as np

from ownhand.arrays import step
from ownhand.synthesis.arcs import Complexes
from ownhand.synthesis.spelling import ABOVE, BELOW, BESIDE, HIGH_STEM, HOOK, MID_STEM, MIDDLE_RIGHT, THROUGH

PLACES = np.zeros((8, 4))
"""For each anchor: its height in the letter from 0 to 1; the band of heights in which the letter's
ink is looked at; whether to take that ink's left (0), middle or right (1); and x-heights to add."""
PLACES[ABOVE] = 1.0, 0.3, 0.5, 0.0
PLACES[BELOW] = 0.0, 0.15, 0.5, 0.0
PLACES[HOOK] = 0.0, 0.15, 1.0, -0.1
PLACES[BESIDE] = 1.0, 0.15, 1.0, 0.25
PLACES[THROUGH] = 0.5, 0.25, 0.5, 0.0
PLACES[HIGH_STEM] = 0.8, 0.1, 0.5, 0.0
PLACES[MID_STEM] = 0.47, 0.1, 0.0, 0.04
PLACES[MIDDLE_RIGHT] = 0.3, 0.15, 1.0, 0.4


@step
def anchor_of(body: Complexes, anchor: int) -> tuple[complex, float]:
    """Where a mark's origin goes on this letter, and how much the mark is enlarged."""
    top, bottom = np.inf, -np.inf
    for point in body:
        top, bottom = min(top, point.imag), max(bottom, point.imag)
    height = bottom - top
    level = bottom - PLACES[anchor, 0] * height
    left, right, nearest = np.inf, -np.inf, body[0]
    for point in body:
        nearest = point if abs(point.imag - level) < abs(nearest.imag - level) else nearest
        if abs(point.imag - level) <= PLACES[anchor, 1] * height:
            left, right = min(left, point.real), max(right, point.real)
    left, right = min(left, nearest.real), max(right, nearest.real)
    x = left + PLACES[anchor, 2] * (right - left) + PLACES[anchor, 3]
    if anchor == ABOVE:
        level = min(level, -0.9)
    return complex(x, level), max(height, 0.8) if anchor == THROUGH else 1.0
