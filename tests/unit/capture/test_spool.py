import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest

from ownhand.errors import OwnhandError
from ownhand.v1.capture_pb2 import Sheet
from ownhand.v1.ink_pb2 import Stroke
from ownhand_services.capture.spool import MESSAGE_BYTES, MESSAGE_STROKES, Spool, SpoolFullError

ADA = Sheet(enrolment="enrolments/ada", ticket="t1", text="one line")
BEN = Sheet(enrolment="enrolments/ben", ticket="t2", text="one line")
STROKE = Stroke(x=[1.25, 2.5], y=[3.75, 5])


def outbox(spool):
    messages = []
    while message := spool.after(messages[-1].number if messages else 0, 0):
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
    ended, other = outbox(spool)
    assert (ended.enrolment, list(ended.strokes), list(ended.line_end.strokes)) == (ADA.enrolment, [1], [1])
    assert (other.enrolment, list(other.strokes), other.HasField("line_end")) == (BEN.enrolment, [3], False)
    assert other.sheet != ended.sheet
    assert (spool.waiting_lines(ADA.enrolment), spool.waiting_lines(BEN.enrolment)) == (["one line"], [])


@pytest.mark.parametrize(("points", "strokes"), [(1, MESSAGE_STROKES + 1), (4096, 9)])
def test_a_backlog_goes_in_order_in_messages_of_bounded_size(spool, points, strokes):
    spool.limit, stroke = 10**7, Stroke(x=[1] * points, y=[2] * points)
    numbers = [spool.add(stroke) for _ in range(strokes)]
    messages = outbox(spool)
    assert [number for message in messages for number in sorted(message.strokes)] == numbers and len(messages) > 1
    assert all(each.number == max(each.strokes) and each.ByteSize() < 2 * MESSAGE_BYTES for each in messages)


def test_a_lines_end_waits_for_nothing(spool):
    spool.add(STROKE)
    threading.Timer(0.05, spool.finish_sheet).start()
    assert spool.after(0, gather_seconds=3600).line_end.text == ADA.text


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
    (end,) = outbox(spool)
    assert list(end.line_end.strokes) == sorted(end.strokes) and 5 < len(end.strokes) < 20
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
        assert [(list(each.strokes), each.line_end.text) for each in outbox(spool)] == [([1], "one line"), ([3], "")]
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
