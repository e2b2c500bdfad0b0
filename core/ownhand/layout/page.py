"""The paper, and how text is set on it."""

import re
from dataclasses import dataclass
from typing import Any, Self

from ownhand.errors import OwnhandError

PAPERS = {
    "a3": (297.0, 420.0),
    "a4": (210.0, 297.0),
    "a5": (148.0, 210.0),
    "a6": (105.0, 148.0),
    "a7": (74.0, 105.0),
    "letter": (215.9, 279.4),
    "legal": (215.9, 355.6),
    "half-letter": (139.7, 215.9),
    "card": (177.8, 127.0),
    "postcard": (152.4, 101.6),
    "index-card": (127.0, 76.2),
    "business-card": (85.0, 55.0),
    "dl": (220.0, 110.0),
    "c5": (229.0, 162.0),
    "c6": (162.0, 114.0),
    "no10": (241.3, 104.8),
}
"""Width and height in millimetres. Cards and envelopes lie on their long side, as they are written on."""
ALIGNS = ("left", "center", "right", "justify")
VALIGNS = ("top", "middle", "bottom")
LONGEST_SIDE = 5000.0


def check_range(name: str, value: float | None, low: float, high: float, unit: str = "") -> None:
    """Refuse a setting that is given and is out of range or NaN."""
    if value is not None and not low <= value <= high:
        raise OwnhandError(f"{name} must be from {low:g} to {high:g} {unit}".rstrip() + f", not {value:g}")


@dataclass(frozen=True, slots=True)
class Page:
    """Lengths are in millimetres.

    >>> Page.named("a6", landscape=True, margins=(10,)).box
    (10, 10, 128.0, 85.0)
    """

    width: float = 210.0
    height: float | None = 297.0
    """None is one sheet as long as the text needs."""
    margins: tuple[float, ...] = ()
    """As in CSS: all; vertical and horizontal; or top, right, bottom and left. By default, to suit the paper."""
    align: str = "left"
    valign: str = "top"
    line_spacing: float = 1.0
    """Times the distance between baselines that suits the hand."""
    line_height: float | None = None
    """For ruled paper: baselines lie at multiples of this below the top margin, whatever `line_spacing` is."""
    fit: bool = False
    """Shrink the writing until it fits one page."""
    wrap: bool = True
    """False keeps each line whole, as for an address, and shrinks the writing if one is too wide."""

    def __post_init__(self) -> None:
        check_range("the page's width", self.width, 5, LONGEST_SIDE, "mm")
        check_range("the page's height", self.height, 5, LONGEST_SIDE, "mm")
        check_range("line spacing", self.line_spacing, 0.5, 10)
        check_range("line height", self.line_height, 2, 1000, "mm")
        if len(self.margins) not in (0, 1, 2, 4):
            raise OwnhandError("give one margin, two (vertical, horizontal) or four (top, right, bottom, left)")
        for margin in self.margins:
            check_range("a margin", margin, 0, LONGEST_SIDE, "mm")
        for name, value, choices in (("align", self.align, ALIGNS), ("valign", self.valign, VALIGNS)):
            if value not in choices:
                raise OwnhandError(f"{name} must be one of {', '.join(choices)}, not {value[:40]!r}")
        if min(self.box[2:]) < 1:
            raise OwnhandError("the margins leave no room on the page")

    @classmethod
    def named(cls, paper: str, landscape: bool = False, **settings: Any) -> Self:
        """A page from a name in `PAPERS`, a size such as "120x80", or a width alone such as "120"."""
        name = paper.strip().lower()
        size = re.fullmatch(r"(\d{1,9}(?:\.\d+)?)(?: *[x×] *(\d{1,9}(?:\.\d+)?))? *(?:mm)?", name)
        height: float | None
        if name in PAPERS:
            width, height = PAPERS[name]
        elif size:
            width, height = float(size[1]), float(size[2]) if size[2] else None
        else:
            raise OwnhandError(f"there is no paper {paper[:40]!r}; give WIDTHxHEIGHT in mm, or {', '.join(PAPERS)}")
        if landscape and height is not None and height > width:
            width, height = height, width
        return cls(width, height, **settings)

    @property
    def edges(self) -> tuple[float, ...]:
        """The top, right, bottom and left margins."""
        margins = tuple(self.margins) or (min(20.0, round(min(self.width, self.height or self.width) / 10)),)
        return margins * (4 // len(margins))

    @property
    def box(self) -> tuple[float, float, float, float]:
        """The left, top, width and height of the room for text."""
        top, right, bottom, left = self.edges
        return left, top, self.width - left - right, (self.height or float("inf")) - top - bottom


def default_page(text: str, format: str) -> Page | None:
    """The page for a caller who names none: A4 for a PDF, A4's width for prose, else a sheet that fits the lines."""
    if format == "pdf":
        return Page()
    return Page(height=None) if max(map(len, text.splitlines()), default=0) > 120 else None
