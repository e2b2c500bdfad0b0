"""The work of one job: samples in, a style and a report out."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import grpc
import numpy as np

from ownhand.errors import LimitError
from ownhand.ink import Ink
from ownhand.segmentation import Segmented
from ownhand.style import Style, learn
from ownhand.v1.segmentation_pb2 import SegmentRequest
from ownhand.v1.segmentation_pb2_grpc import SegmentationServiceStub
from ownhand.v1.training_pb2 import RejectedSample, Sample, TrainingReport
from ownhand_client.inks import from_message
from ownhand_services.runtime.calls import Call
from ownhand_services.runtime.hands import Hand
from ownhand_services.training import samples

MAX_POINTS = 10_000_000
SEGMENTED_TOGETHER = 3
SEGMENTING_SHARE = 0.6
"""Of a job's progress."""


class Lesson(NamedTuple):
    style: Style
    report: TrainingReport
    sample_ids: list[str]
    """Those that still existed, in the order that `learn` had them."""


def study(
    hand: Hand,
    sample_ids: Sequence[str],
    segmenter: SegmentationServiceStub,
    call: Call,
    progress: Callable[[float], None],
) -> Lesson:
    """`progress` may raise, to stop the work."""
    found, points = [], 0
    for sample in samples.iterate(hand, sample_ids):
        found.append(sample)
        points += sum(len(stroke.x) for stroke in sample.ink.strokes)
        if points > MAX_POINTS:
            raise LimitError(f"the samples have more than {MAX_POINTS:,} points in all")
    inputs: list[Ink | Segmented] = []
    threads = ThreadPoolExecutor(SEGMENTED_TOGETHER)
    try:
        for segmented in threads.map(lambda sample: _segmented(sample, segmenter, call), found):
            inputs.append(segmented)
            progress(SEGMENTING_SHARE * len(inputs) / len(found))
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
    style, report = learn(inputs, lambda done: progress(SEGMENTING_SHARE + (1 - SEGMENTING_SHARE) * done))
    rejected = [RejectedSample(sample=found[r.sample].name, text=r.text, reason=r.reason) for r in report.rejected]
    message = TrainingReport(
        words_used=report.words_used, rejected=rejected, counts=report.counts, thin=report.thin, missing=report.missing
    )
    return Lesson(style, message, [sample.name.rpartition("/")[2] for sample in found])


def _segmented(sample: Sample, segmenter: SegmentationServiceStub, call: Call) -> Ink | Segmented:
    ink = from_message(sample.ink)
    if sample.corrected:
        letters = np.ones(len(ink.text), np.float32)
    else:
        try:
            answer = segmenter.Segment(SegmentRequest(ink=sample.ink), **call.onward())
        except grpc.RpcError as error:
            if error.code() != grpc.StatusCode.INVALID_ARGUMENT:
                raise
            # `learn` finds the same fault, and reports it as it does for a file.
            return ink
        letters = np.array(answer.letters, np.float32)
        # As in `learn`, ink that came with boundaries keeps them, and is still checked against its text.
        if ink.char is None or (ink.char < 0).all():
            ink = from_message(answer.ink)
    letters[list(sample.struck_letters)] = 0
    return Segmented(ink, letters)
