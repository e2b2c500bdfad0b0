import socket
import threading

import pytest

from ownhand_gateway.rates import Rates
from ownhand_services.runtime.events import MISSED, STREAM, Events
from ownhand_services.runtime.redis_link import FAILURES, RedisLink
from ownhand_services.training.queue import JobQueue
from tests.e2e.harness import eventually


@pytest.fixture
def stopping():
    event = threading.Event()
    yield event
    event.set()


def test_a_rate_limit_is_shared_by_replicas_and_kept_apart_for_each_key(redis):
    one, two = Rates(redis), Rates(redis)
    assert one.wait("k", 0.01) == 0
    assert 90 < two.wait("k", 0.01) <= 100
    assert two.wait("other", 0.01) == 0


def test_without_redis_a_gateway_still_limits(no_redis):
    rates = Rates(no_redis)
    assert rates.wait("k", 0.01) == 0
    assert 90 < rates.wait("k", 0.01) <= 100


def test_a_redis_that_hangs_is_left_alone():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        link = RedisLink(f"redis://127.0.0.1:{silent.getsockname()[1]}")
        before = FAILURES._value.get()
        assert [link.attempt(lambda redis: redis.ping(), "absent") for _ in range(5)] == ["absent"] * 5
        assert FAILURES._value.get() == before + 1


@pytest.mark.parametrize("clock", ["*", f"{2**50}-0"], ids=["steady clock", "clock set back"])
def test_a_listener_goes_on_hearing_after_a_flush(redis, stopping, clock):
    events, heard = Events(redis), []
    redis.client.xadd(STREAM, {"kind": "before", "subject": "it listened"}, id=clock)
    threading.Thread(target=events.listen, args=(lambda *event: heard.append(event), stopping)).start()
    eventually(lambda: heard)
    events.publish("a", "1")
    eventually(lambda: ("a", "1") in heard)
    redis.client.flushall()
    events.publish("b", "2")
    eventually(lambda: ("b", "2") in heard)
    assert [kind for kind, _ in heard if kind != MISSED] == ["a", "b"]


def test_a_ticket_that_is_neither_queued_nor_leased_is_lost(redis):
    queue = JobQueue(redis)
    queue.add("u-queued")
    assert queue.claim("u-running") and not queue.claim("u-running")
    assert queue.lost(["u-queued", "u-running", "u-gone"]) == ["u-gone"]


def test_a_worker_runs_tickets_in_order_and_leaves_no_trace_of_them(redis, stopping):
    queue, done = JobQueue(redis), []
    for ticket in ("u-1", "u-2", "u-3"):
        queue.add(ticket)
    queue.discard("u-2")
    threading.Thread(target=queue.work, args=(done.append, stopping)).start()
    eventually(lambda: len(done) == 2 and not redis.client.keys("*u-*"))
    assert done == ["u-1", "u-3"]
