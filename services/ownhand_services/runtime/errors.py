"""How a servicer refuses a call, and what a caller is told of any other failure."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import grpc

from ownhand.errors import OwnhandError
from ownhand_client.errors import ApiError as ApiError
from ownhand_services.runtime.store import StoreError

log = logging.getLogger(__name__)


def invalid(field: str, message: str) -> ApiError:
    return ApiError(grpc.StatusCode.INVALID_ARGUMENT, f"{field}: {message}", field)


def not_found(name: str) -> ApiError:
    return ApiError(grpc.StatusCode.NOT_FOUND, f"{name} does not exist")


def draining() -> ApiError:
    return ApiError(grpc.StatusCode.UNAVAILABLE, "the server is stopping; call again")


@contextmanager
def blaming(field: str) -> Iterator[None]:
    """Lay any bad input that the library finds inside the block to `field`."""
    try:
        yield
    except ApiError:
        raise
    except OwnhandError as error:
        raise invalid(field, str(error)) from None


def explain(error: BaseException, request_id: str, peer: str = "a service") -> ApiError:
    """What the caller may know. A fault of ours is logged, and the caller gets the id to find it by."""
    if isinstance(error, ApiError):
        return error
    if isinstance(error, OwnhandError):
        return ApiError(grpc.StatusCode.INVALID_ARGUMENT, str(error))
    if isinstance(error, grpc.RpcError):
        # A bare RpcError is a request stream whose caller has gone.
        if not hasattr(error, "code"):
            return ApiError(grpc.StatusCode.CANCELLED, "the caller went away")
        return ApiError.from_rpc(error, peer)
    if isinstance(error, StoreError):
        log.error("the store failed: %s", error, extra={"request_id": request_id})
        return ApiError(grpc.StatusCode.UNAVAILABLE, f"the store failed; see request {request_id} in the log")
    log.error("unexpected error", exc_info=error, extra={"request_id": request_id})
    return ApiError(grpc.StatusCode.INTERNAL, f"internal error; see request {request_id} in the log")
