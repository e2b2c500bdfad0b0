"""The chart's own commands and environment, as local processes over a real S3 server."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from redis import AuthenticationError, Redis

from ownhand.style import Style
from ownhand.synthesis import write
from ownhand_client.contract import operations
from tests.e2e.deploy.work import enrol_and_train, use_every_feature, words
from tests.e2e.harness import eventually
from tests.e2e.system.helpers import refusal, same_ink

WRITES = 'ownhand_calls_total{code="OK",method="Write"}'


@pytest.fixture(scope="module")
def writer(cluster):
    return enrol_and_train(cluster.client)


def kernels_in(output):
    return set(re.findall(r"data (?:loaded from|saved to) '(.*)'", output))


def test_no_call_needs_a_kernel_that_the_image_does_not_compile(cluster, compiled):
    use_every_feature(cluster.client, cluster.http)
    needed = kernels_in("".join(pod.output.read_text() for pod in cluster.pods))
    assert len(needed) > 20
    assert needed - kernels_in(compiled) == set()


def test_a_person_is_enrolled_and_trained_and_both_replicas_write_in_their_hand(cluster, writer):
    expected = write("a fine day", Style.from_bytes(cluster.client.export_style(f"{writer}/styles/1")), 3)
    before = {pod: pod.metric(WRITES) for pod in cluster.named("synthesis")}
    for _ in range(40):
        assert same_ink(cluster.client.write_line("a fine day", writer, 3), expected)
    assert [pod.metric(WRITES) - count >= 10 for pod, count in before.items()] == [True, True]


def test_a_replica_that_is_added_gets_calls(cluster, writer):
    added = cluster.wait(cluster.start("synthesis"))
    try:
        eventually(lambda: cluster.client.write("more", style=writer) and added.metric(WRITES))
    finally:
        cluster.stop(added)


def test_nothing_inside_answers_without_its_credential(cluster):
    for operation in (operation for operation in operations() if operation.backend != "gateway"):
        place = f"{cluster.named(operation.backend)[0].address}:{cluster.workloads[operation.backend].port}"
        with grpc.insecure_channel(place, [("grpc.enable_http_proxy", 0)]) as channel:
            method = getattr(channel, operation.kind)(operation.path)
            error = refusal(method, iter([b""]) if operation.streams_in else b"", timeout=60)
        assert error.code == grpc.StatusCode.UNAUTHENTICATED, operation.name
    with pytest.raises(AuthenticationError):
        Redis(cluster.named("redis")[0].address, retry=None).ping()


def test_restarting_every_process_in_turn_with_a_new_internal_key_fails_no_request(cluster, writer):
    client, enough = cluster.client, threading.Event()
    for workload in cluster.workloads.values():
        if keys := workload.environment.get("OWNHAND_INTERNAL_KEY"):
            workload.environment["OWNHAND_INTERNAL_KEY"] = ",".join(reversed(keys.split(",")))
    loads = {
        "HTTP": (0.03, lambda: cluster.http.post("/v1/write", json={"text": "a", "style": writer}).raise_for_status()),
        "segmenting": (0.05, lambda: cluster.http.post("/v1/segment", json=segmenting).raise_for_status()),
        "gRPC": (0.03, lambda: client.write("steady", style=writer)),
        "training": (0.5, lambda: client.write("new", style=enrol_and_train(client))),
    }
    strokes = [{"x": path[:, 0].tolist(), "y": path[:, 1].tolist()} for path in words()[0].paths]
    segmenting, done = {"ink": {"text": words()[0].text, "strokes": strokes}}, dict.fromkeys(loads, 0)

    def keep_asking(name):
        pause, ask = loads[name]
        while not enough.wait(pause):
            ask()
            done[name] += 1

    old = list(cluster.pods)
    with ThreadPoolExecutor(len(loads)) as threads:
        asking = [threads.submit(keep_asking, name) for name in loads]
        try:
            for pod in old:
                before = dict(done)
                cluster.replace(pod)
                eventually(lambda: any(f.done() for f in asking) or all(done[n] > before[n] for n in done), 120)  # noqa: B023
        finally:
            enough.set()
    for future in asking:
        future.result()
    assert len(cluster.pods) == len(old) == 8
    assert not set(cluster.pods) & set(old)
    assert all(pod.metric(WRITES) for pod in cluster.named("synthesis"))
    entries = [json.loads(line) for pod in old for line in pod.log.read_text().splitlines()]
    assert [entry for entry in entries if entry["level"] == "ERROR"] == []
