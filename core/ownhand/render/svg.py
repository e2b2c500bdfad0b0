"""SVG at true size: single lines for plotters, ink of varying width, and the writing as it happens."""

from collections.abc import Iterable, Iterator

import numpy as np

from ownhand.arrays import Floats
from ownhand.layout.document import Sheet, stacked
from ownhand.motion import Motion, animate
from ownhand.render.paths import centre_lines, inked_lines
from ownhand.render.pen import Pen
from ownhand.render.text import numbers, xml_text

KEY_FRAME_MS = 30.0


def write_lines(sheets: Iterable[Sheet], pen: Pen) -> Iterator[bytes]:
    """One unfilled path for each stroke, in writing order."""
    sheet = stacked(list(sheets))
    yield _document(sheet, pen, pen.width_for(sheet.x_height), map(_path, centre_lines(sheet)))


def write_ink(sheets: Iterable[Sheet], pen: Pen) -> Iterator[bytes]:
    sheet = stacked(list(sheets))
    lines, width = inked_lines(sheet, pen.width_for(sheet.x_height))
    yield _document(sheet, pen, width, (_path(*edges) for edges in lines))


def write_animated(sheets: Iterable[Sheet], pen: Pen) -> Iterator[bytes]:
    """Strokes appear at the pace of `t`, by SMIL, so it plays in an <img>. A still viewer shows the finished ink."""
    sheet = stacked(list(sheets))
    ink = sheet.ink
    t = ink.t
    if t is None or not (np.diff(t) >= 0).all() or not len(t) or not t[-1] > t[0]:
        t = animate(ink, Motion(), sheet.x_height).t
    assert t is not None
    t = (t - t[:1]) / pen.speed
    along = np.append(0, np.cumsum(np.hypot(*np.diff(ink.xy, axis=0).T)))
    timed = zip(centre_lines(sheet), ink.spans, strict=True)
    paths = (_animated_path(line, t[span], along[span] - along[span.start]) for line, span in timed)
    yield _document(sheet, pen, pen.width_for(sheet.x_height), paths)


def _document(sheet: Sheet, pen: Pen, width: float, paths: Iterable[bytes]) -> bytes:
    across, down = round(sheet.width, 2), round(sheet.height, 2)
    # The paper is a style, not a rectangle, which a plotter would draw.
    paper = f' style="background-color:{pen.paper}"' if pen.paper else ""
    title = f"<title>{xml_text(sheet.ink.text)}</title>\n" if sheet.ink.text else ""
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{across}mm" height="{down}mm" viewBox="0 0 {across} {down}"'
        f'{paper}>\n{title}<g fill="none" stroke="{pen.color}" stroke-width="{width}"'
        ' stroke-linecap="round" stroke-linejoin="round">\n'
    )
    return b"".join([head.encode(), *paths, b"</g>\n</svg>\n"])


def _commands(line: Floats) -> bytes:
    return b"M%bC%b" % (numbers(line[0])[1:-1], numbers(line[1:])[2:-2].replace(b"],[", b" "))


def _path(*lines: Floats) -> bytes:
    return b'<path d="%b"/>\n' % b"".join(map(_commands, lines))


def _animated_path(line: Floats, t: Floats, along: Floats) -> bytes:
    hidden = b'<set attributeName="visibility" to="hidden" dur="%.3fs"/>' % (t[0] / 1000) if t[0] >= 1 else b""
    duration, drawn = t[-1] - t[0], b""
    if duration >= 1 and along[-1] > 0:
        frames = np.linspace(t[0], t[-1], int(min(duration / KEY_FRAME_MS, len(t))) + 2)
        dashes = numbers(np.interp(frames, t, 1000 * along / along[-1]).astype(np.int32))[1:-1]
        drawn = b'<animate attributeName="stroke-dasharray" begin="%.3fs" dur="%.3fs" values="%b 2000"/>' % (
            t[0] / 1000,
            duration / 1000,
            dashes.replace(b",", b" 2000;"),
        )
    return b'<path pathLength="1000" d="%b">%b%b</path>\n' % (_commands(line), hidden, drawn)
