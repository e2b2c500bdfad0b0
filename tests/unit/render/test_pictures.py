import io
import re
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import resvg_py
from PIL import Image
from scipy.spatial import KDTree

from ownhand.errors import LimitError, OwnhandError
from ownhand.formats import encode
from ownhand.ink import Ink, Stroke
from ownhand.layout import Document
from ownhand.render import Pen

SVG = "{http://www.w3.org/2000/svg}"
TURN = np.linspace(0, 20, 300)
LOOPS = Stroke(5 + TURN + 2 * np.cos(TURN), 8 + 3 * np.sin(TURN), 10 * np.arange(300), 0.5 + 0.2 * np.cos(TURN))
CUSP = Stroke([32, 32, 32.01], [5, 15, 6], [3500, 3600, 3700], [0.9, 0.9, 0.9])
INK = Ink.from_strokes([LOOPS, CUSP, Stroke([36], [4], [4000], [0.5])], "<b> & \x07M3 S1000")
CARD = Document((INK,), 40, 20)


def picture(data):
    return np.asarray(Image.open(io.BytesIO(data)).convert("L"))


def assert_shows_the_ink(pixels, dpi):
    """Every point is dark, and nothing far from the path is."""
    x, y = (INK.xy * dpi / 25.4).astype(int).T
    assert pixels[y, x].max() < 100
    path = np.vstack([np.linspace(a, b, 200) for p in INK.paths for a, b in zip(p, [*p[1:], p[-1]], strict=True)])
    assert KDTree(path).query((np.argwhere(pixels < 128)[:, ::-1] + 0.5) * 25.4 / dpi)[0].max() < 0.4


def test_the_plotter_svg_is_one_unfilled_curve_a_stroke_at_true_size():
    root = ElementTree.fromstring(encode(CARD, "svg", Pen("#f00", 0.3, "ivory")))
    assert (root.get("width"), root.get("height"), root.get("viewBox")) == ("40mm", "20mm", "0 0 40 20")
    assert [child.tag for child in root] == [SVG + "title", SVG + "g"]
    assert root[0].text == "<b> &  M3 S1000"
    assert [root[1].get(name) for name in ("fill", "stroke", "stroke-width")] == ["none", "#ff0000", "0.3"]
    for path, points in zip(root[1], INK.paths, strict=True):
        assert re.sub(r"[^A-Za-z]", "", path.get("d")) == "MC"
        values = np.array(re.findall(r"[-\d.]+", path.get("d")), float).reshape(-1, 2)
        assert len(values) % 3 == 1 and np.ptp(values, axis=0).max() > 0
        np.testing.assert_allclose(values[[0, -1]], points[[0, -1]], atol=0.04)


def test_the_png_shows_the_ink_and_knows_its_size():
    data = encode(CARD, "png", Pen(dpi=508))
    image = Image.open(io.BytesIO(data))
    assert image.size == (800, 400) and image.info["dpi"] == pytest.approx((508, 508), abs=0.1)
    assert image.convert("RGBA").getpixel((0, 0)) == (255, 255, 255, 255)
    assert_shows_the_ink(picture(data), 508)
    clear = Image.open(io.BytesIO(encode(CARD, "png", Pen(background="transparent"))))
    assert clear.convert("RGBA").getpixel((0, 0))[3] == 0


def test_the_line_is_wider_where_the_pen_pressed_harder():
    lines = [Stroke([2, 18], [y, y], p=[p, p]) for y, p in ((3, 0.3), (8, 0.5), (13, 0.8))]
    column = picture(encode(Document((Ink.from_strokes(lines),), 20, 15), "png", Pen(width=1, dpi=1270)))[:, 500]
    assert (column < 128).reshape(3, -1).sum(axis=1) / 50 == pytest.approx([0.66, 1, 1.3], abs=0.04)


def test_a_png_past_the_limit_is_refused():
    with pytest.raises(LimitError, match="lower the dpi"):
        encode(Document((INK,), 2000, 2000), "png")
    with pytest.raises(LimitError, match="too much ink"):
        encode(Document((INK.take([0] * 50),), 40, 20), "png", Pen(width=50, dpi=2400))


