"""A kiosk's strokes, kept one by one until their line ends."""

from collections.abc import Sequence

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

    def add(self, number: int, stroke: Stroke) -> None:
        if not 0 < len(stroke.x) <= MAX_POINTS:
            raise invalid("stroke", f"must have 1 to {MAX_POINTS:,} points")
        stroke.ClearField("char")
        with blaming("stroke"):
            from_message(Ink(strokes=[stroke]))
        self._hand.create(f"{self._folder}/{number}", stroke)

    def ink(self, text: str, numbers: Sequence[int]) -> Ink | None:
        """Those strokes, once each, with time from the first. None if the sheet has already been thrown away."""
        if len(numbers) > MAX_STROKES:
            raise invalid("line_end.strokes", f"has more than {MAX_STROKES:,} strokes")
        found = self._hand.store.each(lambda n: self._hand.get(f"{self._folder}/{n}", Stroke), sorted(set(numbers)))
        strokes = [stroke for stroke in found if stroke is not None]
        if len(strokes) < len(found):
            return None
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
