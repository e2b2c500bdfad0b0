"""The queue in Redis, on RQ. It says only which job to look at next; the store says what the job is.

A ticket is "UID-JOB", which tells nothing of the writer. A worker holds a lease on the ticket that
it is running. A ticket that is neither queued nor leased has been lost, and is queued again.
"""

import logging
import threading
from collections.abc import Callable, Iterable
from typing import Any

from redis import Redis, RedisError
from rq import Queue, SimpleWorker
from rq.exceptions import StopRequested
from rq.job import Job
from rq.serializers import JSONSerializer
from rq.timeouts import TimerDeathPenalty

from ownhand_services.runtime.errors import explain
from ownhand_services.runtime.redis_link import RedisLink

QUEUE = "training"
LEASE_SECONDS = 6


class JobQueue:
    def __init__(self, redis: RedisLink) -> None:
        self._redis = redis
        self._queue = Queue(QUEUE, redis.client, serializer=JSONSerializer)

    def add(self, ticket: str) -> None:
        options: Any = {"job_id": ticket, "job_timeout": -1, "result_ttl": 0, "failure_ttl": 10}
        self._redis.attempt(lambda _: self._queue.enqueue("train", **options))

    def discard(self, ticket: str) -> None:
        def remove(redis: Redis) -> None:
            # A worker that has taken the entry removes it itself.
            if self._queue.remove(ticket):
                redis.delete(Job.key_for(ticket))
            redis.delete(_lease(ticket))

        self._redis.attempt(remove)

    def lost(self, tickets: Iterable[str]) -> list[str]:
        def find(redis: Redis) -> list[str]:
            queued = set(self._queue.get_job_ids())
            return [ticket for ticket in tickets if ticket not in queued and not redis.exists(_lease(ticket))]

        return self._redis.attempt(find, [])

    def claim(self, ticket: str) -> bool:
        return bool(self._redis.attempt(lambda redis: redis.set(_lease(ticket), 0, ex=LEASE_SECONDS, nx=True)))

    def renew(self, ticket: str, progress: float) -> None:
        self._redis.attempt(lambda redis: redis.set(_lease(ticket), progress, ex=LEASE_SECONDS))

    def release(self, ticket: str) -> None:
        self._redis.attempt(lambda redis: redis.delete(_lease(ticket)))

    def progress(self, ticket: str) -> float | None:
        """None unless a worker is running it."""
        value = self._redis.attempt(lambda redis: redis.get(_lease(ticket)))
        return None if value is None else float(value)

    def work(self, run: Callable[[str], None], stopping: threading.Event) -> None:
        """Call `run` with each ticket until `stopping`."""

        class Ticket(Job):
            # Whatever an entry in Redis names, this is all that it can run.
            def _execute(self) -> None:
                try:
                    run(self.id)
                except Exception as error:
                    explain(error, "background")

        # RQ logs every second while Redis is away; the link has said so once.
        logging.getLogger("rq").setLevel(logging.CRITICAL)
        connection = self._redis.connect(timeout=_Worker.dequeue_timeout + 10)
        while not stopping.is_set():
            try:
                worker = _Worker([QUEUE], connection=connection, job_class=Ticket, serializer=JSONSerializer)
                worker.stopping = stopping
                worker.work(logging_level="CRITICAL")
            except RedisError:
                pass
            stopping.wait(0.5)


class _Worker(SimpleWorker):
    """Runs jobs in its own process, where kernels stay loaded and gRPC is never forked."""

    stopping: threading.Event
    death_penalty_class = TimerDeathPenalty
    dequeue_timeout = 1
    max_connection_wait_time = 1.0

    def heartbeat(self, *arguments: Any, **options: Any) -> None:
        if self.stopping.is_set():
            raise StopRequested
        super().heartbeat(*arguments, **options)

    def _install_signal_handlers(self) -> None:
        """The process has its own."""

    def subscribe(self) -> None:
        """Take no commands from Redis."""


def _lease(ticket: str) -> str:
    return f"ownhand:lease:{ticket}"
