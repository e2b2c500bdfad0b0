"""What happens to every call, by gRPC or HTTP: its key, scope and limits, and its passage to a backend.

Requests and responses pass through as bytes.
"""

import re
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import grpc
from grpc import StatusCode
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from ownhand.v1.keys_pb2 import Key
from ownhand_client.contract import Operation, public_operations, scope_name
from ownhand_gateway.rates import Rates
from ownhand_services.runtime.budget import Budget
from ownhand_services.runtime.cache import Cache
from ownhand_services.runtime.calls import Call
from ownhand_services.runtime.errors import ApiError, draining
from ownhand_services.runtime.keys import TRUSTED_SECONDS, Keys, digest_of
from ownhand_services.runtime.process import Runtime
from ownhand_services.runtime.serving import observed
from ownhand_services.runtime.telemetry import Observation

_TRACEPARENT = re.compile(r"00-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}")


class Door:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.operations = public_operations()
        self.budget = Budget(runtime.settings)
        self.rates = Rates(runtime.redis)
        self.keys = Keys(runtime.store)
        self.resumable: set[Visit] = set()
        forwarded = [op for op in self.operations if op.backend != "gateway"]
        self.methods = {op: getattr(runtime.channel(op.backend), op.kind)(op.path) for op in forwarded}
        self._health = {op.backend: HealthStub(runtime.channel(op.backend)) for op in forwarded}
        self._known: Cache[bytes, Key] = Cache(100_000, TRUSTED_SECONDS)
        self._readiness: Cache[None, dict[str, bool]] = Cache(1, 0.2)

    @property
    def threads(self) -> int:
        """Enough for every call that the budget lets in."""
        return self.budget.per_backend * len(self._health)

    def key_for(self, authorization: str) -> Key:
        scheme, _, secret = authorization.strip().partition(" ")
        if scheme.lower() != "bearer" or not secret:
            raise ApiError(StatusCode.UNAUTHENTICATED, "send an API key, as `Authorization: Bearer KEY`")
        digest = digest_of(secret.strip())
        key = self._known.get(digest, lambda: self.keys.find(digest) or Key())
        if not key.id:
            raise ApiError(StatusCode.UNAUTHENTICATED, "the API key is unknown or revoked")
        return key

    def readiness(self) -> dict[str, bool]:
        """Whether each backend is serving."""
        return self._readiness.get(None, lambda: {name: _serving(stub) for name, stub in self._health.items()})

    def close_streams(self) -> None:
        """End the streams that would never end by themselves, so that their clients go to another gateway."""
        for visit in list(self.resumable):
            visit.cut(draining())


