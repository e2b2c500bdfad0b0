"""A file of ink, as samples."""

from ownhand.errors import InkError, LimitError, OwnhandError
from ownhand.formats import parse
from ownhand.ink import MAX_POINTS, Ink
from ownhand.layout import as_lines, split_pages
from ownhand.v1 import ink_pb2
from ownhand_client.contract import MAX_BATCH_SAMPLES
from ownhand_client.inks import to_message
from ownhand_services.runtime.errors import blaming
from ownhand_services.training import samples


def lines_in(data: bytes, transcript: str) -> tuple[list[ink_pb2.Ink], list[str]]:
    """The file's words or lines, each with its text, and the reason for each thing that was left out."""
    skipped: list[str] = []
    with blaming("data"):
        inks = _inks(data, skipped)
    if transcript.strip():
        with blaming("transcript"):
            inks = split_pages(inks, transcript, lambda word: skipped.append(f"{word!r}, which was not found"))
    kept = []
    for number, ink in enumerate(inks, 1):
        try:
            messages = [to_message(line) for line in (as_lines(ink) if ink.text and not transcript.strip() else [ink])]
            for message in messages:
                samples.check(message, f"ink {number}")
            kept += messages
        except OwnhandError as error:
            skipped.append(str(error))
    with blaming("data"):
        if not kept:
            raise InkError(f"the file has nothing to learn from: {skipped[0] if skipped else 'it holds no ink'}")
        if len(kept) > MAX_BATCH_SAMPLES:
            raise LimitError(f"a file may have {MAX_BATCH_SAMPLES:,} words or lines")
    return kept, skipped


def _inks(data: bytes, skipped: list[str]) -> list[Ink]:
    inks, points = [], 0
    for number, item in enumerate(parse(data)):
        if isinstance(item, OwnhandError):
            skipped.append(str(item))
        else:
            inks.append(item)
            points += len(item.xy)
        if number == MAX_BATCH_SAMPLES or points > MAX_POINTS:
            raise LimitError(f"a file may have {MAX_BATCH_SAMPLES:,} inks and {MAX_POINTS:,} points")
    return inks
