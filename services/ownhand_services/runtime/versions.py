"""A writer's style versions, as training publishes them and synthesis finds them.

styles/000001      a version's record; numbers have no gaps
files/SHA256       its style file
pin                the version that the writer's name stands for
"""

import hashlib
import re
from collections.abc import Sequence

import grpc

from ownhand.style import Style
from ownhand.v1.records_pb2 import PinRecord, StyleRecord
from ownhand.v1.route_pb2 import File
from ownhand.v1.training_pb2 import StyleVersion
from ownhand_services.runtime.errors import ApiError, not_found
from ownhand_services.runtime.events import STYLE_CHANGED
from ownhand_services.runtime.hands import Hand


def numbers(hand: Hand) -> list[str]:
    """Padded with zeros, so that they sort."""
    return hand.list("styles")


def get(hand: Hand, number: str) -> StyleRecord:
    record = hand.get(_path(int(number)), StyleRecord) if re.fullmatch(r"\d{1,6}", number) else None
    if record is None:
        raise not_found(f"{hand.name}/styles/{number}")
    return record


def current(hand: Hand) -> tuple[int, bool]:
    """The number that the writer's name stands for, or 0; and whether it is pinned."""
    pin = hand.get("pin", PinRecord)
    return (len(numbers(hand)), False) if pin is None else (pin.version, True)


def get_current(hand: Hand) -> StyleRecord:
    number, _ = current(hand)
    if not number:
        raise ApiError(grpc.StatusCode.FAILED_PRECONDITION, f"{hand.name} has no style yet; train one first")
    return get(hand, str(number))


def read_file(hand: Hand, version: StyleVersion) -> bytes:
    file = hand.get(f"files/{version.sha256}", File)
    if file is None:
        raise not_found(version.name)
    return file.data


def pin(hand: Hand, number: int | None) -> None:
    if number is None:
        hand.delete("pin")
    else:
        hand.put("pin", PinRecord(version=number))
    hand.hands.events.publish(STYLE_CHANGED, hand.uid)


def find(hand: Hand, origin: str, after: int = 0) -> StyleVersion | None:
    """The version that a job or an import has already published, among those after number `after`."""
    records = (get(hand, number) for number in reversed(numbers(hand)[after:]))
    return next((record.version for record in records if record.origin == origin), None)


def publish(
    hand: Hand, style: Style, origin: str, after: int = 0, job: str = "", samples: Sequence[str] = ()
) -> StyleVersion:
    """Add a version, once for each `origin` however many callers race.

    A caller takes a number only after seeing that every lower one, from `after` on, is another's.
    """
    data = style.to_bytes()
    version = StyleVersion(job=job, characters=style.characters, size_bytes=len(data))
    version.sha256 = hashlib.sha256(data).hexdigest()
    version.create_time.GetCurrentTime()
    hand.create(f"files/{version.sha256}", File(data=data))
    number = after + 1
    while True:
        record = hand.get(_path(number), StyleRecord)
        if record is None:
            version.name = f"{hand.name}/styles/{number}"
            hand.create(_path(number), StyleRecord(version=version, origin=origin, samples=samples))
        elif record.origin == origin:
            hand.hands.events.publish(STYLE_CHANGED, hand.uid)
            return record.version
        else:
            number += 1


def _path(number: int) -> str:
    return f"styles/{number:06}"
