"""All of a request to write but its text and seed, checked once and turned into the library's terms."""

from dataclasses import dataclass
from typing import Any, Protocol, Self

from google.protobuf.message import Message

from ownhand.errors import LimitError
from ownhand.formats import OUTPUTS, encode, output_for
from ownhand.layout import Document, Page, compose, default_page
from ownhand.render.pen import Pen
from ownhand.style import Style
from ownhand.synthesis import borrowed, write
from ownhand.synthesis.controls import Controls
from ownhand.v1 import synthesis_pb2 as pb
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
        with blaming("pen"):
            pen = Pen(**_given(request.pen))
        return cls(style_name, style, format, controls, page, pen)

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
        data = encode(document, self.format, self.pen)
        if len(data) > MAX_RESPONSE_BYTES - 65536:
            raise LimitError(f"the file would be larger than {MAX_RESPONSE_BYTES >> 20} MiB; write it in parts")
        response.file.data, response.file.media_type = data, OUTPUTS[self.format].media_type
        return response


def _given(message: Message) -> dict[str, Any]:
    """The fields that are set, so that the defaults are the library's own."""
    return {field.name: tuple(value) if field.is_repeated else value for field, value in message.ListFields()}
