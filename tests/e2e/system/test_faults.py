from contextlib import suppress

import pytest
from grpc import StatusCode

from ownhand.synthesis import write, write_many
from ownhand.v1 import training_pb2 as pb
from ownhand_client.inks import from_message
from tests.e2e.harness import eventually
from tests.e2e.system.helpers import held_job, paused, refusal, same_ink, sample_names, version_names


@pytest.mark.parametrize("victim", ["worker", "redis", "segmentation", "training", "synthesis", "gateway"])
def test_after_a_crash_mid_job_no_sample_is_lost_and_each_job_publishes_once(fragile, client, writer, style, victim):
    samples, revoked = sample_names(client, writer), fragile.new_key("admin")
    fragile.keys.revoke(fragile.keys.add(revoked, "default", []).id)
    with held_job(fragile, client, writer) as running:
        queued = client.training.CreateJob(pb.CreateJobRequest(parent=writer)).name
        fragile.kill(victim)
        fragile.start(victim)
    fragile.mend()
    assert [client.wait(job).style for job in (running, queued)] == version_names(client, writer)
    assert sample_names(client, writer) == samples
    assert client.export_style(f"{writer}/styles/1") == style.to_bytes()
    assert same_ink(client.write_line("after", writer), write("after", style))
    assert fragile.http(revoked).get("/v1/key").status_code == 401


def test_a_worker_that_is_told_to_stop_finishes_its_job(fragile, client, writer):
    worker = fragile.supervisor.processes["worker"]
    with held_job(fragile, client, writer) as job:
        worker.terminate()
    assert worker.wait(60) == 0
    assert client.training.GetJob(pb.GetJobRequest(name=job)).state == pb.Job.STATE_SUCCEEDED


def test_a_flush_loses_no_job_and_two_workers_on_one_job_publish_once(fragile, client, writer, trained, words):
    client.add_samples(trained, words)
    hand = fragile.hands.open("default", writer.removeprefix("writers/"))
    try:
        with held_job(fragile, client, writer) as twice, paused(fragile, "worker"):
            queued = client.training.CreateJob(pb.CreateJobRequest(parent=trained)).name
            fragile.redis.flushall()
            fragile.start("worker-2")
            eventually(lambda: any(path.endswith("attempt-2") for path in hand.list("jobs")))
        assert client.wait(queued).style == f"{trained}/styles/2"
        assert client.wait(twice).state == pb.Job.STATE_SUCCEEDED
    finally:
        fragile.stop("worker-2")
    eventually(lambda: not fragile.redis.keys("ownhand:lease:*"))
    assert version_names(client, writer) == [f"{writer}/styles/1"]


def test_with_redis_down_stored_styles_write_and_jobs_wait(fragile, client, http, trained, writer, style):
    fragile.kill("redis")
    assert same_ink(client.write_line("no redis", trained), write("no redis", style))
    assert http.get("/readyz").status_code == 200
    job = client.training.CreateJob(pb.CreateJobRequest(parent=writer))
    client.delete_writer(trained)
    eventually(lambda: http.post("/v1/write", json={"text": "a", "style": trained}).status_code == 404, 5)
    fragile.start("redis")
    assert job.state == pb.Job.STATE_QUEUED and client.wait(job.name).state == pb.Job.STATE_SUCCEEDED
    eventually(lambda: not fragile.store.list("deleting"))


def test_a_deleted_writer_leaves_nothing_even_if_their_job_was_running(system, client, http, words, style):
    name = client.create_writer("a consent to look for", "vanishing").name
    client.add_samples(name, words)
    version = client.import_style(name, style.to_bytes()).name
    hand = system.hands.open("default", "vanishing")
    client.write("cached", style=name)
    client.write("cached", style=version)
    assert system.redis.exists(hand.cache_key)
    with held_job(system, client, name) as job:
        client.training.CreateJob(pb.CreateJobRequest(parent=name))
        client.delete_writer(name)
    for cached in (name, version):
        eventually(lambda: http.post("/v1/write", json={"text": "a", "style": cached}).status_code == 404, 5)  # noqa: B023
    assert refusal(client.wait, job).code == StatusCode.NOT_FOUND
    eventually(
        lambda: ("Train", f"job-{job.split('/')[-1]}") in [(e.get("method"), e.get("key_id")) for e in system.log()]
    )

    def traces():
        marks = (b"vanishing", hand.uid.encode(), b"a consent to look for")
        found = [(bytes(path), path.read_bytes() if path.is_file() else b"") for path in system.data.rglob("*")]
        # The event that told replicas to forget holds the uid, which is random and now names nothing.
        found += [(key, system.redis.dump(key) or b"") for key in system.redis.scan_iter() if key != b"ownhand:events"]
        return [name for name, content in found if any(mark in name or mark in content for mark in marks)]

    with suppress(AssertionError):
        eventually(lambda: not traces(), 5)
    assert traces() == []
    assert b"vanishing" not in repr(system.redis.xrange("ownhand:events")).encode() + system.log_file.read_bytes()


def test_a_batch_outlives_the_replica_that_began_it(fragile, client, trained, style):
    texts = ["a line long enough to fill the buffers on its way to the client"] * 600
    results = client.write_many(texts, style=trained, format="line")
    first = next(results)
    fragile.kill("synthesis")
    fragile.mend()
    inks = [from_message(result.pages[0]) for result in (first, *results)]
    assert len(inks) == len(texts) and same_ink(inks[-1], list(write_many(texts, style, 0))[-1])
