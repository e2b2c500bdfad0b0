"""The worker process. Any job may be run twice, at once or after a crash, and takes effect once."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import grpc
import numpy as np

from ownhand.segmentation import Segmented
from ownhand.style import learn
from ownhand.v1.records_pb2 import JobRecord
from ownhand.v1.segmentation_pb2_grpc import SegmentationServiceStub
from ownhand.v1.training_pb2 import Job
from ownhand_services.runtime import versions
from ownhand_services.runtime.calls import Call
from ownhand_services.runtime.errors import ApiError, explain
from ownhand_services.runtime.hands import Hand
from ownhand_services.runtime.process import Runtime
from ownhand_services.runtime.serving import Server, observed
from ownhand_services.runtime.store import StoreError
from ownhand_services.runtime.telemetry import Observation
from ownhand_services.runtime.warming import practice_lines
from ownhand_services.training.jobs import Jobs, settled, ticket_of
from ownhand_services.training.lesson import study

MAX_ATTEMPTS = 5
MAX_SECONDS = 1800
BEAT_SECONDS = 0.2
_PASSING = {
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.DEADLINE_EXCEEDED,
    grpc.StatusCode.RESOURCE_EXHAUSTED,
    grpc.StatusCode.CANCELLED,
}
"""Failures that another attempt may not meet."""


class Worker:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.jobs = Jobs(runtime.hands)
        self._segmenter = runtime.stub(SegmentationServiceStub)

    def run(self, ticket: str) -> None:
        """A job that fails in passing stays pending, and is queued again."""
        taken = self.jobs.take(ticket)
        if taken is None or not self.jobs.queue.claim(ticket):
            return
        hand, job_id, record = taken
        observation = Observation("Train", record.request_id, record.traceparent)
        observation.tenant, observation.key_id = hand.tenant, f"job-{job_id}"
        call = Call(
            hand.tenant,
            observation.key_id,
            request_id=record.request_id,
            traceparent=observation.traceparent,
            internal_key=self._runtime.internal_keys[0],
        )
        with suppress(ApiError), observed(observation), _Lease(self.jobs, hand, job_id).held() as lease:
            self._attempt(hand, job_id, record, call, lease)

    def _attempt(self, hand: Hand, job_id: str, record: JobRecord, call: Call, lease: "_Lease") -> None:
        attempt = self.jobs.begin_attempt(hand, job_id, record)
        try:
            if not self._already_done(hand, job_id, record):
                if attempt > MAX_ATTEMPTS:
                    raise ApiError(grpc.StatusCode.ABORTED, f"its worker stopped {MAX_ATTEMPTS} times before the end")
                self._train(hand, job_id, record, call, lease)
        except Exception as failure:
            error = explain(failure, call.request_id, "the segmentation service")
            if error.code not in _PASSING or attempt >= MAX_ATTEMPTS:
                self._fail(hand, job_id, record, str(error))
                self.jobs.close(hand, job_id)
            raise error from None
        self.jobs.close(hand, job_id)

    def _train(self, hand: Hand, job_id: str, record: JobRecord, call: Call, lease: "_Lease") -> None:
        lesson = study(hand, record.samples, self._segmenter, call, lease.advance)
        job = Job(name=record.job.name, create_time=record.job.create_time, progress=1, report=lesson.report)
        end = self.jobs.end(hand, job, Job.STATE_SUCCEEDED)
        if not settled(end):
            end.style = versions.publish(hand, lesson.style, job_id, record.versions, job.name, lesson.sample_ids).name
            self.jobs.settle(hand, job_id, end)

    def _already_done(self, hand: Hand, job_id: str, record: JobRecord) -> bool:
        """Whether it was cancelled, or an earlier attempt got as far as publishing."""
        end = self.jobs.end_of(hand, job_id)
        if end is not None and not settled(end) and (version := versions.find(hand, job_id, record.versions)):
            end.style = version.name
            self.jobs.settle(hand, job_id, end)
        return end is not None and settled(end)

    def _fail(self, hand: Hand, job_id: str, record: JobRecord, reason: str) -> None:
        end = self.jobs.end(hand, record.job, Job.STATE_FAILED, reason)
        if not self._already_done(hand, job_id, record):
            end.state, end.failure = Job.STATE_FAILED, reason
            self.jobs.settle(hand, job_id, end)


class _Lease:
    """Tells Redis how far a job has come, and finds out when it is no longer wanted."""

    def __init__(self, jobs: Jobs, hand: Hand, job_id: str) -> None:
        self._jobs, self._hand, self._job_id = jobs, hand, job_id
        self._progress = 0.0
        self._wanted = True
        self._deadline = time.monotonic() + MAX_SECONDS
        self._over = threading.Event()

    def advance(self, progress: float) -> None:
        if not self._wanted:
            raise _Unwanted
        if time.monotonic() > self._deadline:
            raise ApiError(grpc.StatusCode.ABORTED, f"training took more than {MAX_SECONDS // 60} minutes")
        self._progress = float(progress)

    @contextmanager
    def held(self) -> Iterator["_Lease"]:
        beating = threading.Thread(target=self._beat, daemon=True)
        beating.start()
        try:
            with suppress(_Unwanted):
                yield self
        finally:
            self._over.set()
            beating.join()
            self._jobs.queue.release(ticket_of(self._hand, self._job_id))

    def _beat(self) -> None:
        while not self._over.wait(BEAT_SECONDS):
            with suppress(StoreError):
                self._wanted = self._job_id in self._jobs.pending(self._hand)
            if self._wanted:
                self._jobs.queue.renew(ticket_of(self._hand, self._job_id), self._progress)


class _Unwanted(BaseException):
    """The job was cancelled, another worker finished it, or its writer was deleted. It is no failure."""


def warm() -> None:
    learn([Segmented(ink, np.ones(len(ink.text), np.float32)) for ink in practice_lines()])


def run(runtime: Runtime) -> None:
    worker = Worker(runtime)
    warm()
    health = Server(runtime, {}, threads=0)
    working = threading.Thread(target=worker.jobs.queue.work, args=(worker.run, runtime.stopping), daemon=True)
    working.start()
    runtime.announce(health.address)
    runtime.stopping.wait()
    # A job that outlasts this is taken up by another worker once its lease runs out.
    working.join(runtime.settings.drain_seconds)
    health.drain()
