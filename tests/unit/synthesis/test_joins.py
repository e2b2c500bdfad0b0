"""The join solver against Powell's method, on eq. 18 written out plainly."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from ownhand.synthesis.arcs import ANGLE_WEIGHT, GAP_WEIGHT, STIFFNESS, bend, solve_join


def arc(start, angle, turn, length, steps):
    return start + np.append(0, np.cumsum(length / steps * np.exp(1j * (angle + turn * np.arange(steps) / steps))))


def free_end(piece, change):
    along = (np.arange(len(piece) - 1) + 0.5) / (len(piece) - 1)
    return piece[0] + (np.diff(piece) * np.exp(change[2] + 1j * (change[0] + change[1] * along))).sum()


def energy(changes, tail, head, turn):
    one, other = np.reshape(changes, (2, 3))
    gap = abs(free_end(tail, one) - free_end(head[::-1], other))
    angle = one[0] + one[1] - other[0] - other[1] - turn
    return (STIFFNESS * (one**2 + other**2)).sum() + ANGLE_WEIGHT * angle**2 + GAP_WEIGHT * gap**2


def solved(tail, head, turn):
    z, change = np.concatenate([tail, head]), np.empty((2, 3))
    return z, change, solve_join(z, 0, len(tail) - 1, len(z) - 1, turn, change, np.empty((6, 3)))


@given(st.integers(0, 10**6))
def test_the_solver_reaches_the_energy_that_powell_does(seed):
    rng = np.random.default_rng(seed)
    tail = arc(0j, rng.uniform(0, 1), rng.uniform(-1.8, 0), rng.uniform(0.5, 1.2), 7)
    head = arc(tail[-1] + complex(*rng.uniform(-0.25, 0.25, 2)), rng.uniform(-1.2, 0), rng.uniform(-1, 1), 0.8, 6)
    turn = rng.uniform(-0.6, 0.6)
    z, change, found = solved(tail, head, turn)
    oracle = minimize(energy, np.zeros(6), (tail, head, turn), method="Powell", options={"ftol": 1e-8}).fun
    assert found == pytest.approx(energy(change, tail, head, turn))
    assert found <= 1.05 * oracle + 0.02

    bend(z, 0, 7, change[0], True)
    bend(z, len(z) - 1, 8, change[1], True)
    assert abs(z[7] - z[8]) < 0.02
    assert (z[0], z[-1]) == (tail[0], head[-1])


def test_pieces_that_already_meet_are_left_alone():
    whole = arc(0j, 0.5, -1.5, 2.0, 12)
    _, change, found = solved(whole[:7], whole[6:], 0.0)
    assert found == pytest.approx(0)
    assert change == pytest.approx(0)
