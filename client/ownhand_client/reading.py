"""Reading, analysing and generating ink on a server, with the library's arguments and results."""

import string
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from ownhand.ink import Ink
from ownhand.perception.results import Digit, Mode, Reading, Recognition
from ownhand.v1 import reading_pb2 as pb
from ownhand.v1.reading_pb2_grpc import DigitServiceStub, ReadingServiceStub
from ownhand_client.inks import from_message, to_message

if TYPE_CHECKING:
    from ownhand_client.client import Client


class Reader:
    """`client.reading`."""

    def __init__(self, client: "Client") -> None:
        self._errors = client.errors
        self._reading, self._digits = client.stub(ReadingServiceStub), client.stub(DigitServiceStub)

    def recognize(
        self, ink: Ink, mode: Mode = "text", lexicon: Iterable[str] | None = None, best: int = 1
    ) -> Recognition:
        # An empty list would be taken for no lexicon at all; a blank entry is refused as the library refuses it.
        entries = None if lexicon is None else list(lexicon) or [""]
        with self._errors():
            read = self._reading.Recognize(
                pb.RecognizeRequest(ink=to_message(ink), mode=mode, lexicon=entries, best=best)
            )
        readings = [Reading(one.text, one.probability, np.array(one.char, np.int32)) for one in read.readings]
        digits = tuple(Digit(one.position, np.array(one.probabilities)) for one in read.digits)
        return Recognition.of(ink, readings, digits, read.problem)

    def analyze(self, ink: Ink) -> dict[str, Any]:
        """As `Analysis.to_object` gives it."""
        with self._errors():
            return _plain(self._reading.Analyze(pb.AnalyzeRequest(ink=to_message(ink))))

    def draw_analysis(self, ink: Ink) -> bytes:
        """SVG."""
        with self._errors():
            return self._reading.DrawAnalysis(pb.DrawAnalysisRequest(ink=to_message(ink))).file.data

    def generate_digits(
        self, count: int, seed: int = 0, digits: str = string.digits, curve: str = "bspline"
    ) -> Iterator[tuple[Ink, dict[str, Any]]]:
        """Each digit, with what `Generated.details` gives."""
        stream = self._digits.GenerateDigits(
            pb.GenerateDigitsRequest(count=count, seed=seed, digits=digits, curve=curve)
        )
        try:
            with self._errors():
                for one in stream:
                    ink = from_message(one.ink)
                    one.ClearField("ink")
                    yield ink, _plain(one)
        finally:
            stream.cancel()


def _plain(message: Message) -> dict[str, Any]:
    return MessageToDict(message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)
