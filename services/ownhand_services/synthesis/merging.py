"""MergeService."""

import io
from collections.abc import Iterator
from zipfile import ZIP_DEFLATED, ZipFile

from ownhand.files import decode_text
from ownhand.formats import OUTPUTS, encode, stream
from ownhand.layout import Document, default_page
from ownhand.layout.merge import Letter, fill, merge
from ownhand.v1 import merge_pb2 as pb
from ownhand_client.contract import MAX_BATCH_CHARACTERS, MAX_BATCH_TEXTS, MAX_TEXT
from ownhand_services.runtime.calls import Call
from ownhand_services.runtime.errors import blaming, invalid
from ownhand_services.synthesis.order import Order
from ownhand_services.synthesis.styles import Styles

PART_BYTES = 1 << 20


class Merging:
    def __init__(self, styles: Styles) -> None:
        self.styles = styles

    def PreviewMerge(self, request: pb.PreviewMergeRequest, call: Call) -> pb.PreviewMergeResponse:
        letters = _letters(request.template, request.table)
        return pb.PreviewMergeResponse(notes=len(letters), first=letters[0].text)

    def Merge(self, request: pb.MergeRequest, call: Call) -> Iterator[pb.MergeResponse]:
        request.format = request.format or "pdf"
        order = Order.of(request, *self.styles.get(call, request.style))
        if order.format not in OUTPUTS:
            raise invalid("format", f"must be one of {', '.join(OUTPUTS)}")
        letters, output = _letters(request.template, request.table), OUTPUTS[order.format]
        page = order.page or default_page("\n".join(letter.text for letter in letters), order.format)
        state = pb.MergeResponse(file_name=f"notes{output.extension if output.paged else '.zip'}", notes=len(letters))

        def documents() -> Iterator[Document]:
            for document in merge(letters, order.style, request.seed, order.controls, page):
                # A merge can outlast its writer, and must stop when they are deleted.
                self.styles.get(call, order.style_name)
                state.done += 1
                state.borrowed = "".join(sorted({*state.borrowed, *document.borrowed}))
                yield document

        parts = stream(documents(), order.format, order.pen) if output.paged else _zip(documents(), len(letters), order)
        with blaming("table"):
            for part in parts:
                for start in range(0, len(part), PART_BYTES):
                    response = pb.MergeResponse(data=part[start : start + PART_BYTES])
                    response.MergeFrom(state)
                    yield response


def _letters(template: str, table: bytes) -> list[Letter]:
    with blaming("table"):
        letters = fill(template, decode_text(table))
    sizes = [len(letter.text) for letter in letters]
    if len(sizes) > MAX_BATCH_TEXTS or max(sizes) > MAX_TEXT or sum(sizes) > MAX_BATCH_CHARACTERS:
        limits = f"{MAX_BATCH_TEXTS:,} notes of {MAX_TEXT:,} characters, and {MAX_BATCH_CHARACTERS:,} characters in all"
        raise invalid("table", f"the limit is {limits}")
    return letters


class _Pipe(io.RawIOBase):
    """Cannot seek, so `zipfile` never goes back to what has been sent."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._parts.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        parts, self._parts = self._parts, []
        return b"".join(parts)


def _zip(documents: Iterator[Document], count: int, order: Order) -> Iterator[bytes]:
    pipe = _Pipe()
    with ZipFile(pipe, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for number, document in enumerate(documents, 1):
            name = f"note-{number:0{len(str(count))}}{OUTPUTS[order.format].extension}"
            archive.writestr(name, encode(document, order.format, order.pen))
            yield pipe.take()
    yield pipe.take()
