"""The whole system on one machine: each service as its own process, and a private Redis."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Self

from ownhand.errors import OwnhandError
from ownhand_services.runtime.settings import GRPC_PORTS, Settings
from ownhand_services.runtime.sockets import host_port, listen

BACKENDS = ("segmentation", "training", "synthesis")
STOP_ORDER = (("gateway", "worker"), BACKENDS, ("redis",))
"""Callers before those that they call, so that work in flight can finish."""
READY_SECONDS = 900
"""The first start compiles kernels."""

# A child is tied to the supervisor by a pipe. A line on it means that the child has gone; its end
# with no line means that the supervisor has, even by SIGKILL, and the child is told to stop.
_TIED = 'exec 3<&0; (read -r _ <&3 || kill $$) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-'


class Supervisor:
    """The services listen on sockets in a private folder; only the gateway has ports."""

    def __init__(self, settings: Settings, log: IO[bytes] | None = None) -> None:
        self.settings = settings
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self.host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
        """At which this machine reaches the gateway."""
        grpc_port = GRPC_PORTS["gateway"] if settings.grpc_port is None else settings.grpc_port
        self.http_port, self.grpc_port = _claim_ports(settings.host, (settings.http_port, grpc_port))
        self._log = log
        self._addresses: dict[str, str | tuple[str, int]] = {}
        self._own_redis = "redis_url" not in settings.model_fields_set
        self._redis_program = redis_program() if self._own_redis else ""
        # A socket's path is limited to about 100 bytes.
        short = None if len(tempfile.gettempdir()) < 50 else "/tmp"
        self.sockets = Path(tempfile.mkdtemp(prefix="ownhand-", dir=short))
        self.environment = {
            **{name: value for name, value in os.environ.items() if name not in Settings.variables()},
            "OWNHAND_INTERNAL_KEY": secrets.token_hex(24),
            "OWNHAND_REDIS_URL": f"unix://{self.sockets}/redis",
            "OWNHAND_LOG_LEVEL": "WARNING",
            **settings.environment(),
            **{f"OWNHAND_{name.upper()}_ADDRESS": f"unix:{self.sockets}/{name}" for name in BACKENDS},
            "OWNHAND_HTTP_PORT": str(self.http_port),
            "OWNHAND_GRPC_PORT": str(self.grpc_port),
        }
        if self._own_redis:
            self.environment.pop("OWNHAND_REDIS_PASSWORD", None)

    @property
    def names(self) -> list[str]:
        return ["redis"] * self._own_redis + list(GRPC_PORTS)

    @property
    def http_url(self) -> str:
        return f"http{'s' * bool(self.settings.tls_cert)}://{host_port(self.host, self.http_port)}"

    @property
    def grpc_address(self) -> str:
        return host_port(self.host, self.grpc_port)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for names in (*STOP_ORDER, list(self.processes)):
            self.stop(*names)
        shutil.rmtree(self.sockets, ignore_errors=True)

    def start_all(self, keep_waiting: Callable[[], bool] = lambda: True) -> None:
        for name in self.names:
            self.start(name)
            if name == "redis":
                self.wait_until_ready(name)
        self.wait_until_ready(*self.names, keep_waiting=keep_waiting)

    def start(self, name: str, more: Mapping[str, str] | None = None) -> None:
        """`name` is a process, or a further replica of one such as "worker-2". `more` adds to its environment."""
        kind = name.partition("-")[0]
        environment = self.environment | {"OWNHAND_SOCKET": "" if kind == "gateway" else f"{self.sockets}/{name}"}
        if kind == "redis":
            command = [self._redis_program, "--port", "0", "--unixsocket", f"{self.sockets}/redis"]
            command += ["--save", "", "--dir", str(self.sockets), "--loglevel", "warning", "--logfile", "redis.log"]
            command += ["--maxmemory", "512mb", "--maxmemory-policy", "volatile-lru"]
        else:
            command = [sys.executable, "-P", "-c", "from ownhand_cli.main import main; main()", "serve", kind]
            if self.settings.metrics_port:
                environment["OWNHAND_METRICS_PORT"] = str(self.settings.metrics_port + list(GRPC_PORTS).index(kind))
        environment |= more or {}
        self._addresses[name] = environment["OWNHAND_SOCKET"] or (self.host, int(environment["OWNHAND_GRPC_PORT"]))
        # In a session of its own, so that Ctrl-C reaches only the supervisor, which stops them in order.
        self.processes[name] = subprocess.Popen(
            ["/bin/sh", "-c", _TIED, "sh", *command],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=self._log,
            stderr=self._log,
            start_new_session=True,
        )

    def stop(self, *names: str, how: signal.Signals = signal.SIGTERM) -> None:
        stopping = [self.processes.pop(name) for name in names if name in self.processes]
        for process in stopping:
            process.send_signal(how)
        for process in stopping:
            try:
                process.wait(self.settings.drain_seconds + 5)
            except subprocess.TimeoutExpired:
                process.kill()
            process.communicate(b"\n")

    def fallen(self) -> list[str]:
        return [name for name, process in self.processes.items() if process.poll() is not None]

    def wait_until_ready(self, *names: str, keep_waiting: Callable[[], bool] = lambda: True) -> None:
        deadline = time.monotonic() + READY_SECONDS
        waiting = list(names)
        while (waiting := [name for name in waiting if not self._ready(name)]) and keep_waiting():
            if fallen := self.fallen():
                log = self.sockets / "redis.log"
                cause = (
                    log.read_text().strip().rpartition("\n")[2] if "redis" in fallen and log.exists() else "see above"
                )
                raise OwnhandError(f"{fallen[0]} stopped while starting: {cause}")
            if time.monotonic() > deadline:
                raise OwnhandError(f"{waiting[0]} was not ready in {READY_SECONDS} seconds")
            time.sleep(0.05)

    def _ready(self, name: str) -> bool:
        """A process listens only once it has warmed up."""
        with suppress(OSError):
            if isinstance(address := self._addresses[name], tuple):
                socket.create_connection(address, 1).close()
            else:
                with socket.socket(socket.AF_UNIX) as probe:
                    probe.connect(address)
            return True
        return False


def redis_program() -> str:
    """On PATH, or beside Python, where `make setup` links it."""
    found = shutil.which("redis-server") or shutil.which("redis-server", path=Path(sys.executable).parent)
    if found is None:
        raise OwnhandError("redis-server was not found; install it (`make setup` does), or set OWNHAND_REDIS_URL")
    return found


def _claim_ports(host: str, wanted: Iterable[int]) -> list[int]:
    """The same ports once they are seen to be free, with a free one chosen for each 0."""
    listeners = []
    try:
        for port in wanted:
            listeners.append(listen(host, port))
        return [listener.getsockname()[1] for listener in listeners]
    finally:
        for listener in listeners:
            listener.close()
