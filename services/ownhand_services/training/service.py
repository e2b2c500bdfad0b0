import time
from collections.abc import Iterator

import grpc
from google.protobuf.empty_pb2 import Empty

from ownhand.style import Style
from ownhand.v1 import training_pb2 as pb
from ownhand.v1.route_pb2 import File
from ownhand_client.contract import MAX_BATCH_SAMPLES
from ownhand_client.inks import to_message
from ownhand_services.runtime import versions
from ownhand_services.runtime.calls import Call
from ownhand_services.runtime.errors import ApiError, blaming, draining, invalid, not_found
from ownhand_services.runtime.hands import Hand
from ownhand_services.runtime.names import page_of
from ownhand_services.runtime.process import Runtime
from ownhand_services.training import samples
from ownhand_services.training.jobs import ENDED, Jobs, ticket_of

PAGE_BYTES = 3 << 20
"""Under the 4 MiB that a gRPC client accepts by default."""
WATCH_SECONDS = 0.15


class Training:
    """A request with no `request_id` takes the call's, which makes the gateway's own retries safe."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.hands = runtime.hands
        self.jobs = Jobs(self.hands)

    def CreateWriter(self, request: pb.CreateWriterRequest, call: Call) -> pb.Writer:
        request_id = request.request_id or call.request_id
        return _writer(self.hands.create(call.tenant, request.writer, request.writer_id, request_id))

    def GetWriter(self, request: pb.GetWriterRequest, call: Call) -> pb.Writer:
        return _writer(self.hands.named(call, request.name, "name")[0])

    def ListWriters(self, request: pb.ListWritersRequest, call: Call) -> pb.ListWritersResponse:
        def unless_deleted(writer_id: str) -> pb.Writer | None:
            try:
                return _writer(self.hands.open(call.tenant, writer_id))
            except ApiError:
                return None

        ids, token = page_of(self.hands.ids(call.tenant), request)
        writers = filter(None, self.hands.store.each(unless_deleted, ids))
        return pb.ListWritersResponse(writers=writers, next_page_token=token)

    def DeleteWriter(self, request: pb.DeleteWriterRequest, call: Call) -> Empty:
        hand, _ = self.hands.named(call, request.name, "name")
        pending = self.jobs.pending(hand)
        self.hands.delete(hand)
        for job_id in pending:
            self.jobs.queue.discard(ticket_of(hand, job_id))
        return Empty()

    def CreateSample(self, request: pb.CreateSampleRequest, call: Call) -> pb.Sample:
        hand, _ = self.hands.named(call, request.parent, "parent")
        samples.check(request.ink, "ink")
        (sample_id,) = samples.add(hand, [request.ink], request.request_id or call.request_id)
        return samples.get(hand, sample_id)

    def BatchCreateSamples(self, request: pb.BatchCreateSamplesRequest, call: Call) -> pb.BatchCreateSamplesResponse:
        hand, _ = self.hands.named(call, request.parent, "parent")
        if len(request.inks) > MAX_BATCH_SAMPLES:
            raise invalid("inks", f"the limit is {MAX_BATCH_SAMPLES:,} in one call")
        for position, ink in enumerate(request.inks):
            samples.check(ink, f"inks[{position}]")
        ids = samples.add(hand, request.inks, request.request_id or call.request_id)
        return pb.BatchCreateSamplesResponse(names=[samples.name_of(hand, sample_id) for sample_id in ids])

    def GetSample(self, request: pb.GetSampleRequest, call: Call) -> pb.Sample:
        return samples.get(*self.hands.named(call, request.name, "name", "samples"))

    def ListSamples(self, request: pb.ListSamplesRequest, call: Call) -> pb.ListSamplesResponse:
        hand, _ = self.hands.named(call, request.parent, "parent")
        ids, token = page_of(samples.ids(hand), request)
        response, size = pb.ListSamplesResponse(next_page_token=token), 0
        for sample in samples.iterate(hand, ids):
            size += sample.ByteSize()
            if size > PAGE_BYTES and response.samples:
                response.next_page_token = response.samples[-1].name.rpartition("/")[2]
                break
            response.samples.append(sample)
        return response

    def CorrectSample(self, request: pb.CorrectSampleRequest, call: Call) -> pb.Sample:
        return samples.correct(*self.hands.named(call, request.name, "name", "samples"), request.char)

    def StrikeLetter(self, request: pb.StrikeLetterRequest, call: Call) -> pb.Sample:
        hand, sample_id = self.hands.named(call, request.name, "name", "samples")
        return samples.strike(hand, sample_id, request.position, request.restore)

    def DeleteSample(self, request: pb.DeleteSampleRequest, call: Call) -> Empty:
        samples.delete(*self.hands.named(call, request.name, "name", "samples"))
        return Empty()

    def CreateJob(self, request: pb.CreateJobRequest, call: Call) -> pb.Job:
        hand, _ = self.hands.named(call, request.parent, "parent")
        return self.jobs.create(hand, request.request_id or call.request_id, call)

    def GetJob(self, request: pb.GetJobRequest, call: Call) -> pb.Job:
        return self.jobs.get(*self.hands.named(call, request.name, "name", "jobs"))

    def ListJobs(self, request: pb.ListJobsRequest, call: Call) -> pb.ListJobsResponse:
        hand, _ = self.hands.named(call, request.parent, "parent")
        ids, token = page_of(self.jobs.ids(hand), request)
        jobs = hand.store.each(lambda job_id: self.jobs.get(hand, job_id), ids)
        return pb.ListJobsResponse(jobs=jobs, next_page_token=token)

    def WatchJob(self, request: pb.WatchJobRequest, call: Call) -> Iterator[pb.Job]:
        hand, job_id = self.hands.named(call, request.name, "name", "jobs")
        last = None
        while call.active:
            job = self.jobs.get(hand, job_id)
            if job != last:
                yield (last := job)
            if job.state in ENDED:
                return
            time.sleep(WATCH_SECONDS)
        raise draining()

    def CancelJob(self, request: pb.CancelJobRequest, call: Call) -> pb.Job:
        return self.jobs.cancel(*self.hands.named(call, request.name, "name", "jobs"))

    def RetryJob(self, request: pb.RetryJobRequest, call: Call) -> pb.Job:
        hand, job_id = self.hands.named(call, request.name, "name", "jobs")
        if self.jobs.get(hand, job_id).state not in (pb.Job.STATE_FAILED, pb.Job.STATE_CANCELLED):
            raise ApiError(grpc.StatusCode.FAILED_PRECONDITION, f"{request.name} has neither failed nor been cancelled")
        return self.jobs.create(hand, request.request_id or call.request_id, call)

    def GetStyleVersion(self, request: pb.GetStyleVersionRequest, call: Call) -> pb.StyleVersion:
        return versions.get(*self.hands.named(call, request.name, "name", "styles")).version

    def ListStyleVersions(self, request: pb.ListStyleVersionsRequest, call: Call) -> pb.ListStyleVersionsResponse:
        hand, _ = self.hands.named(call, request.parent, "parent")
        numbers, token = page_of(versions.numbers(hand), request)
        found = hand.store.each(lambda number: versions.get(hand, number).version, numbers)
        return pb.ListStyleVersionsResponse(style_versions=found, next_page_token=token)

    def PinStyleVersion(self, request: pb.PinStyleVersionRequest, call: Call) -> pb.Writer:
        hand, number = self.hands.named(call, request.name, "name", "styles")
        versions.get(hand, number)
        versions.pin(hand, int(number))
        return _writer(hand)

    def UnpinWriter(self, request: pb.UnpinWriterRequest, call: Call) -> pb.Writer:
        hand, _ = self.hands.named(call, request.name, "name")
        versions.pin(hand, None)
        return _writer(hand)

    def ExportStyleVersion(self, request: pb.ExportStyleVersionRequest, call: Call) -> pb.ExportStyleVersionResponse:
        hand, number = self.hands.named(call, request.name, "name", "styles")
        data = versions.read_file(hand, versions.get(hand, number).version)
        return pb.ExportStyleVersionResponse(file=File(data=data, media_type="application/octet-stream"))

    def ImportStyleVersion(self, request: pb.ImportStyleVersionRequest, call: Call) -> pb.StyleVersion:
        hand, _ = self.hands.named(call, request.parent, "parent")
        with blaming("data"):
            style = Style.from_bytes(request.data)
        origin = hand.new_id(request.request_id or call.request_id, b"style", request.data)
        return versions.publish(hand, style, origin)

    def ListLetterForms(self, request: pb.ListLetterFormsRequest, call: Call) -> pb.ListLetterFormsResponse:
        hand, number = self.hands.named(call, request.parent, "parent", "styles")
        record = versions.get(hand, number)
        style = Style.from_bytes(versions.read_file(hand, record.version))
        characters = [c for c in style.characters if c in request.characters or not request.characters]
        forms = [(character, form) for character in characters for form in style.letter_forms(character)]
        places, token = page_of([f"{place:08}" for place in range(len(forms))], request)
        response = pb.ListLetterFormsResponse(next_page_token=token)
        for character, form in (forms[int(place)] for place in places):
            known = 0 <= form.sample < len(record.samples)
            sample = samples.name_of(hand, record.samples[form.sample]) if known else ""
            response.letter_forms.add(
                character=character, sample=sample, position=form.position, ink=to_message(form.ink)
            )
        return response


def _writer(hand: Hand) -> pb.Writer:
    writer = hand.writer()
    if writer is None:
        raise not_found(hand.name)
    number, writer.pinned = versions.current(hand)
    writer.style = f"{hand.name}/styles/{number}" if number else ""
    return writer
