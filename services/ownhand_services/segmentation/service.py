from collections.abc import Iterator

from ownhand.segmentation import segment
from ownhand.v1 import ink_pb2
from ownhand.v1 import segmentation_pb2 as pb
from ownhand_client.inks import from_message, to_message
from ownhand_services.runtime.calls import Call
from ownhand_services.runtime.errors import ApiError, blaming


class Segmentation:
    def Segment(self, request: pb.SegmentRequest, call: Call) -> pb.Segmentation:
        return segmented(request.ink)

    def SegmentStream(
        self, requests: Iterator[pb.SegmentStreamRequest], call: Call
    ) -> Iterator[pb.SegmentStreamResponse]:
        for request in requests:
            try:
                yield pb.SegmentStreamResponse(segmentation=segmented(request.ink))
            except ApiError as error:
                yield pb.SegmentStreamResponse(problem=str(error).removeprefix("ink: "))


def segmented(ink: ink_pb2.Ink) -> pb.Segmentation:
    with blaming("ink"):
        result = segment(from_message(ink))
    return pb.Segmentation(
        ink=to_message(result.ink),
        letters=result.letters.tolist(),
        confidence=result.confidence,
        words=[pb.SegmentedWord(start=word.start, end=word.end, confidence=word.confidence) for word in result.words],
        matches=bool(result.matches),
    )
