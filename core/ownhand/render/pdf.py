"""Vector PDF, a page for each sheet."""

import io
import zlib
from collections.abc import Iterable, Iterator

import pydyf

from ownhand.arrays import Floats
from ownhand.layout.document import Sheet
from ownhand.render.paths import inked_lines
from ownhand.render.pen import Pen
from ownhand.render.text import numbers

POINTS_PER_MM = 72 / 25.4


def write(sheets: Iterable[Sheet], pen: Pen) -> Iterator[bytes]:
    pdf = pydyf.PDF()
    pdf.info["Producer"] = pydyf.String("Ownhand")
    for sheet in sheets:
        # Compressed here, not by pydyf at the end, so that a long merge holds only finished pages.
        content = pydyf.Stream([zlib.compress(_drawing(sheet, pen), 3)], {"Filter": "/FlateDecode"})
        pdf.add_object(content)
        page = {
            "Type": "/Page",
            "Parent": pdf.pages.reference,
            "MediaBox": pydyf.Array([0, 0, sheet.width * POINTS_PER_MM, sheet.height * POINTS_PER_MM]),
            "Resources": pydyf.Dictionary(),
            "Contents": content.reference,
        }
        pdf.add_page(pydyf.Dictionary(page))
    output = io.BytesIO()
    pdf.write(output)
    yield output.getvalue()


def _drawing(sheet: Sheet, pen: Pen) -> bytes:
    lines, width = inked_lines(sheet, pen.width_for(sheet.x_height))
    head = f"{POINTS_PER_MM:f} 0 0 {-POINTS_PER_MM:f} 0 {sheet.height * POINTS_PER_MM:f} cm\n"
    if pen.paper:
        head += f"{_rgb(pen.paper)} rg 0 0 {sheet.width:f} {sheet.height:f} re f\n"
    head += f"{_rgb(pen.color)} RG {width:f} w 1 J 1 j\n"
    return head.encode() + b"".join(b"".join(map(_path, edges)) + b"S\n" for edges in lines).replace(b",", b" ")


def _path(line: Floats) -> bytes:
    cubics = numbers(line[1:].reshape(-1, 6))[2:-2].replace(b"],[", b" c\n")
    return b"%b m\n%b c\n" % (numbers(line[0])[1:-1], cubics)


def _rgb(color: str) -> str:
    return " ".join(f"{channel / 255:.3f}" for channel in bytes.fromhex(color[1:]))
