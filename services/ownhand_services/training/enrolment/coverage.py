"""What a writer's samples cover, and so what they should write next."""

from collections import Counter
from collections.abc import Mapping

from ownhand.v1.enrolment_pb2 import CharacterCoverage, Enrolment, EnrolmentRecord, TranscriptsRecord
from ownhand_services.runtime.hands import Hand
from ownhand_services.training import samples
from ownhand_services.training.enrolment import prompts

RECORD = "enrolment/record"
_TRANSCRIPTS = "enrolment/transcripts"


def enrolment_of(hand: Hand, doubts: Mapping[str, str] | None = None) -> Enrolment:
    """`doubts` gives, for a sample that has just been added, the letters that were hard to make out."""
    transcripts = _transcripts(hand, doubts or {})
    texts = list(transcripts.texts.values())
    counts = Counter("".join(texts)) - Counter("".join(transcripts.doubts.values()))
    record, writer = hand.get(RECORD, EnrolmentRecord) or EnrolmentRecord(), hand.writer()
    return Enrolment(
        name=f"enrolments/{hand.id}",
        writer=hand.name,
        display_name=writer.display_name if writer else "",
        resume_code=record.resume_code,
        ticket=record.ticket,
        prompts=prompts.remaining(set(texts), counts),
        coverage=[CharacterCoverage(character=c, count=counts[c], goal=goal) for c, goal in prompts.GOALS.items()],
        words=sum(len(text.split()) for text in texts),
        enough_words=prompts.ENOUGH_WORDS,
        total_words=prompts.TOTAL_WORDS,
    )


def _transcripts(hand: Hand, doubts: Mapping[str, str]) -> TranscriptsRecord:
    """Of the samples that there are now, however they were added or removed."""
    kept = hand.get(_TRANSCRIPTS, TranscriptsRecord) or TranscriptsRecord()
    ids = samples.ids(hand)
    texts = {id: kept.texts[id] for id in ids if id in kept.texts}
    for sample in samples.load(hand, [id for id in ids if id not in texts]):
        texts[sample.name.rpartition("/")[2]] = sample.ink.text
    doubted = {id: letters for id, letters in {**kept.doubts, **doubts}.items() if letters and id in texts}
    current = TranscriptsRecord(texts=texts, doubts=doubted)
    if current != kept:
        hand.put(_TRANSCRIPTS, current)
    return current