class Visit:
    """One call. In order: `watched`, `admit`, `place`, then `answer` or `answers`."""

    def __init__(self, door: Door, operation: Operation, authorization: str, traceparent: str) -> None:
        self.operation = operation
        self.request_id = secrets.token_hex(12)
        self._door = door
        self._authorization = authorization
        parent = traceparent if _TRACEPARENT.fullmatch(traceparent) else ""
        self._observation = Observation(operation.name, self.request_id, parent)
        self._key = Key()
        self._upstream: Any = None
        self._lock = threading.Lock()
        self._cut: ApiError | None = None

    def watched(self) -> AbstractContextManager[None]:
        return observed(self._observation)

    def admit(self) -> None:
        """Check the key, its scopes and its rate, before any of the request is read."""
        key = self._key = self._door.key_for(self._authorization)
        self._observation.tenant, self._observation.key_id = key.tenant, key.id
        if self.operation.scopes.isdisjoint(key.scopes):
            scopes = " or ".join(sorted(map(scope_name, self.operation.scopes)))
            raise ApiError(StatusCode.PERMISSION_DENIED, f"{self.operation.name} needs a key with the scope {scopes}")
        if wait := self._rate_wait():
            raise ApiError(StatusCode.RESOURCE_EXHAUSTED, "this key is over its rate limit", retry_after=wait)

    def place(self) -> AbstractContextManager[None]:
        return self._door.budget.place(self.operation, self._key.id)

    def answer(self, request: bytes | Iterator[bytes], timeout: float) -> bytes:
        """The one response."""
        if self.operation.backend == "gateway":
            return self._key.SerializeToString()
        method = self._door.methods[self.operation]
        with self._forwarding():
            if isinstance(request, bytes):
                return method(request, **self._onward(timeout))
            return self._start(method.future, request, timeout).result()

    def answers(self, request: bytes | Iterator[bytes], timeout: float) -> Iterator[bytes]:
        """A stream of responses, which ends if the key is revoked."""
        with self._forwarding():
            for response in self._resumed(request, timeout):
                self._door.key_for(self._authorization)
                yield response

    def cut(self, reason: ApiError | None = None) -> None:
        """End a stream from any thread; by default, because its caller has gone."""
        with self._lock:
            self._cut = self._cut or reason or ApiError(StatusCode.CANCELLED, "the caller went away")
            if self._upstream is not None:
                self._upstream.cancel()

    def _resumed(self, request: bytes | Iterator[bytes], timeout: float) -> Iterator[bytes]:
        """A watch goes on with another replica when its own stops. gRPC retries only until the first response."""
        while True:
            again = False
            try:
                for response in self._start(self._door.methods[self.operation], request, timeout):
                    again = self.operation.resumable and isinstance(request, bytes)
                    yield response
                return
            except grpc.RpcError as error:
                if not again or error.code() != StatusCode.UNAVAILABLE:
                    raise

    def _start(self, method: Any, request: bytes | Iterator[bytes], timeout: float) -> Any:
        if self.operation.resumable:
            self._door.resumable.add(self)
            if self._door.runtime.stopping.is_set():
                raise draining()
        with self._lock:
            if self._cut:
                raise self._cut
            self._upstream = method(
                request if isinstance(request, bytes) else self._paced(request), **self._onward(timeout)
            )
        return self._upstream

    def _paced(self, requests: Iterator[bytes]) -> Iterator[bytes]:
        """Each message counts against the key's rate, and waits its turn rather than fail."""
        try:
            for number, request in enumerate(requests):
                self._key = self._door.key_for(self._authorization)
                while number and not self._cut and (wait := self._rate_wait()):
                    time.sleep(min(wait, 1))
                yield request
        except Exception as error:
            self.cut(error if isinstance(error, ApiError) else None)

    def _rate_wait(self) -> float:
        return self._door.rates.wait(self._key.id, self._key.rate or self._door.runtime.settings.rate_limit)

    def _onward(self, timeout: float) -> dict[str, Any]:
        call = Call(
            tenant=self._key.tenant,
            key_id=self._key.id,
            scopes=frozenset(self._key.scopes),
            request_id=self.request_id,
            traceparent=self._observation.traceparent,
            internal_key=self._door.runtime.internal_keys[0],
        )
        return call.onward() | {"timeout": min(timeout, self.operation.timeout)}

    @contextmanager
    def _forwarding(self) -> Iterator[None]:
        try:
            yield
        except (grpc.RpcError, grpc.FutureCancelledError) as failure:
            peer = f"the {self.operation.backend} service"
            error = self._cut or ApiError.from_rpc(failure, peer)
            if not self._cut and error.code == StatusCode.CANCELLED:
                error = ApiError(StatusCode.UNAVAILABLE, f"{peer} stopped; call again")
            elif not self._cut and error.code == StatusCode.UNAUTHENTICATED:
                error = ApiError(StatusCode.INTERNAL, str(error))  # the gateway's credential, not the caller's
            raise error from None
        finally:
            self._door.resumable.discard(self)
            if self._upstream is not None:
                self.cut()


def _serving(stub: Any) -> bool:
    try:
        return stub.Check(HealthCheckRequest(), timeout=2).status == HealthCheckResponse.SERVING
    except grpc.RpcError:
        return False
