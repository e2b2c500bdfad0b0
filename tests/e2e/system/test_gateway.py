import json
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import grpc
import pytest
from grpc import StatusCode
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from ownhand.v1 import training_pb2 as pb
from ownhand.v1.segmentation_pb2 import SegmentStreamRequest
from ownhand_client.contract import MAX_REQUEST_BYTES, public_operations
from ownhand_client.inks import to_message
from ownhand_gateway.connection import MAX_HEAD_BYTES
from tests.e2e.harness import eventually
from tests.e2e.system.helpers import held_job, ownhand, paused, refusal

WRITE = "/ownhand.v1.SynthesisService/Write"


@pytest.fixture
def bare(system):
    """A call to Write with no retries and no checks of its own."""
    with grpc.insecure_channel(system.grpc_address, [("grpc.enable_http_proxy", 0)]) as channel:
        yield lambda data, key=system.key, **options: channel.unary_unary(WRITE)(
            data, metadata=[("authorization", f"Bearer {key}")], **options
        )


def first_line(system, head, body=b""):
    """Of the answer to a request that is never finished."""
    with socket.create_connection((system.supervisor.host, system.supervisor.http_port), 30) as connection:
        connection.sendall(f"POST /v1/write HTTP/1.1\r\nHost: x\r\n{head}\r\n\r\n".encode() + body)
        return connection.makefile().readline()


def test_a_request_too_large_or_without_a_key_is_refused_before_it_is_read(system, bare):
    key, size = f"Authorization: Bearer {system.key}", MAX_REQUEST_BYTES + 1
    assert " 401 " in first_line(system, "Content-Length: 100")
    assert " 413 " in first_line(system, f"{key}\r\nContent-Length: {size}")
    assert " 413 " in first_line(system, f"{key}\r\nTransfer-Encoding: chunked", b"%x\r\n" % (size * 9) + b" " * size)
    assert " 431 " in first_line(system, "Long: " + "a" * 2 * MAX_HEAD_BYTES)
    assert refusal(bare, bytes(size)).code == StatusCode.RESOURCE_EXHAUSTED


@pytest.mark.parametrize("body", [b"{", b"\xff", b"[" * 100_000, b'{"text": "\\ud800"}', b"null", b'{"seed": 1e999}'])
def test_a_body_that_is_not_a_request_gets_400(http, body):
    assert http.post("/v1/write", content=body).json()["error"]["status"] == "INVALID_ARGUMENT"


def test_bytes_that_are_not_a_message_are_invalid(bare):
    assert refusal(bare, b"\xff\xff").code == StatusCode.INVALID_ARGUMENT


def test_the_rate_limit_gives_a_hint_that_the_client_obeys(system, bare):
    slow = system.new_key("write", rate=0.01)
    bare(b"\n\x01a", slow)
    error = refusal(bare, b"\n\x01a", slow)
    assert error.code == StatusCode.RESOURCE_EXHAUSTED and 50 < error.retry_after <= 100.01
    patient = system.client(system.new_key("write", rate=10))
    assert all(patient.catalog().styles for _ in range(14))


def test_a_deadline_ends_a_call_to_a_service_that_hangs(system, bare):
    with paused(system, "synthesis"):
        assert refusal(bare, b"\n\x01a", timeout=0.2).code == StatusCode.DEADLINE_EXCEEDED


def test_revoking_a_key_also_ends_its_open_stream(system, words):
    data = ("--data", system.data)
    key = ownhand("keys", "create", "--scope", "enrol", "--label", "a till", *data).stdout.strip()
    revoked, request = threading.Event(), SegmentStreamRequest(ink=to_message(words[0]))

    def requests():
        yield request
        revoked.wait(60)
        yield request

    stream = system.client(key).segmentation.SegmentStream(requests())
    next(stream)
    key_id = system.http(key).get("/v1/key").json()["id"]
    assert ownhand("keys", "revoke", key_id, *data).returncode == 0
    revoked.set()
    assert system.http(key).get("/v1/key").status_code == 401
    assert refusal(next, stream).code == StatusCode.UNAUTHENTICATED
    (row,) = (line for line in ownhand("keys", "list", *data).stdout.splitlines() if key_id in line)
    assert row.split()[1:3] == ["default", "enrol"] and row.endswith("revoked  a till")
    assert not any(key.encode() in path.read_bytes() for path in (system.data / "store" / "keys").iterdir())


