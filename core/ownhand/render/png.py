"""PNG, with a palette that runs from ink to paper: a quarter of the bytes to compress that true colour has."""

import struct
import zlib
from collections.abc import Iterable, Iterator

import numpy as np

from ownhand.errors import LimitError
from ownhand.layout.document import Sheet, stacked
from ownhand.render.paths import pen_paths
from ownhand.render.pen import Pen
from ownhand.render.raster import rasterise

MAX_PIXELS = 100_000_000
MAX_SIDE = 200_000
_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_INDEXED = 3


def write(sheets: Iterable[Sheet], pen: Pen) -> Iterator[bytes]:
    sheet, scale = stacked(list(sheets)), pen.dpi / 25.4
    width, height = (max(1, round(side * scale)) for side in (sheet.width, sheet.height))
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise LimitError(
            f"the PNG would be {width:,} by {height:,} pixels, past the limit of {MAX_PIXELS:,} in all"
            f" and {MAX_SIDE:,} a side; lower the dpi or choose PDF"
        )
    cubics, weights = pen_paths(sheet)
    radii = weights * (pen.width_for(sheet.x_height) * scale / 2)
    # A row starts with its filter's number, which is 0 for none, so the picture is drawn one column to the right.
    rows = rasterise(cubics.xy * scale + np.array([1, 0]), cubics.bounds, radii, width + 1, height)
    rows[:, 0] = 0
    packer = zlib.compressobj(strategy=zlib.Z_RLE)
    per_metre = round(1000 * scale)
    chunks = [
        (b"IHDR", struct.pack(">IIBBxxx", width, height, 8, _INDEXED)),
        *_palette(pen),
        (b"pHYs", struct.pack(">IIB", per_metre, per_metre, 1)),  # so that it prints at true size
        (b"IDAT", packer.compress(rows.data) + packer.flush()),
        (b"IEND", b""),
    ]
    yield _SIGNATURE + b"".join(_chunk(kind + data) for kind, data in chunks)


def _palette(pen: Pen) -> list[tuple[bytes, bytes]]:
    clear = pen.background == "transparent"
    ink, paper = (list(bytes.fromhex(color[1:])) for color in (pen.color, pen.paper or "#ffffff"))
    shades = np.linspace(ink, ink if clear else paper, 256).round().astype(np.uint8)
    return [(b"PLTE", shades.tobytes()), *[(b"tRNS", bytes(range(255, -1, -1)))] * clear]


def _chunk(named: bytes) -> bytes:
    return struct.pack(">I", len(named) - 4) + named + struct.pack(">I", zlib.crc32(named))
