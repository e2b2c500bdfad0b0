"""From labelled points to runs: stretches of one stroke that belong to one letter."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ownhand.arrays import Bools, Floats, Ints
from ownhand.characters import DOTTED, stand_in
from ownhand.ink.geometry import moves
from ownhand.segmentation.result import Segmented
from ownhand.style.forms import DOT, EDGE, FORM, JOIN, LATE, LIFT


@dataclass(frozen=True)
class Runs:
    """The usable words of all samples, in writing order and in each sample's own units."""

    xy: Floats
    bounds: Ints
    """Of the runs."""
    continues: Bools
    """Whether the pen came straight from the run before."""
    letter: Ints
    """Each run's row in `letters`."""
    kind: Ints
    """0, LATE or LATE | DOT for each run."""
    letters: NDArray[Any]
    """`FORM` rows in reading order. `cost` is the negative logarithm of the segmenter's confidence."""
    word: Ints
    """For each letter, counted from 0."""

    @property
    def point_letters(self) -> Ints:
        return np.repeat(self.letter, np.diff(self.bounds))


def find_runs(samples: Iterable[tuple[int, Segmented]]) -> Runs | None:
    """Leaves out the words that do not match their transcript; None if that leaves nothing."""
    rows: list[tuple[int, ...]] = []
    confidences: list[float] = []
    words: list[int] = []
    parts, offset = [], 0
    for number, sample in samples:
        ink, row_of = sample.ink, np.full(len(sample.ink.text) + 1, -1)
        labels = _filled(ink.char, ink.bounds) if ink.char is not None else np.full(len(ink.xy), -1)
        inked = np.bincount(labels[labels >= 0], minlength=len(ink.text)) > 0
        for start, end, _ in (word for word in sample.words if word.matches):
            letters, word = _letters(ink.text, start, end), words[-1] + 1 if words else 0
            codes = [0, *(ord(character) for character, _ in letters), 0]
            for i, (_, span) in enumerate(letters):
                if inked[span].any():
                    row_of[span] = len(rows)
                    rows.append((codes[i + 1], codes[i], codes[i + 2], number, span.start))
                    confidences.append(sample.letters[span].min())
                    words.append(word)
        strokes = offset + np.repeat(np.arange(ink.stroke_count), np.diff(ink.bounds))
        kept = row_of[labels] >= 0
        parts.append((ink.xy[kept] - ink.xy[:1], row_of[labels][kept], strokes[kept]))
        offset += ink.stroke_count
    if not rows:
        return None
    xy, letter, stroke = (np.concatenate(column) for column in zip(*parts, strict=True))

    table, word_of = np.zeros(len(rows), FORM), np.array(words, np.int64)
    for name, column in zip(
        ("character", "previous", "following", "sample", "position"), zip(*rows, strict=True), strict=False
    ):
        table[name] = column
    with np.errstate(divide="ignore"):
        table["cost"] = -np.log(confidences)
    starts = np.flatnonzero((np.diff(letter, prepend=-1) != 0) | (np.diff(stroke, prepend=-1) != 0))
    bounds, letter = np.append(starts, len(xy)), letter[starts]
    kind = _kinds(xy, bounds, letter, table, word_of)
    continues = (np.diff(stroke[starts], prepend=-1) == 0) & (np.diff(word_of[letter], prepend=-1) == 0)
    _tag_joins(table, letter, kind, continues)
    return Runs(xy, bounds, continues, letter, kind, table, word_of)


def _letters(text: str, start: int, end: int) -> list[tuple[str, slice]]:
    """Each character of a word, composed with its accents, and its place in the text."""
    starts = [i for i in range(start, end) if stand_in(text[i]) != ""]
    spans = [slice(a, b) for a, b in zip(starts, [*starts[1:], end], strict=False)]
    return [(unicodedata.normalize("NFC", text[span])[0], span) for span in spans]


def _filled(labels: Ints, bounds: Ints) -> Ints:
    """An unlabelled ligature is shared between the letters at its ends."""
    if labels.min(initial=0) >= 0:
        return labels
    filled = labels.copy()
    for start, stop in pairwise(bounds):
        known = np.flatnonzero(labels[start:stop] >= 0)
        if len(known):
            nearest = np.interp(np.arange(stop - start), known, np.arange(len(known))).round().astype(int)
            filled[start:stop] = labels[start + known[nearest]]
    return filled


def _kinds(xy: Floats, bounds: Ints, letter: Ints, table: NDArray[Any], word: Ints) -> Ints:
    """A run is late if it comes once a later letter has begun; every lesser run of an i or j is its dot."""
    runs = np.arange(len(letter))
    lengths = np.add.reduceat(np.hypot(*moves(xy, bounds).T), bounds[:-1])
    dotted = np.isin(table["character"], [ord(c) for c in DOTTED])
    # A dot may be a long dash and a stem a mere tick, but the stem is the lower.
    weight = np.where(dotted[letter], np.maximum.reduceat(xy[:, 1], bounds[:-1]), lengths)
    greatest = np.full(len(table), -np.inf)
    np.maximum.at(greatest, letter, weight)
    main = weight >= np.where(dotted, greatest, 0.35 * greatest)[letter]
    anchor = np.full(len(table), len(letter))
    np.minimum.at(anchor, letter[main], runs[main])
    furthest = np.maximum.accumulate(np.where(runs == anchor[letter], letter, -1))
    late = (runs > anchor[letter]) & (furthest > letter)
    # What follows a late stroke in its word is late too, though it be the last letter's.
    follows_late = np.maximum.accumulate(np.where(late, word[letter], -1)) == word[letter]
    late |= follows_late & (runs > anchor[letter]) & (np.append(False, late[:-1]))
    return np.where(dotted[letter] & (runs != anchor[letter]), LATE | DOT, LATE * late)


def _tag_joins(table: NDArray[Any], letter: Ints, kind: Ints, continues: Bools) -> None:
    body = np.flatnonzero(kind == 0)
    first, last = np.full(len(table), len(letter)), np.full(len(table), -1)
    np.minimum.at(first, letter[body], body)
    np.maximum.at(last, letter[body], body)
    joined = continues[first] & (first == np.roll(last, 1) + 1)
    table["entry"] = np.where(table["previous"] == 0, EDGE, np.where(joined, JOIN, LIFT))
    table["exit"] = np.where(table["following"] == 0, EDGE, np.where(np.roll(joined, -1), JOIN, LIFT))
