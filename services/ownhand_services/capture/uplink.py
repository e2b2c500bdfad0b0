"""Sends the spool to the gateway, in order, until each message is acknowledged."""

import logging
import threading
import time
from collections.abc import Callable, Iterator

import grpc

from ownhand.v1.enrolment_pb2 import StreamStrokesRequest
from ownhand.v1.enrolment_pb2_grpc import EnrolmentServiceStub
from ownhand_client import Client
from ownhand_services.capture.desk import Desk
from ownhand_services.capture.spool import Spool, SpoolFullError

log = logging.getLogger(__name__)

STREAM_SECONDS = 20.0
"""A stream is opened anew this often, so that a network that has silently died shows as a missed deadline."""
GATHER_SECONDS = 1.0
"""Strokes are safe in the spool, so they go several to a message. A line's end goes at once."""
WINDOW = 8
"""Messages on their way at once."""
RETRY_SECONDS = (0.2, 3.0)
"""The first wait after a failure, and the longest."""

_PROBLEMS = {
    grpc.StatusCode.UNAUTHENTICATED: "the gateway does not accept this kiosk's key",
    grpc.StatusCode.PERMISSION_DENIED: "this key does not have the kiosk scope",
    grpc.StatusCode.RESOURCE_EXHAUSTED: "the gateway is busy",
}


class Uplink:
    def __init__(self, spool: Spool, desk: Desk, connect: Callable[[], Client]) -> None:
        self._spool, self._desk, self._connect = spool, desk, connect
        self._wait, self._problem = RETRY_SECONDS[0], ""

    def run(self, stopping: threading.Event) -> None:
        while not stopping.is_set():
            # A new channel after each failure, because gRPC's own back-off grows to minutes.
            with self._connect() as client:
                try:
                    while not stopping.is_set():
                        if self._spool.after(0, GATHER_SECONDS):
                            self._stream(client.stub(EnrolmentServiceStub), stopping)
                except grpc.RpcError as error:
                    self._fail(_PROBLEMS.get(error.code(), "the gateway cannot be reached"))
                except SpoolFullError:
                    self._fail("the kiosk's disk cannot be written")
            stopping.wait(self._wait)
            self._wait = min(2 * self._wait, RETRY_SECONDS[1])

    def _fail(self, problem: str) -> None:
        if problem != self._problem:
            log.warning("%s; %d messages wait in the spool", problem, self._spool.waiting)
        self._problem = problem
        self._desk.uplink_failed(problem)

    def _stream(self, stub: EnrolmentServiceStub, stopping: threading.Event) -> None:
        closing_time = time.monotonic() + STREAM_SECONDS
        room, ended = threading.Semaphore(WINDOW), threading.Event()
        unanswered: dict[int, StreamStrokesRequest] = {}

        def messages() -> Iterator[StreamStrokesRequest]:
            sent = 0
            while time.monotonic() < closing_time and not (stopping.is_set() or ended.is_set()):
                message = self._spool.after(sent, GATHER_SECONDS)
                if message and room.acquire(timeout=GATHER_SECONDS):
                    sent = message.number
                    unanswered[sent] = message
                    yield message

        try:
            for answer in stub.StreamStrokes(messages(), timeout=2 * STREAM_SECONDS):
                self._spool.acknowledge(answer.number)
                room.release()
                if answer.refusal and answer.HasField("line"):
                    log.warning("the gateway refused a line: %s", answer.refusal)
                if self._problem:
                    log.info("the gateway is back")
                self._wait, self._problem = RETRY_SECONDS[0], ""
                message = unanswered.pop(answer.number)
                self._desk.acknowledged(message.enrolment, answer)
                if message.HasField("line_end"):
                    self._spool.wipe()
        finally:
            ended.set()
