"""Training jobs, as the store records them.

    pending/UID/ID          outside the writer's folder, so that one listing finds all unfinished work
    jobs/ID/request
    jobs/ID/attempt-N
    jobs/ID/end             created once, which settles any race between finishing and cancelling

A job that has won that race publishes its style and then adds the style's name to `end`. One
writer's jobs run in the order that they came, so the newest version is from the newest request.
"""

import time
from itertools import groupby

import grpc
from google.protobuf.empty_pb2 import Empty
from prometheus_client import Gauge

from ownhand.v1.records_pb2 import JobRecord, PendingRecord
from ownhand.v1.training_pb2 import Job
from ownhand_services.runtime import versions
from ownhand_services.runtime.calls import Call
from ownhand_services.runtime.errors import ApiError, not_found
from ownhand_services.runtime.hands import Hand, Hands, time_of
from ownhand_services.runtime.store.base import packed
from ownhand_services.training import samples
from ownhand_services.training.queue import JobQueue

DEPTH = Gauge("ownhand_queue_depth", "Jobs that have been accepted and have not ended.")
AGE = Gauge("ownhand_queue_age_seconds", "The age of the oldest job that has not ended.")
MAX_SAMPLES = 10_000
MAX_PENDING = 10
"""For one writer."""
ENDED = (Job.STATE_SUCCEEDED, Job.STATE_FAILED, Job.STATE_CANCELLED)


def ticket_of(hand: Hand, job_id: str) -> str:
    return f"{hand.uid}-{job_id}"


class Jobs:
    def __init__(self, hands: Hands) -> None:
        self._hands = hands
        self._store = hands.store
        self.queue = JobQueue(hands.redis)

    def create(self, hand: Hand, request_id: str, call: Call) -> Job:
        job_id = hand.new_id(request_id, b"job")
        if hand.get(f"jobs/{job_id}/request", JobRecord) is None:
            record = JobRecord(
                job=Job(name=f"{hand.name}/jobs/{job_id}", state=Job.STATE_QUEUED),
                samples=samples.ids(hand),
                versions=len(versions.numbers(hand)),
                request_id=call.request_id,
                traceparent=call.traceparent,
            )
            record.job.create_time.GetCurrentTime()
            self._check_room(hand, len(record.samples))
            self._store.create(f"pending/{hand.uid}/{job_id}", packed(PendingRecord(hand=hand.reference(), job=record)))
            hand.create(f"jobs/{job_id}/request", record)
            self.queue.add(ticket_of(hand, job_id))
        return self.get(hand, job_id)

    def ids(self, hand: Hand) -> list[str]:
        return [path.removesuffix("/request") for path in hand.list("jobs") if path.endswith("/request")]

    def get(self, hand: Hand, job_id: str) -> Job:
        # The lease first: a job that ends between the two reads must not seem to be queued again.
        progress = self.queue.progress(ticket_of(hand, job_id))
        end = self.end_of(hand, job_id)
        if end is not None and settled(end):
            return end
        record = hand.get(f"jobs/{job_id}/request", JobRecord)
        if record is None:
            raise not_found(f"{hand.name}/jobs/{job_id}")
        if progress is not None or end is not None:
            record.job.state, record.job.progress = Job.STATE_RUNNING, progress or 0.0
        return record.job

    def cancel(self, hand: Hand, job_id: str) -> Job:
        if self.end(hand, self.get(hand, job_id), Job.STATE_CANCELLED).state == Job.STATE_CANCELLED:
            self.close(hand, job_id)
            self.queue.discard(ticket_of(hand, job_id))
        return self.get(hand, job_id)

    def pending(self, hand: Hand) -> list[str]:
        return self._store.list(f"pending/{hand.uid}")

    def take(self, ticket: str) -> tuple[Hand, str, JobRecord] | None:
        """The job that a ticket stands for, if it is unfinished and its writer's next."""
        uid, _, job_id = ticket.partition("-")
        first = self._store.list(f"pending/{uid}")[:1] == [job_id]
        pending = self._store.read(f"pending/{uid}/{job_id}", PendingRecord) if first else None
        return None if pending is None else (self._hands.referred(pending.hand), job_id, pending.job)

    def begin_attempt(self, hand: Hand, job_id: str, record: JobRecord) -> int:
        """Which attempt this is, from 1."""
        hand.create(f"jobs/{job_id}/request", record)  # if the API died between its two writes
        attempt = 1 + sum(part.startswith("attempt-") for part in hand.list(f"jobs/{job_id}"))
        hand.create(f"jobs/{job_id}/attempt-{attempt}", Empty())
        return attempt

    def end_of(self, hand: Hand, job_id: str) -> Job | None:
        return hand.get(f"jobs/{job_id}/end", Job)

    def end(self, hand: Hand, job: Job, state: Job.State.ValueType, failure: str = "") -> Job:
        """End the job so, unless it has ended already. Gives the end that stands."""
        end = Job()
        end.CopyFrom(job)
        end.state, end.failure = state, failure
        end.end_time.GetCurrentTime()
        job_id = job.name.rpartition("/")[2]
        return end if hand.create(f"jobs/{job_id}/end", end) else self.end_of(hand, job_id) or end

    def settle(self, hand: Hand, job_id: str, end: Job) -> None:
        """Record what came of a job that had won the right to publish."""
        hand.put(f"jobs/{job_id}/end", end)

    def close(self, hand: Hand, job_id: str) -> None:
        """Take an ended job off the list, and queue its writer's next."""
        self._store.delete(f"pending/{hand.uid}/{job_id}")
        for following in self.pending(hand)[:1]:
            self.queue.add(ticket_of(hand, following))

    def requeue_lost(self) -> None:
        """Whatever became of Redis or of a worker, every accepted job is run again until it ends."""
        pending = [path.split("/") for path in self._store.list("pending")]
        DEPTH.set(len(pending))
        AGE.set(max((time.time() - time_of(job_id) for _, job_id in pending), default=0))
        firsts = sorted((next(jobs) for _, jobs in groupby(pending, lambda job: job[0])), key=lambda job: job[1])
        for ticket in self.queue.lost("-".join(job) for job in firsts):
            self.queue.add(ticket)

    def _check_room(self, hand: Hand, sample_count: int) -> None:
        if not 0 < sample_count <= MAX_SAMPLES:
            message = f"{hand.name} has {sample_count:,} samples; a job needs from 1 to {MAX_SAMPLES:,}"
            raise ApiError(grpc.StatusCode.FAILED_PRECONDITION, message)
        if len(self.pending(hand)) >= MAX_PENDING:
            message = f"{hand.name} already has {MAX_PENDING} jobs waiting"
            raise ApiError(grpc.StatusCode.RESOURCE_EXHAUSTED, message, retry_after=5)


def settled(end: Job) -> bool:
    """False for a job that is still publishing."""
    return end.state != Job.STATE_SUCCEEDED or bool(end.style)
