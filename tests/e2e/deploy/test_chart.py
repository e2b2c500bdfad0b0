"""What the chart renders, and what it refuses."""

import json
from collections import defaultdict
from importlib.metadata import version

import pytest
from redis import Redis
from redis.connection import parse_url
from rq import Queue

from ownhand_services.runtime.settings import Settings
from ownhand_services.training.queue import QUEUE
from tests.e2e.deploy.chart import (
    CHART,
    EXTERNAL,
    KIOSKS,
    PROCESSES,
    PRODUCTION,
    ROOT,
    container_of,
    environment_of,
    kube,
    of_kind,
    pod_of,
    render,
    selects,
    template,
)

VALUES = {"default": {}, "production": PRODUCTION | KIOSKS, "external": EXTERNAL}
ANY_SECRET = defaultdict(lambda: defaultdict(lambda: "secret"))


@pytest.fixture(scope="module")
def rendered():
    return {name: render(values) for name, values in VALUES.items()}


@pytest.mark.parametrize("name", VALUES)
def test_the_chart_lints(name):
    result = kube("helm", "lint", "--strict", CHART, "--values", "-", given=json.dumps(VALUES[name]))
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"store": {"url": "/data"}}, "separate store"),
        ({"store": {"url": "file:///tmp/store"}}, "separate store"),
        ({"store": {"url": "memory:///"}}, "separate store"),
        ({"env": {"OWNHAND_STORE_URL": "/tmp"}}, "separate stores"),
        ({"worker": {"env": {"OWNHAND_DATA_DIR": "/tmp"}}}, "separate stores"),
        ({"synthesis": {"env": {"AWS_ENDPOINT_URL": "http://other"}}}, "separate stores"),
        ({"store": {"volume": {"accessMode": "ReadWriteOncePod"}}}, "accessMode"),
        ({"store": {"endpoint": "http://s3"}}, "need store.url"),
        ({"env": {"OWNHAND_API_KEY": "in the open"}}, "belongs in a Secret"),
        ({"gateway": {"env": {"OWNHAND_HTTP_PORT": 80}}}, "the chart's to set"),
        ({"synthesis": {"replicas": {"min": 5}}}, "synthesis.replicas.max is below"),
        ({"synthesis": {"replica": 2}}, "replica"),
        ({"redis": {"external": {"host": "redis"}}}, "needs existingSecret"),
        ({"redis": {"external": {"tls": True}}}, "need redis.external.host"),
        ({"ingress": {"enabled": True, "host": "a", "grpcHost": "b"}}, "ingress.tlsSecret"),
        ({"monitoring": {"prometheusOperator": True}}, "monitoring.namespace"),
        ({"capture": {"enabled": True, "server": "a"}}, "capture.deviceResource"),
        ({"capture": {"enabled": True, "privileged": True}}, "over TLS"),
        ({"capture": KIOSKS["capture"] | {"namespace": "ownhand"}}, "must not be the release's own"),
    ],
)
def test_values_that_cannot_work_are_refused_with_the_reason(values, reason):
    result = template(values)
    assert result.returncode != 0
    assert reason in result.stderr


@pytest.mark.parametrize("name", VALUES)
def test_every_variable_is_a_valid_setting_and_all_processes_name_one_store(rendered, name, monkeypatch):
    stores = set()
    for process in PROCESSES:
        environment = environment_of(container_of(of_kind(rendered[name], "Deployment")[process]), ANY_SECRET)
        assert {variable for variable in environment if variable.startswith("OWNHAND_")} <= set(Settings.variables())
        with monkeypatch.context() as patch:
            for variable, value in environment.items():
                patch.setenv(variable, value)
            assert Settings.load().internal_keys() == ["secret"]
        stores.add(environment.get("OWNHAND_STORE_URL"))
    assert len(stores - {None}) == 1


def test_an_external_redis_replaces_the_bundled_one(rendered):
    deployments = of_kind(rendered["external"], "Deployment")
    url = environment_of(container_of(deployments["worker"]), ANY_SECRET)["OWNHAND_REDIS_URL"]
    assert url.startswith("rediss://")
    assert parse_url(url).items() >= {"host": "redis.example.org", "port": 6380, "username": "own", "db": 2}.items()
    assert set(deployments) == set(PROCESSES)
    assert not of_kind(rendered["external"], "Secret")


