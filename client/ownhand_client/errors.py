"""A failed call, the same on the server, on the wire and in the client."""

from typing import Any, Self

import grpc
from google.rpc import error_details_pb2, status_pb2

from ownhand.errors import OwnhandError

_DETAILS = "grpc-status-details-bin"
_MAX_MESSAGE_BYTES = 1000  # it travels in headers, which are limited to 8 KiB


class ApiError(OwnhandError):
    """A status code and one line that names the cause; perhaps the field at fault, or seconds to wait."""

    def __init__(self, code: grpc.StatusCode, message: str, field: str = "", retry_after: float = 0.0) -> None:
        super().__init__(_shortened(message))
        self.code = code
        self.field = _shortened(field, 200)
        self.retry_after = retry_after

    def trailers(self) -> tuple[tuple[str, str | bytes], ...]:
        """Its details as a `google.rpc.Status`, and the wait in the form that gRPC's own retries obey."""
        status = status_pb2.Status(code=self.code.value[0], message=str(self))
        if self.field:
            violation = error_details_pb2.BadRequest.FieldViolation(field=self.field, description=str(self))
            status.details.add().Pack(error_details_pb2.BadRequest(field_violations=[violation]))
        if not self.retry_after:
            return ((_DETAILS, status.SerializeToString()),)
        milliseconds = int(self.retry_after * 1000) + 1
        retry = error_details_pb2.RetryInfo()
        retry.retry_delay.FromMilliseconds(milliseconds)
        status.details.add().Pack(retry)
        return (_DETAILS, status.SerializeToString()), ("grpc-retry-pushback-ms", str(milliseconds))

    @classmethod
    def from_rpc(cls, error: Any, peer: str, frank: bool = False) -> Self:
        """The error that a server sent, or else one that says what became of the call to `peer`.

        Only if `frank` does it say why a connection failed, which may tell of the network's inside.
        """
        code = error.code()
        packed = dict(error.trailing_metadata() or ()).get(_DETAILS)
        if packed is None:
            why = f" ({str(error.details()).rpartition('last error: ')[2].strip()})" if frank else ""
            causes = {
                grpc.StatusCode.UNAVAILABLE: f"{peer} cannot be reached by gRPC{why}",
                grpc.StatusCode.DEADLINE_EXCEEDED: f"{peer} did not answer in time",
            }
            return cls(code, causes.get(code) or f"{peer}: {error.details()}")
        status = status_pb2.Status.FromString(packed)
        request, retry = error_details_pb2.BadRequest(), error_details_pb2.RetryInfo()
        for detail in status.details:
            _ = detail.Unpack(request) or detail.Unpack(retry)
        field = request.field_violations[0].field if request.field_violations else ""
        return cls(code, status.message, field, retry.retry_delay.ToMilliseconds() / 1000)


def _shortened(text: str, limit: int = _MAX_MESSAGE_BYTES) -> str:
    data = text.encode(errors="replace")
    return data.decode() if len(data) <= limit else data[: limit - 3].decode(errors="ignore") + "..."
