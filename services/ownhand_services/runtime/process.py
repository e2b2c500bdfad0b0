"""What one process holds: its settings, its links to the rest of the system, and its life."""

import ctypes
import gc
import logging
import platform
import resource
import signal
import threading
from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

import grpc

from ownhand_client.contract import channel_options, operations
from ownhand_services.runtime import telemetry
from ownhand_services.runtime.errors import explain
from ownhand_services.runtime.events import Events
from ownhand_services.runtime.hands import Hands
from ownhand_services.runtime.redis_link import RedisLink
from ownhand_services.runtime.settings import Settings
from ownhand_services.runtime.store import Store, open_store

S = TypeVar("S")
_M_ARENA_MAX = -8
_OPEN_FILES = 10_240

log = logging.getLogger(__name__)


class Runtime:
    def __init__(self, name: str, settings: Settings) -> None:
        self.name = name
        self.settings = settings
        self.internal_keys = settings.internal_keys()
        self.stopping = threading.Event()
        self._channels: dict[str, grpc.Channel] = {}

    @classmethod
    def for_process(cls, name: str, settings: Settings) -> "Runtime":
        """Also take over the process's logging, and its SIGTERM and SIGINT, which set `stopping`."""
        _share_one_heap()
        _allow_many_connections()
        runtime = cls(name, settings)
        telemetry.configure(name, settings)
        for number in (signal.SIGTERM, signal.SIGINT):
            # From a thread: the handler may interrupt the main thread while it holds the event's lock.
            signal.signal(number, lambda *_: threading.Thread(target=runtime.stopping.set).start())
        return runtime

    @cached_property
    def store(self) -> Store:
        return open_store(self.settings)

    @cached_property
    def redis(self) -> RedisLink:
        password = self.settings.redis_password
        return RedisLink(self.settings.redis_url.get_secret_value(), password.get_secret_value() if password else None)

    @cached_property
    def events(self) -> Events:
        return Events(self.redis)

    @cached_property
    def hands(self) -> Hands:
        return Hands(self.store, self.redis, self.events)

    def channel(self, backend: str) -> grpc.Channel:
        """To all of a service's replicas. Its retries last about eight seconds, which outlasts a restart."""
        if backend not in self._channels:
            options = [*channel_options(backoff=0.2), ("grpc.enable_http_proxy", 0)]
            self._channels[backend] = grpc.insecure_channel(self.settings.address_of(backend), options)
        return self._channels[backend]

    def stub(self, kind: Callable[[grpc.Channel], S]) -> S:
        """A generated stub, such as `SegmentationServiceStub`, connected to its backend."""
        service = f"ownhand.v1.{kind.__name__.removesuffix('Stub')}"
        return kind(self.channel(next(op.backend for op in operations() if op.service == service)))

    def repeat(self, chore: Callable[[], object], seconds: float) -> None:
        """Do `chore` in the background now, and again `seconds` after each time, until the process stops."""

        def loop() -> None:
            while not self.stopping.is_set():
                try:
                    chore()
                except Exception as error:
                    explain(error, "background")
                self.stopping.wait(seconds)

        threading.Thread(target=loop, daemon=True).start()

    def announce(self, address: str) -> None:
        # Imports leave a great many objects, and each full collection would pause a call to walk them.
        gc.freeze()
        log.info("ready on %s", address)


def _share_one_heap() -> None:
    """glibc gives each thread a heap, where what a cache frees is of no use to the others."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _allow_many_connections() -> None:
    """A shell's usual limit is 1,024 open files, or 256 on a Mac. Idle callers would leave none for the store."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _OPEN_FILES)), hard))
