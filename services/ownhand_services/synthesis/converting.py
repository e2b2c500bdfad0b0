"""A file of ink in another format."""

from ownhand.errors import InkError, LimitError, OwnhandError
from ownhand.formats import output_for, parse
from ownhand.ink import MAX_POINTS, Ink
from ownhand.v1 import synthesis_pb2 as pb
from ownhand_services.runtime.errors import blaming
from ownhand_services.synthesis.order import fill_file, pen_of

MAX_INKS = 1000
MAX_UNPACKED_BYTES = 16 << 20


def converted(request: pb.ConvertRequest) -> pb.ConvertResponse:
    with blaming("format"):
        format = output_for(None, request.format or "svg").name
    pen, response = pen_of(request.pen), pb.ConvertResponse()
    with blaming("data"):
        fill_file(response.file, _inks(request.data), format, pen)
    return response


def _inks(data: bytes) -> list[Ink]:
    inks, points = [], 0
    for item in parse(data, max_unpacked=MAX_UNPACKED_BYTES):
        if isinstance(item, OwnhandError):
            raise item
        inks.append(item)
        points += len(item.xy)
        if len(inks) > MAX_INKS or points > MAX_POINTS:
            raise LimitError(f"a file may have {MAX_INKS:,} inks and {MAX_POINTS:,} points")
    if not points:
        raise InkError("the ink is empty: it has no pen strokes")
    return inks