def test_a_stopping_gateway_finishes_its_calls_and_hands_over_its_watches(fragile, client, http, writer):
    with held_job(fragile, client, writer) as job:
        watch = client.training.WatchJob(pb.WatchJobRequest(name=job))
        batch = client.write_many(["drain"] * 300)
        next(watch), next(batch)
        gateway = fragile.supervisor.processes["gateway"]
        gateway.terminate()
        assert refusal(list, watch).code == StatusCode.UNAVAILABLE
        assert len(list(batch)) == 299 and gateway.wait(15) == 0
    fragile.mend()
    assert client.wait(job).state == pb.Job.STATE_SUCCEEDED


def test_a_stopping_gateway_asks_a_busy_http_connection_to_leave_before_it_closes_it(fragile):
    http, gateway = fragile.http(), fragile.supervisor.processes["gateway"]
    assert "connection" not in http.get("/v1/key").headers
    gateway.terminate()
    eventually(lambda: http.get("/v1/key").raise_for_status().headers.get("connection") == "close")
    assert gateway.wait(15) == 0


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_a_watch_by_http_outlives_the_replica_that_began_it(fragile, client, http, writer, ending):
    with ExitStack() as watching:
        with held_job(fragile, client, writer) as job:
            lines = watching.enter_context(http.stream("GET", f"/v1/{job}:watch")).iter_lines()
            next(lines)
            getattr(fragile, ending)("training")
            fragile.start("training")
        assert json.loads(list(lines)[-1]).get("state") == "STATE_SUCCEEDED"


def test_every_process_offers_health_and_reflection(system):
    addresses = {
        name: f"unix:{system.supervisor.sockets}/{name}" for name in ("segmentation", "training", "synthesis", "worker")
    }
    for name, address in (addresses | {"gateway": system.grpc_address}).items():
        with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
            assert HealthStub(channel).Check(HealthCheckRequest()).status == HealthCheckResponse.SERVING
            offered = set(ProtoReflectionDescriptorDatabase(channel).get_services())
        assert {op.service for op in public_operations() if name in (op.backend, "gateway")} <= offered


def test_one_request_id_runs_through_every_log_and_no_text_does(system, client, http, writer):
    http.post("/v1/write", json={"text": "confidential 😀", "style": "confidential"})
    http.post("/v1/write", json={"text": "confidential"})
    response = http.post(f"/v1/{writer}/jobs")
    client.wait(response.json()["name"])

    def services():
        return {
            entry["service"] for entry in system.log() if entry.get("request_id") == response.headers["x-request-id"]
        }

    eventually(lambda: services() == {"gateway", "training", "worker", "segmentation"})
    log = system.log_file.read_text()
    assert "confidential" not in log and "liquor" not in log and system.key not in log


def test_the_studio_is_served_under_a_strict_policy_and_nothing_beside_it(system):
    anyone = system.http("")
    page = anyone.get("/", follow_redirects=True)
    assert page.headers["content-type"].startswith("text/html")
    policy = page.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    for path in ("/studio/..%2Fdoor.py", "/studio/%2Fetc%2Fpasswd", "/studio/%00", "/studio/" + "a" * 5000, "/metrics"):
        assert anyone.get(path).status_code == 404
    assert anyone.put("/v1/write").headers["allow"] == "POST"


def test_schemathesis_finds_no_server_error(system, words, style, tmp_path):
    key = system.new_key("admin", tenant="fuzz")
    client = system.client(key)
    writer = client.create_writer("agreed", "ada").name
    sample = client.add_samples(writer, words[:3])[0].split("/")[-1]
    job = client.train(writer).name.split("/")[-1]
    # Real ids, so that requests get past NOT_FOUND; the writer is kept from deletion.
    (tmp_path / "schemathesis.toml").write_text(
        f'[parameters]\n"path.writer" = "ada"\n"path.sample" = "{sample}"\n"path.job" = "{job}"\n"path.style" = "1"\n'
    )
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{system.http_url}/openapi.json"]
    command += [
        "--header",
        f"Authorization: Bearer {key}",
        "--checks",
        "not_a_server_error,response_schema_conformance",
    ]
    command += ["--phases", "coverage,fuzzing", "--max-examples", "10", "--seed", "1", "--suppress-health-check", "all"]
    command += ["--exclude-operation-id-regex", "^Delete(Writer|Sample)$"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-6000:]
    client.delete_writer(writer)
