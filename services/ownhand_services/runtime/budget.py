"""A bound on the calls in flight, so that overload is refused at once and never queued."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import grpc
from prometheus_client import Gauge

from ownhand_client.contract import Operation
from ownhand_services.runtime.errors import ApiError
from ownhand_services.runtime.settings import Settings

IN_FLIGHT = Gauge("ownhand_calls_in_flight", "Calls being served.", ["backend", "kind"])
RETRY_SECONDS = 0.25


class Budget:
    """Counts each backend apart, and its streams apart from its other calls, so that none starves another."""

    def __init__(self, settings: Settings) -> None:
        self._limits = {"unary": settings.max_calls, "stream": settings.max_streams}
        self._used: Counter[tuple[str, ...]] = Counter()
        self._lock = threading.Lock()

    @property
    def per_backend(self) -> int:
        return sum(self._limits.values())

    @contextmanager
    def place(self, operation: Operation, key_id: str) -> Iterator[None]:
        kind = "stream" if operation.streams else "unary"
        pool, own = (operation.backend, kind), (operation.backend, kind, key_id)
        limit = self._limits[kind]
        with self._lock:
            # A quarter of the places are kept from any one key.
            if self._used[pool] >= limit or self._used[own] >= limit - limit // 4:
                message = "the server is busy; call again shortly"
                raise ApiError(grpc.StatusCode.RESOURCE_EXHAUSTED, message, retry_after=RETRY_SECONDS)
            self._count(pool, own, 1)
        try:
            yield
        finally:
            with self._lock:
                self._count(pool, own, -1)

    def _count(self, pool: tuple[str, str], own: tuple[str, ...], change: int) -> None:
        self._used[pool] += change
        self._used[own] += change
        if not self._used[own]:
            del self._used[own]
        IN_FLIGHT.labels(*pool).set(self._used[pool])
