"""Ink that has its place on paper."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ownhand.arrays import Floats
from ownhand.ink import Ink
from ownhand.layout.page import LONGEST_SIDE

USUAL_X_HEIGHT = 3.0
BORDER = 3.0
"""Millimetres of paper round ink that comes with none."""
LARGEST_DRAWING = 420.0
"""Millimetres: A3. Ink that is larger, and all in long strokes, is in a tablet's own units."""
PAGE_TURN_MS = 1000.0


class Sheet(NamedTuple):
    """One piece of paper. The ink is in millimetres from its top left corner."""

    ink: Ink
    width: float
    height: float
    x_height: float = USUAL_X_HEIGHT


@dataclass(frozen=True, slots=True)
class Document:
    """Written pages of one size. Their texts, joined, are the text that was asked for."""

    pages: tuple[Ink, ...]
    width: float
    height: float
    borrowed: str = ""
    """The characters that came from the population, not from the person."""
    x_height: float = USUAL_X_HEIGHT
    """As written, after any shrinking."""

    @property
    def sheets(self) -> list[Sheet]:
        return [Sheet(ink, self.width, self.height, self.x_height) for ink in self.pages]


@dataclass(frozen=True, slots=True, eq=False)
class OnPaper(Ink):
    """Ink from a file that says what sheet it lies on."""

    width: float = 0.0
    height: float = 0.0
    x_height: float = USUAL_X_HEIGHT


def on_paper(ink: Ink, width: object, height: object, x_height: object = USUAL_X_HEIGHT) -> Ink:
    """The ink with its sheet, if those are a sheet's measures and no ink would be cut off; otherwise as it was."""
    given = (width, height, x_height)
    sizes = [float(size) for size in given if isinstance(size, int | float) and 0.3 <= size <= 100 * LONGEST_SIDE]
    if len(sizes) < len(given) or not ((ink.xy >= 0) & (ink.xy <= sizes[:2])).all():
        return ink
    return OnPaper(ink.xy, ink.bounds, ink.text, ink.t, ink.p, ink.char, *sizes)


def stroke_boxes(ink: Ink) -> tuple[Floats, Floats]:
    """Each stroke's top left and bottom right corners, both (strokes, 2)."""
    return np.minimum.reduceat(ink.xy, ink.bounds[:-1]), np.maximum.reduceat(ink.xy, ink.bounds[:-1])


def sheet_around(ink: Ink) -> Sheet:
    """A sheet that just holds the ink. Ink that is plainly not in millimetres is brought to the size of writing."""
    if not ink.stroke_count:
        return Sheet(ink, 2 * BORDER, 2 * BORDER)
    low, high = stroke_boxes(ink)
    xy = ink.xy - low.min(axis=0)
    extent = high.max(axis=0) - low.min(axis=0)
    stroke = float(np.quantile((high - low).max(axis=1), 0.75))
    scale = 1.0
    if (stroke > 150 and extent.max() > LARGEST_DRAWING) or (stroke > 1e-9 and extent.max() < 1 and len(xy) > 30):
        scale = 10 / stroke
    width, height = (extent * scale + 2 * BORDER).round(2).tolist()
    return Sheet(replace(ink, xy=xy * scale + BORDER), width, height)


def stacked(sheets: Sequence[Sheet]) -> Sheet:
    """The sheets one below another as one, for a format that has no pages."""
    if len(sheets) == 1:
        return sheets[0]
    inks, top, clock, written = [], 0.0, 0.0, 0
    for number, sheet in enumerate(sheets, 1):
        ink = sheet.ink
        text = ink.text if number == len(sheets) or ink.text[-1:].isspace() else ink.text + "\n"
        t = None
        if ink.t is not None and np.isfinite(ink.t).any():
            t = ink.t - np.nanmin(ink.t) + clock
            clock = np.nanmax(t) + PAGE_TURN_MS
        char = None if ink.char is None else np.where(ink.char < 0, -1, ink.char + written).astype(np.int32)
        inks.append(Ink(ink.xy + np.array([0, top]), ink.bounds, text, t, ink.p, char))
        top, written = top + sheet.height, written + len(text)

    def joined(name: str, blank: float) -> np.ndarray | None:
        columns = [(getattr(ink, name), len(ink.xy)) for ink in inks]
        if all(column is None for column, _ in columns):
            return None
        return np.concatenate([np.full(size, blank) if column is None else column for column, size in columns])

    bounds = np.cumsum(np.concatenate([[0], *(np.diff(ink.bounds) for ink in inks)]))
    text = "".join(ink.text for ink in inks)
    xy = np.concatenate([ink.xy for ink in inks])
    ink = Ink(xy, bounds, text if text.strip() else "", joined("t", np.nan), joined("p", np.nan))
    char = joined("char", -1)
    ink = replace(ink, char=None if char is None else char.astype(np.int32))
    return Sheet(ink, max(sheet.width for sheet in sheets), top, min(sheet.x_height for sheet in sheets))
