"""A whole page and its transcript, as the transcribed lines that `learn` takes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ownhand.characters import ALPHABET, stand_in
from ownhand.errors import InkError, LimitError, TextError
from ownhand.ink import Ink

if TYPE_CHECKING:
    from ownhand.layout.matching import Word
    from ownhand.layout.readings import Reading

MAX_TRANSCRIPT = 100_000
"""Characters."""
MAX_STROKES = 10_000
"""On one page."""
LONGEST_LINE = 200
"""Characters; a longer line is given in parts."""
LEAST_TILT = np.radians(1)


def split_lines(page: Ink, transcript: str) -> list[Ink]:
    """`split_pages` for one page."""
    return split_pages([page], transcript)


def split_pages(pages: Sequence[Ink], transcript: str, left_out: Callable[[str], None] | None = None) -> list[Ink]:
    """An ink for each written line, with its words as `text` and each word's strokes together.

    The transcript's line breaks need not be the page's. Ink that is crossed out or is not in the
    transcript is dropped. A word that is not found on the page goes to `left_out`, and the line is
    given in two parts round it. A page that was written at a tilt is turned level.
    """
    from ownhand.layout.readings import best_reading

    words = _words(transcript)
    pages = [page for page in pages if page.stroke_count]
    if not pages:
        raise InkError("the ink is empty")
    if max(page.stroke_count for page in pages) > MAX_STROKES:
        raise LimitError(f"a page has more than {MAX_STROKES:,} strokes")
    reading = best_reading(pages, words)
    if left_out is not None:
        found = {index for match in reading.alignment.matches for index in match.words}
        for index in sorted(set(range(len(words))) - found):
            left_out(words[index].text)
    return _lines(pages, reading, words)


def as_lines(ink: Ink) -> list[Ink]:
    """An ink that has its own transcript: itself if it is a word or a line, and otherwise its lines."""
    if len(ink.text.split()) < 2 or not ink.stroke_count:
        return [ink]
    lines = split_lines(ink, ink.text) if len(ink.text) > LONGEST_LINE or _line_count(ink) > 1 else []
    return lines or [ink]


def _line_count(ink: Ink) -> int:
    """Of lines with more than a stray stroke or two."""
    from ownhand.layout.lines import NEIGHBOURHOOD, find_lines, measure

    strokes = measure(ink, sum(word.travel for word in _words(ink.text)))
    sizes = np.diff(strokes.shape.bounds)
    return sum(sizes[line.body].sum() > NEIGHBOURHOOD / 2 for line in find_lines(strokes))


def _words(transcript: str) -> list["Word"]:
    from ownhand.layout.matching import Word
    from ownhand.segmentation.model import bundled_models

    if len(transcript) > MAX_TRANSCRIPT:
        raise LimitError(f"the transcript has more than {MAX_TRANSCRIPT:,} characters")
    travel = dict(zip(ALPHABET, bundled_models().travel.tolist(), strict=True))
    words: list[Word] = []
    for match in re.finditer(r"(\S+)[^\S\n]*(\n)?", transcript.removeprefix("\ufeff")):
        # A character with no model is sized as an n here; `learn` reports it.
        letters = "".join("n" if (plain := stand_in(c)) is None else plain for c in match[1])
        if letters:
            words.append(Word(match[1], sum(travel.get(letter, 0) for letter in letters), bool(match[2])))
    if not words:
        raise TextError("the transcript is empty")
    return words


def _lines(pages: list[Ink], reading: "Reading", words: list["Word"]) -> list[Ink]:
    """Join matches that follow one another on one line, with nothing passed over between them."""
    placed = reading.placed
    found: list[list[tuple[list[int], list[str]]]] = [[] for _ in pages]
    last = None
    for match in reading.alignment.matches:
        number, first = placed[match.blobs.start]
        follows = last is not None and (last.words.stop, last.blobs.stop) == (match.words.start, match.blobs.start)
        if not follows or first.gap == np.inf or len(" ".join(found[number][-1][1])) > LONGEST_LINE:
            found[number].append(([], []))
        strokes, texts = found[number][-1]
        strokes += sorted(stroke for index in match.blobs for stroke in placed[index][1].strokes)
        texts += [words[index].text for index in match.words]
        last = match
    return [
        line
        for page, lines in zip(pages, found, strict=True)
        for line in _levelled([page.take(strokes, " ".join(texts)) for strokes, texts in lines])
    ]


def _levelled(lines: list[Ink]) -> list[Ink]:
    """Turn a page's lines by their median tilt, which is the paper's. How each differs from that is the hand's."""
    tilts = []
    for line in lines:
        if len(line.text) >= 15:
            (xx, xy), (_, yy) = np.cov(line.xy.T, bias=True)
            tilts.append(np.arctan2(2 * xy, xx - yy) / 2)
    if not tilts or abs(tilt := np.median(tilts)) < LEAST_TILT:
        return lines
    turn = np.array([[np.cos(tilt), -np.sin(tilt)], [np.sin(tilt), np.cos(tilt)]])
    return [replace(line, xy=line.xy @ turn) for line in lines]
