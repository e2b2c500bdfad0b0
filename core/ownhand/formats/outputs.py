"""The formats that Ownhand writes."""

from collections.abc import Iterable, Iterator
from pathlib import PurePath
from pkgutil import resolve_name
from typing import NamedTuple

from ownhand.errors import OwnhandError
from ownhand.formats import inkjson
from ownhand.ink import Ink
from ownhand.layout.document import Document, OnPaper, Sheet, sheet_around, stacked
from ownhand.render.pen import Pen


class Output(NamedTuple):
    name: str
    extension: str
    media_type: str
    writer: str
    """A function from sheets and a pen to chunks of the file, imported when it is first used."""
    paged: bool
    """Whether the format keeps pages apart. The others set them one below another."""
    keeps_coordinates: bool = False
    """Whether ink that has no page is stored where it lies, not moved onto a sheet."""


_HERE, _RENDER, _SVG = "ownhand.formats", "ownhand.render", "image/svg+xml"
OUTPUTS = {
    output.name: output
    for output in (
        Output("svg", ".svg", _SVG, f"{_RENDER}.svg:write_lines", paged=False),
        Output("svg-ink", ".ink.svg", _SVG, f"{_RENDER}.svg:write_ink", paged=False),
        Output("svg-animated", ".animated.svg", _SVG, f"{_RENDER}.svg:write_animated", paged=False),
        Output("png", ".png", "image/png", f"{_RENDER}.png:write", paged=False),
        Output("pdf", ".pdf", "application/pdf", f"{_RENDER}.pdf:write", paged=True),
        Output("gcode", ".gcode", "text/x-gcode", f"{_RENDER}.gcode:write", paged=True),
        Output("xopp", ".xopp", "application/x-xopp", f"{_HERE}.xournal:write", paged=True),
        Output("inkml", ".inkml", "application/inkml+xml", f"{_HERE}.inkml_writer:write", True, keeps_coordinates=True),
        Output("json", ".json", "application/json", f"{__name__}:write_json", paged=False, keeps_coordinates=True),
        Output("jsonl", ".jsonl", "application/jsonl", f"{__name__}:write_jsonl", paged=True, keeps_coordinates=True),
    )
}
_OTHER_EXTENSIONS = {".nc": "gcode", ".ngc": "gcode", ".xml": "inkml", ".ndjson": "jsonl"}
_USUAL_PEN = Pen()


def output_for(path: PurePath | None, format: str | None = None) -> Output:
    """The format with that name or, if there is no name, the one that the file's extension stands for."""
    if format is not None or path is None:
        if format not in OUTPUTS:
            raise OwnhandError(f"there is no output format {str(format)[:40]!r}; choose from {', '.join(OUTPUTS)}")
        return OUTPUTS[format]
    names = {output.extension: output.name for output in OUTPUTS.values()} | _OTHER_EXTENSIONS
    matches = [extension for extension in names if path.name.lower().endswith(extension)]
    if not matches:
        raise OwnhandError(f"{path}: the name must end in one of {', '.join(names)}")
    return OUTPUTS[names[max(matches, key=len)]]


def encode(source: Document | Ink, format: str, pen: Pen = _USUAL_PEN) -> bytes:
    """One file in a format from `OUTPUTS`."""
    return b"".join(stream([source], format, pen))


def stream(sources: Iterable[Document | Ink], format: str, pen: Pen = _USUAL_PEN) -> Iterator[bytes]:
    """One file that holds all the sources, in chunks. A paged format takes them one at a time."""
    output = output_for(None, format)
    return resolve_name(output.writer)(_sheets(sources, output), pen)


def _sheets(sources: Iterable[Document | Ink], output: Output) -> Iterator[Sheet]:
    keep = output.keeps_coordinates
    if keep and not output.paged:
        sources = list(sources)
        keep = len(sources) == 1  # several would lie on top of one another
    empty = True
    for source in sources:
        empty = False
        if isinstance(source, Document):
            yield from source.sheets
        elif isinstance(source, OnPaper):
            yield Sheet(source, source.width, source.height, source.x_height)
        else:
            yield Sheet(source, 0, 0) if keep else sheet_around(source)
    if empty:
        raise OwnhandError("there is nothing to write")


def write_json(sheets: Iterable[Sheet], pen: Pen) -> Iterator[bytes]:
    return write_jsonl([stacked(list(sheets))], pen)


def write_jsonl(sheets: Iterable[Sheet], pen: Pen) -> Iterator[bytes]:
    for sheet in sheets:
        page = {"width": sheet.width, "height": sheet.height, "x_height": sheet.x_height}
        yield inkjson.dumps(sheet.ink, **{"page": page} if sheet.width else {}) + b"\n"
