"""Time and pressure for ink that has only shape."""

from dataclasses import astuple
from functools import lru_cache

import numpy as np

from ownhand.arrays import Floats
from ownhand.ink import Ink
from ownhand.motion.profile import Motion, profile_table


def animate(ink: Ink, motion: Motion, x_height: float) -> Ink:
    """The same ink with `t` from 0 and `p`, as a hand with this motion would have written it.

    Each piece between curvature maxima follows Wang et al. eq. 11. The pen keeps to the given
    path, so its angular velocity is curvature times speed, which is eq. 13 and 14.
    """
    t, p = time_and_pressure(ink, motion, x_height)
    # Finer than any tablet, and a third of the length in a text format.
    return Ink(ink.xy, ink.bounds, ink.text, t.round(1, t), p.round(3, p), ink.char)


def time_and_pressure(ink: Ink, motion: Motion, x_height: float) -> tuple[Floats, Floats]:
    """`animate`'s columns before rounding."""
    from ownhand.motion.kernels import move_pen  # late, so that opening a style does not load numba

    return move_pen(np.ascontiguousarray(ink.xy), ink.bounds, float(x_height), *_arrays(motion))


@lru_cache(maxsize=1024)
def _arrays(motion: Motion) -> tuple[Floats, Floats]:
    return np.array(astuple(motion), np.float64), profile_table(motion.sigma, motion.antagonist)
