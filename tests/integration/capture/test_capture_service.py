"""The real process with a recording for a tablet, and no gateway."""

import json
import subprocess
import sys
from pathlib import Path

import grpc
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from ownhand.v1.capture_pb2 import ListTabletsRequest, Region, WatchPenRequest
from ownhand_services.capture.screens import WRONG_KEY, pairing_code
from tests.support.kiosks import Capture, Screen, closed_port, paths_of, wait_for
from tests.support.pens import Pen, line

A, B, C = ([[x, 40 + step] for step in range(11)] for x in (20, 40, 60))


@pytest.fixture(scope="module")
def no_gateway():
    with closed_port() as address:
        yield address


@pytest.fixture(scope="module")
def capture(tmp_path_factory, no_gateway):
    with Capture(tmp_path_factory.mktemp("kiosk"), no_gateway, "secret") as running:
        running.pen = Pen()
        yield running


@pytest.fixture
def screen(capture, request):
    return Screen(capture).open("enrolments/ada", "ticket", request.node.name)


def test_undo_the_eraser_and_clear_remove_strokes(capture, screen):
    capture.play(capture.pen.write(A, B, C).take())
    screen.wait_for_strokes(3)
    screen.act("undo")
    screen.wait_for_strokes(2)
    capture.play(capture.pen.write(line(15, 45, 25, 45), tool="eraser").take())
    screen.wait_for_strokes(1)
    assert paths_of(screen.strokes.values()) == [B]
    screen.act("clear")
    screen.wait_for_strokes(0)


def test_the_pen_on_a_button_outside_the_pad_is_no_stroke(capture, screen):
    screen.open("enrolments/ada", "ticket", "buttons", pad=Region(left=0.1, right=0.2, bottom=1))
    capture.play(capture.pen.write(A, C, B).take())
    screen.wait_for_strokes(1)
    assert paths_of(screen.strokes.values()) == [B]


def test_a_stroke_begun_for_one_person_never_lands_on_the_next_ones_sheet(capture, screen):
    capture.play(capture.pen.press(A).take())
    wait_for(lambda: screen.points == len(A), "the live ink")
    screen.open("enrolments/ben", "other", "next")
    capture.play(capture.pen.lift().write(B).take())
    screen.wait_for_strokes(1)
    assert paths_of(screen.strokes.values()) == [B]


def test_a_new_screen_displaces_the_old_and_gets_its_sheet_back(capture, screen, request):
    capture.play(capture.pen.write(A).take())
    screen.wait_for_strokes(1)
    again = Screen(capture).open("enrolments/ada", "ticket", request.node.name)
    assert paths_of(again.strokes.values()) == [A]
    wait_for(lambda: screen.status.displaced, "the old screen to be told")


def test_a_watcher_sees_the_tablet_and_the_pen(capture, screen):
    (tablet,) = capture.stub.ListTablets(ListTabletsRequest(), metadata=capture.metadata).tablets
    assert (tablet.name, tablet.width, tablet.height) == ("Test Pen", 240, 150)
    events = capture.stub.WatchPen(WatchPenRequest(), metadata=capture.metadata, timeout=30)
    assert list(next(events).status.tablets) == [tablet]
    capture.play(capture.pen.write(A).take())
    heights = []
    for event in events:
        heights += event.move.points.y
        if event.move.ends:
            break
    assert heights == [y for _, y in A]


def test_nothing_is_told_without_the_kiosks_key(capture):
    wrong = [("authorization", "Bearer other")]
    for call in (
        lambda: capture.stub.ListTablets(ListTabletsRequest()),
        lambda: next(capture.stub.WatchPen(WatchPenRequest(), metadata=wrong)),
        lambda: next(capture.stub.Attend(iter([]), metadata=wrong)),
    ):
        with pytest.raises(grpc.RpcError) as refused:
            call()
        assert refused.value.code() == grpc.StatusCode.UNAUTHENTICATED
    address = f"ws://127.0.0.1:{capture.screen_port}"
    with connect(address, proxy=None) as page, pytest.raises(ConnectionClosed) as closed:
        page.send(pairing_code("other"))
        page.recv(timeout=30)
    assert closed.value.rcvd.code == WRONG_KEY
    with connect(address, proxy=None) as page:
        page.send(pairing_code("secret"))
        assert json.loads(page.recv(timeout=30))["status"]["tablets"][0]["name"] == "Test Pen"


def test_a_full_spool_says_so_and_the_service_stops_cleanly(tmp_path, no_gateway):
    with Capture(tmp_path, no_gateway, "secret", "--spool-mb", "0.001") as capture:
        screen = Screen(capture).open("enrolments/ada", "ticket", "full")
        capture.play(Pen().write(A, B, C).events)
        wait_for(lambda: screen.status.spool_full and screen.status.uplink_problem, "the warnings")
        assert paths_of(screen.strokes.values()) == [A, B]
        capture.process.terminate()
        assert capture.process.wait(30) == 0


@pytest.mark.parametrize(
    ("options", "key", "message"),
    [
        (["--rotation", "45"], "k", "0, 90, 180 or 270"),
        (["--area", "0,0,2"], "k", "--area must be"),
        (["--replay", __file__], "", "OWNHAND_API_KEY"),
        (["--replay", __file__], "k", "not an evemu recording"),
    ],
)
def test_a_bad_setting_is_one_line(tmp_path, options, key, message):
    command = [Path(sys.executable).with_name("ownhand"), "capture", "--spool", tmp_path, *options]
    done = subprocess.run(command, env={"OWNHAND_API_KEY": key}, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1 and message in done.stderr and done.stderr.count("\n") == 1
