from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ownhand.errors import OwnhandError
from ownhand.pen import Axis, Box, Decoder, Device, Event, Mounting, State, codes, touched
from ownhand.pen.decoder import MAX_STROKE_POINTS
from tests.support.pens import TABLET, Pen, line

FIRST, SECOND = line(20, 20, 30, 25), line(50, 40, 50, 50)
DROPPED = Event(0, codes.EV_SYN, codes.SYN_DROPPED, 0)


def decode(pen, device=TABLET, **options):
    decoder = Decoder(device, **options)
    return [contact for contact in [*map(decoder.feed, pen.events), decoder.finish()] if contact]


def assert_paths(contacts, *paths):
    assert [len(contact.points) for contact in contacts] == [len(path) for path in paths]
    for contact, path in zip(contacts, paths, strict=True):
        np.testing.assert_allclose(contact.path, path, atol=0.011)


def with_axes(**axes):
    return replace(TABLET, axes={**TABLET.axes, codes.ABS_X: axes["x"], codes.ABS_Y: axes["y"]})


def test_strokes_come_in_millimetres_with_time_and_pressure():
    contacts = decode(Pen().write(FIRST, SECOND))
    assert_paths(contacts, FIRST, SECOND)
    stroke = contacts[0].stroke(contacts[0].points[0].t)
    np.testing.assert_allclose(stroke.t, np.arange(11) * 5)
    assert set(stroke.p) == {0.5}


def test_an_axis_that_never_changes_comes_from_the_first_state():
    pen = Pen().report(pen=1)
    for y in (40, 41):
        pen.report(y=y, touch=1, pressure=400)
    assert_paths(decode(pen, state=State(axes={codes.ABS_X: 5000})), [(50, 40), (50, 41)])
    assert decode(pen) == []


def test_a_pen_that_never_names_its_tool_writes():
    pen = Pen().drag(FIRST, touch=1, pressure=300).lift().drag(SECOND, touch=1, pressure=300)
    assert_paths(decode(pen), FIRST, SECOND)


def test_a_pen_that_names_its_tool_only_once_goes_on_writing():
    pen = Pen().write(FIRST).report(pen=0).report(wait=1).drag(SECOND, touch=1, pressure=300)
    assert_paths(decode(pen), FIRST, SECOND)


def test_a_pen_that_never_sends_touch_writes_by_pressure():
    pen = Pen().report(pen=1, pressure=0).drag(FIRST, pressure=300).report(pressure=5).drag(SECOND, pressure=200)
    assert_paths(decode(pen), FIRST, SECOND)


def test_pressure_in_the_air_draws_nothing():
    pen = Pen().drag(line(5, 5, 20, 20), pen=1, pressure=120).drag(FIRST, touch=1, pressure=500)
    pen.drag(line(30, 25, 50, 40), touch=0, pressure=240).drag(SECOND, touch=1, pressure=500)
    assert_paths(decode(pen), FIRST, SECOND)


@pytest.mark.parametrize("distance", [0, 50], ids=["told by steady pressure", "told by distance"])
def test_a_worn_pen_whose_touch_key_is_down_in_the_air_still_lifts(distance):
    pen = Pen().drag(line(5, 5, 20, 20, 20), pen=1, touch=1, pressure=100, distance=distance)
    pen.drag(FIRST, pressure=550, distance=0).drag(line(30, 25, 50, 40), pressure=103).drag(SECOND, pressure=550)
    contacts = decode(pen.drag(line(50, 50, 70, 70), pressure=100).report(pen=0, touch=0, pressure=0))
    assert_paths(contacts, FIRST, SECOND)
    assert contacts[0].points[0].p == 0.5


def test_a_quick_light_pen_that_arrives_touching_is_not_taken_for_worn():
    assert_paths(decode(Pen().drag(line(5, 5, 20, 20, 40), pen=1, touch=1, pressure=100)), line(5, 5, 20, 20, 40))


