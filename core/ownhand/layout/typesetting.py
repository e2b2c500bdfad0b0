"""Set a written line on pages: choose its size, break it, and move each character's ink to its place."""

import random
import re
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ownhand.arrays import Floats, Ints
from ownhand.errors import LimitError, TextError
from ownhand.ink import Ink
from ownhand.layout.breaking import Run, Words, baselines
from ownhand.layout.document import Document
from ownhand.layout.page import Page
from ownhand.motion import Motion, animate

MAX_PAGES = 1000
SMALLEST_X_HEIGHT = 0.8
"""Millimetres. Shrinking stops here, because nobody writes smaller."""
SHRINK_BEFORE_BREAKING = 0.6
"""A word too wide for a card shrinks the writing down to this share of its size before it is broken."""
INSET = 0.12
"""x-heights kept clear inside the box, for the width of the pen."""
RAGGED_MARGIN = 0.35
"""x-heights by which the start of a line may miss the margin, as a hand's does."""
WIDEST_STRETCH = 2.0
"""x-heights that justifying may add to a gap. A line that needs more stays short."""
BORDER = 1.0
"""x-heights of paper round writing that has no page."""
_GAP = re.compile(r"(?<=\s)\S")


class _Plan(NamedTuple):
    """Lines at one size. Lengths are the unshrunk ink's, so a smaller `scale` gives a larger box."""

    scale: float
    width: float
    height: float
    lines: list[Run]
    places: list[tuple[int, float]]

    @property
    def inside(self) -> bool:
        return all(
            line.width <= self.width and baseline + line.bottom <= self.height + 1e-9
            for line, (_, baseline) in zip(self.lines, self.places, strict=True)
        )


def typeset(ink: Ink, x_height: float, page: Page | None, motion: Motion, seed: int = 0, ragged: float = 1) -> Document:
    """Pages from `ink`, which is all of its text on one line with its baseline at y = 0, and has `char`.

    With no `page`, lines end only where the text's do, on a sheet that fits them. `ragged` scales
    how far lines stray from the left margin.
    """
    if not ink.stroke_count:
        raise TextError("there is no text to write")
    owner = _owners(ink)
    words = Words(ink, owner, x_height)
    if page is None:
        lines = [line._replace(new_page=False) for line in words.lines(np.inf, break_words=False)]
        places = baselines(lines, np.inf, words.pitch, 0.0, ruled=False)
        plan = _Plan(1.0, max(line.width for line in lines), np.inf, lines, places)
        left = top = BORDER * x_height
        width, height, below = round(plan.width + 2 * left, 2), None, top
    else:
        plan = _plan(words, x_height, page)
        inset = INSET * x_height * plan.scale
        left, top = page.box[0] + inset, page.box[1] + (0 if page.line_height else inset)
        width, height, below = page.width, page.height, page.edges[2] + inset
    if plan.places[-1][0] >= MAX_PAGES:
        raise LimitError(f"the text would take {plan.places[-1][0] + 1:,} pages, and the limit is {MAX_PAGES:,}")

    starts = [0, *(line.start for line in plan.lines[1:]), len(ink.text)]
    line_of = np.repeat(np.arange(len(plan.lines), dtype=np.int32), np.diff(starts))
    across = _shifts_across(ink.text, plan, line_of, x_height, page.align if page else "left", seed, ragged)
    down = _shifts_down(plan, page)
    shifts = np.column_stack([across, down[line_of]]) * plan.scale + np.array([left, top])
    moved = replace(ink, xy=(ink.xy * plan.scale + shifts.take(owner, axis=0)).round(3))
    if height is None:
        height = round(float(moved.xy[:, 1].max()) + below, 2)
    pages = [moved]
    if len(plan.lines) > 1:
        firsts = [i for i, (number, _) in enumerate(plan.places) if not i or number != plan.places[i - 1][0]]
        pages = _cut(moved, line_of[owner], [*firsts, len(plan.lines)], starts)
        pages = [_retimed(sheet, motion, x_height * plan.scale) for sheet in pages]
    return Document(tuple(pages), width, height, x_height=x_height * plan.scale)


def _owners(ink: Ink) -> Ints:
    """Each point's character. A point that has none goes with the one before it."""
    if ink.char is None or ink.char.max() < 0:
        raise TextError("the ink does not say which character each point belongs to")
    if ink.char.min() >= 0:
        return ink.char
    known = ink.char >= 0
    return ink.char[np.maximum.accumulate(np.where(known, np.arange(len(known)), known.argmax()))]


