"""Xournal++ and Xournal notebooks: an ink for each page."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element

import numpy as np

from ownhand.arrays import Floats
from ownhand.errors import InkError, LimitError, OwnhandError, located
from ownhand.formats.packing import ZIP, Archive, each, number, parse_xml
from ownhand.ink import MAX_POINTS, Ink, Stroke
from ownhand.layout.document import Sheet, on_paper
from ownhand.render.pen import Pen
from ownhand.render.text import numbers

MM_PER_POINT = 25.4 / 72
WHITED_OUT = 0.9
"""The share of a stroke that later white-out must cover for it to count as gone."""


def read(data: bytes) -> Iterator[Ink | OwnhandError]:
    """Pen strokes only: no highlighter, white-out, text or image. `data` is XML, or the zip that holds it."""
    root = parse_xml(Archive(data).read("content.xml") if data.startswith(ZIP) else data)
    if root.tag not in ("xournal", "MrWriter"):
        raise InkError("this is not a Xournal++ notebook")
    return each("page", root.findall("page"), _page)


def _page(page: Element) -> Ink:
    strokes: list[Stroke] = []
    erasers: list[tuple[int, Floats, float]] = []
    firmest = 1.0
    for place, element in enumerate(page.iter("stroke"), 1):
        tool = element.get("tool", "pen")
        if tool == "highlighter":
            continue
        with located(f"stroke {place}"):
            values, widths = _numbers(element.text or ""), _numbers(element.get("width", "1"))
            if len(values) % 2:
                raise InkError("its last point has an x but no y")
        xy = values.reshape(-1, 2) * MM_PER_POINT
        if not len(xy):
            continue
        if tool == "eraser":
            erasers.append((len(strokes), xy, float(widths[:1].sum()) * MM_PER_POINT / 2))
            continue
        p = None
        if len(widths) > 1 and widths[0] > 0:
            # After the nominal width comes that of each segment, so the last point has none of its own.
            p = np.maximum(widths[np.minimum(np.arange(len(xy)) + 1, len(widths) - 1)] / widths[0], 0)
            firmest = max(firmest, p.max())
        strokes.append(Stroke(xy[:, 0], xy[:, 1], p=p))
    ink = Ink.from_strokes(s if s.p is None else s._replace(p=np.divide(s.p, firmest)) for s in strokes)
    if erasers and strokes:
        ink = _without_whited_out(ink, erasers)
    return on_paper(ink, *(round(number(page, side) * MM_PER_POINT, 2) for side in ("width", "height")))


def _numbers(text: str) -> Floats:
    words = text.split(maxsplit=2 * MAX_POINTS)
    if len(words) > 2 * MAX_POINTS:
        raise LimitError(f"it has more than {MAX_POINTS:,} points")
    try:
        values = np.array(words, np.float64)
    except ValueError:
        raise InkError("it has a value that is not a number") from None
    if not (np.abs(values) < 1e9).all():
        raise InkError("it has a value that is NaN or far off the page")
    return values


def _without_whited_out(ink: Ink, erasers: list[tuple[int, Floats, float]]) -> Ink:
    """Each eraser is how many strokes came before it, its path and its radius."""
    from scipy.spatial import KDTree

    dabs = []
    for before, xy, radius in erasers:
        along = np.append(0, np.cumsum(np.hypot(*np.diff(xy, axis=0).T)))
        at = np.linspace(0, along[-1], int(min(along[-1] / 0.3, 20 * len(xy))) + 1)
        dabs.append(
            np.column_stack([*(np.interp(at, along, c) for c in xy.T), np.tile([before, radius], (len(at), 1))])
        )
    white = np.concatenate(dabs)
    distance, nearest = KDTree(white[:, :2]).query(ink.xy)
    sizes = np.diff(ink.bounds)
    covered = (distance <= white[nearest, 3]) & (np.repeat(np.arange(len(sizes)), sizes) < white[nearest, 2])
    return ink.take(np.flatnonzero(np.add.reduceat(covered, ink.bounds[:-1], dtype=np.int64) < WHITED_OUT * sizes))


def write(sheets: Iterable[Sheet], pen: Pen) -> Iterator[bytes]:
    packer = zlib.compressobj(3, wbits=31)
    yield packer.compress(b'<?xml version="1.0" standalone="no"?>\n<xournal creator="Ownhand" fileversion="4">\n')
    for sheet in sheets:
        yield packer.compress(_written_page(sheet, pen))
    yield packer.compress(b"</xournal>\n") + packer.flush()


def _written_page(sheet: Sheet, pen: Pen) -> bytes:
    ink = replace(sheet.ink, xy=(sheet.ink.xy / MM_PER_POINT).round(3))
    nominal = pen.width_for(sheet.x_height) / MM_PER_POINT
    pressed = ink.p is not None and bool((ink.p > 0).any())
    if ink.p is not None and pressed:
        nominal /= max(float(np.median(ink.p[ink.p > 0])), 0.05)
    parts = [
        f'<page width="{sheet.width / MM_PER_POINT:.3f}" height="{sheet.height / MM_PER_POINT:.3f}">\n'
        f'<background type="solid" color="{pen.paper or "#ffffff"}ff" style="plain"/>\n<layer>\n'.encode()
    ]
    for span in ink.spans:
        xy = ink.xy[span]
        if len(xy) == 1:
            xy = xy.repeat(2, axis=0)  # Xournal++ drops a stroke of one point
        widths = np.array([pen.width_for(sheet.x_height) / MM_PER_POINT])
        if ink.p is not None and pressed and not np.isnan(ink.p[span.start]):
            widths = nominal * np.append(1, np.maximum(ink.p[span][: len(xy) - 1], 0.01))
        line = b'<stroke tool="pen" color="%bff" width="%b">%b</stroke>\n'
        parts.append(line % (pen.color.encode(), numbers(widths.round(3))[1:-1], numbers(xy.ravel())[1:-1]))
    return b"".join(parts).replace(b",", b" ") + b"</layer>\n</page>\n"
