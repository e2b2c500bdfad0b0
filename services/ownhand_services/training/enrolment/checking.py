"""Whether a line says its prompt."""

import hashlib

from ownhand.v1.enrolment_pb2 import DoubtRecord
from ownhand.v1.segmentation_pb2 import Segmentation
from ownhand_services.runtime.hands import Hand

CLEAR_WORD = 0.1
"""The segmenter's confidence below which a word is taken to be missing, or another word."""
CLEAR_LETTER = 0.25
"""The confidence below which a letter does not count as covered."""
MISMATCH = "the writing does not seem to match the line"


def query(hand: Hand, attempt: str, found: Segmentation) -> str:
    """The problem with a line that is right but for a word, if this is the first such attempt at its prompt.

    A second is let through, so that nobody is held up by a word that the segmenter cannot read in their hand.
    Training leaves that word out.
    """
    worst = min(found.words, key=lambda word: word.confidence)
    if worst.confidence >= CLEAR_WORD:
        return ""
    path = f"enrolment/doubts/{hashlib.sha256(found.ink.text.encode()).hexdigest()[:32]}"
    this = DoubtRecord(attempt=attempt)
    if hand.create(path, this) or hand.get(path, DoubtRecord) == this:
        return f"“{found.ink.text[worst.start : worst.end]}” is missing or hard to make out"
    return ""


def unclear_letters(found: Segmentation) -> str:
    scored = zip(found.ink.text, found.letters, strict=True)
    return "".join(letter for letter, sure in scored if sure < CLEAR_LETTER and not letter.isspace())