def test_pods_that_mount_a_volume_of_one_node_are_kept_together(rendered):
    workloads = of_kind(rendered["default"], "Deployment").values()
    mounting = [workload for workload in workloads if "volumes" in pod_of(workload)]
    assert len(mounting) == 4
    for workload in mounting:
        (term,) = pod_of(workload)["affinity"]["podAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
        chosen = [
            it for it in workloads if selects(term["labelSelector"], it["spec"]["template"]["metadata"]["labels"])
        ]
        assert (term["topologyKey"], chosen) == ("kubernetes.io/hostname", mounting)


def reachable(things, labels, namespace):
    """Each component and port that the network policies open to a pod with those labels."""

    def admits(peer):
        if "namespaceSelector" in peer:
            return selects(peer["namespaceSelector"], {"kubernetes.io/metadata.name": namespace})
        return namespace == "ownhand" and selects(peer["podSelector"], labels)

    found = set()
    for name, workload in of_kind(things, "Deployment").items():
        own = workload["spec"]["template"]["metadata"]["labels"]
        policies = [it["spec"] for it in of_kind(things, "NetworkPolicy").values()]
        policies = [policy for policy in policies if selects(policy["podSelector"], own)]
        assert policies, f"{name} is open to all"
        for rule in (rule for policy in policies for rule in policy.get("ingress", [])):
            if "from" not in rule or any(map(admits, rule["from"])):
                listening = {port["containerPort"] for port in container_of(workload)["ports"]}
                found |= {(name, port["port"]) for port in rule["ports"] if port["port"] in listening}
    return found


def test_only_the_gateway_is_open_and_each_process_reaches_just_what_it_is_told_to_call(rendered):
    gateway = {("gateway", 8080), ("gateway", 50051)}
    assert reachable(rendered["default"], {}, "monitoring") == gateway
    things = rendered["production"]
    assert reachable(things, {"app": "other"}, "ownhand") == gateway
    assert reachable(things, {}, "monitoring") == gateway | {(name, 9464) for name in PROCESSES}
    assert reachable(things, {}, "keda") == gateway | {("redis", 6379)}
    for workload in of_kind(things, "Deployment").values():
        places = [value for value in environment_of(container_of(workload), ANY_SECRET).values() if ".svc." in value]
        called = {(it.split("ownhand-")[1].split(".")[0], int(it.split(":")[2].split("/")[0])) for it in places}
        assert reachable(things, workload["spec"]["template"]["metadata"]["labels"], "ownhand") == gateway | called


def test_each_process_has_one_scaler_or_a_fixed_count(rendered):
    assert set(of_kind(rendered["default"], "HorizontalPodAutoscaler")) == set(PROCESSES)
    for name in ("production", "external"):
        assert set(of_kind(rendered[name], "HorizontalPodAutoscaler")) == set(PROCESSES) - {"worker"}
    assert of_kind(rendered["external"], "Deployment")["worker"]["spec"]["replicas"] == 2
    trigger = of_kind(rendered["production"], "ScaledObject")["worker"]["spec"]["triggers"][0]
    assert trigger["metadata"]["listName"] == Queue(QUEUE, Redis()).key


def test_the_grace_period_outlasts_the_handover_and_the_drain(rendered):
    for name in PROCESSES:
        workload = of_kind(rendered["default"], "Deployment")[name]
        container = container_of(workload)
        handover = int(container["lifecycle"]["preStop"]["exec"]["command"][1]) if name != "worker" else 0
        drain = float(environment_of(container, ANY_SECRET)["OWNHAND_DRAIN_SECONDS"])
        assert pod_of(workload)["terminationGracePeriodSeconds"] > handover + drain


def test_capture_sees_the_hosts_input_devices_only_when_it_is_privileged_and_then_read_only(rendered):
    confined = container_of(of_kind(rendered["production"], "DaemonSet")["capture"])
    assert confined["resources"]["limits"]["example.org/tablet"] == 1
    assert confined["securityContext"]["capabilities"] == {"drop": ["ALL"]}
    assert not [mount for mount in confined["volumeMounts"] if mount["mountPath"].startswith("/dev")]
    workload = of_kind(render({"capture": {"enabled": True, "privileged": True, "server": "a"}}), "DaemonSet")[
        "capture"
    ]
    assert {"name": "input", "mountPath": "/dev/input", "readOnly": True} in container_of(workload)["volumeMounts"]
    assert pod_of(workload)["securityContext"]["runAsNonRoot"]


def test_the_chart_and_the_compose_file_name_this_release(rendered):
    image = f"ownhand:{version('ownhand')}"
    assert container_of(of_kind(rendered["default"], "Deployment")["gateway"])["image"] == image
    assert f"image: {image}\n" in (ROOT / "deploy" / "compose.yaml").read_text()
