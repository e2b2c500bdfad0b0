import string
from collections.abc import Iterator
from typing import cast

from ownhand.perception import generate_digits
from ownhand.perception.outline import Curve, check_curve
from ownhand.v1 import reading_pb2 as pb
from ownhand_client.inks import to_message
from ownhand_services.runtime.calls import Call
from ownhand_services.runtime.errors import blaming, draining, invalid

MAX_COUNT = 1_000_000


class Digits:
    def GenerateDigits(self, request: pb.GenerateDigitsRequest, call: Call) -> Iterator[pb.GeneratedDigit]:
        curve = cast(Curve, request.curve or "bspline")
        if not 1 <= request.count <= MAX_COUNT:
            raise invalid("count", f"it must be from 1 to {MAX_COUNT:,}")
        with blaming("curve"):
            check_curve(curve)
        with blaming("digits"):
            generated = generate_digits(request.count, request.seed, request.digits or string.digits, curve)
        for one in generated:
            if not call.active:
                raise draining()
            yield pb.GeneratedDigit(ink=to_message(one.ink), **one.details())

    def warm(self) -> None:
        list(self.GenerateDigits(pb.GenerateDigitsRequest(count=1), Call("")))
