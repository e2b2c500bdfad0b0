"""Runs a deployment's own commands and environment as local processes, each on a loopback address of its own.

Only places are changed: the address to listen on, the name server to ask, Redis's host and the volume's path.
"""

import base64
import itertools
import json
import random
import re
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import grpc
import httpx
import pytest
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from ownhand_client import Client
from ownhand_services.runtime.settings import GRPC_PORTS
from tests.e2e.deploy.chart import container_of, environment_of, of_kind, render, selects
from tests.e2e.deploy.network import name_server, service_address
from tests.e2e.harness import eventually
from tests.support.servers import program


@dataclass
class Workload:
    command: list
    environment: dict
    port: int
    """The one that is probed."""
    replicas: int = 1
    handover: float = 0
    names: list = field(default_factory=list)
    """In DNS."""


@dataclass(eq=False)
class Pod:
    name: str
    address: str
    environment: dict
    process: subprocess.Popen
    log: Path
    output: Path
    ready: bool = False

    def metric(self, series):
        page = httpx.get(
            f"http://{self.address}:{self.environment['OWNHAND_METRICS_PORT']}", trust_env=False, timeout=60
        )
        return sum(map(float, re.findall(rf"^{re.escape(series)} (\S+)$", page.text, re.MULTILINE)))


def installed(command, environment):
    return [program(command[0]), *command[1:]], environment


class Cluster:
    def __init__(self, workloads, folder, closing, launch):
        self.workloads, self.folder, self.pods = workloads, folder, []
        self.key = workloads["gateway"].environment["OWNHAND_API_KEY"]
        self._launch = launch
        block = f"127.{random.SystemRandom().randrange(1, 255)}.{random.SystemRandom().randrange(256)}"
        self._addresses = (f"{block}.{number}" for number in itertools.count(2))
        self._redis = next(self._addresses)
        self._dns = closing.enter_context(name_server(self._look_up))
        closing.callback(self._kill_all)
        self.grpc_address, http = (
            closing.enter_context(service_address(lambda port=port: self._a_gateway(port))) for port in (50051, 8080)
        )
        self.client = closing.enter_context(Client(self.grpc_address, self.key))
        # As an Ingress does, it keeps no connection to a pod that has left the Service.
        headers = {"authorization": f"Bearer {self.key}", "connection": "close"}
        self.http = httpx.Client(base_url=f"http://{http}", headers=headers, timeout=120, trust_env=False)
        closing.callback(self.http.close)

    def named(self, name):
        return [pod for pod in self.pods if pod.name == name]

    def start(self, name):
        workload = self.workloads[name]
        address = self._redis if name == "redis" else next(self._addresses)
        environment = {variable: self._placed(value) for variable, value in workload.environment.items()}
        environment["OWNHAND_HOST"] = address
        if name == "redis":
            command, whole = installed([*workload.command, "--bind", address], environment)
        else:
            command, whole = self._launch(workload.command, environment)
        log, output = (self.folder / f"{name}-{address}.{kind}" for kind in ("log", "out"))
        with log.open("a") as errors, output.open("a") as printed:
            process = subprocess.Popen(command, env=whole, cwd=self.folder, stdout=printed, stderr=errors)
        self.pods.append(Pod(name, address, environment, process, log, output))
        return self.pods[-1]

    def wait(self, pod):
        def probe():
            assert pod.process.poll() is None, pod.log.read_text()
            with suppress(OSError, grpc.RpcError):
                socket.create_connection(place := (pod.address, self.workloads[pod.name].port)).close()
                if pod.name == "redis":
                    return True
                with grpc.insecure_channel("{}:{}".format(*place), [("grpc.enable_http_proxy", 0)]) as channel:
                    return HealthStub(channel).Check(HealthCheckRequest()).status == HealthCheckResponse.SERVING
            return False

        pod.ready = eventually(probe, 600)
        return pod

    def stop(self, pod):
        pod.ready = False
        time.sleep(self.workloads[pod.name].handover)
        pod.process.terminate()
        assert pod.process.wait(180) == 0, pod.log.read_text()
        self.pods.remove(pod)

    def replace(self, pod):
        """As a rollout does: the new pod first, but for Redis."""
        if pod.name == "redis":
            self.stop(pod)
        new = self.wait(self.start(pod.name))
        if pod.name != "redis":
            self.stop(pod)
        return new

    def _placed(self, value):
        for name in self.workloads["redis"].names:
            value = value.replace(f"//{name}:", f"//{self._redis}:")
        return re.sub("^/data", f"{self.folder}/data", value).replace("dns:///", f"dns://{self._dns}/")

    def _look_up(self, name):
        return [pod.address for pod in list(self.pods) if name in self.workloads[pod.name].names]

    def _a_gateway(self, port):
        return random.choice([pod for pod in self.named("gateway") if pod.ready]).address, port

    def _kill_all(self):
        for pod in self.pods:
            pod.process.kill()
            pod.process.wait()


@contextmanager
def running_cluster(workloads, folder, launch=installed):
    """`launch(command, environment)` gives the two for this machine."""
    if sys.platform != "linux":
        pytest.skip("needs all of 127.0.0.0/8 on loopback")
    with ExitStack() as closing:
        cluster = Cluster(workloads, folder, closing, launch)
        for pod in [cluster.start(name) for name, workload in workloads.items() for _ in range(workload.replicas)]:
            cluster.wait(pod)
        eventually(lambda: cluster.http.get("/readyz").is_success)
        yield cluster


def from_chart(values, s3):
    """The chart's workloads, with its store in the S3 server that those AWS_* variables reach."""
    store = {"url": values.pop("store"), "endpoint": s3["AWS_ENDPOINT"], "region": s3["AWS_REGION"]}
    things = render(values | {"store": store | {"existingSecret": "bucket"}, "handoverSeconds": 1})
    made = of_kind(things, "Secret")["keys"]
    secrets = {
        made["metadata"]["name"]: {key: base64.b64decode(value).decode() for key, value in made["data"].items()},
        "bucket": {name: s3[name] for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")},
    }
    workloads = {}
    for name, deployment in of_kind(things, "Deployment").items():
        container, labels = container_of(deployment), deployment["spec"]["template"]["metadata"]["labels"]
        environment = environment_of(container, secrets)
        words = container["command"] + container.get("args", [])
        workloads[name] = Workload(
            [environment[word[2:-1]] if word.startswith("$(") else word for word in words],
            environment,
            container["readinessProbe"].get("grpc", {"port": container["ports"][0]["containerPort"]})["port"],
            deployment["spec"].get("replicas", 1),
            float(container["lifecycle"]["preStop"]["exec"]["command"][1]) if "lifecycle" in container else 0,
            [
                f"{service['metadata']['name']}.ownhand.svc.cluster.local"
                for service in of_kind(things, "Service").values()
                if selects({"matchLabels": service["spec"]["selector"]}, labels)
            ],
        )
    return workloads


def from_compose(path, variables):
    command = [program("docker-compose"), "--file", path, "config", "--format", "json"]
    services = json.loads(subprocess.run(command, env=variables, stdout=subprocess.PIPE, check=True).stdout)["services"]
    return {
        name: Workload(
            (service.get("entrypoint") or ["ownhand"]) + service["command"],
            service.get("environment", {}),
            GRPC_PORTS.get(name, 6379),
            names=[name],
        )
        for name, service in services.items()
    }
