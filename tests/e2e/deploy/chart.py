"""The chart, rendered by Helm."""

import json
import os
import subprocess
from pathlib import Path

import yaml

from tests.support.servers import program

ROOT = Path(__file__).parents[3]
CHART = ROOT / "deploy" / "helm" / "ownhand"
PROCESSES = ["gateway", "segmentation", "training", "worker", "synthesis"]
PRODUCTION = yaml.safe_load((CHART.parent / "production.yaml").read_text())
KIOSKS = {"capture": {"enabled": True, "deviceResource": "example.org/tablet", "server": "kiosks.example.org"}}
EXTERNAL = {
    "existingSecret": "own-keys",
    "redis": {"external": {"host": "redis.example.org", "port": 6380, "tls": True, "username": "own", "database": 2}},
    "store": {"volume": {"accessMode": "ReadWriteMany", "existingClaim": "shared"}},
    "networkPolicy": {"gatewayFrom": [{"ipBlock": {"cidr": "10.0.0.0/8"}}]},
    "monitoring": {"otlpEndpoint": "http://collector:4317"},
    "image": {"pullSecrets": ["pull"]},
    "env": {"OWNHAND_RATE_LIMIT": 1_000_000},
    "worker": {"replicas": {"min": 2, "max": 2}},
}


def kube(tool, *arguments, given=None, config=os.devnull):
    """Runs helm or kubectl, never with the user's own cluster."""
    environment = {"KUBECONFIG": str(config), "HOME": str(Path(config).parent), "PATH": os.environ["PATH"]}
    command = [program(tool), *map(str, arguments)]
    return subprocess.run(command, input=given, env=environment, capture_output=True, text=True)


def template(values, release="ownhand", namespace="ownhand"):
    return kube("helm", "template", release, CHART, "--namespace", namespace, "--values", "-", given=json.dumps(values))


def render(values, **names):
    result = template(values, **names)
    assert result.returncode == 0, result.stderr
    return [thing for thing in yaml.safe_load_all(result.stdout) if thing]


def of_kind(things, kind):
    """By component."""
    return {it["metadata"]["labels"]["app.kubernetes.io/component"]: it for it in things if it["kind"] == kind}


def pod_of(workload):
    return workload["spec"]["template"]["spec"]


def container_of(workload):
    (container,) = pod_of(workload)["containers"]
    return container


def environment_of(container, secrets):
    """As the kubelet makes it, from `secrets`: each Secret's name, and its keys and values."""
    environment = {}
    for source in container.get("envFrom", []):
        environment |= secrets[source["secretRef"]["name"]]
    for entry in container.get("env", []):
        if secret := entry.get("valueFrom", {}).get("secretKeyRef"):
            environment[entry["name"]] = secrets[secret["name"]][secret["key"]]
        else:
            environment[entry["name"]] = entry.get("value") or entry["valueFrom"]["fieldRef"]["fieldPath"]
    return environment


def selects(selector, labels):
    wanted = [{"key": key, "values": [value]} for key, value in selector.get("matchLabels", {}).items()]
    return all(labels.get(term["key"]) in term["values"] for term in wanted + selector.get("matchExpressions", []))
