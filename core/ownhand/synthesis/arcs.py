"""Closing a join by changing the tail and head pieces as arcs ⟨θ, c, D⟩ (Wang et al. eq. 16-18 and 23).

Points are complex numbers. A piece is fixed at its inner end, where it meets the rest of its
letter. Its arc's three changes are applied to the piece as written, so that it keeps its grain:
θ turns all of it, c·D turns it more the further along, and D scales it.
"""

import cmath
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ownhand.arrays import Floats, step

Complexes = NDArray[np.complexfloating[Any, Any]]

STIFFNESS = (1.5, 0.5, 1.2)
"""λ1 of eq. 18, for the changes in θ, in c·D and in log D: all three are then free of units."""
ANGLE_WEIGHT, GAP_WEIGHT = 2.0, 300.0
"""λ2 and λ3, for radians and x-heights."""
ITERATIONS = 2


@step
def bend(z: Complexes, anchor: int, end: int, change: Floats, keep: bool) -> tuple[complex, complex]:
    """The piece's chord under `change`, and the same with each step weighted by how far along it is.

    With `keep`, the points are moved.
    """
    steps, way = abs(end - anchor), 1 if end > anchor else -1
    turn = cmath.exp(complex(change[2], change[0] + change[1] / (2 * steps)))
    more = complex(math.cos(change[1] / steps), math.sin(change[1] / steps))
    chord, moment, before = 0j, 0j, z[anchor]
    for k in range(steps):
        i = anchor + way * (k + 1)
        move, before = (z[i] - before) * turn, z[i]
        chord += move
        moment += move * ((k + 0.5) / steps)
        turn *= more
        if keep:
            z[i] = z[anchor] + chord
    return chord, moment


@step
def solve_join(z: Complexes, tail: int, last: int, head: int, turn: float, change: Floats, work: Floats) -> float:
    """Fill `change` (2, 3) for the tail and the head so as to minimise eq. 18, and return that energy.

    The tail is `z[tail : last + 1]` and the head `z[last + 1 : head + 1]`. `turn` is how far the
    tail's direction is short of the head's. The energy is a sum of squares, so Gauss-Newton steps
    replace Powell's method; with three residuals each is a 3×3 system. `work` is (6, 3) of scratch.
    """
    change[:] = 0.0
    energy = 0.0
    for iteration in range(ITERATIONS + 1):
        gap, angle = z[tail] - z[head], -turn
        for side in range(2):
            sign = 1 - 2 * side
            chord, moment = bend(z, head if side else tail, last + side, change[side], False)
            gap += sign * chord
            angle += sign * (change[side, 0] + change[side, 1])
            for k, slope in enumerate((1j * chord, 1j * moment, chord)):
                row = 3 * side + k
                work[row, 0], work[row, 1], work[row, 2] = sign * slope.real, sign * slope.imag, sign * (k < 2)
        energy = GAP_WEIGHT * (gap.real**2 + gap.imag**2) + ANGLE_WEIGHT * angle**2
        a, d, f, b, c, e = 1 / GAP_WEIGHT, 1 / GAP_WEIGHT, 1 / ANGLE_WEIGHT, 0.0, 0.0, 0.0
        u, v, w = -gap.real, -gap.imag, -angle
        for row in range(6):
            x, y, t, stiffness, value = (
                work[row, 0],
                work[row, 1],
                work[row, 2],
                STIFFNESS[row % 3],
                change[row // 3, row % 3],
            )
            energy += stiffness * value**2
            a, b, c = a + x * x / stiffness, b + x * y / stiffness, c + x * t / stiffness
            d, e, f = d + y * y / stiffness, e + y * t / stiffness, f + t * t / stiffness
            u, v, w = u + x * value, v + y * value, w + t * value
        if iteration < ITERATIONS:
            # The symmetric system [[a, b, c], [b, d, e], [c, e, f]], by elimination.
            d, e, f, v, w = d - b * b / a, e - b * c / a, f - c * c / a, v - b * u / a, w - c * u / a
            w = (w - e * v / d) / (f - e * e / d)
            v = (v - e * w) / d
            u = (u - b * v - c * w) / a
            for row in range(6):
                value = (work[row, 0] * u + work[row, 1] * v + work[row, 2] * w) / STIFFNESS[row % 3]
                change[row // 3, row % 3] = min(max(value, -1.5), 1.5)
    return energy
