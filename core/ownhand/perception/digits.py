"""Read a digit or a number: the best way to group the strokes, by the classifier and by the gaps."""

from typing import NamedTuple

import numpy as np

from ownhand.arrays import Floats, Ints
from ownhand.ink import Ink
from ownhand.ink.geometry import downstrokes, moves
from ownhand.perception.classifier import NO_DIGIT, Classifier
from ownhand.perception.joined import split_joined
from ownhand.perception.results import Digit, Reading, Recognition

# Lengths are in heights of the writing, and scores are log-probabilities.
DOUBT = -2.5
"""A group is no digit when that is likelier than its best digit by more than this."""
LETTER, UNREAD = -1.5, -6.0
"""The score of a letter or a scribble, on top of its probability; and of anything else that is no digit."""
WIDE = 8.0
"""The cost of a wide group being a letter: close digits together look like a word."""
MOST_STROKES = 5
STEEP = 10.0
"""How fast the log-odds of a cut grow with the gap."""
SMALL = 0.3
"""A mark below this size is a point, a comma or a speck."""
SPACE = 0.8
"""The least gap that can be a space. It must also be two and a half times the usual gap, or this."""


class _Group(NamedTuple):
    start: int
    stop: int
    """Among the strokes from left to right."""
    text: str
    """Empty for a speck."""
    probabilities: Floats | None = None


def read_digits(ink: Ink, classifier: Classifier, best: int) -> Recognition:
    """The text is digits, with any `.`, `,`, `:`, `-` and spaces among them, and `?` for what is no digit."""
    paths = ink.paths
    boxes = _upright_boxes(ink)
    order = np.argsort(boxes[:, 0] + boxes[:, 2], kind="stable")
    boxes = boxes[order]
    if not (boxes[:, 2:] - boxes[:, :2]).any():
        return Recognition.of(ink, [], problem="the ink is only dots")
    boxes /= _height(boxes)
    spans = [(a, b) for b in range(1, len(order) + 1) for a in range(max(b - MOST_STROKES, 0), b)]
    spans = [(a, b) for a, b in spans if b - a == 1 or np.ptp(boxes[a:b, ::2]) < 2.5]
    scores = classifier.log_probabilities([[paths[i] for i in sorted(order[a:b])] for a, b in spans])
    gaps = np.minimum.accumulate(boxes[::-1, 0])[-2::-1] - np.maximum.accumulate(boxes[:-1, 2])
    groups = _tidy(_best_groups(boxes, gaps, spans, scores))

    between = gaps[[group.start - 1 for group in groups[1:]]]
    space = np.clip(2.5 * np.quantile(between, 0.3), SPACE, 2.5 * SPACE) if len(between) else np.inf
    text, char, digits = "", np.full(len(ink.xy), -1, np.int32), list[Digit]()
    for start, stop, named, probabilities in groups:
        strokes = np.sort(order[start:stop])
        points = np.concatenate([np.arange(*ink.bounds[stroke : stroke + 2]) for stroke in strokes])
        text += " " if probabilities is not None and text[-1:].isdigit() and gaps[start - 1] > space else ""
        char[points] = len(text)
        doubtful = named == NO_DIGIT or (probabilities is not None and probabilities.max() < 0.5)
        if doubtful and (joined := split_joined(ink.take(strokes), classifier)):
            for first, chances in joined:
                char[points[first:]] = len(text)
                digits.append(Digit(len(text), chances))
                text += str(chances.argmax())
            continue
        if probabilities is not None:
            digits.append(Digit(len(text), probabilities))
        text += named
    problem = "" if NO_DIGIT not in text else "part of the ink is not a digit" if text != NO_DIGIT else "not a digit"
    readings = _alternatives(text, digits, char, best)
    return Recognition.of(ink, readings, tuple(digits), problem)


def _upright_boxes(ink: Ink) -> Floats:
    """Each stroke's left, top, right and bottom. Slanted digits overhang each other, so the slant is taken out."""
    xy = ink.xy - ink.xy[0]
    across, down = downstrokes(moves(xy, ink.bounds))
    # Twos and sevens lean in any hand, so it takes a few digits to show a slant.
    xy[:, 0] -= across / (down + 2 * np.ptp(xy[:, 1]) or 1.0) * xy[:, 1]
    return np.hstack([extreme.reduceat(xy, ink.bounds[:-1]) for extreme in (np.minimum, np.maximum)])


