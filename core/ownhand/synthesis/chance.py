"""All the chance in a text, drawn at once. Each token has a row, and each use a column."""

import numpy as np

from ownhand.arrays import Floats
from ownhand.style.forms import MODES

LIFT_DRAW, FORM_DRAW, MARK_DRAW, PROMPT_DRAW, ORDER_DRAW, KIND_DRAW, BAR_DRAW = range(7)
"""Uniform on [0, 1)."""
GAP_NOISE, SIZE_NOISE, STRETCH_NOISE, SLANT_NOISE, SLOPE_NOISE, DRIFT_NOISE, SPACE_NOISE = range(7)
"""Gaussian. The last six are read from a word's first token."""
BEND_NOISE = 7
"""Six columns: a letter's width, height, bow, twist, lean and rise."""
SHAPE_NOISE = BEND_NOISE + 6
"""`MODES` columns: b of eq. 9, in standard deviations."""


def draw(seed: int, tokens: int) -> tuple[Floats, Floats]:
    """The uniform and the Gaussian table. The Gaussian's tails are folded back within ±3."""
    rng = np.random.default_rng(seed)
    return rng.random((tokens, BAR_DRAW + 1)), np.fmod(rng.standard_normal((tokens, SHAPE_NOISE + MODES)), 3.0)