def test_a_stuck_touch_key_does_not_join_strokes():
    pen = Pen().press(FIRST).drag(line(30, 25, 50, 40), pressure=0).drag(SECOND, pressure=500)
    assert_paths(decode(pen), FIRST, SECOND)


def test_one_report_without_pressure_does_not_break_a_stroke():
    assert_paths(decode(Pen().press(FIRST[:5]).report(pressure=0).drag(FIRST[5:], pressure=500)), FIRST)


@pytest.mark.parametrize("leaving", [{"pen": 0}, {}], ids=["with the tool", "before the tool"])
@pytest.mark.parametrize("axes", [{"x": 0, "y": 0}, {"x": 0}])
def test_axes_that_fall_to_zero_leave_no_tail(leaving, axes):
    assert_paths(decode(Pen().press(FIRST).report(**axes, **leaving).report(pen=0, touch=0)), FIRST)


def test_a_pen_that_leaves_without_a_word_starts_a_new_stroke_where_it_returns():
    assert_paths(decode(Pen().press(FIRST).report(wait=1, x=50, y=40).drag(SECOND[1:])), FIRST, SECOND)


def test_a_pen_held_still_keeps_its_stroke():
    assert len(decode(Pen().press(FIRST).report(wait=2, x=30.5))) == 1


def test_pen_and_eraser_together_are_the_eraser_even_when_its_touch_is_a_button():
    pen = Pen().write(FIRST).report(eraser=1).drag(SECOND, button=1, pressure=400)
    assert [contact.erasing for contact in decode(pen)] == [False, True]


def test_a_lens_draws_nothing():
    assert decode(Pen().drag(FIRST, lens=1, touch=1, pressure=500)) == []


def test_a_finger_on_a_node_that_it_shares_with_the_pen_draws_nothing():
    shared = replace(TABLET, axes={**TABLET.axes, codes.ABS_MT_POSITION_X: Axis(0, 1000)})
    assert_paths(decode(Pen().drag(FIRST, touch=1).lift().write(SECOND), shared), SECOND)


def test_ink_just_past_the_range_keeps_its_shape_and_a_glitch_is_dropped():
    path = line(235, 20, 243, 20)
    assert_paths(decode(Pen().press(path[:5]).report(x=655).drag(path[5:])), path)


def test_lost_events_do_not_join_strokes_or_draw_in_the_air():
    pen = Pen().press(FIRST)
    kept = pen.take()
    pen.lift().take()
    pen.events = [*kept, DROPPED]
    pen.drag(line(31, 26, 50, 40)).write(SECOND)
    assert_paths(decode(pen), FIRST, SECOND)


def test_after_lost_events_a_live_device_is_asked_again():
    decoder = Decoder(TABLET)
    for event in [*Pen().press(FIRST).events, DROPPED]:
        assert decoder.feed(event) is None
    now = State({codes.BTN_TOOL_PEN, codes.BTN_TOUCH}, {codes.ABS_X: 5000, codes.ABS_Y: 4000, codes.ABS_PRESSURE: 9})
    assert_paths([decoder.resume(101, now), decoder.finish()], FIRST, [(50, 40)])


def test_an_endless_contact_goes_on_as_a_new_stroke_from_the_same_point():
    first, second = decode(Pen().press(line(10, 10, 200, 100, MAX_STROKE_POINTS + 5)))
    assert (len(first.points), len(second.points)) == (MAX_STROKE_POINTS, 6)
    assert first.points[-1] == second.points[0]


@pytest.mark.parametrize(
    ("rotation", "place"), [(0, (20, 10)), (90, (140, 20)), (180, (220, 140)), (270, (10, 220))], ids=str
)
def test_a_turned_tablet_gives_ink_as_the_writer_sees_it(rotation, place):
    assert_paths(decode(Pen().write([(20, 10)]), mounting=Mounting(rotation)), [place])


