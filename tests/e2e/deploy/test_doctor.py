"""`ownhand doctor`, on installations that are well and on each way of being broken."""

import re
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from redis import Redis

from ownhand_services.runtime.keys import Keys, new_secret
from ownhand_services.runtime.store import FolderStore
from tests.e2e.system.helpers import ownhand
from tests.support.servers import bucket_store, free_ports, redis_server


def doctor(*arguments, **environment):
    """Each subject's state, and all that was printed."""
    result = ownhand("doctor", *arguments, **environment)
    assert result.stderr == ""
    states = {subject: state for state, subject in re.findall(r"^(\S+) +(\S+)", result.stdout, re.MULTILINE)}
    assert result.returncode == ("FAIL" in states.values())
    assert not re.search(r"^FAIL.*\n(?! +\S)", result.stdout, re.MULTILINE), "a failure has no fix"
    states.pop("tablet" if "tablet" not in arguments else None, None)
    return states, result.stdout


def well(*subjects):
    return dict.fromkeys(subjects, "ok")


@pytest.fixture
def pod(cluster):
    return cluster.named("gateway")[0].environment


def test_in_a_gateway_pod_it_finds_all_well_and_leaves_nothing_behind(pod, s3):
    states, said = doctor(**pod)
    assert states == well("redis", "workers", "store", "keys", "segmentation", "training", "synthesis")
    assert re.search(r"workers +2 on the queue", said)
    assert bucket_store(s3, "chart").list("doctor") == []


def test_it_names_each_wrong_setting_and_shows_no_secret(pod):
    nowhere = f"127.0.0.1:{free_ports(1)[0]}"
    wrong = dict.fromkeys(["OWNHAND_REDIS_PASSWORD", "OWNHAND_INTERNAL_KEY", "AWS_SECRET_ACCESS_KEY"], "hunter2")
    states, said = doctor(**pod | wrong | {"OWNHAND_TRAINING_ADDRESS": nowhere})
    assert states == dict.fromkeys(["redis", "store", "segmentation", "training", "synthesis"], "FAIL")
    for cause in ("OWNHAND_REDIS_PASSWORD", "credentials", "OWNHAND_INTERNAL_KEY", "OWNHAND_TRAINING_ADDRESS"):
        assert cause in said
    assert "hunter2" not in said


def test_redis_that_is_down_or_read_only_or_has_no_worker():
    states, said = doctor("redis", OWNHAND_REDIS_URL=f"redis://:hunter2@127.0.0.1:{free_ports(1)[0]}")
    assert states == {"redis": "FAIL"}
    assert "does not answer" in said and "hunter2" not in said
    with redis_server() as url:
        assert doctor("redis", OWNHAND_REDIS_URL=url)[0] == {"redis": "ok", "workers": "FAIL"}
        Redis.from_url(url).replicaof("127.0.0.1", free_ports(1)[0])
        assert "Use a primary" in doctor("redis", OWNHAND_REDIS_URL=url)[1]


def test_a_server_that_ignores_conditional_writes_is_found_out(pod):
    class Careless(BaseHTTPRequestHandler):
        """Passes requests on to the real server, and answers a refused overwrite with success."""

        def relay(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            url = pod["AWS_ENDPOINT"] + self.path
            answer = httpx.request(self.command, url, headers=dict(self.headers), content=body, trust_env=False)
            self.send_response_only(200 if answer.status_code == 412 else answer.status_code)
            for name, value in ({"etag": '"0"'} | dict(answer.headers)).items():
                if name != "transfer-encoding":
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(answer.content)

        do_GET = do_PUT = do_POST = do_DELETE = relay

    server = ThreadingHTTPServer(("127.0.0.1", 0), Careless)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with closing(server.socket):
        said = doctor("store", **pod | {"AWS_ENDPOINT": f"http://127.0.0.1:{server.server_port}"})[1]
        server.shutdown()
    assert "ignores conditional writes" in said


def test_a_folder_that_is_missing_is_not_made_and_one_with_no_key_or_a_stuck_job_fails(tmp_path):
    assert doctor("store", "--data", tmp_path)[0] == {"store": "FAIL"}
    assert list(tmp_path.iterdir()) == []
    FolderStore(tmp_path / "store").put(f"pending/uid/{1:014x}abcdef", b"")
    assert doctor("store", "--data", tmp_path)[0] == {"store": "ok", "keys": "FAIL", "jobs": "FAIL"}


def test_as_a_kiosk_it_checks_the_key_and_the_services_within_its_reach(cluster, s3):
    key = new_secret()
    variables = {"OWNHAND_SERVER": cluster.grpc_address, "OWNHAND_API_KEY": key}
    states, said = doctor(**variables)
    assert states == {"gateway": "FAIL"}
    assert "ownhand keys list" in said
    variables["OWNHAND_API_KEY"] = key = new_secret()
    Keys(bucket_store(s3, "chart")).add(key, "default", ["kiosk"])
    assert doctor(**variables)[0] == well("gateway", "training", "synthesis")
    states, said = doctor(**variables | {"OWNHAND_SERVER": cluster.http.base_url.netloc.decode()})
    assert states == {"gateway": "FAIL"}
    assert "not its HTTP one" in said


def test_beside_ownhand_serve_it_asks_the_gateway(system):
    variables = {"OWNHAND_DATA_DIR": str(system.data), "OWNHAND_HTTP_PORT": system.http_url.rpartition(":")[2]}
    backends = well("gateway", "segmentation", "training", "synthesis")
    assert doctor(**variables)[0] == well("redis", "store", "keys") | backends
    system.stop("training")
    try:
        assert doctor("services", **variables)[0] == backends | {"training": "FAIL"}
        through = doctor("services", "--server", system.grpc_address, OWNHAND_API_KEY=system.key)[0]
        assert through == backends | {"training": "FAIL"}
    finally:
        system.mend()
    assert doctor("services", OWNHAND_HTTP_PORT=str(free_ports(1)[0]))[0] == {"gateway": "FAIL"}


def test_a_pen_that_may_not_be_read_is_reported_with_the_fix(monkeypatch):
    tablets = pytest.importorskip("ownhand_services.capture.tablets")
    from ownhand.v1.capture_pb2 import Tablet
    from ownhand_cli.diagnosis.tablet import check

    keyboard = tablets.Found(Tablet(name="Keyboard"), "it has no pen")
    pens = [tablets.Found(Tablet(name="Pen", problem=problem), "") for problem in ("", tablets.NO_PERMISSION)]
    monkeypatch.setattr(tablets, "survey", lambda _: [keyboard])
    assert [finding.state for finding in check(None)] == ["absent"]
    monkeypatch.setattr(tablets, "survey", lambda _: [keyboard, *pens])
    working, locked = check(None)
    assert (working.state, locked.state) == ("ok", "FAIL")
    assert "ownhand-pen" in locked.fix