def _height(boxes: Floats) -> float:
    """The usual height of the ink beside a stroke, which a sloping line and a digit in several strokes both keep."""
    extent = (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
    large = boxes[extent > SMALL * extent.max()]
    reach = 0.5 * (large[:, 3] - large[:, 1]).max()
    near = (large[:, 0] < large[:, 2, None] + reach) & (large[:, 2] > large[:, 0, None] - reach)
    heights = np.where(near, large[:, 3], -np.inf).max(axis=1) - np.where(near, large[:, 1], np.inf).min(axis=1)
    return max(float(np.median(heights)), 0.2 * extent.max())


def _best_groups(boxes: Floats, gaps: Floats, spans: list[tuple[int, int]], scores: Floats) -> list[_Group]:
    """A shortest path over the places between strokes. Strokes that overlap are seldom cut, and far ones seldom not."""
    odds = np.clip(STEEP * gaps, -6, 8)
    cut, kept = np.append(-np.logaddexp(0, -odds), 0), np.cumsum(np.append(0, -np.logaddexp(0, odds)))
    totals = [0.0] + [-np.inf] * len(boxes)
    last: dict[int, _Group] = {}
    for (a, b), row in zip(spans, scores, strict=True):
        around = boxes[max(a - 2, 0) : b + 2]
        score, group = _name(a, b, boxes[a:b], around[:, 1].min(), around[:, 3].max(), row)
        # The gap between a colon's dots, or beside a speck, says little.
        score += totals[a] + cut[b - 1] + (kept[b - 1] - kept[a]) * (0.2 if group.probabilities is None else 1)
        if score > totals[b]:
            totals[b], last[b] = score, group
    groups = [last[len(boxes)]]
    while groups[-1].start:
        groups.append(last[groups[-1].start])
    return groups[::-1]


def _name(a: int, b: int, own: Floats, top: float, bottom: float, scores: Floats) -> tuple[float, _Group]:
    """The best name for strokes with the boxes `own`, in a line that runs from `top` to `bottom` there."""
    width, height = float(np.ptp(own[:, ::2])), float(np.ptp(own[:, 1::2]))
    level = (own[:, 1::2].mean() - top) / (bottom - top + 1e-9)
    if (own[:, 2:] - own[:, :2]).max() < SMALL * 0.7 and b - a == 2 and width < SMALL < height + 0.1:
        return -1.0, _Group(a, b, ":")
    if b - a == 1 and height < 0.5 * width > 0.08 and height < SMALL and 0.25 < level < 0.8:
        return -2.0, _Group(a, b, "-")
    if b - a == 1 and level > 0.72 and width < SMALL and height < 0.55 and bottom - top > 2 * height:
        return -2.0, _Group(a, b, "," if height > 0.17 else ".")
    if max(width, height) < SMALL * 0.5:
        return -3.0, _Group(a, b, "")
    digit = int(scores[:10].argmax())
    short = -8 * max(0.55 - height, 0) / 0.25
    if scores[digit] + short - scores[10:].max() > DOUBT:
        return scores[digit] + short, _Group(a, b, str(digit), np.exp(scores[:10]))
    score = max(scores[10] + LETTER + short - WIDE * max(width - 0.8, 0), UNREAD * max(width, 1))
    return score, _Group(a, b, NO_DIGIT, np.exp(scores[:10] + short))


def _tidy(groups: list[_Group]) -> list[_Group]:
    """Without specks, and without marks after the last digit: a resting pen makes those."""
    kept = [group for group in groups if group.text]
    while kept and kept[-1].probabilities is None:
        kept.pop()
    return kept or [_Group(0, groups[-1].stop, NO_DIGIT, np.zeros(10))]


def _alternatives(text: str, digits: list[Digit], char: Ints, best: int) -> list[Reading]:
    """The likeliest texts with the same boundaries."""
    texts = [(1.0, text)]
    for position, probabilities in digits:
        chances = probabilities.tolist()
        if text[position] == NO_DIGIT:
            choices = [(max(1 - sum(chances), 0.0), NO_DIGIT)]
        else:
            choices = sorted(zip(chances, "0123456789", strict=True), reverse=True)[:best]
        texts = [(p * q, t[:position] + c + t[position + 1 :]) for p, t in texts for q, c in choices]
        texts = sorted(texts, key=lambda pair: -pair[0])[:best]
    return [Reading(text, probability, char) for probability, text in texts]
