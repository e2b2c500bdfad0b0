"""Wires the capture service, and runs it until SIGTERM."""

import logging
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import grpc
from prometheus_client import Gauge

from ownhand.errors import OwnhandError
from ownhand.pen import Mounting
from ownhand.v1 import capture_pb2_grpc
from ownhand_client import Client
from ownhand_services.capture.desk import Desk
from ownhand_services.capture.replay import Replay
from ownhand_services.capture.screens import HOST, CaptureService, websocket_server
from ownhand_services.capture.spool import Spool
from ownhand_services.capture.uplink import Uplink
from ownhand_services.runtime.serving import add_health_and_reflection
from ownhand_services.runtime.telemetry import configure_logging, serve_metrics

log = logging.getLogger(__name__)

MAX_CALLS = 16


@dataclass(frozen=True)
class Kiosk:
    server: str
    key: str = field(repr=False)
    ca_file: Path | None
    spool: Path
    spool_bytes: int
    mounting: Mounting
    grpc_port: int
    screen_port: int
    metrics_host: str
    metrics_port: int


def run(kiosk: Kiosk, recording: BinaryIO | None = None) -> None:
    """Read the real tablets, or else the recording."""
    configure_logging("capture")

    def connect() -> Client:
        return Client(kiosk.server, kiosk.key, ca_file=kiosk.ca_file)

    connect().close()  # A bad address or certificate file should stop the service now, not its uplink later.
    with closing(Spool(kiosk.spool, kiosk.spool_bytes)) as spool:
        _measure(spool)
        serve_metrics(kiosk.metrics_host, kiosk.metrics_port)
        desk = Desk(spool)
        if recording:
            read_pen = Replay(desk, kiosk.mounting, recording).run
        else:
            from ownhand_services.capture.tablets import Tablets

            read_pen = Tablets(desk, kiosk.mounting).run
        server, port = _grpc_server(desk, kiosk)
        try:
            screens = websocket_server(desk, kiosk.key, kiosk.screen_port)
        except OSError as error:
            raise OwnhandError(f"cannot listen on {HOST}:{kiosk.screen_port}: {error.strerror}") from None
        parts = _Parts()
        server.start()
        parts.start(lambda _: screens.serve_forever())
        desk_thread = parts.start(lambda _: desk.run())
        pen_thread, uplink_thread = parts.start(read_pen), parts.start(Uplink(spool, desk, connect).run)
        log.info("ready: gRPC on %s:%d, the screen on %s:%d", HOST, port, HOST, screens.socket.getsockname()[1])
        parts.stopping.wait()

        # The pen first, so that a stroke in progress still reaches the spool.
        pen_thread.join(1)
        desk.stop()
        desk_thread.join()
        server.stop(0.5).wait()
        screens.shutdown()
        uplink_thread.join(2)
    if parts.failure:
        raise parts.failure


def _measure(spool: Spool) -> None:
    Gauge("ownhand_spool_messages", "Strokes and line ends not yet acknowledged.").set_function(lambda: spool.waiting)
    Gauge("ownhand_spool_bytes", "Their size.").set_function(lambda: spool.size)
    Gauge("ownhand_spool_limit_bytes", "The size at which strokes are turned away.").set(spool.limit)


def _grpc_server(desk: Desk, kiosk: Kiosk) -> tuple[grpc.Server, int]:
    options = [("grpc.so_reuseport", 0)]
    server = grpc.server(ThreadPoolExecutor(MAX_CALLS), options=options, maximum_concurrent_rpcs=MAX_CALLS)
    capture_pb2_grpc.add_CaptureServiceServicer_to_server(CaptureService(desk, kiosk.key), server)
    add_health_and_reflection(server, ["ownhand.v1.CaptureService"])
    try:
        return server, server.add_insecure_port(f"{HOST}:{kiosk.grpc_port}")
    except RuntimeError:
        raise OwnhandError(f"cannot listen on {HOST}:{kiosk.grpc_port}; is another program using it?") from None


class _Parts:
    """The service's threads. If one fails they all stop, so that the process is restarted and not left deaf."""

    def __init__(self) -> None:
        self.stopping = threading.Event()
        self.failure: Exception | None = None
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: threading.Thread(target=self.stopping.set).start())

    def start(self, part: Callable[[threading.Event], None]) -> threading.Thread:
        def guarded() -> None:
            try:
                part(self.stopping)
            except Exception as error:
                if not self.stopping.is_set():
                    self.failure = error
                    self.stopping.set()

        thread = threading.Thread(target=guarded, daemon=True)
        thread.start()
        return thread