@pytest.mark.parametrize(("format", "dpi", "width"), [("svg", 254, 3), ("svg", 1270, None), ("svg-ink", 508, None)])
def test_the_png_is_what_resvg_makes_of_the_svg(format, dpi, width):
    card, pen = Document((INK if format == "svg-ink" else replace(INK, p=None),), 40, 20), Pen("black", width, dpi=dpi)
    svg = encode(card, format, pen).decode()
    ours = 255.0 - picture(encode(card, "png", pen))
    theirs = 255.0 - picture(resvg_py.svg_to_bytes(svg_string=svg, dpi=dpi, background="white", skip_system_fonts=True))
    assert np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > 0.95
    assert ours.sum() == pytest.approx(theirs.sum(), rel=0.05)


@pytest.mark.parametrize("width", [0.02, 0.1, 0.25])
def test_a_line_thinner_than_a_pixel_keeps_its_weight(width):
    line = Document((Ink.from_strokes([Stroke([1, 101], [1, 4])]),), 102, 5)
    ink = 1 - picture(encode(line, "png", Pen("black", width, dpi=127))) / 255
    assert ink.sum() / 5**2 == pytest.approx(100 * width, rel=0.03)


def test_a_straight_stroke_swells_between_its_light_ends():
    bar = Stroke(np.linspace(2, 18, 31), [3] * 31, p=[0.1, *[0.5] * 29, 0.1])
    dark = picture(encode(Document((Ink.from_strokes([bar]),), 20, 6), "png", Pen(width=1, dpi=1270))) < 128
    assert dark[:, 100].sum() / 50 < 0.7 and dark[:, 500].sum() / 50 > 0.9


@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="needs poppler-utils")
def test_poppler_draws_every_page_of_the_pdf_at_true_size():
    data = encode(Document((Ink.from_strokes([]), INK), 40, 20), "pdf")
    drawn = subprocess.run(
        ["pdftoppm", "-png", "-r", "508", "-f", "2", "-"], input=data, capture_output=True, check=True
    )
    assert not drawn.stderr and b"/Image" not in data
    assert picture(drawn.stdout).shape == pytest.approx((400, 800), abs=1)
    assert_shows_the_ink(picture(drawn.stdout), 508)


def test_each_stroke_of_the_animation_is_hidden_until_its_time():
    first, second, dot = ElementTree.fromstring(encode(CARD, "svg-animated", Pen(speed=2))).iter(SVG + "path")
    assert [(step.get("begin"), step.get("dur")) for step in first] == [("0.000s", "1.495s")]
    assert [(step.get("begin"), step.get("dur")) for step in second] == [(None, "1.750s"), ("1.750s", "0.100s")]
    assert [step.get("dur") for step in dot] == ["2.000s"]
    dashes = [int(value.split()[0]) for value in first[0].get("values").split(";")]
    assert dashes == sorted(dashes) and (dashes[0], dashes[-1]) == (0, 1000)


def test_gcode_draws_the_strokes_with_y_up_and_pauses_between_pages():
    code = encode(Document((INK, INK), 40, 20), "gcode", Pen(pen_up="M5", pen_down="M3 S90\nG4 P0.1", feed=900))
    strokes, down, place = [], None, None
    for line in code.decode().splitlines():
        if move := re.fullmatch(r"G([01]) X(\S+) Y(\S+)( F900)?", line):
            assert down is (move[1] == "1")
            place = (float(move[2]), 20 - float(move[3]))
            if down:
                strokes[-1].append(place)
        elif line in ("M5", "M3 S90"):
            down = line != "M5"
            strokes += [[place]] * down
        else:
            assert line in ("G21", "G90", "G4 P0.1", "M0 (change the paper)", "M2")
    assert len(strokes) == 6 and code.count(b"M0") == 1 and not down
    np.testing.assert_allclose(strokes[3], INK.paths[0], atol=1e-3)


@pytest.mark.parametrize(
    "settings",
    [
        {"color": '"/><b'},
        {"background": "#12"},
        {"width": 0},
        {"dpi": float("nan")},
        {"pen_up": ""},
        {"pen_down": "\x18"},
    ],
)
def test_a_bad_pen_is_refused(settings):
    with pytest.raises(OwnhandError):
        Pen(**settings)
