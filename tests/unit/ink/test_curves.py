from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import BPoly, BSpline, make_lsq_spline

from ownhand.ink import Ink, Stroke
from ownhand.ink.curves import choose_anchors, fit_cubics, fit_spline

points = st.tuples(st.integers(-200, 200), st.integers(-200, 200))
walks = st.lists(points, min_size=1, max_size=40).map(lambda steps: np.cumsum(np.array(steps) / 100, axis=0))


def ink_of(*paths):
    return Ink.from_strokes(Stroke(*np.asarray(path, float).T) for path in paths)


def drawn(control):
    if len(control) == 1:
        return control
    u = np.linspace(0, 1, 200)
    return np.concatenate([BPoly(control[i : i + 4, None], [0, 1])(u) for i in range(0, len(control) - 1, 3)])


def distance(these, polyline):
    start, step = polyline, np.diff(polyline, axis=0, append=polyline[-1:])
    offset = these[:, None] - start
    along = np.clip((offset * step).sum(-1) / np.maximum((step**2).sum(-1), 1e-30), 0, 1)
    return np.linalg.norm(offset - along[..., None] * step, axis=-1).min(1).max()


def spiral(count):
    angle = np.linspace(0, 9, count)
    return np.column_stack([np.cos(angle), np.sin(angle)]) * (2 + angle[:, None] / 3)


@given(st.lists(walks, max_size=3), st.sampled_from([0.01, 0.05, 0.3]))
def test_cubics_and_strokes_stay_within_the_tolerance_of_each_other(paths, tolerance):
    fitted = fit_cubics(ink_of(*paths), tolerance)
    for path, (a, b) in zip(paths, pairwise(fitted.bounds), strict=True):
        assert (b - a) % 3 == 1
        curve = drawn(fitted.xy[a:b])
        assert distance(path, curve) <= 1.05 * tolerance
        assert distance(curve, path) <= 1.25 * tolerance  # between points it is checked at three places only


def test_a_smooth_stroke_takes_few_cubics_that_meet_without_a_kink():
    control = fit_cubics(ink_of(spiral(400))).xy
    assert len(control) <= 3 * 8 + 1
    arriving, leaving = (control[3:-1:3] - control[2:-2:3]) @ [1, 1j], (control[4::3] - control[3:-1:3]) @ [1, 1j]
    assert np.abs(np.angle(leaving / arriving)).max() < 1e-9


def test_a_corner_stays_sharp():
    leg = np.linspace(0, 5, 30)
    path = np.concatenate([np.column_stack([0 * leg, leg]), np.column_stack([leg, 0 * leg + 5])])
    fitted = fit_cubics(ink_of(path))
    assert fitted.xy[::3].tolist() == [[0, 0], [0, 5], [5, 5]]
    assert fitted.source[::3].tolist() == [0, 29, 59]


def test_a_dot_is_one_point():
    assert fit_cubics(ink_of([[1, 2], [1, 2]])).xy.tolist() == [[1, 2]]


def test_a_tolerance_of_zero_is_refused():
    with pytest.raises(ValueError, match="above zero"):
        fit_cubics(ink_of([[1, 2]]), 0)


@pytest.mark.parametrize(("count", "degree"), [(2, 3), (3, 3), (4, 3), (5, 4), (9, 3)])
def test_a_spline_is_evaluated_as_scipy_does_and_keeps_its_ends(count, degree):
    path = spiral(80)
    spline, u = fit_spline(path, choose_anchors(path, count), degree)
    assert spline.at(u) == pytest.approx(BSpline(spline.knots, spline.control, spline.degree)(u))
    assert spline.at([0, 1]) == pytest.approx(path[[0, -1]])


def test_a_spline_is_scipys_least_squares_fit_and_improves_with_its_parameters():
    path = spiral(200)
    anchors = choose_anchors(path, 9)
    first, u = fit_spline(path, anchors, rounds=1)
    held_ends = np.r_[1e4, np.ones(198), 1e4]
    assert first.control == pytest.approx(make_lsq_spline(u, path, first.knots, w=held_ends).c, abs=0.01)
    last, moved = fit_spline(path, anchors)
    assert np.square(last.at(moved) - path).sum() < 0.7 * np.square(first.at(u) - path).sum()


@given(walks.map(lambda path: path[:10]).filter(lambda path: len(path) >= 5))
def test_no_other_anchors_make_a_nearer_polygon(path):
    def miss(anchors):
        total = 0.0
        for a, b in pairwise(anchors):
            chord, offsets = (path[b] - path[a]) @ [1, 1j], (path[a:b] - path[a]) @ [1, 1j]
            total += np.square((offsets / chord).imag * abs(chord) if chord else abs(offsets)).sum()
        return total

    best = min(miss((0, *inner, len(path) - 1)) for inner in combinations(range(1, len(path) - 1), 2))
    assert miss(choose_anchors(path, 4)) == pytest.approx(best, abs=1e-9)
