"""The common tasks as one call each, over generated stubs that offer the rest."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, TypedDict, TypeVar, Unpack

import grpc

from ownhand.errors import TextError, located
from ownhand.ink import Ink
from ownhand.v1 import synthesis_pb2, training_pb2
from ownhand.v1.segmentation_pb2 import Segmentation, SegmentRequest
from ownhand.v1.segmentation_pb2_grpc import SegmentationServiceStub
from ownhand.v1.synthesis_pb2 import Controls, Page, Pen, WriteResponse
from ownhand.v1.synthesis_pb2_grpc import SynthesisServiceStub
from ownhand.v1.training_pb2 import Job, Writer
from ownhand.v1.training_pb2_grpc import TrainingServiceStub
from ownhand_client import contract
from ownhand_client.channel import connect
from ownhand_client.errors import ApiError
from ownhand_client.inks import from_message, to_message
from ownhand_client.reading import Reader

S = TypeVar("S")
T = TypeVar("T")


class Options(TypedDict, total=False):
    """The fields of `WriteRequest`; synthesis.proto describes them."""

    style: str
    seed: int
    format: str
    controls: Controls | Mapping[str, Any] | None
    page: Page | Mapping[str, Any] | None
    pen: Pen | Mapping[str, Any] | None


class Client:
    """One connection to a gateway; share it between threads. A call that fails raises `ApiError`.

    Each call has its operation's deadline, or `timeout` seconds if that is less. One that meets an
    outage, overload or the rate limit is tried up to five times, and never takes effect twice.
    """

    def __init__(
        self,
        address: str = "127.0.0.1:50051",
        key: str | None = None,
        ca_file: Path | str | None = None,
        timeout: float | None = None,
    ) -> None:
        self.address = address
        key = os.environ.get("OWNHAND_API_KEY", "") if key is None else key
        self._channel = connect(address, key.strip(), ca_file, timeout)
        self.segmentation = self.stub(SegmentationServiceStub)
        self.synthesis = self.stub(SynthesisServiceStub)
        self.training = self.stub(TrainingServiceStub)
        self.reading = Reader(self)

    def stub(self, kind: Callable[[grpc.Channel], S]) -> S:
        """A generated stub with this client's key, deadlines and retries. It raises `grpc.RpcError`."""
        return kind(self._channel)

    @contextmanager
    def errors(self) -> Iterator[None]:
        """Turn a stub's `grpc.RpcError` into an `ApiError`."""
        try:
            yield
        except grpc.RpcError as error:
            raise ApiError.from_rpc(error, f"the server at {self.address}", frank=True) from None

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def create_writer(self, consent: str, writer_id: str = "", display_name: str = "") -> Writer:
        """`consent` says what the person agreed to."""
        writer = Writer(display_name=display_name, consent=training_pb2.Consent(statement=consent))
        with self.errors():
            return self.training.CreateWriter(training_pb2.CreateWriterRequest(writer=writer, writer_id=writer_id))

    def get_writer(self, name: str) -> Writer:
        with self.errors():
            return self.training.GetWriter(training_pb2.GetWriterRequest(name=name))

    def writers(self) -> Iterator[Writer]:
        request = training_pb2.ListWritersRequest(page_size=500)
        while True:
            with self.errors():
                page = self.training.ListWriters(request)
            yield from page.writers
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def delete_writer(self, name: str) -> None:
        with self.errors():
            self.training.DeleteWriter(training_pb2.DeleteWriterRequest(name=name))

    def add_samples(self, writer: str, inks: Iterable[Ink]) -> list[str]:
        """Add any number of words or lines, each with its text, and give the samples' names.

        The same inks given again are not added again, so a call that failed part of the way can be repeated.
        """
        messages = map(to_message, inks)
        names: list[str] = []
        for batch in _batches(messages, lambda ink: ink.ByteSize(), contract.MAX_BATCH_SAMPLES, 2 << 20):
            request = training_pb2.BatchCreateSamplesRequest(parent=writer, inks=batch)
            request.request_id = hashlib.sha256(request.SerializeToString(deterministic=True)).hexdigest()
            with self.errors():
                names += self.training.BatchCreateSamples(request).names
        return names

    def train(self, writer: str, progress: Callable[[float], None] | None = None) -> Job:
        """Train a new version and wait for it. A job that does not succeed raises, with its reason."""
        with self.errors():
            job = self.training.CreateJob(training_pb2.CreateJobRequest(parent=writer))
        job = self.wait(job.name, progress)
        if job.state != Job.STATE_SUCCEEDED:
            raise ApiError(grpc.StatusCode.ABORTED, f"training failed: {job.failure or 'it was cancelled'}")
        return job

    def wait(self, job: str, progress: Callable[[float], None] | None = None) -> Job:
        """The job, once it has ended."""
        state = Job()
        for state in self._resumed(lambda: self.training.WatchJob(training_pb2.WatchJobRequest(name=job))):
            if progress:
                progress(state.progress)
        return state

    def export_style(self, version: str) -> bytes:
        with self.errors():
            return self.training.ExportStyleVersion(training_pb2.ExportStyleVersionRequest(name=version)).file.data

    def import_style(self, writer: str, data: bytes) -> training_pb2.StyleVersion:
        with self.errors():
            return self.training.ImportStyleVersion(training_pb2.ImportStyleVersionRequest(parent=writer, data=data))

    def segment(self, ink: Ink) -> Segmentation:
        with self.errors():
            return self.segmentation.Segment(SegmentRequest(ink=to_message(ink)))

    def catalog(self) -> synthesis_pb2.Catalog:
        with self.errors():
            return self.synthesis.GetCatalog(synthesis_pb2.GetCatalogRequest())

    def write(self, text: str, **options: Unpack[Options]) -> WriteResponse:
        """The result's `file.data` is SVG, unless `format` says otherwise."""
        with self.errors():
            return self.synthesis.Write(synthesis_pb2.WriteRequest(text=_sendable(text), **options))  # type: ignore[arg-type]

    def write_line(self, text: str, style: str = "", seed: int = 0) -> Ink:
        """The ink that `ownhand.write` gives."""
        return from_message(self.write(text, style=style, seed=seed, format="line").pages[0])

    def write_many(self, texts: Iterable[str], **options: Unpack[Options]) -> Iterator[WriteResponse]:
        """Any number of texts, each written differently and all in one version of the style."""
        request = synthesis_pb2.WriteBatchRequest(**options)  # type: ignore[arg-type]
        waiting: list[str] = []

        def rest() -> Iterator[synthesis_pb2.WriteBatchResponse]:
            request.texts[:] = waiting
            return self.synthesis.WriteBatch(request)

        for batch in _batches(map(_sendable, texts), len, contract.MAX_BATCH_TEXTS // 10, 100_000):
            waiting += batch
            for response in self._resumed(rest):
                if response.problem:
                    with located(f"text {response.index + 1}"):
                        raise ApiError(grpc.StatusCode.INVALID_ARGUMENT, response.problem, "texts")
                del waiting[0]
                request.first_index, request.style = response.index + 1, response.written.style
                yield response.written

    def _resumed(self, start: Callable[[], Any]) -> Iterator[Any]:
        """A stream's responses. gRPC retries a stream only until its first; after that, `start` is called again."""
        while True:
            stream, heard = start(), False
            try:
                with self.errors():
                    for response in stream:
                        heard = True
                        yield response
                return
            except ApiError as error:
                if not heard or error.code not in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED):
                    raise
            finally:
                stream.cancel()


def _sendable(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise TextError("the text is not valid Unicode") from None
    return text


def _batches(items: Iterable[T], size: Callable[[T], int], most: int, room: int) -> Iterator[list[T]]:
    batch: list[T] = []
    used = 0
    for item in items:
        if batch and (len(batch) == most or used + size(item) > room):
            yield batch
            batch, used = [], 0
        batch.append(item)
        used += size(item)
    if batch:
        yield batch
