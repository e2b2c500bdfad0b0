"""Redraw the README's picture and the gallery, after the built-in styles change."""

from pathlib import Path

from ownhand import Controls, Page, Pen, compose, encode, load_style
from ownhand.style import builtin_names

FOLDER = Path(__file__).parents[1] / "docs" / "pictures"
GREETING = "Nobody held a pen for this. Write for a few minutes, and Ownhand will write anything in your own hand."
SPECIMEN = "The quick brown fox jumps over the lazy dog.\nZoë’s café, 27 March: £48.50 & €1,396!"


def draw(name: str, text: str, style: str | None, dpi: float) -> None:
    page = Page.named("215", margins=(3, 4, 3, 4))
    document = compose(text, load_style(style), 3, Controls(x_height=2.2), page)
    (FOLDER / f"{name}.png").write_bytes(encode(document, "png", Pen(dpi=dpi)))


if __name__ == "__main__":
    draw("greeting", GREETING, None, 170)
    for style in builtin_names():
        draw(style, SPECIMEN, style, 130)
