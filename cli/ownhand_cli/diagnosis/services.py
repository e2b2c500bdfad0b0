"""The gateway, and the services behind it: directly where this machine may call them, else through it."""

import http.client
import json
import ssl
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import grpc
from grpc import StatusCode

from ownhand.errors import OwnhandError
from ownhand.v1.keys_pb2 import GetKeyRequest, Key
from ownhand.v1.keys_pb2_grpc import KeyServiceStub
from ownhand_cli.diagnosis import PATIENCE_SECONDS, Finding, Patient
from ownhand_client import ApiError, Client
from ownhand_client.contract import Operation, operations, scope_name
from ownhand_services.runtime.calls import Call
from ownhand_services.runtime.keys import DEFAULT_TENANT
from ownhand_services.runtime.settings import Settings
from ownhand_services.runtime.sockets import host_port

PROBES = {"segmentation": ["Segment"], "training": ["GetWriter", "GetEnrolment"], "synthesis": ["GetCatalog", "Write"]}
"""Calls that change nothing when they are empty. A refusal of the request is as good a sign of life as an answer."""
_ALIVE = (StatusCode.INVALID_ARGUMENT, StatusCode.NOT_FOUND, StatusCode.PERMISSION_DENIED)


def check(patient: Patient) -> Iterator[Finding]:
    settings = patient.settings
    if patient.server:
        yield from _as_client(patient, patient.server)
    elif named := [backend for backend in PROBES if f"{backend}_address" in settings.model_fields_set]:
        with ThreadPoolExecutor() as threads:
            yield from threads.map(partial(_directly, settings), named)
    else:
        yield from _by_readiness(settings)


def _directly(settings: Settings, backend: str) -> Finding:
    address = settings.address_of(backend)
    try:
        call = Call(DEFAULT_TENANT, "doctor", request_id="doctor", internal_key=settings.internal_keys()[0])
    except OwnhandError:
        return Finding("FAIL", backend, "cannot be called without a key", "Set OWNHAND_INTERNAL_KEY to the services'.")
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        error = _probe(channel, _probes(backend)[0], call.onward()["metadata"])
    if error is None:
        return Finding("ok", backend, f"answers at {address}")
    if error.code == StatusCode.UNAUTHENTICATED:
        fix = "Give every process the same OWNHAND_INTERNAL_KEY, and restart those that have another."
        return Finding("FAIL", backend, f"{address} refuses this internal key", fix)
    fix = (
        f"Start `ownhand serve {backend}` or read its log; then check OWNHAND_{backend.upper()}_ADDRESS and firewalls."
    )
    return Finding("FAIL", backend, f"{address}: {error}", fix)


def _as_client(patient: Patient, server: str) -> Iterator[Finding]:
    try:
        with Client(server, ca_file=patient.ca_file, timeout=PATIENCE_SECONDS) as client:
            with client.errors():
                key = client.stub(KeyServiceStub).GetKey(GetKeyRequest())
            scopes = ", ".join(map(scope_name, key.scopes))
            yield Finding("ok", "gateway", f"{server} takes key {key.id} (tenant {key.tenant}; {scopes})")
            with ThreadPoolExecutor() as threads:
                yield from filter(None, threads.map(partial(_through, client, key), PROBES))
    except (OwnhandError, OSError) as error:
        if getattr(error, "code", None) == StatusCode.UNAUTHENTICATED:
            fix = "Set OWNHAND_API_KEY to a key that `ownhand keys list` on the server shows as active."
        else:
            fix = (
                "Give the gateway's gRPC address, not its HTTP one, and a key in OWNHAND_API_KEY. "
                "A private CA needs OWNHAND_CA_FILE, and a gateway without TLS needs grpc:// in front."
            )
        yield Finding("FAIL", "gateway", str(error), fix)


def _through(client: Client, key: Key, backend: str) -> Finding | None:
    """None if the key may make no call that reaches it."""
    for operation in _probes(backend):
        if not operation.scopes.isdisjoint(key.scopes):
            error = client.stub(partial(_probe, operation=operation, metadata=()))
            return _behind_gateway(backend, error is None)
    return None


def _by_readiness(settings: Settings) -> Iterator[Finding]:
    """`ownhand serve` keeps its services on private sockets, so only its gateway can tell."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    address = host_port(host, settings.http_port)
    connection = http.client.HTTPConnection(address, timeout=2 * PATIENCE_SECONDS)
    if settings.tls_cert:
        # The certificate is for the public name, and nothing secret is sent.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        connection = http.client.HTTPSConnection(address, timeout=2 * PATIENCE_SECONDS, context=context)
    try:
        connection.request("GET", "/readyz")
        states = json.load(connection.getresponse())
        ready = {backend: bool(states[backend]) for backend in PROBES}
    except (OSError, http.client.HTTPException, ValueError, KeyError, TypeError):
        fix = "Run `ownhand serve`. For another port set OWNHAND_HTTP_PORT, and for another machine give --server."
        yield Finding("FAIL", "gateway", f"none answers at {address}", fix)
        return
    finally:
        connection.close()
    yield Finding("ok", "gateway", f"answers at {address}")
    yield from (_behind_gateway(backend, up) for backend, up in ready.items())


def _behind_gateway(backend: str, up: bool) -> Finding:
    if up:
        return Finding("ok", backend, "answers the gateway")
    return Finding("FAIL", backend, "does not answer the gateway", f"Read the server's log for why {backend} is down.")


def _probes(backend: str) -> list[Operation]:
    return [operation for name in PROBES[backend] for operation in operations() if operation.name == name]


def _probe(channel: grpc.Channel, operation: Operation, metadata: tuple[tuple[str, str], ...]) -> ApiError | None:
    try:
        method: grpc.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary(operation.path)
        method(b"", timeout=PATIENCE_SECONDS, metadata=metadata)
    except grpc.RpcError as failure:
        return None if failure.code() in _ALIVE else ApiError.from_rpc(failure, "it", frank=True)
    return None
