"""A writer's samples. The ink never changes; what a person says of it lies beside it.

samples/ID/ink
samples/ID/correction
samples/ID/struck-POSITION
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from google.protobuf.empty_pb2 import Empty
from google.protobuf.timestamp_pb2 import Timestamp

from ownhand.errors import InkError, LimitError, TextError
from ownhand.v1 import ink_pb2
from ownhand.v1.records_pb2 import CorrectionRecord
from ownhand.v1.training_pb2 import Sample
from ownhand_client.inks import from_message
from ownhand_services.runtime.errors import blaming, invalid, not_found
from ownhand_services.runtime.hands import Hand

MAX_POINTS = 100_000
MAX_CHARACTERS = 500
_LOADED_TOGETHER = 16


def check(ink: ink_pb2.Ink, field: str) -> None:
    with blaming(field):
        points = len(from_message(ink).xy)
        if not points:
            raise InkError("has no strokes")
        if not ink.text.strip():
            raise TextError("has no text; a sample needs its transcript")
        if points > MAX_POINTS or len(ink.text) > MAX_CHARACTERS:
            raise LimitError(
                f"a sample is a word or a line, of up to {MAX_POINTS:,} points and {MAX_CHARACTERS} characters"
            )


def add(hand: Hand, inks: Sequence[ink_pb2.Ink], request_id: str) -> list[str]:
    """Keep inks that have passed `check`, and give their ids."""
    batch = hand.new_id(request_id, b"samples", *(ink.SerializeToString(deterministic=True) for ink in inks))
    ids = [f"{batch}{position:03x}" for position in range(len(inks))]
    now = Timestamp()
    now.GetCurrentTime()
    hand.create_all(
        (f"samples/{id}/ink", Sample(name=name_of(hand, id), ink=ink, create_time=now))
        for id, ink in zip(ids, inks, strict=True)
    )
    return ids


def name_of(hand: Hand, sample_id: str) -> str:
    return f"{hand.name}/samples/{sample_id}"


def ids(hand: Hand) -> list[str]:
    """Oldest first."""
    return [path.removesuffix("/ink") for path in hand.list("samples") if path.endswith("/ink")]


def get(hand: Hand, sample_id: str) -> Sample:
    sample = _assembled(hand, sample_id, hand.list(f"samples/{sample_id}"))
    if sample is None:
        raise not_found(name_of(hand, sample_id))
    return sample


def load(hand: Hand, sample_ids: Sequence[str]) -> list[Sample]:
    """Those that still exist, in order."""
    return list(iterate(hand, sample_ids))


def iterate(hand: Hand, sample_ids: Sequence[str]) -> Iterator[Sample]:
    parts = defaultdict(list)
    for path in hand.list("samples"):
        sample_id, _, part = path.partition("/")
        parts[sample_id].append(part)
    for start in range(0, len(sample_ids), _LOADED_TOGETHER):
        some = sample_ids[start : start + _LOADED_TOGETHER]
        yield from filter(None, hand.store.each(lambda id: _assembled(hand, id, parts[id]), some))


def correct(hand: Hand, sample_id: str, char: Sequence[int]) -> Sample:
    ink = get(hand, sample_id).ink
    path = f"samples/{sample_id}/correction"
    if not char:
        hand.delete(path)
        return get(hand, sample_id)
    points = sum(len(stroke.x) for stroke in ink.strokes)
    if len(char) != points:
        raise invalid("char", f"has {len(char):,} values, but the sample has {points:,} points")
    if min(char) < -1 or max(char) >= len(ink.text):
        raise invalid("char", f"must be -1 or an index in the text, which has {len(ink.text)} characters")
    hand.put(path, CorrectionRecord(char=char))
    return get(hand, sample_id)


def strike(hand: Hand, sample_id: str, position: int, restore: bool) -> Sample:
    text = get(hand, sample_id).ink.text
    if not 0 <= position < len(text):
        raise invalid("position", f"must be an index in the text, which has {len(text)} characters")
    path = f"samples/{sample_id}/struck-{position}"
    if restore:
        hand.delete(path)
    else:
        hand.create(path, Empty())
    return get(hand, sample_id)


def delete(hand: Hand, sample_id: str) -> None:
    if not hand.list(f"samples/{sample_id}"):
        raise not_found(name_of(hand, sample_id))
    hand.store.delete_folder(f"{hand.folder}/samples/{sample_id}")


def _assembled(hand: Hand, sample_id: str, parts: Sequence[str]) -> Sample | None:
    sample = hand.get(f"samples/{sample_id}/ink", Sample)
    if sample is None:
        return None
    sample.struck_letters.extend(sorted(int(part[7:]) for part in parts if part.startswith("struck-")))
    if "correction" in parts and (correction := hand.get(f"samples/{sample_id}/correction", CorrectionRecord)):
        sample.corrected, start = True, 0
        for stroke in sample.ink.strokes:
            stroke.char[:] = correction.char[start : start + len(stroke.x)]
            start += len(stroke.x)
    return sample
