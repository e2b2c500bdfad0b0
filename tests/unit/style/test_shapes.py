"""Landmarks, alignment and shape models, on shapes whose answers are known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ownhand.ink.geometry import resample
from ownhand.style.alignment import align, warp
from ownhand.style.forms import FORM, LANDMARK, START, Forms
from ownhand.style.landmarks import FINE_STEP, in_pieces
from ownhand.style.shapes import Pull, fit_shapes

TURN = np.linspace(0, 2 * np.pi, 30)
HOOK = np.column_stack([np.cos(0.8 * TURN), np.sin(0.8 * TURN)]) / 2


def landmarks(path):
    points, flags, _ = in_pieces(*resample(path, np.array([0, len(path)]), FINE_STEP))
    return points[flags & LANDMARK > 0]


def test_the_corner_of_a_v_is_a_landmark_and_a_straight_line_has_only_its_ends():
    v = np.array([[0, -1], [0.4, 0], [0.8, -1.0]])
    assert landmarks(v) == pytest.approx(v, abs=0.04)
    assert landmarks(v[:2]) == pytest.approx(v[:2])


def test_a_wave_has_its_crests_and_the_inflection_between():
    turn = np.linspace(0, 2 * np.pi, 300)
    assert landmarks(np.column_stack([turn / np.pi, np.sin(turn) / 2]))[:, 0] == pytest.approx(
        [0, 0.5, 1, 1.5, 2], abs=0.06
    )


def test_warping_matches_points_however_they_are_spaced():
    uneven = 0.8 * TURN**2 / TURN[-1]
    at = warp(np.column_stack([np.cos(uneven), np.sin(uneven)]) / 2, HOOK)
    assert at == pytest.approx(uneven / 0.8 / TURN[1], abs=2)


def energy(shapes, variance):
    """Eq. 5."""
    apart = ((shapes - shapes.mean(axis=1, keepdims=True)) ** 2).sum(axis=2).mean(axis=0)
    return -np.log(np.exp(-apart / (2 * variance)).mean())


@given(st.integers(0, 10**6))
def test_alignment_undoes_affine_maps_without_shrinking_the_letter(seed):
    rng = np.random.default_rng(seed)
    maps = np.eye(2) + rng.normal(0, 0.15, (6, 2, 2))
    shapes = np.einsum("pd,kde->pke", HOOK, maps) + rng.normal(0, 0.1, (6, 2))
    aligned, _ = align(shapes, np.array([0, len(HOOK)]), np.ones((1, 6)))
    assert energy(aligned, 0.05) < 0.2 * energy(shapes, 0.05)
    assert aligned.mean(axis=1).std(axis=0) == pytest.approx(shapes[:, 0].std(axis=0), rel=0.15)


def test_the_first_mode_is_the_way_that_the_samples_differ():
    bump = np.exp(-((TURN - 3) ** 2) / 0.3)[:, None] * HOOK
    table, flags = np.zeros(5, FORM), np.tile([START] + [0] * 29, 5)
    table["size"] = 30
    forms = Forms.rigid(table, np.concatenate([HOOK + 0.1 * k * bump for k in (0, -2, -1, 1, 2)]), flags)
    modes = fit_shapes(forms, np.array([[1, 2, 3, 4]]), Pull(0, 0, 0.3)).modes
    first, second = modes[:, 0].ravel(), modes[:, 1].ravel()
    assert abs(first @ bump.ravel()) > 0.6 * np.linalg.norm(first) * np.linalg.norm(bump)
    assert np.linalg.norm(first) > 3 * np.linalg.norm(second)
