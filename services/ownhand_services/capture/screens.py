"""The service's two doors, both on loopback: gRPC, and a WebSocket for the studio, which cannot speak it."""

import hashlib
import hmac
import logging
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress

import grpc
from google.protobuf import json_format
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import Server, ServerConnection, serve

from ownhand.v1 import capture_pb2_grpc
from ownhand.v1.capture_pb2 import AttendRequest, CaptureEvent, ListTabletsRequest, ListTabletsResponse, WatchPenRequest
from ownhand_services.capture.desk import Desk, Viewer

HOST = "127.0.0.1"
MAX_COMMAND_BYTES = 4096
WRONG_KEY = 4401
"""The WebSocket's close code when the page holds another key than this service."""


def pairing_code(key: str) -> str:
    """What a page sends first, to show that it holds the kiosk's key without giving it to whatever is listening."""
    return hashlib.sha256(f"ownhand-capture:{key}".encode()).hexdigest()


def _attend(desk: Desk, commands: Iterable[AttendRequest]) -> Viewer:
    """Be the screen for as long as commands can come."""
    viewer = desk.join(as_screen=True)

    def listen() -> None:
        with suppress(grpc.RpcError, ConnectionClosed, json_format.ParseError, UnicodeError):
            for command in commands:
                desk.command(viewer, command)
        desk.leave(viewer)

    threading.Thread(target=listen, daemon=True).start()
    return viewer


class CaptureService(capture_pb2_grpc.CaptureServiceServicer):
    def __init__(self, desk: Desk, key: str) -> None:
        self._desk, self._authorization = desk, f"Bearer {key}".encode()

    def ListTablets(self, request: ListTabletsRequest, context: grpc.ServicerContext) -> ListTabletsResponse:
        self._admit(context)
        return ListTabletsResponse(tablets=self._desk.tablets)

    def WatchPen(self, request: WatchPenRequest, context: grpc.ServicerContext) -> Iterator[CaptureEvent]:
        self._admit(context)
        viewer = self._desk.join(as_screen=False)
        if not context.add_callback(lambda: self._desk.leave(viewer)):
            self._desk.leave(viewer)
        return iter(viewer)

    def Attend(self, requests: Iterator[AttendRequest], context: grpc.ServicerContext) -> Iterator[CaptureEvent]:
        self._admit(context)
        return iter(_attend(self._desk, requests))

    def _admit(self, context: grpc.ServicerContext) -> None:
        given = str(dict(context.invocation_metadata()).get("authorization", ""))
        if not hmac.compare_digest(given.encode(), self._authorization):
            context.abort(grpc.StatusCode.UNAUTHENTICATED, "send the kiosk's key as `authorization: Bearer KEY`")


def websocket_server(desk: Desk, key: str, port: int) -> Server:
    """Any web page can reach loopback, so nothing is said or heard before the pairing code."""
    code = pairing_code(key).encode()

    def handle(connection: ServerConnection) -> None:
        with suppress(ConnectionClosed, TimeoutError):
            if not hmac.compare_digest(connection.recv(timeout=5, decode=False), code):
                connection.close(WRONG_KEY, "this capture service holds another key")
                return
            for event in _attend(desk, (json_format.Parse(text, AttendRequest()) for text in connection)):
                connection.send(json_format.MessageToJson(event, preserving_proto_field_name=True, indent=None))

    # At lower levels it logs every connection, and then every frame, ink and all.
    quiet = logging.getLogger("websockets.server")
    quiet.setLevel(logging.WARNING)
    return serve(handle, HOST, port, max_size=MAX_COMMAND_BYTES, compression=None, logger=quiet)
