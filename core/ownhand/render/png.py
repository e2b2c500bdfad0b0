"""PNG: the ink SVG, drawn by resvg."""

import struct
import zlib
from collections.abc import Iterable, Iterator

import resvg_py

from ownhand.errors import LimitError
from ownhand.layout.document import Sheet, stacked
from ownhand.render.pen import Pen
from ownhand.render.svg import write_ink

MAX_PIXELS = 100_000_000
MAX_SIDE = 200_000
HEADER_BYTES = 33
"""The signature and the IHDR chunk, after which the resolution goes."""


def write(sheets: Iterable[Sheet], pen: Pen) -> Iterator[bytes]:
    sheet = stacked(list(sheets))
    width, height = (max(1, round(side / 25.4 * pen.dpi)) for side in (sheet.width, sheet.height))
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise LimitError(
            f"the PNG would be {width:,} by {height:,} pixels, past the limit of {MAX_PIXELS:,} in all"
            f" and {MAX_SIDE:,} a side; lower the dpi or choose PDF"
        )
    svg = b"".join(write_ink([sheet], pen)).decode()
    paper = pen.paper if pen.background else "#ffffff"
    image = resvg_py.svg_to_bytes(svg_string=svg, dpi=pen.dpi, background=paper, skip_system_fonts=True)
    # With its resolution recorded, the picture prints at true size.
    per_metre = round(pen.dpi / 0.0254)
    chunk = b"pHYs" + struct.pack(">IIB", per_metre, per_metre, 1)
    yield image[:HEADER_BYTES] + struct.pack(">I13sI", 9, chunk, zlib.crc32(chunk)) + image[HEADER_BYTES:]
