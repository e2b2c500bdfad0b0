import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import lognorm

from ownhand.errors import StyleError
from ownhand.formats import read_inks
from ownhand.ink import Ink, Stroke
from ownhand.motion import Motion, animate, fit_motion, fit_population, signal_to_noise
from ownhand.motion.profile import ANTAGONIST_LAG, RANGES
from ownhand.motion.timing import time_and_pressure

QUICK = Motion(speed=30, isochrony=0.4, corner_speed=9, lift_ms=150, air_ms=20, pressure=0.8, downstroke=0.05)


def loops(seed):
    """Four strokes of loops and cusps of many sizes, with an x-height of 1."""
    rng = np.random.default_rng(seed)
    turn = np.linspace(0, 13, 400)
    shapes = rng.uniform([0.05, 0.3, 0], [0.3, 1.2, 2], (4, 3))
    return Ink.from_strokes(
        Stroke(4 * i + gap + 0.15 * turn + a * np.cos(turn), b * np.sin(turn)) for i, (a, b, gap) in enumerate(shapes)
    )


def recorded(ink, motion):
    """As a tablet would see it written: a point every 5 ms."""
    ink = animate(ink, motion, 1)
    strokes = []
    for span in ink.spans:
        t = np.append(np.arange(ink.t[span][0], ink.t[span][-1], 5), ink.t[span][-1])
        x, y, p = (np.interp(t, ink.t[span], column) for column in (*ink.xy[span].T, ink.p[span]))
        strokes.append(Stroke(x, y, t, p))
    return Ink.from_strokes(strokes)


def speeds(ink):
    return 1000 * np.hypot(*np.diff(ink.xy, axis=0).T) / np.diff(ink.t)


def test_a_straight_piece_follows_the_delta_log_normal():
    motion = Motion(speed=20, isochrony=0.5, sigma=0.3, antagonist=0.2, landing=0.1, leaving=0.1)
    ink = Ink.from_strokes([Stroke(np.linspace(0, 4, 2000), np.zeros(2000))])
    ink = replace(ink, t=time_and_pressure(ink, motion, 1)[0])
    t = np.linspace(0.01, 4, 20_000)
    wanted = lognorm.pdf(t, 0.3) - 0.2 * lognorm.pdf(t, 0.3, scale=np.exp(0.3 * ANTAGONIST_LAG))
    wanted = wanted[wanted > 0.1 * wanted.max()] / wanted.max()
    at = (ink.t[1:] + ink.t[:-1]) / 2 / ink.t[-1]
    np.testing.assert_allclose(speeds(ink), 40 * np.interp(at, np.linspace(0, 1, len(wanted)), wanted), atol=1.6)


def test_the_pen_slows_more_for_a_sharper_corner():
    def at_corner(degrees):
        leg = np.linspace(0, 2, 41)
        path = np.append(leg, 2 + leg[1:] * np.exp(1j * np.radians(degrees)))
        return speeds(animate(Ink.from_strokes([Stroke(path.real, path.imag)]), Motion(), 1))[39:41].mean()

    assert at_corner(0) > 1.5 * at_corner(45) > 1.8 * at_corner(170)


def test_a_longer_way_through_the_air_takes_longer():
    ink = animate(Ink.from_strokes(Stroke([x], [0]) for x in (0, 0, 4)), QUICK, 1)
    assert ink.t.tolist() == [0, 150, 340]


def test_downstrokes_press_harder_and_strokes_taper():
    down, up = (
        animate(Ink.from_strokes([Stroke(np.zeros(31), way * np.arange(31))]), Motion(), 10).p for way in (1, -1)
    )
    assert down[15] > up[15] and down[0] < down[15] > down[-1]


points = st.lists(st.tuples(st.floats(-50, 50), st.floats(-50, 50)), min_size=1, max_size=20)
motions = st.builds(Motion, **{name: st.floats(*limits) for name, limits in RANGES.items()})


@given(st.lists(points, max_size=4), motions, st.sampled_from([0.5, 4.0]))
def test_any_ink_gets_forward_time_and_a_pressure_whatever_its_unit(strokes, motion, scale):
    ink = animate(Ink.from_strokes(Stroke(*zip(*stroke, strict=True)) for stroke in strokes), motion, 3)
    assert np.isfinite(ink.t).all() and (np.diff(ink.t) >= 0).all()
    assert ((ink.p >= 0) & (ink.p <= 1)).all()
    np.testing.assert_allclose(animate(replace(ink, xy=ink.xy * scale), motion, 3 * scale).t, ink.t, atol=0.11)


def test_a_hand_is_recovered_from_its_recording():
    inks, sizes = [recorded(loops(seed), QUICK) for seed in range(16)], [1] * 8
    fitted = fit_motion(inks[:8], sizes)
    for name in ("speed", "lift_ms", "pressure"):
        assert getattr(fitted, name) == pytest.approx(getattr(QUICK, name), rel=0.2)
    assert signal_to_noise(inks[8:], sizes, fitted) > 20 > 10 > signal_to_noise(inks[8:], sizes, Motion())
    assert animate(inks[-1], fitted, 1).t[-1] == pytest.approx(inks[-1].t[-1], rel=0.05)


@pytest.mark.parametrize(
    "clock",
    [lambda t: None, lambda t: t * 0, lambda t: t / 1000, lambda t: t * 1000, lambda t: -t, lambda t: t * np.nan],
)
def test_a_missing_or_senseless_clock_and_a_fixed_pressure_leave_the_population_motion(clock):
    inks = [recorded(loops(seed), QUICK) for seed in range(6)]
    inks = [replace(ink, t=clock(ink.t), p=np.full(len(ink.xy), 0.5)) for ink in inks]
    assert fit_motion(inks, [1] * 6) == Motion()


def test_the_population_is_the_middle_of_the_writers_who_show_each_thing():
    writers = [([recorded(loops(n), Motion(speed=speed)) for n in range(3)], [1] * 3) for speed in (8, 30, 60)]
    assert fit_population([*writers, ([loops(0)], [1]), ([], [])]).speed == fit_motion(*writers[1]).speed
    assert fit_population([]) == Motion()


def test_a_real_hands_speed_is_predicted_on_words_that_the_fit_never_saw(data):
    # These words have no `t`, but their points are equally spaced in time, and the rate only scales the fit.
    words, others = (
        [replace(ink, t=5.0 * np.arange(len(ink.xy))) for ink in read_inks(data / "hands" / "h01" / name)][:60]
        for name in ("enrol.jsonl", "test.jsonl")
    )
    assert signal_to_noise(others, [3] * 60, fit_motion(words, [3] * 60)) > 10


def test_a_damaged_motion_is_refused():
    with pytest.raises(StyleError, match="landing"):
        Motion(landing=float("nan"))


def test_settings_and_formats_import_without_numba():
    code = "import sys, ownhand.motion, ownhand.layout, ownhand.render, ownhand.formats; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
