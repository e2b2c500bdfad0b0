"""A second gateway, with TLS, tight limits, metrics and traces, over two synthesis replicas."""

import datetime
import ipaddress
import re
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import grpc
import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2, trace_service_pb2_grpc

from ownhand.style import builtin_style
from ownhand.v1.segmentation_pb2 import SegmentStreamRequest
from ownhand_client import Client
from ownhand_client.inks import to_message
from tests.e2e.harness import eventually
from tests.e2e.system.helpers import refusal
from tests.support.servers import free_ports


def certificate(folder):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=test")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    names = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    signed = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day).add_extension(names, False)
    pem = serialization.Encoding.PEM
    (folder / "cert.pem").write_bytes(signed.sign(key, hashes.SHA256()).public_bytes(pem))
    (folder / "key.pem").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return str(folder / "cert.pem"), str(folder / "key.pem")


class Collector(trace_service_pb2_grpc.TraceServiceServicer):
    def __init__(self):
        self.spans = []

    def Export(self, request, context):
        self.spans += [span for part in request.resource_spans for scope in part.scope_spans for span in scope.spans]
        return trace_service_pb2.ExportTraceServiceResponse()


@pytest.fixture(scope="module")
def second(system, tmp_path_factory):
    cert, key = certificate(tmp_path_factory.mktemp("tls"))
    http_port, grpc_port, *ports = free_ports(6)
    collector, traces = Collector(), grpc.server(ThreadPoolExecutor(2))
    trace_service_pb2_grpc.add_TraceServiceServicer_to_server(collector, traces)
    tracing = {"OWNHAND_OTLP_ENDPOINT": f"http://127.0.0.1:{traces.add_insecure_port('127.0.0.1:0')}"}
    tracing["OTEL_BSP_SCHEDULE_DELAY"] = "100"
    traces.start()
    replicas = {
        name: tracing
        | {"OWNHAND_SOCKET": "", "OWNHAND_GRPC_PORT": str(port), "OWNHAND_METRICS_PORT": str(metrics)}
        | {"OWNHAND_CONNECTION_AGE_SECONDS": "1"}
        for name, port, metrics in zip(("synthesis-a", "synthesis-b"), ports[:2], ports[2:], strict=True)
    }
    gateway = tracing | {
        "OWNHAND_SOCKET": "",
        "OWNHAND_HTTP_PORT": str(http_port),
        "OWNHAND_GRPC_PORT": str(grpc_port),
        "OWNHAND_TLS_CERT": cert,
        "OWNHAND_TLS_KEY": key,
        "OWNHAND_MAX_STREAMS": "1",
        "OWNHAND_SYNTHESIS_ADDRESS": "ipv4:" + ",".join(f"127.0.0.1:{port}" for port in ports[:2]),
    }
    trust, headers = ssl.create_default_context(cafile=cert), {"authorization": f"Bearer {system.key}"}
    try:
        for name, environment in (*replicas.items(), ("gateway-2", gateway)):
            system.supervisor.start(name, environment)
        system.supervisor.wait_until_ready(*replicas, "gateway-2")
        with (
            Client(f"127.0.0.1:{grpc_port}", system.key, ca_file=cert) as client,
            httpx.Client(
                base_url=f"https://127.0.0.1:{http_port}", verify=trust, headers=headers, trust_env=False, timeout=60
            ) as http,
        ):
            yield SimpleNamespace(client=client, http=http, replicas=replicas, spans=collector.spans)
    finally:
        system.stop("gateway-2", *replicas)
        traces.stop(0)


def metric(replica, name):
    text = httpx.get(f"http://127.0.0.1:{replica['OWNHAND_METRICS_PORT']}/metrics", trust_env=False).text
    return sum(map(float, re.findall(rf"^{re.escape(name)} (\S+)$", text, re.MULTILINE)))


def writes(replica):
    return metric(replica, 'ownhand_calls_total{code="OK",method="Write"}')


def test_tls_serves_both_protocols_and_nothing_in_the_clear(system, second):
    assert second.client.write("tls").file.data == second.http.post("/v1/write", json={"text": "tls"}).content
    with pytest.raises(httpx.TransportError):
        httpx.get(second.http.base_url.copy_with(scheme="http", path="/healthz"), trust_env=False)
    with Client(second.client.address, system.key, timeout=0.5) as plain:
        assert refusal(plain.catalog).code in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED)


def test_every_replica_hears_of_a_new_version_and_of_a_deletion(second, client, trained):
    def everywhere():
        responses = [second.http.post("/v1/write", json={"text": "a", "style": trained}) for _ in range(4)]
        return {response.headers.get("ownhand-style", response.status_code) for response in responses}

    def cached():
        return [metric(replica, "ownhand_style_cache_bytes") > 0 for replica in second.replicas.values()]

    eventually(lambda: everywhere() == {f"{trained}/styles/1"} and all(cached()))
    sources = [
        [metric(r, f'ownhand_style_loads_total{{source="{s}"}}') for r in second.replicas.values()]
        for s in ("store", "redis")
    ]
    assert list(map(sum, sources)) == [1, 1]
    client.import_style(trained, builtin_style().to_bytes())
    eventually(lambda: everywhere() == {f"{trained}/styles/2"}, 5)
    client.delete_writer(trained)
    eventually(lambda: everywhere() == {404} and not any(cached()), 5)


def test_a_rate_limit_holds_across_gateways(system, second):
    key = system.new_key("write", rate=0.01)
    assert system.http(key).get("/v1/key").status_code == 200
    refused = second.http.get("/v1/key", headers={"authorization": f"Bearer {key}"})
    assert refused.status_code == 429 and 50 < int(refused.headers["retry-after"]) <= 100


def test_overload_is_refused_with_a_hint_and_a_place_is_given_back(second, words):
    done = threading.Event()

    def requests():
        yield SegmentStreamRequest(ink=to_message(words[0]))
        done.wait(60)

    stream = second.client.segmentation.SegmentStream(requests())
    next(stream)
    refused = second.http.post("/v1/segment:stream")
    stream.cancel()
    done.set()
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
    eventually(lambda: second.http.post("/v1/segment:stream").status_code == 200)


def test_one_trace_spans_the_caller_the_gateway_and_the_service(second):
    trace, parent = "ab" * 16, "cd" * 8
    second.http.post("/v1/write", json={"text": "a"}, headers={"traceparent": f"00-{trace}-{parent}-01"})

    def spans():
        found = {span.parent_span_id.hex(): span for span in second.spans if span.trace_id.hex() == trace}
        return found if len(found) == 2 else None

    by_parent = eventually(spans)
    assert by_parent[by_parent[parent].span_id.hex()].name == "Write"


def test_restarting_each_replica_under_load_fails_no_request(system, second):
    enough = threading.Event()

    def load():
        statuses = set()
        while not enough.wait(0.01):
            statuses.add(second.http.post("/v1/write", json={"text": "steady"}).status_code)
        return statuses

    with ThreadPoolExecutor(3) as threads:
        loads = [threads.submit(load) for _ in range(3)]
        try:
            for name, replica in second.replicas.items():
                process = system.supervisor.processes[name]
                system.stop(name)
                assert process.returncode == 0
                system.start(name, **replica)
                eventually(lambda: writes(replica) > 5)  # noqa: B023
        finally:
            enough.set()
    assert [future.result() for future in loads] == [{200}] * 3
