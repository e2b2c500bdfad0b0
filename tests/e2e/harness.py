"""A real system for tests and benchmarks: every process, a Redis and a store, all on this machine."""

import json
import signal
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
from redis import Redis

from ownhand_cli.supervisor import Supervisor
from ownhand_client import Client
from ownhand_services.runtime.events import Events
from ownhand_services.runtime.hands import Hands
from ownhand_services.runtime.keys import Keys, new_secret
from ownhand_services.runtime.redis_link import RedisLink
from ownhand_services.runtime.settings import Settings
from ownhand_services.runtime.store import open_store


class System:
    """Nothing restarts by itself: a process that a test stops stays down until `start` or `mend`."""

    def __init__(self, supervisor, log_file, closing):
        self.supervisor = supervisor
        self.log_file = log_file
        self.data = supervisor.settings.data_dir
        self.http_url = supervisor.http_url
        self.grpc_address = supervisor.grpc_address
        self.store = open_store(supervisor.settings)
        self.keys = Keys(self.store)
        self.redis = Redis.from_url(supervisor.environment["OWNHAND_REDIS_URL"])
        link = RedisLink(supervisor.environment["OWNHAND_REDIS_URL"])
        self.hands = Hands(self.store, link, Events(link))
        self.key = self.new_key("admin")
        self._closing = closing

    def new_key(self, *scopes, tenant="default", rate=0):
        secret = new_secret()
        self.keys.add(secret, tenant, scopes, rate=rate)
        return secret

    def client(self, key=None, **options):
        return self._closing.enter_context(Client(self.grpc_address, key or self.key, **options))

    def http(self, key=None):
        """With `key=""`, it sends none."""
        headers = {} if key == "" else {"Authorization": f"Bearer {key or self.key}"}
        client = httpx.Client(base_url=self.http_url, headers=headers, timeout=120, trust_env=False)
        self._closing.callback(client.close)
        return client

    def pid(self, name):
        return self.supervisor.processes[name].pid

    def stop(self, *names):
        self.supervisor.stop(*names)

    def kill(self, *names):
        self.supervisor.stop(*names, how=signal.SIGKILL)

    def start(self, *names, **environment):
        for name in names:
            self.supervisor.start(name, environment)
        self.supervisor.wait_until_ready(*names)

    def mend(self):
        """Start whatever is down, and wait until the gateway sees it."""
        self.stop(*self.supervisor.fallen())
        self.start(*(name for name in self.supervisor.names if name not in self.supervisor.processes))
        if self.http_url.startswith("http:"):
            eventually(lambda: httpx.get(f"{self.http_url}/readyz", trust_env=False, timeout=30).is_success)

    def log(self):
        """Every process's log entries so far."""
        return [json.loads(line) for line in self.log_file.read_text().splitlines() if line.startswith("{")]


@contextmanager
def running_system(folder, **settings):
    """`settings` are those of `Settings`. Every process's log goes to `folder/log`."""
    log_file = Path(folder) / "log"
    usual = {"data_dir": Path(folder) / "data", "store_url": "", "host": "127.0.0.1", "http_port": 0, "grpc_port": 0}
    # Nothing from the environment, which may name a real Redis or store.
    chosen = Settings(_env_prefix="OWNHAND_UNUSED_", **usual | {"log_level": "INFO"} | settings)
    with log_file.open("ab") as log, Supervisor(chosen, log) as supervisor, ExitStack() as closing:
        try:
            supervisor.start_all()
        except ValueError as error:
            raise RuntimeError(f"{error}\n{log_file.read_text()[-4000:]}") from None
        system = System(supervisor, log_file, closing)
        system.mend()
        yield system


def eventually(condition, seconds=60):
    """The first true result of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.02)
    return result
