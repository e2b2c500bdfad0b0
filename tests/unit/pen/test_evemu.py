from io import BytesIO

import numpy as np
import pytest

from ownhand.errors import InkError
from ownhand.formats import evemu
from tests.support.pens import Pen, description, line, recording

WRITTEN = recording(Pen().write(line(20, 20, 30, 25), line(50, 40, 50, 50)).events)


def read(data):
    (ink,) = evemu.read(data)
    return ink


def test_a_recording_is_one_ink_whose_time_starts_at_zero():
    ink = read(WRITTEN)
    assert ink.bounds.tolist() == [0, 11, 22]
    assert (ink.xy[0].tolist(), ink.t[0], ink.t[11]) == ([20, 20], 0, 65)


def test_the_eraser_removes_only_what_was_there_before_it():
    crossed, spared = line(20, 20, 30, 20), line(20, 40, 30, 40)
    pen = Pen().write(crossed, spared).write(line(25, 15, 25, 25), tool="eraser").write(line(24, 20, 26, 20))
    assert [path[0].tolist() for path in read(recording(pen.events)).paths] == [[20, 40], [24, 20]]


@pytest.mark.parametrize(
    "saved",
    [b"\xef\xbb\xbf" + WRITTEN, WRITTEN.replace(b"\n", b"\r\n\r\n"), WRITTEN + b"E: 101.0 00", WRITTEN.rstrip()],
    ids=["byte-order mark", "CRLF and empty lines", "cut short", "no last line end"],
)
def test_a_recording_reads_the_same_however_it_was_saved(saved):
    np.testing.assert_array_equal(read(saved).xy, read(WRITTEN).xy)


def test_the_first_state_comes_from_the_recorders_comments():
    comments = b"#     Event code 0 (ABS_X)\n#       Value   7000\n#       Min        0\n"
    assert read(comments + recording(Pen().report(y=5, touch=1, pressure=300).events)).xy.tolist() == [[70, 5]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not an evemu recording"),
        (b"N: Pen\nA: 00 0 many 0 0\n", "line 2"),
        (description() + b"E: nan 0000 0000 0000\n", "line 20 is not an event"),
        (description() + b"E: 1.0 0003 0000 " + b"9" * 400 + b"\n", "line 20 is not an event"),
    ],
)
def test_a_malformed_recording_names_the_line(data, message):
    with pytest.raises(InkError, match=message):
        read(data)


@pytest.mark.parametrize(
    ("name", "written", "erasing", "left"),
    [
        ("wacom-cintiq-13hd", 31, 9, 29),
        ("wacom-cintiq-12wx", 1, 1, 0),
        ("dell-canvas", 1, 0, 1),
        ("uc-logic-wp5540u", 1, 0, 1),
        ("n-trig-1000", 7, 1, 7),
        ("atmel", 3, 0, 3),
    ],
)
def test_real_tablets_give_sound_strokes(data, name, written, erasing, left):
    file = (data / "tablets" / f"{name}.evemu").read_bytes()
    contacts = list(evemu.contacts(evemu.parse(BytesIO(file))))
    assert sorted(contact.erasing for contact in contacts) == [False] * written + [True] * erasing
    assert max(np.hypot(*np.diff(contact.path, axis=0).T).max() for contact in contacts) < 3
    assert read(file).stroke_count == left


@pytest.mark.parametrize(("name", "reason"), [("finger", "senses fingers"), ("pad", "pad of buttons")])
def test_real_devices_that_are_no_pens_are_refused(data, name, reason):
    with pytest.raises(InkError, match=reason):
        read((data / "tablets" / f"not-a-pen-{name}.evemu").read_bytes())
