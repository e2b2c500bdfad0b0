"""A real capture process and a real system, with each taken away in turn."""

import pytest

from ownhand.v1.training_pb2 import ListSamplesRequest
from tests.support.kiosks import Capture, Screen, begin_enrolment, paths_of, wait_for, written
from tests.support.pens import Pen


@pytest.fixture
def key(system):
    yield system.new_key("kiosk")
    system.mend()


def stored(system, enrolment):
    samples = system.client().training.ListSamples(ListSamplesRequest(parent=enrolment["writer"])).samples
    return [sample.ink for sample in samples]


def sheet_of(enrolment, text):
    return enrolment["name"], enrolment["ticket"], text


def test_each_finished_stroke_is_stored_once_with_the_gateway_stopped_and_the_service_killed(system, key, tmp_path):
    enrolment = begin_enrolment(system.http(key))
    text = "think it will fit"
    paths, sheet = written(text), sheet_of(enrolment, text)
    delivered, spooled = len(paths) // 3, 2 * len(paths) // 3

    with Capture(tmp_path, system.grpc_address, key) as capture:
        screen, pen = Screen(capture).open(*sheet), Pen()
        capture.play(pen.write(*paths[:delivered]).take())
        wait_for(lambda: len(screen.strokes) == delivered and not screen.status.waiting, "the first strokes to go")
        system.stop("gateway")
        capture.play(pen.write(*paths[delivered:spooled]).press(paths[spooled][:1]).take())
        wait_for(lambda: screen.points > sum(map(len, paths[:spooled])), "the pen to be down in a word")
        wait_for(lambda: screen.status.uplink_problem, "the screen to be told")

    with Capture(tmp_path, system.grpc_address, key) as capture:
        screen = Screen(capture).open(*sheet)
        assert paths_of(screen.strokes.values()) == paths[:spooled]
        capture.play(Pen().write(*paths[spooled:]).events)
        screen.wait_for_strokes(len(paths))
        screen.act("finish")
        wait_for(lambda: screen.status.waiting_lines == [text], "the line to wait")
        system.mend()
        wait_for(lambda: screen.lines and not screen.status.waiting, "the line's answer")

    (ink,) = stored(system, enrolment)
    assert paths_of(ink.strokes) == paths and ink == screen.lines[0].ink
    times = [t for stroke in ink.strokes for t in stroke.t]
    assert times[0] == 0 and times == sorted(times)


def test_strokes_that_wait_go_to_their_own_enrolment_and_never_to_the_next_persons(system, key, tmp_path):
    first, hello, again = begin_enrolment(system.http(key)), written("hello"), written("again", seed=1)
    with Capture(tmp_path, system.grpc_address, key) as capture:
        system.stop("gateway")
        screen = Screen(capture).open(*sheet_of(first, "hello"))
        capture.play(Pen().write(*hello).events)
        screen.wait_for_strokes(len(hello))
    # The person has walked off without finishing, and the next begins before the service is back.
    system.mend()
    second = begin_enrolment(system.http(key))
    with Capture(tmp_path, system.grpc_address, key) as capture:
        screen = Screen(capture).open(*sheet_of(second, "again"))
        assert screen.strokes == {}
        capture.play(Pen().write(*again).events)
        screen.wait_for_strokes(len(again))
        screen.act("finish")
        wait_for(lambda: screen.lines, "the line's answer")

    assert [line.text for line in screen.lines] == ["again"]
    assert [paths_of(ink.strokes) for ink in stored(system, first)] == [hello]
    assert [paths_of(ink.strokes) for ink in stored(system, second)] == [again]
