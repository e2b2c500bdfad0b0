"""The chart, installed in a real kube-apiserver. There is no kubelet, so no pod runs."""

import json
import secrets
from functools import partial

import pytest
import yaml
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.e2e.deploy.chart import CHART, EXTERNAL, KIOSKS, PRODUCTION, kube, of_kind, render
from tests.e2e.harness import eventually
from tests.support.servers import free_ports, program, running

OPERATORS = {"keda.sh/v1alpha1": ["ScaledObject", "TriggerAuthentication"]}
OPERATORS["monitoring.coreos.com/v1"] = ["PodMonitor", "PrometheusRule"]


def stand_in_definition(group_version, kind):
    """It takes any fields, so only such an object's name and labels are checked."""
    group, version = group_version.split("/")
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.lower()}s.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": f"{kind.lower()}s"},
            "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
        },
    }


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs helm or kubectl against the server."""
    folder, token = tmp_path_factory.mktemp("kubernetes"), secrets.token_hex()
    port, *etcd_ports = free_ports(3)
    clients, peers = (f"http://127.0.0.1:{number}" for number in etcd_ports)
    pem = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
    (folder / "sa.key").write_bytes(rsa.generate_private_key(65537, 2048).private_bytes(*pem))
    (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": str(folder / "apiserver.crt")}
    config = {
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    (folder / "config").touch(0o600)
    (folder / "config").write_text(json.dumps(config))
    etcd = [program("etcd"), "--unsafe-no-fsync", f"--listen-client-urls={clients}", f"--listen-peer-urls={peers}"]
    etcd += [f"--advertise-client-urls={clients}"]
    server = [program("kube-apiserver"), f"--etcd-servers={clients}", f"--secure-port={port}", "--cert-dir=."]
    server += ["--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none"]
    server += ["--service-account-key-file=sa.key", "--service-account-signing-key-file=sa.key"]
    server += [f"--service-account-issuer={cluster['server']}", "--token-auth-file=tokens.csv", "--allow-privileged"]
    server += ["--authorization-mode=RBAC", "--service-cluster-ip-range=10.96.0.0/24"]
    run = partial(kube, config=folder / "config")
    with running(etcd, cwd=folder), running(server, cwd=folder):
        eventually(lambda: run("kubectl", "get", "--raw", "/readyz").returncode == 0, 180)
        definitions = [stand_in_definition(group, kind) for group, kinds in OPERATORS.items() for kind in kinds]
        quietly(run("kubectl", "create", "-f", "-", given=yaml.safe_dump_all(definitions)))
        quietly(run("kubectl", "wait", "--for=condition=Established", "crd", "--all"))
        yield run


def quietly(result):
    """Its output, provided that it gave no error and no warning."""
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def restricted(run):
    name = f"test-{secrets.token_hex(3)}"
    labels = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}}
    quietly(run("kubectl", "create", "-f", "-", given=json.dumps(namespace)))
    return name


def deploy(run, namespace, values, release="ownhand"):
    arguments = ["upgrade", "--install", release, CHART, "--namespace", namespace, "--values", "-"]
    return quietly(run("helm", *arguments, given=json.dumps(values)))


@pytest.mark.parametrize(
    ("release", "values"),
    [
        ("ownhand", {}),
        ("ownhand", PRODUCTION | KIOSKS),
        ("1.a-release-with-the-longest-name-that-helm-will-take", EXTERNAL),
    ],
    ids=["default", "production", "external"],
)
def test_the_server_takes_the_chart_and_its_pods_with_no_warning(run, release, values):
    namespace = restricted(run)
    assert "ownhand doctor" in deploy(run, namespace, values, release)
    things = render(values, release=release, namespace=namespace)
    pods = [
        {"apiVersion": "v1", "kind": "Pod"} | workload["spec"]["template"] | {"metadata": workload["metadata"]}
        for workload in things
        if workload["kind"] in ("Deployment", "DaemonSet")
    ]
    strictly = ["--server-side", "--force-conflicts", "--dry-run=server", "--validate=strict"]
    taken = quietly(run("kubectl", "apply", *strictly, "-f", "-", given=yaml.safe_dump_all(things + pods)))
    assert len(taken.splitlines()) == len(things + pods)


def test_the_server_does_warn_of_a_pod_that_is_not_restricted(run):
    capture = of_kind(render(KIOSKS), "DaemonSet")["capture"]
    capture["metadata"]["namespace"] = restricted(run)
    result = run("kubectl", "create", "--dry-run=server", "-f", "-", given=json.dumps(capture))
    assert 'would violate PodSecurity "restricted' in result.stderr


def test_keys_and_the_volume_outlast_upgrades_rollbacks_and_an_uninstall(run):
    namespace = restricted(run)

    def here(tool, *arguments):
        return quietly(run(tool, "--namespace", namespace, *arguments))

    def kept():
        secret, claim = json.loads(here("kubectl", "get", "secret/ownhand-keys", "pvc/ownhand-store", "-ojson"))[
            "items"
        ]
        return secret["data"], claim["metadata"]["uid"]

    deploy(run, namespace, {})
    first = kept()
    assert len(set(first[0].values())) == 3
    deploy(run, namespace, {"image": {"tag": "next"}})
    assert kept() == first

    here("kubectl", "patch", "secret", "ownhand-keys", "-p", '{"stringData": {"api-key": "changed"}}')
    changed = kept()
    assert changed != first
    here("helm", "rollback", "ownhand", "1")
    assert kept() == changed
    here("helm", "uninstall", "ownhand")
    deploy(run, namespace, {})
    assert kept() == changed
