"""Who is calling, as the gateway tells the services and they tell each other."""

import threading
from dataclasses import dataclass, field
from typing import Any

import grpc

from ownhand.v1.route_pb2 import SCOPE_ADMIN, SCOPE_KIOSK
from ownhand_client.contract import Operation

INTERNAL_KEY = "ownhand-internal-key"
CALLER = "ownhand-caller"
REQUEST_ID = "x-request-id"
TRACEPARENT = "traceparent"


@dataclass(frozen=True, slots=True)
class Call:
    tenant: str
    key_id: str = ""
    scopes: frozenset[int] = frozenset([SCOPE_ADMIN])
    request_id: str = ""
    """Made by the gateway; the same in every service's log, and on the gateway's own retries."""
    operation: Operation | None = None
    traceparent: str = ""
    internal_key: str = field(default="", repr=False)
    context: grpc.ServicerContext | None = None
    stopping: threading.Event | None = None

    @property
    def kiosk_only(self) -> bool:
        """Whether the key was let in as a kiosk's and by no other scope."""
        return (self.scopes & self.operation.scopes if self.operation else self.scopes) == {SCOPE_KIOSK}

    @property
    def active(self) -> bool:
        """False once the caller has gone, its deadline has passed or this process is stopping."""
        stopping = self.stopping is not None and self.stopping.is_set()
        return not stopping and (self.context is None or self.context.is_active())

    def onward(self) -> dict[str, Any]:
        """Keyword arguments for a call to another service on this caller's behalf, within its deadline."""
        caller = " ".join([self.tenant, self.key_id, *map(str, self.scopes)])
        metadata = [(INTERNAL_KEY, self.internal_key), (CALLER, caller), (REQUEST_ID, self.request_id)]
        if self.traceparent:
            metadata.append((TRACEPARENT, self.traceparent))
        remaining = self.context.time_remaining() if self.context else None
        # With no deadline gRPC reports centuries, which overflow. The channel adds each method's own limit.
        return {"metadata": tuple(metadata), "timeout": None if remaining is None else min(remaining, 86400)}
