"""The dashboard and the alerts, in a real Prometheus that scrapes the chart's processes."""

import json
import time
from contextlib import closing, suppress

import grpc
import httpx
import pytest
import yaml
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, start_http_server

from ownhand_services.runtime.keys import Keys, new_secret
from tests.e2e.deploy.chart import KIOSKS, PRODUCTION, container_of, of_kind, render
from tests.e2e.deploy.work import enrol_and_train
from tests.e2e.harness import eventually
from tests.e2e.system.helpers import CLEAN, OWNHAND, refusal
from tests.support.servers import bucket_store, free_ports, program, running

WELL, ILL = "ownhand/ownhand", "ill/ownhand"


@pytest.fixture(scope="module")
def things():
    return render(PRODUCTION | KIOSKS)


@pytest.fixture(scope="module")
def kiosk(cluster, s3, things, tmp_path_factory):
    """The DaemonSet's command, with a folder in place of the node's. Gives the address of its metrics."""
    pytest.importorskip("evdev")
    node, key, (port,) = tmp_path_factory.mktemp("node"), new_secret(), free_ports(1)
    Keys(bucket_store(s3, "chart")).add(key, "default", ["kiosk"])
    (node / "capture.env").write_text(
        f"OWNHAND_SERVER=\nOWNHAND_API_KEY={key}\nOWNHAND_CAPTURE_GRPC_PORT=0\nOWNHAND_CAPTURE_SCREEN_PORT=0\n"
    )
    container = container_of(of_kind(things, "DaemonSet")["capture"])
    command = container["command"] + container["args"]
    places = dict.fromkeys((mount["mountPath"] for mount in container["volumeMounts"]), str(node))
    for there, here in (places | {KIOSKS["capture"]["server"]: cluster.grpc_address}).items():
        command = [word.replace(there, here) for word in command]
    environment = dict(zip((entry["name"] for entry in container["env"]), (str(port), "127.0.0.1"), strict=True))
    with running(command, env=CLEAN | environment | {"PATH": f"{OWNHAND.parent}:{CLEAN['PATH']}"}):
        yield f"127.0.0.1:{port}"


@pytest.fixture(scope="module")
def ill():
    """The metrics of an installation where everything is wrong. Gives their address, and a step of time."""
    registry = CollectorRegistry()
    calls = Counter("ownhand_calls", "", ["code"], registry=registry)
    seconds = Histogram("ownhand_call_seconds", "", ["method"], registry=registry)
    failures = Counter("ownhand_redis_failures", "", registry=registry)
    for name, value in {"queue_age_seconds": 400, "spool_bytes": 6, "spool_limit_bytes": 10}.items():
        Gauge(f"ownhand_{name}", "", registry=registry).set(value)

    def worsen():
        calls.labels("OK").inc(9)
        calls.labels("UNAVAILABLE").inc()
        seconds.labels("Write").observe(2)
        failures.inc()

    server, _ = start_http_server(0, "127.0.0.1", registry)
    with closing(server.socket):
        yield f"127.0.0.1:{server.server_port}", worsen
        server.shutdown()


@pytest.fixture(scope="module")
def prometheus(cluster, kiosk, ill, things, tmp_path_factory):
    """Gives a function from an API path and its parameters to the answer's data."""
    folder, (port, nowhere) = tmp_path_factory.mktemp("prometheus"), free_ports(2)
    targets = [(WELL, pod.name, f"{pod.address}:9464") for pod in cluster.pods if pod.name != "redis"]
    targets += [(WELL, "capture", kiosk), (ILL, "gateway", ill[0]), (ILL, "synthesis", f"127.0.0.1:{nowhere}")]
    groups = [{"targets": [at], "labels": {"ownhand": name, "component": part}} for name, part, at in targets]
    config = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "scrape_configs": [{"job_name": "pods", "static_configs": groups}],
        "rule_files": ["*.rules"],
    }
    (folder / "prometheus.yml").write_text(json.dumps(config))
    for number, release in enumerate((things, render(PRODUCTION, namespace="ill"))):
        (folder / f"{number}.rules").write_text(yaml.safe_dump(of_kind(release, "PrometheusRule")["alerts"]["spec"]))

    def ask(path, **parameters):
        with suppress(httpx.TransportError):
            answer = httpx.get(f"http://127.0.0.1:{port}/api/v1/{path}", params=parameters, trust_env=False)
            assert answer.status_code in (200, 503), answer.text
            return answer.is_success and answer.json()["data"]

    with running([program("prometheus"), f"--web.listen-address=127.0.0.1:{port}"], cwd=folder):
        eventually(lambda: ask("rules"))
        yield ask


def test_every_panel_of_the_dashboard_has_data(cluster, prometheus, things):
    dashboard = json.loads(of_kind(things, "ConfigMap")["dashboard"]["data"]["ownhand.json"])
    relabelings = of_kind(things, "PodMonitor")["metrics"]["spec"]["podMetricsEndpoints"][0]["relabelings"]
    assert {"targetLabel": "ownhand", "replacement": WELL} in relabelings
    empty = {panel["title"]: panel["targets"][0]["expr"] for panel in dashboard["panels"]}
    writer, deadline = enrol_and_train(cluster.client), time.monotonic() + 90
    while empty:
        assert time.monotonic() < deadline, list(empty)
        cluster.client.write("seen", style=writer)
        assert refusal(cluster.client.get_writer, "writers/nobody").code == grpc.StatusCode.NOT_FOUND
        time.sleep(0.5)
        for title, expression in list(empty.items()):
            query = expression.replace("$ownhand", WELL).replace("$__rate_interval", "1m")
            if any(series["value"][1] != "NaN" for series in prometheus("query", query=query)["result"]):
                del empty[title]


def test_every_alert_is_raised_for_an_ill_installation_and_none_for_a_well_one(prometheus, ill, things):
    (group,) = of_kind(things, "PrometheusRule")["alerts"]["spec"]["groups"]

    def raised():
        ill[1]()
        time.sleep(0.2)
        return {(alert["labels"]["ownhand"], alert["labels"]["alertname"]) for alert in prometheus("alerts")["alerts"]}

    eventually(lambda: raised() == {(ILL, rule["alert"]) for rule in group["rules"]}, 90)
    assert not [alert for alert in prometheus("alerts")["alerts"] if "error" in alert["annotations"]["summary"]]
