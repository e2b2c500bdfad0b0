"""The public HTTP routes, as an ASGI application."""

import asyncio
import math
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import orjson
from grpc import StatusCode
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from ownhand_client.contract import MAX_REQUEST_BYTES
from ownhand_gateway import openapi
from ownhand_gateway.door import Door, Visit
from ownhand_gateway.pages import Pages
from ownhand_gateway.routes import JSON, JSON_LINES, Route
from ownhand_services.runtime.calls import REQUEST_ID, TRACEPARENT
from ownhand_services.runtime.errors import ApiError

BODY_SECONDS = 60
_STATUSES = {
    StatusCode.INVALID_ARGUMENT: 400,
    StatusCode.FAILED_PRECONDITION: 400,
    StatusCode.OUT_OF_RANGE: 400,
    StatusCode.UNAUTHENTICATED: 401,
    StatusCode.PERMISSION_DENIED: 403,
    StatusCode.NOT_FOUND: 404,
    StatusCode.ALREADY_EXISTS: 409,
    StatusCode.ABORTED: 409,
    StatusCode.RESOURCE_EXHAUSTED: 429,
    StatusCode.CANCELLED: 499,
    StatusCode.UNIMPLEMENTED: 501,
    StatusCode.UNAVAILABLE: 503,
    StatusCode.DEADLINE_EXCEEDED: 504,
}
_PRIVATE = {
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
    "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox",
}


class _HttpError(ApiError):
    """One for which HTTP has a better status than gRPC's code gives."""

    def __init__(self, status: int, code: StatusCode, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(code, message)
        self.status = status
        self.headers = headers or {}


class HttpApi:
    def __init__(self, door: Door) -> None:
        self._door = door
        self._routes = [Route(operation) for operation in door.operations]
        self._openapi = orjson.dumps(openapi.document(self._routes))
        self._pages = Pages()
        self._threads = ThreadPoolExecutor(door.threads + 32)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            response = await self._open_page(request) or await self._operation(request, send)
        except ApiError as error:
            response = _refusal(error)
        if response is not None:
            await response(scope, receive, send)

    async def _open_page(self, request: Request) -> Response | None:
        """What needs no key."""
        path = request.scope["path"]
        if path.startswith("/v1/"):
            return None
        if request.method not in ("GET", "HEAD"):
            raise _wrong_method(["GET", "HEAD"])
        if path == "/openapi.json":
            return Response(self._openapi, media_type=JSON)
        if path in ("/readyz", "/healthz"):
            states = {"gateway": not self._door.runtime.stopping.is_set()}
            if path == "/readyz":
                states |= await self._blocking(self._door.readiness)
            return Response(orjson.dumps(states), 200 if all(states.values()) else 503, _PRIVATE, JSON)
        return await self._pages.response(request)

    async def _operation(self, request: Request, send: Send) -> Response | None:
        """None once a stream has been sent."""
        route, in_path = self._route(request)
        headers = request.headers
        visit = Visit(self._door, route.operation, headers.get("authorization", ""), headers.get(TRACEPARENT, ""))
        sender = _LineSender(send, _PRIVATE | {REQUEST_ID: visit.request_id})

        def asked() -> Any:
            return route.request(in_path, request.scope["query_string"], body), route.operation.timeout

        def answer() -> Response:
            content, media_type, more = route.response(visit.answer(*asked()))
            return Response(content, 200, sender.headers | more, media_type)

        def lines() -> Generator[bytes, None, None]:
            for response in visit.answers(*asked()):
                yield route.line(response)

        try:
            with visit.watched():
                await self._blocking(visit.admit)
                with visit.place():
                    body = await _body(request)
                    if not route.operation.streams_out:
                        return await self._blocking(answer)
                    await self._stream(visit, lines(), request.receive, sender)
        except ApiError as error:
            if not sender.started:
                return _refusal(error, sender.headers)
            await sender.send(bytes(_refusal(error).body) + b"\n")
        await sender.send(b"", more=False)
        return None

    async def _stream(
        self, visit: Visit, lines: Generator[bytes, None, None], receive: Receive, sender: "_LineSender"
    ) -> None:
        leaving = asyncio.ensure_future(receive())  # after the body, all that can come is a disconnection
        leaving.add_done_callback(lambda _: visit.cut())
        try:
            while line := await self._blocking(lambda: next(lines, b"")):
                await sender.send(line)
        finally:
            leaving.cancel()
            with suppress(ValueError):  # still running in its thread, where the cut will end it
                lines.close()

    def _route(self, request: Request) -> tuple[Route, dict[str, str]]:
        found = [(route, match) for route in self._routes if (match := route.pattern.fullmatch(request.scope["path"]))]
        for route, match in found:
            if route.verb == request.method:
                return route, match.groupdict()
        if found:
            raise _wrong_method([route.verb for route, _ in found])
        raise ApiError(StatusCode.NOT_FOUND, "there is no such route; /openapi.json lists them")

    async def _blocking(self, work: Callable[[], Any]) -> Any:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)


class _LineSender:
    """Holds the headers back until there is a line, so that an early failure gets its own status."""

    def __init__(self, send: Send, headers: dict[str, str]) -> None:
        self._send = send
        self.headers = headers
        self.started = False

    async def send(self, line: bytes, more: bool = True) -> None:
        if not self.started:
            self.started = True
            headers = self.headers | {"content-type": JSON_LINES, "x-accel-buffering": "no"}
            raw = [(name.encode(), value.encode()) for name, value in headers.items()]
            await self._send({"type": "http.response.start", "status": 200, "headers": raw})
        await self._send({"type": "http.response.body", "body": line, "more_body": more})


async def _body(request: Request) -> bytes:
    chunks, size = [], 0
    declared = int(request.headers.get("content-length", 0))
    try:
        if declared <= MAX_REQUEST_BYTES:
            async with asyncio.timeout(BODY_SECONDS):
                async for chunk in request.stream():
                    chunks.append(chunk)
                    if (size := size + len(chunk)) > MAX_REQUEST_BYTES:
                        break
    except TimeoutError:
        raise _HttpError(408, StatusCode.CANCELLED, f"the body took more than {BODY_SECONDS} seconds") from None
    except ClientDisconnect:
        raise ApiError(StatusCode.CANCELLED, "the caller went away") from None
    if max(size, declared) > MAX_REQUEST_BYTES:
        raise _HttpError(413, StatusCode.RESOURCE_EXHAUSTED, f"the body is larger than {MAX_REQUEST_BYTES >> 20} MiB")
    return b"".join(chunks)


def _wrong_method(allowed: list[str]) -> ApiError:
    return _HttpError(405, StatusCode.UNIMPLEMENTED, f"use {' or '.join(allowed)}", {"allow": ", ".join(allowed)})


def _refusal(error: ApiError, headers: dict[str, str] = _PRIVATE) -> Response:
    status, headers = _STATUSES.get(error.code, 500), dict(headers)
    if isinstance(error, _HttpError):
        status, headers = error.status, headers | error.headers
    if status == 401:
        headers["www-authenticate"] = "Bearer"
    if status in (429, 503):
        headers["retry-after"] = str(math.ceil(error.retry_after) or 1)
    detail = {"code": status, "status": error.code.name, "message": str(error)}
    return Response(
        orjson.dumps({"error": detail | ({"field": error.field} if error.field else {})}), status, headers, JSON
    )
