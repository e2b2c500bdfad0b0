"""All of a request to write but its text and seed, checked once and turned into the library's terms."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Protocol, Self

from google.protobuf.message import Message

from ownhand.errors import LimitError
from ownhand.formats import OUTPUTS, output_for, stream
from ownhand.ink import Ink
from ownhand.layout import Document, Page, compose, default_page
from ownhand.render.pen import Pen
from ownhand.style import Style
from ownhand.synthesis import borrowed, write
from ownhand.synthesis.controls import Controls
from ownhand.v1 import synthesis_pb2 as pb
from ownhand.v1.route_pb2 import File
from ownhand_client.contract import MAX_RESPONSE_BYTES, MAX_TEXT
from ownhand_client.inks import to_message
from ownhand_services.runtime.errors import blaming

INK_FORMATS = ("ink", "line")


class Request(Protocol):
    """Any message with the fields that WriteRequest has for this."""

    format: str

    @property
    def controls(self) -> pb.Controls: ...
    @property
    def page(self) -> pb.Page: ...
    @property
    def pen(self) -> pb.Pen: ...
    def HasField(self, name: Any, /) -> bool: ...


@dataclass(frozen=True, slots=True)
class Order:
    style_name: str
    style: Style
    format: str
    controls: Controls
    page: Page | None
    pen: Pen

    @classmethod
    def of(cls, request: Request, style_name: str, style: Style) -> Self:
        with blaming("format"):
            format = request.format if request.format in INK_FORMATS else output_for(None, request.format or "svg").name
        with blaming("controls"):
            controls = Controls(**_given(request.controls))
        with blaming("page"):
            page = Page.named(**{"paper": "a4", **_given(request.page)}) if request.HasField("page") else None
        return cls(style_name, style, format, controls, page, pen_of(request.pen))

    def write(self, text: str, seed: int) -> pb.WriteResponse:
        if len(text) > MAX_TEXT:
            raise LimitError(f"{len(text):,} characters are too many; the limit is {MAX_TEXT:,}")
        if self.format == "line":
            ink = write(text, self.style, seed, self.controls)
            return self.answer(Document((ink,), 0, 0, borrowed(text, self.style), self.controls.x_height))
        return self.answer(compose(text, self.style, seed, self.controls, self.page or default_page(text, self.format)))

    def answer(self, document: Document) -> pb.WriteResponse:
        response = pb.WriteResponse(
            width=document.width,
            height=document.height,
            borrowed=document.borrowed,
            style=self.style_name,
            x_height=document.x_height,
        )
        if self.format in INK_FORMATS:
            response.pages.extend(map(to_message, document.pages))
            return response
        fill_file(response.file, [document], self.format, self.pen)
        return response


def pen_of(message: pb.Pen) -> Pen:
    with blaming("pen"):
        return Pen(**_given(message))


def fill_file(file: File, sources: Iterable[Document | Ink], format: str, pen: Pen) -> None:
    data = b"".join(stream(sources, format, pen))
    if len(data) > MAX_RESPONSE_BYTES - 65536:
        raise LimitError(f"the file would be larger than {MAX_RESPONSE_BYTES >> 20} MiB; write it in parts")
    file.data, file.media_type = data, OUTPUTS[format].media_type


def _given(message: Message) -> dict[str, Any]:
    """The fields that are set, so that the defaults are the library's own."""
    return {field.name: tuple(value) if field.is_repeated else value for field, value in message.ListFields()}
