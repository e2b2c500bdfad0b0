"""A channel to the gateway that adds the key, deadlines and safe retries to every call."""

import ipaddress
import re
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any

import grpc

from ownhand.errors import OwnhandError
from ownhand_client.contract import MAX_REQUEST_BYTES, channel_options


def connect(address: str, key: str, ca_file: Path | str | None, timeout: float | None) -> grpc.Channel:
    """TLS is used unless the host is this machine, or the address starts with grpc://."""
    parts = re.fullmatch(r"(?:(grpcs?)://)?(\[[0-9a-fA-F:.]+\]|[\w.-]+)(?::(\d{1,5}))?/?", address)
    if parts is None:
        raise OwnhandError(f"{address[:80]!r} is not a gRPC address; give the gateway's HOST:PORT for gRPC")
    if not re.fullmatch(r"[!-~]+", key):
        raise OwnhandError("an API key is needed, of printable ASCII; set OWNHAND_API_KEY")
    scheme, host, port = parts.groups()
    local = is_loopback(host)
    secure = scheme == "grpcs" if scheme else ca_file is not None or not local
    options = [
        *channel_options("RESOURCE_EXHAUSTED", backoff=0.1),
        ("grpc.max_send_message_length", MAX_REQUEST_BYTES),
        ("grpc.enable_http_proxy", int(not local)),
    ]
    target = f"dns:///{host}:{port or (443 if secure else 50051)}"
    if secure:
        roots = None if ca_file is None else Path(ca_file).read_bytes()
        channel = grpc.secure_channel(target, grpc.ssl_channel_credentials(roots), options)
    else:
        channel = grpc.insecure_channel(target, options)
    return grpc.intercept_channel(channel, _Stamp(key, timeout))


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


class _Stamp(
    grpc.UnaryUnaryClientInterceptor,
    grpc.UnaryStreamClientInterceptor,
    grpc.StreamUnaryClientInterceptor,
    grpc.StreamStreamClientInterceptor,
):
    def __init__(self, key: str, timeout: float | None) -> None:
        self._authorization = ("authorization", f"Bearer {key}")
        self._timeout = timeout

    def _stamped(self, proceed: Callable[..., Any], details: Any, request: Any) -> Any:
        if getattr(request, "request_id", None) == "":
            # gRPC's retries send the same bytes, so with an id each is safe. The caller's message is left alone.
            original, request = request, type(request)(request_id=secrets.token_hex(16))
            request.MergeFrom(original)
        metadata = [*(details.metadata or ()), self._authorization]
        timeout = self._timeout if details.timeout is None else details.timeout
        return proceed(details._replace(metadata=metadata, timeout=timeout), request)

    intercept_unary_unary = intercept_unary_stream = intercept_stream_unary = intercept_stream_stream = _stamped  # type: ignore[assignment]