def _plan(words: Words, x_height: float, page: Page) -> _Plan:
    """The largest size, up to the one asked for, at which the text keeps to the page's rules."""

    def attempt(scale: float, break_words: bool) -> _Plan:
        inset = INSET * x_height
        width = page.box[2] / scale - 2 * inset
        height = page.box[3] / scale - (1 if page.line_height else 2) * inset
        lines = words.lines(width if page.wrap else np.inf, break_words)
        pitch = page.line_height / scale if page.line_height else words.pitch * page.line_spacing
        if page.height is None or page.fit:
            lines = [line._replace(new_page=False) for line in lines]
        return _Plan(scale, width, height, lines, baselines(lines, height, pitch, words.ascent, bool(page.line_height)))

    def fits(plan: _Plan) -> bool:
        return plan.inside and not (page.fit and plan.places[-1][0])

    shrinks = page.fit or not page.wrap
    least = min(1.0, SMALLEST_X_HEIGHT / x_height)
    for break_words, floor in ((False, max(least, SHRINK_BEFORE_BREAKING)), (True, least)) if shrinks else ((True, 1),):
        if fits(plan := attempt(1.0, break_words)):
            return plan
        if floor < 1 and fits(plan := attempt(floor, break_words)):
            too_large = 1.0
            while too_large > 1.01 * plan.scale:
                middle = attempt((plan.scale * too_large) ** 0.5, break_words)
                plan, too_large = (middle, too_large) if fits(middle) else (plan, middle.scale)
            return plan
    room = f"{page.box[2]:.4g} by {page.box[3]:.4g} mm" if page.height else f"a width of {page.box[2]:.4g} mm"
    if shrinks:
        raise TextError(f"the text does not fit in {room}, even at an x-height of {least * x_height:g} mm")
    raise TextError(f"writing with an x-height of {x_height:g} mm is too large for {room}; lower it or shrink to fit")


def _shifts_across(
    text: str, plan: _Plan, line_of: Ints, x_height: float, align: str, seed: int, ragged: float
) -> Floats:
    """How far right each character moves."""
    lines = plan.lines
    slack = np.array([plan.width - line.width for line in lines])
    shifts = np.array([line.indent - line.left for line in lines]) + slack * {"center": 0.5, "right": 1}.get(align, 0)
    if align == "left" and len(lines) > 1:
        draw = random.Random(seed).random
        shifts += np.minimum(slack, [RAGGED_MARGIN * x_height * ragged * draw() for _ in lines])
    across = shifts[line_of]
    if align == "justify":
        for line, following, spare in zip(lines, lines[1:], slack.tolist(), strict=False):
            gaps = [match.start() for match in _GAP.finditer(text, line.start + 1, line.end)]
            if gaps and not following.drop:
                steps = np.zeros(line.end - line.start)
                steps[np.array(gaps) - line.start] = min(spare / len(gaps), WIDEST_STRETCH * x_height)
                across[line.start : line.end] += steps.cumsum()
    return across


def _shifts_down(plan: _Plan, page: Page | None) -> Floats:
    """Each line's baseline below the top of the box."""
    numbers, down = (np.array(column) for column in zip(*plan.places, strict=True))
    if page is None or page.height is None or page.valign == "top":
        return down
    spare = np.full(numbers[-1] + 1, np.inf)
    np.minimum.at(spare, numbers, plan.height - down - [line.bottom for line in plan.lines])
    spare = np.maximum(spare, 0) * (0.5 if page.valign == "middle" else 1)
    if page.line_height:
        spare -= spare % (page.line_height / plan.scale)
    return down + spare[numbers]


def _cut(ink: Ink, line: Ints, firsts: list[int], starts: list[int]) -> list[Ink]:
    """An ink for each page, given each point's line, each page's first line and each line's first character."""
    changes = np.flatnonzero(line[1:] != line[:-1]) + 1
    ink = replace(ink, bounds=np.union1d(ink.bounds, changes))
    stroke_line = line[ink.bounds[:-1]]
    # A word broken across lines leaves its late strokes out of order.
    order = np.argsort(stroke_line, kind="stable")
    edges = np.searchsorted(stroke_line[order], firsts).tolist()
    pages = []
    for (first, after), (low, high) in zip(pairwise(firsts), pairwise(edges), strict=True):
        page = ink.take(order[low:high])
        assert page.char is not None
        char = np.where(page.char < 0, page.char, page.char - starts[first])
        pages.append(replace(page, text=ink.text[starts[first] : starts[after]], char=char))
    return pages


def _retimed(page: Ink, motion: Motion, x_height: float) -> Ink:
    """Time from the page's first stroke, with the pen's way back across the page between lines."""
    return page if page.t is None else replace(page, t=animate(page, motion, x_height).t)
