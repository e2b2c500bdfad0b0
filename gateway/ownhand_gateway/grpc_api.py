"""The public gRPC methods."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import grpc

from ownhand_client.contract import Operation
from ownhand_gateway.door import Door, Visit
from ownhand_services.runtime.calls import REQUEST_ID, TRACEPARENT
from ownhand_services.runtime.errors import ApiError
from ownhand_services.runtime.serving import abort


def handlers(door: Door) -> dict[Operation, grpc.RpcMethodHandler]:
    """Every method takes its request as a stream, so that nothing is read from a caller who has not been let in."""
    return {
        op: grpc.stream_stream_rpc_method_handler(partial(_many, door, op))
        if op.streams_out
        else grpc.stream_unary_rpc_method_handler(partial(_one, door, op))
        for op in door.operations
    }


def _one(door: Door, operation: Operation, requests: Iterator[bytes], context: grpc.ServicerContext) -> bytes:
    with _visiting(door, operation, context) as visit:
        return visit.answer(_request(operation, requests), context.time_remaining())


def _many(
    door: Door, operation: Operation, requests: Iterator[bytes], context: grpc.ServicerContext
) -> Iterator[bytes]:
    with _visiting(door, operation, context) as visit:
        yield from visit.answers(_request(operation, requests), context.time_remaining())


def _request(operation: Operation, requests: Iterator[bytes]) -> bytes | Iterator[bytes]:
    request = requests if operation.streams_in else next(requests, None)
    if request is None:
        raise ApiError(grpc.StatusCode.INVALID_ARGUMENT, "no request was sent")
    return request


@contextmanager
def _visiting(door: Door, operation: Operation, context: grpc.ServicerContext) -> Iterator[Visit]:
    metadata: dict[str, Any] = dict(context.invocation_metadata())
    visit = Visit(door, operation, metadata.get("authorization", ""), metadata.get(TRACEPARENT, ""))
    try:
        with visit.watched():
            visit.admit()
            if operation.streams and not context.add_callback(visit.cut):
                visit.cut()
            with visit.place():
                context.set_trailing_metadata(((REQUEST_ID, visit.request_id),))
                yield visit
    except ApiError as error:
        abort(context, error, visit.request_id)
