"""Cut one long written line into lines of a given width, and those into pages."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ownhand.arrays import Floats, Ints
from ownhand.ink import Ink

INDENT = 0.8
"""x-heights for each space at the start of a line. A tab is four spaces."""
LEAST_PITCH = 2.7
"""x-heights from baseline to baseline, even in a hand with short ascenders."""
LEAST_DESCENT = 1.0
"""x-heights kept below each line, though a text such as an address has hardly a descender."""

_NO_BREAK = "\xa0\u2007\u202f"
_TWO_LETTERS = r"(?:[^\W\d][\u0300-\u036f]*){2}"
# A run with no space to break at, ending early after a dash between letters.
_WORD = re.compile(rf"[\S{_NO_BREAK}]*?{_TWO_LETTERS}[-–—](?={_TWO_LETTERS})|[\S{_NO_BREAK}]+")
LINE_END = re.compile("\r\n|[\n\r\v\f\x85\u2028\u2029]")


class Run(NamedTuple):
    """Characters from `start` up to `end` that stay together, with their ink's edges in the long line."""

    start: int
    end: int
    left: float
    top: float
    right: float
    bottom: float
    drop: int = 0
    """Line ends in the text just before it."""
    new_page: bool = False
    indent: float = 0.0

    @property
    def width(self) -> float:
        return self.indent + self.right - self.left


class Words:
    """The measured words of a written text. Lengths are those of the ink, before any shrinking."""

    def __init__(self, ink: Ink, owner: Ints, x_height: float) -> None:
        """`owner` is the index in the text of each point's character."""
        self._boxes = _character_boxes(ink, owner)
        spans = [match.span() for match in _WORD.finditer(ink.text)]
        edges = np.minimum.reduceat(self._boxes, [start for start, _ in spans]) * np.array([1, 1, -1, -1])
        self.runs: list[Run] = []
        for (start, end), (left, top, right, bottom) in zip(spans, edges.tolist(), strict=True):
            if left == np.inf:
                continue
            gap = ink.text[self.runs[-1].end if self.runs else 0 : start]
            if gap == " " and self.runs:
                self.runs.append(Run(start, end, left, top, right, bottom))
                continue
            *ends, lead = LINE_END.split(gap)
            indent = INDENT * x_height * len(lead.expandtabs(4)) if ends or not self.runs else 0.0
            self.runs.append(Run(start, end, left, top, right, bottom, len(ends), "\f" in gap, indent))
        # Nearly the tallest and the deepest words: a rare flourish may reach into the next line, as real ones do.
        rank = len(self.runs) // 10
        self.ascent = -sorted(run.top for run in self.runs)[rank]
        descent = max(sorted(run.bottom for run in self.runs)[-1 - rank], LEAST_DESCENT * x_height)
        self.pitch = max(LEAST_PITCH * x_height, self.ascent + descent + 0.15 * x_height)

    def lines(self, width: float, break_words: bool) -> list[Run]:
        """Fill each line in turn. A line is wider than `width` only where a word, or a letter, is."""
        lines: list[Run] = []
        for word in self.runs:
            if word.indent and word.width > width:
                word = word._replace(indent=max(0.0, width - (word.right - word.left)) * 0.999)
            for run in self._letters(word) if break_words and word.width > width else (word,):
                if lines and not run.drop:
                    line = lines[-1]
                    left, right = min(line.left, run.left), max(line.right, run.right)
                    if line.indent + right - left <= width:
                        top, bottom = min(line.top, run.top), max(line.bottom, run.bottom)
                        lines[-1] = Run(line.start, run.end, left, top, right, bottom, *line[6:])
                        continue
                lines.append(run)
        return lines

    def _letters(self, word: Run) -> Iterator[Run]:
        starts = [i for i in range(word.start, word.end) if self._boxes[i, 0] < np.inf]
        for start, end in zip(starts, [*starts[1:], word.end], strict=True):
            left, top, right, bottom = self._boxes[start].tolist()
            letter = Run(start, end, left, top, -right, -bottom)
            first = start == starts[0]
            yield letter._replace(start=word.start, drop=word.drop, new_page=word.new_page) if first else letter


def baselines(lines: list[Run], height: float, pitch: float, ascent: float, ruled: bool) -> list[tuple[int, float]]:
    """Each line's page, and its baseline below the top of the box. Ink passes `height` only if a line alone does.

    On `ruled` paper, baselines keep to multiples of the pitch.
    """
    placed: list[tuple[int, float]] = []
    page, baseline = 0, 0.0
    for line in lines:
        highest = -line.top
        if ruled:
            highest = first = pitch * max(1.0, float(np.ceil(highest / pitch)))
        else:
            first = max(highest, min(ascent, height - line.bottom))
        baseline = max(baseline + pitch * max(line.drop, 1), highest) if placed else first + pitch * line.drop
        if baseline + line.bottom > height or line.new_page:
            page, baseline = page + bool(placed), first
        placed.append((page, baseline))
    return placed


def _character_boxes(ink: Ink, owner: Ints) -> Floats:
    """(characters, 4): left, top, and minus right and bottom, so that one minimum joins boxes. Infinite for no ink."""
    starts = np.append(0, np.flatnonzero(owner[1:] != owner[:-1]) + 1)
    runs = np.hstack([np.minimum.reduceat(ink.xy, starts), -np.maximum.reduceat(ink.xy, starts)])
    boxes = np.full((len(ink.text), 4), np.inf)
    np.minimum.at(boxes, owner[starts], runs)
    return boxes
