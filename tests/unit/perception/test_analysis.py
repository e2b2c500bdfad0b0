import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from scipy import signal, stats

from ownhand.errors import InkError, LimitError
from ownhand.ink import Ink
from ownhand.perception import analyze, draw_analysis, generate_digits, reconstruct
from ownhand.perception.beta import impulse
from ownhand.perception.filtering import CUT_OFF, RIPPLE, chebyshev, low_pass
from ownhand.perception.outline import similarity
from tests.unit.perception.shapes import any_ink, arc, in_a_row, ink_of, line


def codes(*paths):
    return [(code.code, code.direction) for code in analyze(ink_of(*paths)).codes]


def test_the_filter_is_scipys_chebyshev_run_both_ways():
    b, a = signal.cheby1(2, RIPPLE, CUT_OFF, fs=1)
    b *= a.sum() / b.sum()
    gain, *poles = chebyshev(CUT_OFF, RIPPLE)
    assert [gain, *poles] == pytest.approx([b[0], *a[1:]])
    values = np.random.default_rng(0).normal(size=200).cumsum()
    assert low_pass(values) == pytest.approx(signal.filtfilt(b, a, values), abs=0.01)


def test_an_impulse_is_the_beta_density_with_the_strokes_length_for_area():
    t = np.linspace(0, 100, 101)
    assert impulse(t, 10.0, 90.0, 2.0, 3.5, 7.0) == pytest.approx(7 * stats.beta(3, 4.5, 10, 80).pdf(t))


def test_one_rapid_movement_gives_back_its_beta_parameters():
    t = np.linspace(0, 200, 81)
    ink = ink_of(np.column_stack([0 * t, 10 * stats.beta(3, 4, 0, 200).cdf(t)]))
    analysis = analyze(replace(ink, t=t + 5000))
    (stroke,) = analysis.strokes
    assert stroke.tc == pytest.approx(200 * 2 / 5, abs=6)
    assert stroke.tc == pytest.approx((stroke.p * stroke.t1 + stroke.q * stroke.t0) / (stroke.p + stroke.q))
    assert [stroke.a * 2**0.5, stroke.b, stroke.x0, stroke.y0] == pytest.approx([10, 0, 0, 5], abs=0.01)
    assert analysis.velocity_snr > 25
    assert max(analysis.velocity[0].speed) == pytest.approx(1e4 * stats.beta(3, 4, 0, 200).pdf(80), rel=0.05)


@pytest.mark.parametrize(
    ("end", "expected"),
    [
        ((0, 9), ("shaft", "down")),
        ((1, -9), ("shaft", "up")),
        ((9, 1), ("valley", "right")),
        ((-9, 0), ("valley", "left")),
        ((-7, 7), ("left oblique", "down-left")),
        ((7, -7), ("left oblique", "up-right")),
        ((7, 7), ("right oblique", "down-right")),
        ((-7, -7), ("right oblique", "up-left")),
    ],
)
def test_a_line_is_one_simple_code_with_its_direction(end, expected):
    analysis = analyze(ink_of(line((0, 0), end)))
    assert [(one.code, one.direction) for one in (*analysis.strokes, *analysis.codes)] == [expected] * 2


@pytest.mark.parametrize(
    ("start", "stop", "name"),
    [
        (280, 80, "right half occlusion"),
        (-100, 100, "left half occlusion"),
        (190, -10, "up half occlusion"),
        (170, 370, "down half occlusion"),
        (270, -90, "occlusion"),
    ],
)
def test_an_arc_is_named_by_its_opening_whichever_way_it_is_drawn(start, stop, name):
    senses = ["clockwise", "anticlockwise"][:: 1 if stop > start else -1]
    assert codes(arc(start, stop), arc(stop, start)) == [(name, sense) for sense in senses]


def test_two_right_openings_with_a_cusp_between_are_an_ain():
    assert codes(np.concatenate([arc(290, 80, radii=(4, 3)), arc(280, 60, (0, 7), (5, 4))])) == [
        ("ain", "anticlockwise")
    ]


def test_the_papers_three_and_four_have_the_papers_codes():
    three = np.concatenate([arc(-110, 100), arc(-100, 110, (0, 10))])
    assert [name for name, _ in codes(three)] == ["left half occlusion"] * 2
    four = codes(line((5, 0), (0, 7), (8, 7)), line((6, 3), (6, 11)))
    assert [name for name, _ in four] == ["left oblique", "valley", "shaft"]


def test_tremor_a_rest_a_sparse_tablet_and_another_unit_change_no_code():
    path = np.concatenate([arc(-170, 30, radii=(3, 3), points=80), line((2.6, 1.5), (-3, 8), (4, 8), points=60)])
    expected = codes(path)
    assert codes(path + np.random.default_rng(0).normal(0, 0.015, path.shape)) == expected
    assert codes(np.concatenate([np.repeat(path[:1], 500, axis=0), path])) == expected
    assert codes(path[::6]) == expected
    assert codes(path * 3e4 + 1e9) == expected


def test_the_ten_parameters_and_the_control_points_each_redraw_a_digit():
    for one in generate_digits(20, seed=3):
        analysis = analyze(one.ink)
        assert analysis.reconstruction_similarity > 0.95
        assert all(fit.similarity > 0.95 and fit.compression > 3 for fit in analysis.curves)
        for code in analysis.codes:
            assert len(code.anchor_x) in ((3, 4, 5) if "occlusion" in code.code or code.code == "ain" else (2,))
        redrawn = reconstruct(analysis.strokes)
        assert redrawn.stroke_count == one.ink.stroke_count
        assert np.linalg.norm(redrawn.xy[:, None] - one.ink.xy, axis=2).min(axis=1).max() < 0.45


def test_similarity_is_one_minus_the_rms_distance_in_a_unit_box():
    square = np.array([[0.0, 0], [20, 0], [20, 10], [0, 10]])
    assert similarity(square, square + np.array([3, 4])) == pytest.approx(0.75)
    assert similarity(square, square + 100) == 0


@given(any_ink())
def test_any_ink_has_a_finite_analysis_whose_codes_cover_its_strokes_and_a_picture(ink):
    analysis = analyze(ink)
    json.dumps(analysis.to_object(), allow_nan=False)
    assert [i for c in analysis.codes for i in range(c.first_stroke, c.first_stroke + c.stroke_count)] == list(
        range(len(analysis.strokes))
    )
    assert {stroke.path for stroke in analysis.strokes} == set(range(ink.stroke_count))
    assert all(stroke.t0 < stroke.tc < stroke.t1 for stroke in analysis.strokes)
    assert sum(analysis.digit_probabilities) == pytest.approx(1)
    picture = draw_analysis(analysis)
    assert b"nan" not in picture and ElementTree.fromstring(picture).tag.endswith("svg")


@pytest.mark.parametrize("count", [1, 30])
def test_the_picture_names_every_code(count):
    analysis = analyze(in_a_row([one.ink for one in generate_digits(count, digits="3")], [2] * (count - 1)))
    labels = {element.text for element in ElementTree.fromstring(draw_analysis(analysis)).iter()}
    assert {f"{n}. {code.code}, {code.direction}" for n, code in enumerate(analysis.codes, 1)} <= labels


def test_empty_and_huge_inks_are_refused():
    with pytest.raises(InkError, match="empty"):
        analyze(Ink.from_strokes([]))
    with pytest.raises(LimitError, match="points"):
        analyze(ink_of(np.zeros((100_001, 2))))
    with pytest.raises(LimitError, match="times as long"):
        analyze(ink_of([(i / 1000, i % 2) for i in range(20_000)]))
