"""A real Redis and a real S3 server, on loopback, for as long as a test needs them."""

import json
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from ownhand_services.runtime.store import StoreError
from ownhand_services.runtime.store.bucket import BucketStore
from tests.e2e.harness import eventually


def program(name):
    """Its path, or the test is skipped."""
    found = shutil.which(name) or shutil.which(name, path=Path(sys.executable).parent)
    return found or pytest.skip(f"needs {name}; `make test` installs it where it can")


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def running(command, **options):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


@contextmanager
def redis_server():
    """Gives its URL."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "redis")
        with running([program("redis-server"), "--port", "0", "--unixsocket", path, "--save", ""], cwd=folder):
            eventually(path.exists)
            yield f"unix://{path}"


@contextmanager
def s3_server(folder):
    """Gives the AWS_* variables that reach it. It has one bucket, "ownhand"."""
    identity = {
        "name": "test",
        "credentials": [{"accessKey": "test", "secretKey": "test-secret"}],
        "actions": ["Admin"],
    }
    Path(folder, "s3.json").write_text(json.dumps({"identities": [identity]}))
    names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    command = [program("weed"), "server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"]
    command += [f"-dir={folder}", f"-s3.config={folder}/s3.json", "-s3.port.iceberg=0", "-master.peers=none"]
    command += ["-master.volumeSizeLimitMB=32", "-volume.max=16", "-volume.minFreeSpace=10MiB"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    variables = {
        "AWS_ENDPOINT": f"http://127.0.0.1:{ports['s3.port']}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test-secret",
        "AWS_REGION": "us-east-1",
        "AWS_ALLOW_HTTP": "true",
    }

    def ready():
        with suppress(httpx.TransportError, StoreError):
            httpx.post(f"http://127.0.0.1:{ports['filer.port']}/buckets/ownhand/", trust_env=False)
            bucket_store(variables, "ready").put("ready", b"yes")
            return True

    with running(command, cwd=folder):
        eventually(ready, 120)
        yield variables


def bucket_store(variables, prefix):
    config = {name.lower(): value for name, value in variables.items() if name != "AWS_ALLOW_HTTP"}
    return BucketStore(f"s3://ownhand/{prefix}", config=config, client_options={"allow_http": True})
