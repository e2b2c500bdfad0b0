"""The operations that protos/ defines, and the limits that both ends of a call must know."""

import json
import pkgutil
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

import ownhand.v1
from ownhand.v1 import route_pb2

MAX_REQUEST_BYTES = 8 << 20
MAX_RESPONSE_BYTES = 128 << 20
MAX_TEXT = 50_000
MAX_BATCH_TEXTS = 10_000
MAX_BATCH_CHARACTERS = 1_000_000
MAX_BATCH_SAMPLES = 1000


@dataclass(frozen=True, eq=False)
class Operation:
    """One RPC, with what its options say."""

    method: MethodDescriptor
    service: str
    """Such as "ownhand.v1.TrainingService"."""
    name: str
    backend: str
    request: type[Message]
    response: type[Message]
    streams_in: bool
    streams_out: bool
    http: str
    """Empty if the operation is not public."""
    scopes: frozenset[int]
    """A key needs any one of these."""
    timeout: float
    """Seconds."""
    resumable: bool

    @property
    def path(self) -> str:
        return f"/{self.service}/{self.name}"

    @property
    def streams(self) -> bool:
        return self.streams_in or self.streams_out

    @property
    def kind(self) -> str:
        """As gRPC names it: "unary_unary", "unary_stream" and so on."""
        return "_".join("stream" if streams else "unary" for streams in (self.streams_in, self.streams_out))


@cache
def operations() -> tuple[Operation, ...]:
    """Every method of every service that names its backend."""
    modules = (module.name for module in pkgutil.iter_modules(ownhand.v1.__path__) if module.name.endswith("_pb2"))
    files = (import_module(f"ownhand.v1.{module}").DESCRIPTOR for module in modules)
    services = (service for file in files for service in file.services_by_name.values())
    described = (_describe(method) for service in services for method in service.methods)
    return tuple(operation for operation in described if operation.backend)


def public_operations() -> list[Operation]:
    return [operation for operation in operations() if operation.http]


def scope_name(scope: int) -> str:
    return route_pb2.Scope.Name(scope).removeprefix("SCOPE_").lower()  # type: ignore[arg-type]


def channel_options(*also_retry: str, backoff: float) -> list[tuple[str, Any]]:
    """Options for a channel that gives each call its deadline, spreads calls over replicas and retries.

    Attempts are `backoff` seconds apart, then three times longer each. A server that is stopping
    cancels the calls that it has not yet begun, so CANCELLED is retried; a caller's own never is.
    """
    retry = {
        "maxAttempts": 5,
        "initialBackoff": f"{backoff}s",
        "maxBackoff": "10s",
        "backoffMultiplier": 3,
        "retryableStatusCodes": ["UNAVAILABLE", "CANCELLED", *also_retry],
    }
    methods = [
        {"name": [{"service": op.service, "method": op.name}], "timeout": f"{op.timeout}s", "retryPolicy": retry}
        for op in operations()
    ]
    config = {"loadBalancingConfig": [{"round_robin": {}}], "methodConfig": methods}
    return [
        ("grpc.service_config", json.dumps(config)),
        ("grpc.service_config_disable_resolution", 1),
        ("grpc.per_rpc_retry_buffer_size", MAX_REQUEST_BYTES + 65536),
        ("grpc.max_receive_message_length", MAX_RESPONSE_BYTES),
        ("grpc.initial_reconnect_backoff_ms", 100),
        ("grpc.max_reconnect_backoff_ms", 1000),
        ("grpc.dns_min_time_between_resolutions_ms", 1000),
        # A peer whose machine vanished sends no reset; pings find that out.
        ("grpc.keepalive_time_ms", 20_000),
        ("grpc.keepalive_timeout_ms", 10_000),
        ("grpc.http2.max_pings_without_data", 0),
        ("grpc.use_local_subchannel_pool", 1),
    ]


def _describe(method: MethodDescriptor) -> Operation:
    route = method.GetOptions().Extensions[route_pb2.route]
    streams = method.client_streaming or method.server_streaming
    return Operation(
        method=method,
        service=method.containing_service.full_name,
        name=method.name,
        backend=method.containing_service.GetOptions().Extensions[route_pb2.backend],
        request=GetMessageClass(method.input_type),
        response=GetMessageClass(method.output_type),
        streams_in=method.client_streaming,
        streams_out=method.server_streaming,
        http=route.http,
        scopes=frozenset([*route.scopes, route_pb2.SCOPE_ADMIN]),
        timeout=route.timeout_seconds or (3600 if streams else 30),
        resumable=route.resumable,
    )
