"""Crashes and lost events at moments too brief to hit with a signal."""

from types import SimpleNamespace

import pytest
from google.protobuf.empty_pb2 import Empty

from ownhand.style import builtin_names, builtin_style
from ownhand.v1.training_pb2 import Consent, Job, Writer
from ownhand_client import ApiError
from ownhand_client.inks import to_message
from ownhand_services.runtime import versions
from ownhand_services.runtime.calls import Call
from ownhand_services.runtime.process import Runtime
from ownhand_services.runtime.settings import Settings
from ownhand_services.runtime.warming import practice_lines
from ownhand_services.synthesis import styles
from ownhand_services.training import samples
from ownhand_services.training.jobs import ticket_of
from ownhand_services.training.worker import MAX_ATTEMPTS, Worker
from tests.e2e.harness import eventually

CALL = Call("acme")


class Crash(BaseException):
    """Like a kill, it runs none of the worker's error handling."""


@pytest.fixture
def runtime(tmp_path, redis, redis_url):
    absent = f"unix:{tmp_path}/absent"
    settings = Settings(store_url=str(tmp_path), redis_url=redis_url, internal_key="k", segmentation_address=absent)
    return Runtime("test", settings)


@pytest.fixture
def hand(runtime):
    return runtime.hands.create("acme", Writer(consent=Consent(statement="agreed")), "ada")


@pytest.fixture
def job(runtime, hand):
    """Its samples are corrected, so it needs no segmentation service."""
    worker, lines = Worker(runtime), practice_lines()
    for sample_id, line in zip(samples.add(hand, list(map(to_message, lines)), ""), lines, strict=True):
        samples.correct(hand, sample_id, line.char.tolist())
    job_id = worker.jobs.create(hand, "", CALL).name.split("/")[-1]
    return SimpleNamespace(
        id=job_id,
        jobs=worker.jobs,
        run=lambda: worker.run(ticket_of(hand, job_id)),
        now=lambda: worker.jobs.get(hand, job_id),
    )


@pytest.mark.parametrize("step", ["end", "publish", "settle", "close"])
def test_a_crash_before_any_step_of_finishing_ends_in_one_version(hand, job, monkeypatch, step):
    def crash(*arguments):
        raise Crash

    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(versions if step == "publish" else job.jobs, step, crash)
        job.run()
    assert job.now().state != Job.STATE_SUCCEEDED or job.now().style
    if step != "end":
        assert job.jobs.cancel(hand, job.id).state != Job.STATE_CANCELLED
    job.run()
    job.run()
    assert job.now().style == "writers/ada/styles/1" and len(versions.numbers(hand)) == 1
    assert job.jobs.pending(hand) == []


def test_a_job_that_kills_every_worker_ends_with_that_reason(hand, job):
    for attempt in range(1, MAX_ATTEMPTS + 1):
        hand.create(f"jobs/{job.id}/attempt-{attempt}", Empty())
    job.run()
    assert job.now().state == Job.STATE_FAILED and "worker stopped 5 times" in job.now().failure
    assert job.jobs.pending(hand) == versions.numbers(hand) == []


def test_a_replica_that_hears_nothing_catches_up_by_itself(runtime, hand, monkeypatch):
    assert styles.NAME_SECONDS + styles.IDLE_SECONDS < 60
    monkeypatch.setattr(styles, "NAME_SECONDS", 0.2)
    deaf = styles.Styles(runtime)
    versions.publish(hand, builtin_style(), "first")
    assert deaf.get(CALL, hand.name)[0] == "writers/ada/styles/1"
    versions.publish(hand, builtin_style(builtin_names()[1]), "second")
    eventually(lambda: deaf.get(CALL, hand.name)[0] == "writers/ada/styles/2", 5)
    runtime.hands.delete(hand)
    with pytest.raises(ApiError, match="does not exist"):
        eventually(lambda: not deaf.get(CALL, hand.name), 5)


def test_a_style_that_redis_has_garbled_is_read_from_the_store(runtime, hand, redis):
    version = versions.publish(hand, builtin_style(), "first")
    redis.client.hset(hand.cache_key, version.sha256, builtin_style(builtin_names()[1]).to_bytes())
    assert styles.Styles(runtime).get(CALL, hand.name)[1].to_bytes() == builtin_style().to_bytes()
