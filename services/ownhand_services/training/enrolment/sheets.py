"""A kiosk's strokes, kept as they come until their line ends."""

import hashlib
from collections.abc import Mapping, Sequence

from ownhand.v1.enrolment_pb2 import StrokesRecord
from ownhand.v1.ink_pb2 import Ink, Stroke
from ownhand_client.inks import from_message
from ownhand_services.runtime.errors import blaming, invalid
from ownhand_services.runtime.hands import Hand
from ownhand_services.runtime.names import check_id

MAX_STROKES = 1000
"""In a line. A printed one of 32 characters has about 50."""
MAX_POINTS = 8192
"""In a stroke."""


class Sheet:
    """One attempt at a line."""

    def __init__(self, hand: Hand, sheet_id: str) -> None:
        self._hand = hand
        self._folder = f"enrolment/sheets/{check_id(sheet_id, 'sheet')}"

    def add(self, strokes: Mapping[int, Stroke]) -> None:
        """One object for them all, because a durable write costs the same whatever its size."""
        if strokes:
            name = hashlib.sha256(str(sorted(strokes)).encode()).hexdigest()[:32]
            self._hand.create(f"{self._folder}/{name}", StrokesRecord(strokes=_checked(strokes)))

    def ink(self, text: str, numbers: Sequence[int], last: Mapping[int, Stroke]) -> Ink | None:
        """The strokes with those numbers, once each, with time from the first. `last` came with the line's end.

        None if the sheet has already been thrown away.
        """
        if len(numbers) > MAX_STROKES:
            raise invalid("line_end.strokes", f"has more than {MAX_STROKES:,} strokes")
        wanted, found = set(numbers), dict(_checked(last))

        def read(name: str) -> dict[int, Stroke]:
            record = self._hand.get(f"{self._folder}/{name}", StrokesRecord) or StrokesRecord()
            return {number: stroke for number, stroke in record.strokes.items() if number in wanted}

        for part in self._hand.store.each(read, self._hand.list(self._folder)):
            found |= part
        if not wanted <= found.keys():
            return None
        strokes = [found[number] for number in sorted(wanted)]
        origin, latest = None, 0.0
        for stroke in strokes:
            if stroke.t:
                # A kiosk that restarts in the middle of a line starts its clock again.
                origin = stroke.t[0] - latest if origin is None or stroke.t[0] - origin < latest else origin
                stroke.t[:] = [round(t - origin, 3) for t in stroke.t]
                latest = stroke.t[-1]
        return Ink(text=text, strokes=strokes)

    def discard(self) -> None:
        self._hand.store.delete_folder(f"{self._hand.folder}/{self._folder}")


def _checked(strokes: Mapping[int, Stroke]) -> Mapping[int, Stroke]:
    if len(strokes) > MAX_STROKES:
        raise invalid("strokes", f"has more than {MAX_STROKES:,} strokes")
    for stroke in strokes.values():
        if not 0 < len(stroke.x) <= MAX_POINTS:
            raise invalid("strokes", f"must each have 1 to {MAX_POINTS:,} points")
        stroke.ClearField("char")
        with blaming("strokes"):
            from_message(Ink(strokes=[stroke]))
    return strokes