def test_only_strokes_that_start_in_the_active_area_count():
    pen = Pen().write(line(110, 80, 130, 80), line(130, 80, 115, 80))
    assert_paths(decode(pen, mounting=Mounting(area=Box(0.5, 0.5, 1, 1))), line(10, 5, -5, 5))


@pytest.mark.parametrize(
    ("x", "y", "size", "guessed"),
    [
        (Axis(0, 32767, 235), Axis(0, 32767, 323), (139.4, 101.4), False),
        (Axis(0, 59552), Axis(0, 33848), (297.8, 169.2), True),
        (Axis(0, 20000, 100), Axis(0, 12000), (200, 120), True),
        (Axis(0, 32767, 1), Axis(0, 32767, 1), (250, 156), True),
    ],
)
def test_resolution_may_differ_by_axis_or_be_missing(x, y, size, guessed):
    surface = Decoder(with_axes(x=x, y=y)).surface
    assert (surface.width, surface.height) == pytest.approx(size, abs=0.1)
    assert surface.size_is_guessed == guessed


@pytest.mark.parametrize("settings", [{"rotation": 45}, {"area": Box(0.5, 0, 0.4, 1)}, {"size": (0, 100)}])
def test_a_mounting_that_makes_no_sense_is_refused(settings):
    with pytest.raises(OwnhandError):
        Mounting(**settings)


PLACED = {codes.ABS_X: Axis(0, 4095), codes.ABS_Y: Axis(0, 4095)}


@pytest.mark.parametrize(
    ("keys", "axes", "reason"),
    [
        ({codes.BTN_LEFT}, {}, "no position"),
        ({codes.BTN_LEFT}, PLACED, "a mouse"),
        ({codes.BTN_TOOL_LENS, codes.BTN_LEFT}, PLACED, "a lens"),
        ({codes.BTN_TOUCH}, TABLET.axes, "touch screen"),
        ({codes.BTN_TOUCH, codes.BTN_LEFT, codes.BTN_TOOL_FINGER}, TABLET.axes, "fingers"),
        ({codes.BTN_0, codes.BTN_STYLUS}, {codes.ABS_X: Axis(0, 1), codes.ABS_Y: Axis(0, 1)}, "pad of buttons"),
    ],
)
def test_what_is_no_pen_is_refused_with_the_reason(keys, axes, reason):
    with pytest.raises(OwnhandError, match=reason):
        Decoder(Device("Thing", frozenset(keys), axes))


def test_the_eraser_takes_what_it_crosses_between_points_or_rests_on_and_nothing_else():
    paths = [np.array(path, float) for path in ([(0, 5), (10, 5)], [(5, 0.3)], [(7, 0), (7, 4)], [(5, 12), (5, 20)])]
    assert touched(paths, np.array([(5.0, 0.0), (5.0, 10.0)])) == [0, 1]
    assert touched(paths, np.array([(7.2, 2.0)])) == [2]


@given(
    st.lists(
        st.one_of(
            st.tuples(st.just(codes.EV_SYN), st.sampled_from([0, 0, 0, codes.SYN_DROPPED]), st.just(0)),
            st.tuples(st.just(codes.EV_KEY), st.sampled_from(sorted(TABLET.keys)), st.integers(0, 1)),
            st.tuples(st.just(codes.EV_ABS), st.sampled_from(sorted(TABLET.axes)), st.integers(-100, 30000)),
        ),
        min_size=100,
        max_size=300,
    ),
    st.randoms(),
)
def test_any_events_give_sound_strokes(events, random):
    pen = Pen()
    pen.events = [Event(index / 200 + random.random() / 10, *event) for index, event in enumerate(events)]
    for contact in decode(pen):
        x, y, t, p, _ = contact.stroke()
        assert (np.abs(x - 120) <= 144).all() and (np.abs(y - 75) <= 90).all()
        assert (np.diff(t) >= 0).all()
        assert ((p >= 0) & (p <= 1)).all()
