"""EnrolmentService."""

import hashlib
import hmac
import secrets
import time
from collections.abc import Callable, Iterator
from functools import lru_cache, partial

import grpc
from google.protobuf.empty_pb2 import Empty

from ownhand.v1 import enrolment_pb2 as pb
from ownhand.v1.ink_pb2 import Ink
from ownhand.v1.records_pb2 import GrantRecord
from ownhand.v1.segmentation_pb2 import Segmentation, SegmentRequest
from ownhand.v1.segmentation_pb2_grpc import SegmentationServiceStub
from ownhand.v1.training_pb2 import Writer
from ownhand_services.runtime.calls import Call
from ownhand_services.runtime.errors import ApiError, draining, invalid, not_found
from ownhand_services.runtime.hands import MAX_REQUEST_ID, Hand
from ownhand_services.runtime.names import parse_name
from ownhand_services.runtime.process import Runtime
from ownhand_services.training import samples
from ownhand_services.training.enrolment import checking, codes
from ownhand_services.training.enrolment.coverage import RECORD, enrolment_of
from ownhand_services.training.enrolment.rows import in_one_row
from ownhand_services.training.enrolment.sheets import Sheet

IDLE_SECONDS = 1800
"""A kiosk loses its reach this long after the last line, even if its screen never ended the enrolment."""
MIN_REQUEST_ID = 16
"""The resume code comes from the request's id, so that must be hard to guess."""
_FINAL = (grpc.StatusCode.NOT_FOUND, grpc.StatusCode.INVALID_ARGUMENT)
"""Sending the message again cannot help, and would hold up all that is behind it in the kiosk's spool."""


