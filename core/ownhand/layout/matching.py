"""Match a transcript's words to the ink along a page's lines, by their sizes and the gaps between them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ownhand.arrays import Bools, Floats
from ownhand.layout.lines import Line, Strokes

MOST_BLOBS = 40
"""In one word."""
BAND = 300
"""Blobs each way from the best match so far that are still considered, which keeps time linear."""
MOST_PAIRS = 1_000_000
"""Of words and blobs. Up to this, a part of the transcript or of the ink is looked for anywhere in the other."""
MISSING_WORD = 7.0
"""Costs are negative log-probabilities."""
SPARE_INK = 4.0
RUN_TOGETHER = 5.0
AGREED_LINE_END = 2.0


@dataclass(slots=True)
class Blob:
    """Strokes of one line that overlap from side to side: a letter, a word or something between."""

    line: int
    strokes: list[int]
    left: float
    right: float
    gap: float
    """From the blob before it; infinite at the start of a line."""
    struck: bool = False


class Word(NamedTuple):
    text: str
    travel: float
    """How far the pen is expected to go, in x-heights."""
    ends_line: bool


class Match(NamedTuple):
    words: range
    blobs: range


class Alignment(NamedTuple):
    """Words that are not on the page, and ink that is not in the transcript, are in no match."""

    matches: list[Match]
    cost: float
    """For each word that was found."""
    travel: float
    """Of all the ink, in x-heights, going by the words that were found."""


def find_blobs(strokes: Strokes, lines: list[Line]) -> list[Blob]:
    """Blobs in reading order. An underline is left out, and what is crossed out is flagged."""
    blobs: list[Blob] = []
    for number, line in enumerate(lines):
        marks = np.array(line.marks, np.int64)
        heights = line.offsets(strokes.middle[marks])
        widths = (strokes.high - strokes.low)[marks, 0]
        # Marks level with the writing are punctuation or very small letters, and take room as letters do.
        inline = (heights > -0.5) & (widths < 3)
        row = _side_by_side(strokes, number, [*line.body, *marks[inline].tolist()])
        edges = np.array([(blob.left, blob.right) for blob in row])
        # A long mark is a bar or a crossing-out, or else it underlines this line or the one above.
        through = (np.abs(heights) < 0.7) | ((heights > -2.6) & (heights < 0) & (widths < 8))
        for mark in marks[~inline & (through | (widths < 3))].tolist():
            x = strokes.middle[mark, 0]
            row[int(np.maximum(edges[:, 0] - x, x - edges[:, 1]).argmin())].strokes.append(mark)
        for blob, struck in zip(row, _crossed_out(strokes, line, row, edges).tolist(), strict=True):
            blob.struck = struck
        blobs += row
    return blobs


def match_words(
    strokes: list[Strokes], blobs: list[list[Blob]], words: list[Word], travel: float | None = None
) -> Alignment:
    """The cheapest alignment over all the pages' blobs in turn.

    The ink is taken to say the whole transcript, unless its own `travel` is given. Then whichever of
    the two is longer may begin earlier and end later at no cost.
    """
    sizes = np.array(
        [page.travel[blob.strokes].sum() for page, row in zip(strokes, blobs, strict=True) for blob in row]
    )
    gaps = np.array([blob.gap for row in blobs for blob in row])
    struck = np.array([blob.struck for row in blobs for blob in row])
    expected = sum(word.travel for word in words)
    travel = travel or expected
    sizes *= travel / max(sizes[~struck].sum(), 1e-9)
    matches, cost = _align(sizes, gaps, struck, words, more_ink=travel > expected, more_words=travel < expected)
    ratios = [sum(words[i].travel for i in match.words) / (sizes[match.blobs].sum() + 1e-9) for match in matches]
    found = sum(len(match.words) for match in matches)
    return Alignment(matches, cost / found if found else np.inf, travel * float(np.median(ratios or [1])))


def _side_by_side(strokes: Strokes, line: int, members: list[int]) -> list[Blob]:
    row: list[Blob] = []
    for stroke in sorted(members, key=lambda stroke: strokes.low[stroke, 0]):
        left, right = float(strokes.low[stroke, 0]), float(strokes.high[stroke, 0])
        if row and left < row[-1].right - 0.1:
            row[-1].strokes.append(stroke)
            row[-1].right = max(row[-1].right, right)
        else:
            row.append(Blob(line, [stroke], left, right, left - row[-1].right if row else np.inf))
    return row


def _crossed_out(strokes: Strokes, line: Line, row: list[Blob], edges: Floats) -> Bools:
    """Which blobs a flat stroke goes through the middle of, after they were written and from end to end."""
    members = np.array([*line.body, *line.marks])
    long = strokes.high[members, 0] - strokes.low[members, 0] > 2
    firsts, struck = np.array([min(blob.strokes) for blob in row]), np.zeros(len(row), bool)
    for stroke in members[strokes.flat[members] & long & (np.abs(line.offsets(strokes.middle[members])) < 0.4)]:
        covered = np.minimum(strokes.high[stroke, 0], edges[:, 1]) - np.maximum(strokes.low[stroke, 0], edges[:, 0])
        struck |= (covered > 0.8 * (edges[:, 1] - edges[:, 0])) & (firsts < stroke)
    return struck


def _align(
    sizes: Floats, gaps: Floats, struck: Bools, words: list[Word], more_ink: bool, more_words: bool
) -> tuple[list[Match], float]:
    count = len(sizes)
    anywhere = (more_ink or more_words) and count * len(words) <= MOST_PAIRS
    reach = count + 1 if anywhere else BAND
    spaced = _log_odds_of_space(gaps, round(len(words) * sizes.sum() / sum(word.travel for word in words)))
    opening, joining = np.logaddexp(0, -spaced), np.minimum(np.logaddexp(0, spaced), 1e3)
    # Passing over ink costs something to start, most of all inside a word, and a little for each blob.
    stray = np.append(opening + SPARE_INK * ~struck, 0)
    spare = np.append(0, np.cumsum(np.where(struck, 0.1, 0.1 * sizes + 0.3)))
    line_end = np.append(np.isinf(gaps), True)
    leading = np.append(opening, 0) if more_ink and anywhere else spare + stray[0] * (spare > 0)
    trailing = np.append(opening, 0) if more_ink else spare[-1] - spare + stray
    missing = np.full(count + 1, MISSING_WORD)
    if more_words:
        missing[[0, count] if anywhere else count] = 0

    # Row i and column k describe a word made of the k + 1 blobs that end just before blob i.
    ends = np.arange(count + 1)[:, None]
    begins = np.maximum(ends - np.arange(1, MOST_BLOBS + 1), 0)
    total, joined, crossed = (np.append(0, np.cumsum(column)) for column in (sizes, joining, struck))
    log_size = np.log(total[ends] - total[begins] + 1.0)
    shape = opening[begins] + joined[ends] - joined[begins + 1] + 0.4 * (crossed[ends] - crossed[begins])
    shape[ends - np.arange(1, MOST_BLOBS + 1) < 0] = np.inf

    # For each number of words done: its band's first blob, the cost at each blob, and how that was reached.
    rows = [(0, leading[: 2 * reach], np.zeros((3, 0), np.int32))]
    centre = 0

    def before(done: int, at: np.ndarray) -> Floats:
        first, costs, _ = rows[done]
        return np.where((at >= first) & (at < first + len(costs)), costs.take(at - first, mode="clip"), np.inf)

    for done, word in enumerate(words, 1):
        band = np.arange(max(centre - reach, 0), min(centre + reach, count + 1))
        options = [(before(done - 1, band) + missing[band])[:, None]]
        most = min(2 * len(word.text) + 6, MOST_BLOBS)
        near = np.s_[band[0] : band[-1] + 1, :most]
        for taken in range(1, min(done, 2) + 1):
            travel = sum(each.travel for each in words[done - taken : done])
            spread = 0.012 + 0.35 / (travel + 1)  # the variance of a word's log size: short words vary most
            misfit = 3 * np.log1p((log_size[near] - np.log(travel + 1)) ** 2 / (6 * spread))
            bonus = AGREED_LINE_END * word.ends_line * line_end[band, None] - RUN_TOGETHER * (taken - 1)
            options.append(before(done - taken, begins[near]) + shape[near] + misfit - bonus)
        table = np.hstack(options)
        choice, reached = table.argmin(axis=1), table.min(axis=1)
        # Ink after the word may be passed over: a running minimum finds the best place to have stopped.
        lead, here = reached + stray[band] - spare[band], np.arange(len(band))
        best = np.minimum.accumulate(lead)
        passed = best + spare[band]
        stop = np.where(passed < reached, np.maximum.accumulate(np.where(lead == best, here, 0)), here)
        taken_words = np.where(choice == 0, 0, 1 + (choice - 1) // most)
        taken_blobs = np.where(choice == 0, 0, 1 + (choice - 1) % most)
        steps = np.array([band, taken_words, taken_blobs], np.int32)[:, stop]
        rows.append((int(band[0]), np.minimum(passed, reached), steps))
        centre = int(band[reached.argmin()])

    first, costs, _ = rows[-1]
    finals = costs + trailing[first : first + len(costs)]
    matches, done, at = [], len(words), first + int(finals.argmin())
    while done:
        first, _, steps = rows[done]
        end, taken, width = steps[:, at - first].tolist()
        if taken:
            matches.append(Match(range(done - taken, done), range(end - width, end)))
        done, at = done - max(taken, 1), end - width
    return matches[::-1], float(finals.min())


def _log_odds_of_space(gaps: Floats, words: int) -> Floats:
    """That each gap is a space, given that about the widest `words` of them are."""
    widths = np.log(np.maximum(gaps, 0) + 0.4)
    ranked = np.sort(widths[np.isfinite(widths)])[::-1]
    spaces = words - (len(gaps) - len(ranked))
    # The ranks round the last space say little if nearly every gap, or nearly none, is one.
    around = ranked[max(0, int(0.85 * spaces) - 1) : int(1.15 * max(spaces, 0)) + 2]
    threshold = np.clip((around[0] + around[-1]) / 2 if len(around) else 0.3, -0.2, 1.2)
    return np.where(np.isinf(widths), np.inf, np.clip(5 * (widths - threshold), -5, 5))
