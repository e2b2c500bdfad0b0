"""Choose among the ways to read some pages: in which order, and whether the transcript is all of them."""

from typing import NamedTuple

import numpy as np

from ownhand.errors import InkError, OwnhandError
from ownhand.ink import Ink
from ownhand.ink.geometry import moves
from ownhand.layout.lines import Strokes, find_lines, measure
from ownhand.layout.matching import Alignment, Blob, Word, find_blobs, match_words
from ownhand.segmentation import segment

GOOD_MATCH = 0.5
"""A cost for each word below which nothing else is tried."""
TIME_ORDER = 0.2
"""Added to that cost for reading lines in the order that they were written, not from top to bottom."""
SPOT_CHECKS = 20
"""Words of a doubtful reading that the segmenter is asked about."""
CONVINCING, CHANCE = 0.85, 0.25
"""Shares of those that look like their text."""
SIZES = 1.16 ** np.arange(-3, 5)
"""The x-heights to try, as multiples of the one that the ink seems to have."""


class Reading(NamedTuple):
    blobs: list[list[Blob]]
    """Of each page."""
    alignment: Alignment

    @property
    def placed(self) -> list[tuple[int, Blob]]:
        """The blobs as matches number them, each with its page."""
        return [(number, blob) for number, row in enumerate(self.blobs) for blob in row]


def best_reading(pages: list[Ink], words: list[Word]) -> Reading:
    """Sizes and gaps propose, which is quick, and the segmenter decides where they leave a doubt."""
    measured = _measured(pages, sum(word.travel for word in words))
    whole = _in_either_order(measured, words, None)
    if whole.alignment.cost < GOOD_MATCH or (share := _confirmed(pages, words, whole)) >= CONVINCING:
        return whole
    readings = [(share, whole), *((_confirmed(pages, words, part), part) for part in _parts(pages, measured, words))]
    share, reading = max(readings, key=lambda pair: pair[0] * len(pair[1].alignment.matches))
    if share < CHANCE:
        raise InkError("the writing does not look like the transcript")
    return reading


def _measured(pages: list[Ink], travel: float) -> list[Strokes]:
    lengths = np.array([np.hypot(*moves(page.xy, page.bounds).T).sum() for page in pages]) + 1e-9
    shares = (lengths / lengths.sum() * travel).tolist()
    return [measure(page, max(share, 1.0)) for page, share in zip(pages, shares, strict=True)]


def _in_either_order(measured: list[Strokes], words: list[Word], travel: float | None) -> Reading:
    readings: list[tuple[float, Reading]] = []
    for by_time in (False, True):
        blobs = [find_blobs(strokes, find_lines(strokes, by_time)) for strokes in measured]
        if not any(blobs):
            raise InkError("the ink has no lines of writing")
        if not readings or blobs != readings[0][1].blobs:
            alignment = match_words(measured, blobs, words, travel)
            readings.append((alignment.cost + TIME_ORDER * by_time, Reading(blobs, alignment)))
        if alignment.cost < GOOD_MATCH:
            break
    return min(readings, key=lambda pair: pair[0])[1]


def _parts(pages: list[Ink], measured: list[Strokes], words: list[Word]) -> list[Reading]:
    """Readings in which the transcript is only part of the ink, or the ink part of the transcript.

    The transcript then does not tell the writing's size, so each likely size is tried.
    """
    for _ in range(3):  # a size is judged well only from near it
        travel = sum(strokes.travel.sum() / strokes.x_height for strokes in measured)
        measured = _measured(pages, travel)
    blobs = [find_blobs(strokes, find_lines(strokes)) for strokes in measured]
    if not any(blobs):
        return []
    tries = sorted((match_words(measured, blobs, words, travel * size) for size in SIZES), key=lambda found: found.cost)
    rough = max((Reading(blobs, found) for found in tries[:3]), key=lambda part: _confirmed(pages, words, part))
    travel = rough.alignment.travel
    return [rough, _in_either_order(_measured(pages, travel), words, travel)]


def _confirmed(pages: list[Ink], words: list[Word], reading: Reading) -> float:
    """The share of an even sample of the matches in which the segmenter finds the word's letters."""
    matches, placed = reading.alignment.matches, reading.placed
    sample, confirmed = matches[:: len(matches) // SPOT_CHECKS + 1], 0
    for match in sample:
        strokes = sorted(stroke for index in match.blobs for stroke in placed[index][1].strokes)
        ink = pages[placed[match.blobs.start][0]].take(strokes, " ".join(words[i].text for i in match.words))
        try:
            confirmed += segment(ink).matches
        except OwnhandError:
            continue
    return confirmed / max(len(sample), 1)
