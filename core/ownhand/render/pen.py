"""The pen that draws a picture, and the settings of the formats that need any."""

import re
from dataclasses import dataclass

from ownhand.errors import OwnhandError
from ownhand.layout.page import check_range

COLORS = {
    "black": "#000000",
    "blue-black": "#16204a",
    "blue": "#1c3aa9",
    "red": "#c0182a",
    "green": "#17663a",
    "purple": "#5b2a86",
    "brown": "#5c3a21",
    "gray": "#555555",
    "grey": "#555555",
    "white": "#ffffff",
    "ivory": "#fffdf3",
}
WIDTH_IN_X_HEIGHTS = 0.135


@dataclass(frozen=True, slots=True)
class Pen:
    """Colours are a name in `COLORS`, `#rgb` or `#rrggbb`, and are kept as `#rrggbb`."""

    color: str = "blue-black"
    width: float | None = None
    """Millimetres. By default it follows the writing's size: 0.4 at an x-height of 3."""
    background: str | None = None
    """A colour or "transparent". By default a PNG is white and the rest have none."""
    dpi: float = 200.0
    """For PNG."""
    speed: float = 1.0
    """For animated SVG: times the speed of the hand."""
    pen_up: str = "G0 Z3"
    """For G-code: the lines that lift the pen."""
    pen_down: str = "G1 Z0 F1000"
    feed: float = 2000.0
    """For G-code: millimetres a minute while the pen is down."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "color", _hex(self.color))
        if self.background not in (None, "transparent"):
            object.__setattr__(self, "background", _hex(self.background))
        check_range("the pen's width", self.width, 0.02, 50, "mm")
        check_range("dpi", self.dpi, 10, 2400)
        check_range("the animation's speed", self.speed, 0.01, 1000)
        check_range("the feed", self.feed, 1, 100_000, "mm a minute")
        for name, lines in (("pen-up", self.pen_up), ("pen-down", self.pen_down)):
            if not lines.strip() or not re.fullmatch(r"[ -~\n]{1,200}", lines):
                raise OwnhandError(f"the {name} G-code must be 1 to 200 characters of printable ASCII")

    def width_for(self, x_height: float) -> float:
        return self.width or round(WIDTH_IN_X_HEIGHTS * x_height, 2)

    @property
    def paper(self) -> str | None:
        """The colour to fill the sheet with, if any."""
        return None if self.background == "transparent" else self.background


def _hex(color: str) -> str:
    name = color.strip().lower()
    digits = COLORS.get(name, name).removeprefix("#")
    if not re.fullmatch(r"[0-9a-f]{3}|[0-9a-f]{6}", digits):
        raise OwnhandError(f"there is no colour {color[:40]!r}; give #rrggbb or one of {', '.join(COLORS)}")
    return "#" + (digits if len(digits) == 6 else "".join(digit * 2 for digit in digits))
