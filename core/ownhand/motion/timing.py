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
    from ownhand.motion.kernels import move_pen  # late, so that opening a style does not load numba

    t, p = move_pen(np.ascontiguousarray(ink.xy), ink.bounds, float(x_height), *_arrays(motion))
    return Ink(ink.xy, ink.bounds, ink.text, t, p, ink.char)


@lru_cache(maxsize=1024)
def _arrays(motion: Motion) -> tuple[Floats, Floats]:
    return np.array(astuple(motion), np.float64), profile_table(motion.sigma, motion.antagonist)