class EnrolmentService:
    def __init__(self, runtime: Runtime) -> None:
        self._hands = runtime.hands
        self._segmentation = runtime.stub(SegmentationServiceStub)

    def CreateEnrolment(self, request: pb.CreateEnrolmentRequest, call: Call) -> pb.Enrolment:
        if request.request_id and len(request.request_id) < MIN_REQUEST_ID:
            raise invalid("request_id", f"must be random text of at least {MIN_REQUEST_ID} characters, such as a UUID")
        request_id = request.request_id or call.request_id or secrets.token_hex()
        # The call's own id is in the logs, so the code also depends on a secret.
        code = codes.code_from(f"{call.internal_key} {call.tenant} {call.key_id} {request_id}")
        writer = Writer(display_name=request.display_name, consent=request.consent)
        hand = self._hands.create(call.tenant, writer, codes.writer_id(code), request_id)
        if hand.get(RECORD, pb.EnrolmentRecord) is None:
            self._hold(hand, call)
            hand.create(RECORD, pb.EnrolmentRecord(resume_code=code, ticket=secrets.token_hex(16)))
        elif not _admits(hand, call):
            raise ApiError(grpc.StatusCode.ALREADY_EXISTS, "that request_id began an enrolment which has ended")
        return enrolment_of(hand)

    def GetEnrolment(self, request: pb.GetEnrolmentRequest, call: Call) -> pb.Enrolment:
        hand = self._open(request.name, call)
        self._keep_holding(hand, call)
        return enrolment_of(hand)

    def ResumeEnrolment(self, request: pb.ResumeEnrolmentRequest, call: Call) -> pb.Enrolment:
        writer_id = codes.writer_id(request.resume_code)
        if self._hands.record(call.tenant, writer_id) is None:
            raise ApiError(grpc.StatusCode.NOT_FOUND, "no enrolment has that code")
        hand = self._hands.open(call.tenant, writer_id)
        self._hold(hand, call)
        return enrolment_of(hand)

    def EndEnrolment(self, request: pb.EndEnrolmentRequest, call: Call) -> Empty:
        self._open(request.name, call).end_grant()
        return Empty()

    def FinishLine(self, request: pb.FinishLineRequest, call: Call) -> pb.EnrolledLine:
        if len(request.request_id) > MAX_REQUEST_ID:
            raise invalid("request_id", f"is longer than {MAX_REQUEST_ID} characters")
        hand = self._open(request.name, call, request.ticket)
        samples.check(request.ink, "ink")
        content = hashlib.sha256(request.ink.SerializeToString(deterministic=True))
        content.update((request.request_id or call.request_id or secrets.token_hex()).encode())
        return self._finish(hand, content.hexdigest()[:32], request.ink.text, lambda: request.ink, call)

    def ImportInk(self, request: pb.ImportInkRequest, call: Call) -> pb.ImportInkResponse:
        # Splitting a page loads the segmenter, which most training processes never need.
        from ownhand_services.training.enrolment.importing import lines_in

        hand = self._open(request.name, call)
        lines, skipped = lines_in(request.data, request.transcript)
        samples.add(hand, lines, request.request_id or call.request_id)
        return pb.ImportInkResponse(
            samples=len(lines), skipped=skipped[:20], skipped_count=len(skipped), enrolment=enrolment_of(hand)
        )

    def StreamStrokes(
        self, requests: Iterator[pb.StreamStrokesRequest], call: Call
    ) -> Iterator[pb.StreamStrokesResponse]:
        # For one sheet at a time. Each write still finds out for itself if the writer has been deleted.
        opened = lru_cache(1)(lambda enrolment, ticket, sheet: self._open(enrolment, call, ticket))
        for request in requests:
            if not call.active:
                raise draining()
            try:
                line = self._receive(opened(request.enrolment, request.ticket, request.sheet), request, call)
                yield pb.StreamStrokesResponse(number=request.number, line=line)
            except ApiError as error:
                if error.code not in _FINAL:
                    raise
                ends = request.HasField("line_end")
                line = pb.EnrolledLine(text=request.line_end.text, problem=str(error)) if ends else None
                yield pb.StreamStrokesResponse(number=request.number, line=line, refusal=str(error))

    def _receive(self, hand: Hand, request: pb.StreamStrokesRequest, call: Call) -> pb.EnrolledLine | None:
        sheet, end = Sheet(hand, request.sheet), request.line_end
        if not request.HasField("line_end"):
            sheet.add(request.strokes)
            return None
        line = None
        if end.strokes:
            gather = partial(sheet.ink, end.text, end.strokes, request.strokes)
            line = self._finish(hand, request.sheet, end.text, gather, call)
        sheet.discard()
        return line

    def _finish(
        self, hand: Hand, attempt: str, text: str, gather: Callable[[], Ink | None], call: Call
    ) -> pb.EnrolledLine:
        """Make the line a sample, unless this attempt already has, or say why not."""
        line, doubts = pb.EnrolledLine(text=text), {}
        if done := hand.get(f"enrolment/lines/{attempt}", pb.LineRecord):
            for sample in samples.load(hand, [done.sample]):
                line.MergeFrom(pb.EnrolledLine(sample=sample.name, ink=sample.ink))
        else:
            doubts = self._keep(hand, attempt, gather(), line, call)
        enrolment = enrolment_of(hand, doubts)
        if not _admits(hand, call):
            return pb.EnrolledLine(text=text, problem=line.problem)
        self._keep_holding(hand, call)
        line.enrolment.CopyFrom(enrolment)
        return line

    def _keep(self, hand: Hand, attempt: str, ink: Ink | None, line: pb.EnrolledLine, call: Call) -> dict[str, str]:
        """Fills in `line`, and gives the doubtful letters under the new sample's id."""
        try:
            found = ink and self._segment(ink, call)
        except grpc.RpcError as failure:
            error = ApiError.from_rpc(failure, "the segmentation service")
            # Ink that breaks the segmenter would break it again, and hold up every later person at that kiosk.
            if error.code not in (grpc.StatusCode.INVALID_ARGUMENT, grpc.StatusCode.INTERNAL):
                raise error from None
            line.problem = str(error).removeprefix("ink: ")
            return {}
        if not found or not found.matches:
            line.problem = checking.MISMATCH
            return {}
        # Somebody who has left cannot be asked again.
        if _admits(hand, call) and (problem := checking.query(hand, attempt, found)):
            line.problem = problem
            return {}
        samples.check(found.ink, "ink")
        (sample,) = samples.add(hand, [found.ink], f"line {attempt}")
        hand.create(f"enrolment/lines/{attempt}", pb.LineRecord(sample=sample))
        line.MergeFrom(pb.EnrolledLine(sample=samples.name_of(hand, sample), ink=found.ink))
        return {sample: checking.unclear_letters(found)}

    def _segment(self, ink: Ink, call: Call) -> Segmentation:
        found = self._segmentation.Segment(SegmentRequest(ink=ink), **call.onward())
        joined = in_one_row(found.ink)
        return self._segmentation.Segment(SegmentRequest(ink=joined), **call.onward()) if joined else found

    def _open(self, name: str, call: Call, ticket: str = "") -> Hand:
        """The enrolment's writer, if the caller may see them or holds their ticket."""
        (writer_id,) = parse_name(name, "enrolments/*", "name")
        if self._hands.record(call.tenant, writer_id) is not None:
            hand = self._hands.open(call.tenant, writer_id)
            record = hand.get(RECORD, pb.EnrolmentRecord) if ticket else None
            if (record and hmac.compare_digest(record.ticket.encode(), ticket.encode())) or _admits(hand, call):
                return hand
        raise not_found(name)

    @staticmethod
    def _hold(hand: Hand, call: Call) -> None:
        if call.kiosk_only:
            hand.grant(call.key_id, IDLE_SECONDS)

    @staticmethod
    def _keep_holding(hand: Hand, call: Call) -> None:
        """Renewing costs synced writes that a person would wait for, so it is done once a minute."""
        grant = hand.get("grant", GrantRecord)
        if call.kiosk_only and grant and grant.expire_time.seconds < time.time() + IDLE_SECONDS - 60:
            hand.renew_grant(call.key_id, IDLE_SECONDS)


def _admits(hand: Hand, call: Call) -> bool:
    try:
        hand.admit(call)
    except ApiError:
        return False
    return True
