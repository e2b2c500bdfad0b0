"""Tablet recordings, as `evemu-record` writes them."""

import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import chain
from math import isfinite
from typing import NamedTuple

import numpy as np

from ownhand.errors import InkError, LimitError, OwnhandError
from ownhand.ink import MAX_POINTS, Ink
from ownhand.pen import Axis, Contact, Decoder, Device, Event, Mounting, State, codes, touched

_AXIS_HEADING = re.compile(rb"#\s+Event code (\d{1,3}) \(ABS_")
_AXIS_VALUE = re.compile(rb"#\s+Value\s+(-?\d{1,10})\s*$")
_KEY_BYTES = 96
"""Of the kernel's bit mask of keys."""


class Recording(NamedTuple):
    device: Device
    state: State
    """When recording began."""
    events: Iterator[Event]
    """Parsed as they are asked for, so that a recording may come through a pipe."""


def read(data: bytes, mounting: Mounting | None = None) -> Iterator[Ink | OwnhandError]:
    """The one ink that a recording leaves on the surface, after its eraser has done its work."""
    drawn: list[Contact] = []
    # Each stroke's least x and y, then its greatest, so that an eraser looks only at those near it.
    boxes = np.empty((64, 4))
    erased: set[int] = set()
    points = 0
    for contact in contacts(parse(BytesIO(data)), mounting):
        points += len(contact.points)
        if points > MAX_POINTS:
            raise LimitError(f"the recording has more than {MAX_POINTS:,} points")
        path = contact.path
        low, high = path.min(axis=0), path.max(axis=0)
        if contact.erasing:
            known = boxes[: len(drawn)]
            near = np.flatnonzero(((known[:, :2] <= high + 1) & (known[:, 2:] >= low - 1)).all(axis=1))
            gone = near[touched([drawn[index].path for index in near], path)]
            erased.update(gone.tolist())
            boxes[gone] = np.nan
        else:
            if len(drawn) == len(boxes):
                boxes = np.concatenate([boxes, boxes])
            boxes[len(drawn)] = *low, *high
            drawn.append(contact)
    kept = [contact for index, contact in enumerate(drawn) if index not in erased]
    yield Ink.from_strokes(contact.stroke(kept[0].points[0].t) for contact in kept)


def contacts(recording: Recording, mounting: Mounting | None = None) -> Iterator[Contact]:
    """Every pen-down of a recording, the eraser's too."""
    decoder = Decoder(recording.device, mounting, recording.state)
    yield from filter(None, map(decoder.feed, recording.events))
    if last := decoder.finish():
        yield last


def parse(lines: Iterable[bytes]) -> Recording:
    """Read the device's description, up to the first event."""
    numbered = enumerate(lines, 1)
    name, mask, axes, state = None, b"", {}, State()
    described = None
    first = []
    for number, whole in numbered:
        line = whole.removeprefix(b"\xef\xbb\xbf").strip()
        if line.startswith(b"E:"):
            first = [(number, whole)]
            break
        fields = line.split(b"#")[0].split()[1:]
        try:
            if heading := _AXIS_HEADING.match(line):
                described = int(heading[1])
            elif (value := _AXIS_VALUE.match(line)) and described is not None:
                state.axes[described] = int(value[1])
            elif line.startswith(b"N:"):
                name = line[2:].strip().decode(errors="replace")[:80]
            elif line.startswith(b"B:") and int(fields[0], 16) == codes.EV_KEY:
                mask = (mask + bytes(int(field, 16) for field in fields[1:]))[:_KEY_BYTES]
            elif line.startswith(b"A:"):
                # Before version 1.2 there is no resolution.
                minimum, maximum, _fuzz, _flat, *resolution = map(_int32, fields[1:])
                axes[int(fields[0], 16)] = Axis(minimum, maximum, *resolution[:1])
        except (ValueError, IndexError):
            raise InkError(f"line {number} of the device's description is malformed") from None
    if name is None:
        raise InkError("this is not an evemu recording: no line starts with N: to name the device")
    bits = int.from_bytes(mask, "little")
    keys = frozenset(code for code in range(bits.bit_length()) if bits >> code & 1)
    return Recording(Device(name, keys, axes), state, _events(chain(first, numbered)))


def _events(lines: Iterable[tuple[int, bytes]]) -> Iterator[Event]:
    for number, line in lines:
        fields = line.split(b"#", 1)[0].split()
        if not fields:
            continue
        try:
            mark, seconds, kind, code, value = fields
            event = Event(float(seconds), int(kind, 16), int(code, 16), _int32(value))
            if mark != b"E:" or not isfinite(event.seconds * 1000):
                raise ValueError
        except ValueError:
            if not line.endswith(b"\n") and b"E:".startswith(fields[0]):
                return  # The recorder was stopped in the middle of its last line.
            raise InkError(f"line {number} is not an event: E: SECONDS TYPE CODE VALUE") from None
        yield event


def _int32(field: bytes) -> int:
    value = int(field)
    if abs(value) > 2**31:
        raise ValueError
    return value
