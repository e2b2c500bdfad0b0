"""An analysis as a picture: each code drawn and named on the ink, over the speed and its Beta fit."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ownhand.arrays import Floats
from ownhand.errors import OwnhandError
from ownhand.perception.codes import Code

if TYPE_CHECKING:
    from ownhand.perception.analysis import Analysis

_PALETTE = ("1f4e9c", "5f6b73", "c77700", "7a4a21", "d1352b", "138a7e", "3f8f1f", "b5338a", "1790d0", "6a3fc4")
COLOURS = {code.label: f"#{_PALETTE[code]}" for code in Code}
NAMED = 12
"""Up to this many codes are named beside the ink. More are numbered on it and named below."""
_MARGIN, _INK_HEIGHT, _PLOT_HEIGHT, _ROW, _COLUMN = 50, 340, 150, 18, 260


def draw_analysis(analysis: "Analysis") -> bytes:
    """SVG."""
    paths = [np.column_stack([code.x, code.y]) for code in analysis.codes]
    points = np.concatenate(paths)
    low, extent = points.min(axis=0), np.ptp(points, axis=0)
    few = len(paths) <= NAMED
    wide = 2 * _COLUMN + 0.6 * _INK_HEIGHT * min(extent[0] / (extent[1] or 1.0), 3.5) if few else 24 * len(paths)
    width = int(np.clip(wide, 900, 4000))
    room = np.array([width - 2 * (_COLUMN if few else _MARGIN), _INK_HEIGHT * (1 + len(paths) // 150)])
    scale = float((room / np.maximum(extent, 1e-6 * extent.max() or 1.0)).min())
    height = max(extent[1] * scale, few * len(paths) * _ROW)
    corner = np.array([width - extent[0] * scale, height - extent[1] * scale]) / 2 + [0, _MARGIN]

    parts, middles = [], []
    for code, path in zip(analysis.codes, paths, strict=True):
        path = (path - low) * scale + corner
        colour, along = COLOURS[code.code], np.linalg.norm(np.diff(path, axis=0, prepend=path[:1]), axis=1).cumsum()
        parts.append(_line(path, colour, 5 if few else 3))
        for x, y in (np.column_stack([code.anchor_x, code.anchor_y]) - low) * scale + corner:
            parts.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{3 if few else 1.5}" fill="#fff" stroke="{colour}"/>')
        middles.append([np.interp(0.45 * along[-1], along, column) for column in path.T])
    names = [f"{n}. {code.code}, {code.direction}" for n, code in enumerate(analysis.codes, 1)]
    colours = [COLOURS[code.code] for code in analysis.codes]
    top = height + 2 * _MARGIN
    if few:
        parts += _beside(names, colours, np.array(middles), width, height)
    else:
        columns = (width - _MARGIN) // _COLUMN
        rows = -(-len(names) // columns)
        for i, (name, colour) in enumerate(zip(names, colours, strict=True)):
            parts.append(_text(_MARGIN + i // rows * _COLUMN, top + i % rows * _ROW, name, colour, size=12))
        top += rows * _ROW + _ROW
    for number, ((x, y), colour) in enumerate(zip(middles, colours, strict=True), 1):
        parts.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{10 if few else 7}" fill="{colour}" stroke="#fff"/>')
        parts.append(_text(x, y + (4 if few else 3), str(number), "#fff", "middle", 12 if few else 8))
    parts += _speed_plot(analysis, top, width)
    size = f'width="{width}" height="{(bottom := round(top + _PLOT_HEIGHT + 1.5 * _MARGIN))}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {bottom}" stroke-linecap="round"'
        ' stroke-linejoin="round" font-family="DejaVu Sans, Liberation Sans, Helvetica, Arial, sans-serif">'
        f'<title>Perceptual codes</title><rect {size} fill="#fff"/>{"".join(parts)}</svg>\n'
    ).encode()


def as_png(svg: bytes) -> bytes:
    import resvg_py

    head = svg[: svg.index(b"<title>")].decode()
    if resvg_py.svg_to_bytes(f"{head}{_text(9, 20, 'code', '#000')}</svg>") == resvg_py.svg_to_bytes(f"{head}</svg>"):
        raise OwnhandError("a PNG of the codes needs a font such as DejaVu Sans to name them; choose SVG")
    return bytes(resvg_py.svg_to_bytes(svg.decode()))


def _beside(names: list[str], colours: list[str], middles: Floats, width: int, height: float) -> Iterator[str]:
    """Each name in the nearer margin, as level with its code as the others allow, with a line to it."""
    right = middles[:, 0] > width / 2
    for side, x, anchor in ((~right, _COLUMN - 25, "end"), (right, width - _COLUMN + 25, "start")):
        own = sorted(np.flatnonzero(side), key=lambda i: middles[i, 1])
        y = 0.0
        for rank, i in enumerate(own):
            y = max(min(middles[i, 1], _MARGIN + height - (len(own) - rank - 1) * _ROW), y + _ROW)
            yield _line(np.array([middles[i], [x + (6 if anchor == "end" else -6), y]]), colours[i], 0.5)
            yield _text(x, y + 4, names[i], colours[i], anchor, 12)


def _speed_plot(analysis: "Analysis", top: float, width: int) -> Iterator[str]:
    from ownhand.perception.beta import impulse
    from ownhand.perception.elliptic import arc_lengths, draw_arcs

    end = max(analysis.velocity[-1].t[-1], 1.0)
    peak = max(max(path.speed + path.fitted) for path in analysis.velocity) or 1.0
    base = top + _PLOT_HEIGHT

    def placed(t: Floats | list[float], speed: Floats | list[float]) -> Floats:
        shares = np.column_stack([t, speed]) / [end, peak]
        return shares.clip(0, 1) * [width - 2 * _MARGIN, -_PLOT_HEIGHT] + [_MARGIN, base]

    lengths = arc_lengths(draw_arcs(np.array([[s.a, s.b, s.x0, s.y0, s.theta] for s in analysis.strokes])))[:, -1]
    for code in analysis.codes:
        for i in range(code.first_stroke, code.first_stroke + code.stroke_count):
            stroke = analysis.strokes[i]
            t = np.linspace(stroke.t0, stroke.t1, 24)
            speed = impulse(t, stroke.t0, stroke.t1, stroke.p, stroke.q, 1000 * lengths[i])
            yield _line(placed(t, speed), COLOURS[code.code], 1, f'fill="{COLOURS[code.code]}" fill-opacity=".18"')
    for path in analysis.velocity:
        yield _line(placed(path.t, path.speed), "#111", 1.8)
        yield _line(placed(path.t, path.fitted), "#e0502a", 1.4, 'fill="none" stroke-dasharray="5 4"')
    yield _line(np.array([[_MARGIN, top], [_MARGIN, base], [width - _MARGIN, base]]), "#888", 1)
    yield _text(_MARGIN + 6, top - 6, f"{peak:.4g} mm/s", "#555")
    yield _text(_MARGIN, base + _ROW, "0", "#555")
    yield _text(width - _MARGIN, base + _ROW, f"{end:.0f} ms", "#555", "end")
    key = f"Speed (black), each stroke's Beta impulse, and their sum (dashed): {analysis.velocity_snr:.0f} dB"
    yield _text(width / 2, base + 2 * _ROW, key, "#333", "middle")


def _line(points: Floats, colour: str, weight: float, more: str = 'fill="none"') -> str:
    steps = " ".join(f"{x:.1f},{y:.1f}" for x, y in [*points.tolist(), points[-1]])
    return f'<polyline points="{steps}" stroke="{colour}" stroke-width="{weight}" {more}/>'


def _text(x: float, y: float, text: str, colour: str, anchor: str = "start", size: int = 13) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" fill="{colour}" text-anchor="{anchor}" font-size="{size}">{text}</text>'
