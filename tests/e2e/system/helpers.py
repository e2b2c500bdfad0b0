import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import grpc
import pytest

from ownhand.formats import inkjson
from ownhand.v1 import training_pb2 as pb
from ownhand_client import ApiError
from ownhand_services.runtime.settings import Settings
from tests.e2e.harness import eventually

OWNHAND = Path(sys.executable).with_name("ownhand")
CLEAN = {name: value for name, value in os.environ.items() if name not in Settings.variables()}
"""An environment that names no real server or store."""


def ownhand(*arguments, **environment):
    return subprocess.run([OWNHAND, *map(str, arguments)], env=CLEAN | environment, capture_output=True, text=True)


def refusal(call, *arguments, **options):
    """The error that a stub's or the client's call ends in."""
    with pytest.raises((grpc.RpcError, ApiError)) as caught:
        result = call(*arguments, **options)
        if hasattr(result, "__next__"):
            list(result)
    return caught.value if isinstance(caught.value, ApiError) else ApiError.from_rpc(caught.value, "the gateway")


def same_ink(one, other):
    return inkjson.dumps(one) == inkjson.dumps(other)


def version_names(client, writer):
    listed = client.training.ListStyleVersions(pb.ListStyleVersionsRequest(parent=writer))
    return [version.name for version in listed.style_versions]


def sample_names(client, writer):
    listed = client.training.ListSamples(pb.ListSamplesRequest(parent=writer, page_size=500))
    return [sample.name for sample in listed.samples]


@contextmanager
def paused(system, name):
    process = system.supervisor.processes[name]
    process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


@contextmanager
def held_job(system, client, writer):
    """The name of a job that a worker has begun, and cannot finish until the block ends."""
    with paused(system, "segmentation"):
        name = client.training.CreateJob(pb.CreateJobRequest(parent=writer)).name
        hand = system.hands.open("default", writer.removeprefix("writers/"))
        eventually(lambda: "attempt-1" in hand.list(name.removeprefix(f"{writer}/")))
        assert client.training.GetJob(pb.GetJobRequest(name=name)).state == pb.Job.STATE_RUNNING
        yield name
