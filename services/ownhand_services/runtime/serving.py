"""A gRPC server with health, reflection, the internal credential, limits and a clean drain."""

import hmac
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, NoReturn

import grpc
from google.protobuf.message import DecodeError, Message
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection, reflection_pb2_grpc

from ownhand.errors import OwnhandError
from ownhand_client.contract import MAX_REQUEST_BYTES, Operation, operations
from ownhand_services.runtime import calls
from ownhand_services.runtime.budget import Budget
from ownhand_services.runtime.calls import Call
from ownhand_services.runtime.errors import ApiError, explain
from ownhand_services.runtime.names import ID
from ownhand_services.runtime.process import Runtime
from ownhand_services.runtime.telemetry import Observation

_SPARE_THREADS = 32
"""Beyond the budget's, to refuse calls and answer health checks when it is spent."""


class Server:
    """Serves `handlers` from when it is made until `drain`."""

    def __init__(
        self,
        runtime: Runtime,
        handlers: Mapping[Operation, grpc.RpcMethodHandler],
        threads: int,
        credentials: grpc.ServerCredentials | None = None,
    ) -> None:
        self._settings = settings = runtime.settings
        options = [
            ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
            # Callers then connect again and look the name up again, and so find new replicas.
            ("grpc.max_connection_age_ms", int(settings.connection_age_seconds * 1000)),
            ("grpc.keepalive_time_ms", 60_000),
            ("grpc.http2.min_ping_interval_without_data_ms", 5000),
            ("grpc.so_reuseport", 0),
        ]
        self._server = grpc.server(ThreadPoolExecutor(threads + _SPARE_THREADS), options=options)
        services = sorted({operation.service for operation in handlers})
        for service in services:
            methods = {op.name: handler for op, handler in handlers.items() if op.service == service}
            self._server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service, methods)])
        self._health = add_health_and_reflection(self._server, services)
        self.address = settings.grpc_address(runtime.name)
        try:
            if credentials is None:
                self._server.add_insecure_port(self.address)
            else:
                self._server.add_secure_port(self.address, credentials)
        except RuntimeError:
            raise OwnhandError(f"cannot listen on {self.address}; is another program using it?") from None
        self._server.start()

    def drain(self) -> None:
        """Take no more calls, and give those in flight time to finish."""
        self._health.enter_graceful_shutdown()
        self._server.stop(self._settings.drain_seconds).wait()


def add_health_and_reflection(server: grpc.Server, services: Iterable[str]) -> health.HealthServicer:
    """Reflection is a stream that is open to anyone, so it has threads of its own, and can hold up nothing else."""
    names = [*services, health.SERVICE_NAME, reflection.SERVICE_NAME]
    checks = health.HealthServicer()
    for name in names:
        checks.set(name, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    describer: Any = reflection.ReflectionServicer(names)
    describer.ServerReflectionInfo = partial(describer.ServerReflectionInfo)
    describer.ServerReflectionInfo.experimental_thread_pool = ThreadPoolExecutor(16)
    reflection_pb2_grpc.add_ServerReflectionServicer_to_server(describer, server)
    return checks


def serve(runtime: Runtime, servicers: Mapping[str, object]) -> None:
    """Serve until SIGTERM. Each servicer, under its service's name, has a `Method(request, call)` for each RPC."""
    budget = Budget(runtime.settings)
    handlers = {
        op: _Method(runtime, budget, op, getattr(servicer, op.name)).handler()
        for service, servicer in servicers.items()
        for op in operations()
        if op.method.containing_service.name == service.removeprefix("ownhand.v1.")
    }
    server = Server(runtime, handlers, budget.per_backend)
    runtime.announce(server.address)
    runtime.stopping.wait()
    server.drain()


def abort(context: grpc.ServicerContext, error: ApiError, request_id: str) -> NoReturn:
    context.set_trailing_metadata((*error.trailers(), (calls.REQUEST_ID, request_id)))
    context.abort(error.code, str(error))


@contextmanager
def observed(observation: Observation, peer: str = "a service") -> Iterator[None]:
    """Record how the block ends, and let any failure out only as an `ApiError`."""
    code = "CANCELLED"
    try:
        yield
        code = "OK"
    except Exception as failure:
        error = explain(failure, observation.request_id, peer)
        code = error.code.name
        raise error from None
    finally:
        observation.end(code)


class _Method:
    """One RPC of a servicer, on the wire."""

    def __init__(self, runtime: Runtime, budget: Budget, operation: Operation, method: Callable[..., Any]) -> None:
        self._runtime = runtime
        self._budget = budget
        self._operation = operation
        self._method = method

    def handler(self) -> grpc.RpcMethodHandler:
        make = getattr(grpc, f"{self._operation.kind}_rpc_method_handler")
        return make(self._stream if self._operation.streams_out else self._unary)

    def _unary(self, request: Any, context: grpc.ServicerContext) -> bytes:
        with self._entered(context) as call:
            return self._method(self._parsed(request), call).SerializeToString()

    def _stream(self, request: Any, context: grpc.ServicerContext) -> Iterator[bytes]:
        with self._entered(context) as call:
            for response in self._method(self._parsed(request), call):
                yield response.SerializeToString()

    def _parsed(self, request: Any) -> Message | Iterator[Message]:
        if not isinstance(request, bytes):
            return (self._parsed(item) for item in request)  # type: ignore[misc]
        try:
            return self._operation.request.FromString(request)
        except DecodeError:
            message = f"the request is not a valid {self._operation.method.input_type.name}"
            raise ApiError(grpc.StatusCode.INVALID_ARGUMENT, message) from None

    @contextmanager
    def _entered(self, context: grpc.ServicerContext) -> Iterator[Call]:
        metadata: dict[str, Any] = dict(context.invocation_metadata())
        request_id = metadata.get(calls.REQUEST_ID, "")
        observation = Observation(self._operation.name, request_id, metadata.get(calls.TRACEPARENT, ""))
        try:
            with observed(observation):
                call = self._identify(metadata, context, observation)
                with self._budget.place(self._operation, call.key_id):
                    if not context.is_active():
                        raise ApiError(grpc.StatusCode.DEADLINE_EXCEEDED, "the deadline passed before the call began")
                    yield call
        except ApiError as error:
            abort(context, error, request_id)

    def _identify(self, metadata: dict[str, str], context: grpc.ServicerContext, observation: Observation) -> Call:
        keys = self._runtime.internal_keys
        offered = metadata.get(calls.INTERNAL_KEY, "").encode()
        tenant, key_id, *scopes = metadata.get(calls.CALLER, " ").split(" ")
        if not any(hmac.compare_digest(offered, key.encode()) for key in keys) or not ID.fullmatch(tenant):
            message = f"the {self._runtime.name} service takes calls only with its own OWNHAND_INTERNAL_KEY"
            raise ApiError(grpc.StatusCode.UNAUTHENTICATED, message)
        observation.tenant, observation.key_id = tenant, key_id
        return Call(
            tenant=tenant,
            key_id=key_id,
            scopes=frozenset(map(int, scopes)),
            request_id=observation.request_id,
            operation=self._operation,
            traceparent=observation.traceparent,
            internal_key=keys[0],
            context=context,
            stopping=self._runtime.stopping,
        )
