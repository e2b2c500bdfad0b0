import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from ownhand.errors import OwnhandError
from ownhand.v1.capture_pb2 import Sheet
from ownhand.v1.ink_pb2 import Stroke
from ownhand_services.capture.spool import Spool, SpoolFullError

ADA = Sheet(enrolment="enrolments/ada", ticket="t1", text="one line")
BEN = Sheet(enrolment="enrolments/ben", ticket="t2", text="one line")
STROKE = Stroke(x=[1.25, 2.5], y=[3.75, 5])


def outbox(spool):
    messages = []
    while message := spool.after(messages[-1].number if messages else 0, timeout=0):
        messages.append(message)
    return messages


@pytest.fixture
def spool(tmp_path):
    with closing(Spool(tmp_path, 1000)) as opened:
        opened.open_sheet(ADA)
        yield opened


def test_the_next_person_gets_a_new_sheet_and_the_last_ones_is_finished(spool):
    spool.add(STROKE)
    spool.open_sheet(BEN)
    assert spool.strokes() == {}
    spool.add(STROKE)
    stroke, end, other = outbox(spool)
    assert [message.enrolment for message in (stroke, end, other)] == [ADA.enrolment, ADA.enrolment, BEN.enrolment]
    assert (end.sheet, list(end.line_end.strokes)) == (stroke.sheet, [stroke.number]) and other.sheet != stroke.sheet
    assert (spool.waiting_lines(ADA.enrolment), spool.waiting_lines(BEN.enrolment)) == (["one line"], [])


def test_a_restart_keeps_the_sheet_and_never_uses_a_number_again(spool, tmp_path):
    spool.acknowledge(spool.add(STROKE))
    spool.close()
    with closing(Spool(tmp_path, 1000)) as again:
        again.open_sheet(ADA)
        assert (again.waiting, again.strokes(), again.add(STROKE)) == (0, {1: STROKE}, 2)


def test_a_full_spool_turns_strokes_away_but_ends_its_line_and_has_room_once_acknowledged(spool):
    with pytest.raises(SpoolFullError):
        for _ in range(100):
            spool.add(STROKE)
    spool.open_sheet(BEN)
    *strokes, end = outbox(spool)
    assert list(end.line_end.strokes) == [stroke.number for stroke in strokes] and 5 < len(strokes) < 20
    spool.acknowledge(end.number)
    assert spool.add(STROKE) == end.number + 1


def test_ink_that_has_been_delivered_leaves_no_trace_on_the_kiosk(spool, tmp_path):
    number = spool.add(STROKE)
    assert any(STROKE.SerializeToString() in file.read_bytes() for file in tmp_path.iterdir())
    spool.finish_sheet()
    spool.acknowledge(number + 1)
    spool.wipe()
    assert not any(STROKE.SerializeToString() in file.read_bytes() for file in tmp_path.iterdir())
    assert not any(file.stat().st_mode & 0o077 for file in tmp_path.iterdir())


def test_two_services_cannot_share_a_spool(spool, tmp_path):
    with pytest.raises(OwnhandError, match="another capture service"):
        Spool(tmp_path, 1000)


def test_the_first_releases_spool_opens(tmp_path):
    shutil.copy(Path(__file__).with_name("spool-v1.sqlite"), tmp_path / "spool.sqlite")
    with closing(Spool(tmp_path, 1000)) as spool:
        assert [message.WhichOneof("content") for message in outbox(spool)] == ["stroke", "line_end", "stroke"]
        assert (spool.sheet.enrolment, spool.strokes()) == (BEN.enrolment, {3: STROKE})


def test_a_newer_or_damaged_spool_is_refused_and_left_as_it_is(tmp_path):
    path = tmp_path / "spool.sqlite"
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(OwnhandError, match="newer release"):
        Spool(tmp_path, 1000)
    path.write_bytes(b"rubbish" * 100)
    with pytest.raises(OwnhandError, match="not a database"):
        Spool(tmp_path, 1000)
    assert path.read_bytes() == b"rubbish" * 100
