"""Pages put together from separate words, with the faults of real pages, and which word each stroke is from."""

import random
from dataclasses import dataclass, replace

import numpy as np

from ownhand.ink import Ink, Stroke
from ownhand.layout.document import stroke_boxes


@dataclass(frozen=True)
class Habits:
    """Lengths are in x-heights."""

    pitch: float = 4.5
    gap: float = 1.8
    width: float = 70.0
    tilt: float = 0.0
    """Degrees, of the whole page."""
    fan: float = 0.0
    """The most that a line's own slope differs from the one above it, and half the most that it reaches."""
    hanging: bool = False
    """Words have their tops level, so their baselines jump by an ascender's height."""
    late_marks: bool = False
    """Dots and bars are added after the whole page."""
    rewritten: float = 0.0
    """The share of words that were rubbed out and written again after the rest."""
    crossed_out: float = 0.0
    """The share of words that come after a wrong one with a line through it."""


def make_page(words: list[Ink], x_height: float, habits: Habits, seed: int = 0) -> tuple[Ink, list[list[int]]]:
    """The page, and the words on each line. Each point's `t` is its word's number, or -1 if it is crossed out."""
    rng = random.Random(seed)
    now: list[Stroke] = []
    later: list[Stroke] = []
    lines: list[list[int]] = [[]]
    x = slope = 0.0
    for number, right in enumerate(words):
        for label, word in [(-1, rng.choice(words))] * (rng.random() < habits.crossed_out) + [(number, right)]:
            word = replace(word, xy=(word.xy - [word.xy[:, 0].min(), _middle(word)]) / x_height)
            width = word.xy[:, 0].max()
            if x and x + width > habits.width:
                lines.append([])
                x, slope = 0.0, float(np.clip(slope + rng.uniform(-1, 1) * habits.fan, -2 * habits.fan, 2 * habits.fan))
            low, high = stroke_boxes(word)
            above = (high[:, 1] < -0.3) & ((high - low)[:, 1] < 0.6)
            paths = [(path, habits.late_marks and mark) for path, mark in zip(word.paths, above, strict=True)]
            if label < 0:
                paths.append((np.column_stack([np.linspace(0, width, 12), np.linspace(0.1, -0.1, 12)]), False))
            rewritten = rng.random() < habits.rewritten
            for path, late in paths:
                across = path[:, 0] + x
                down = path[:, 1] - habits.hanging * low[:, 1].min() + len(lines) * habits.pitch + slope * across
                turned = (across + 1j * down) * np.exp(1j * np.radians(habits.tilt)) * x_height
                (later if late or rewritten else now).append(Stroke(turned.real, turned.imag, [label] * len(path)))
            x += width + habits.gap * rng.uniform(0.6, 1.4)
        lines[-1].append(number)
    return Ink.from_strokes(now + later), lines


def placed_rightly(lines: list[Ink], page: Ink, words: list[Ink]) -> float:
    """The share of words that came back with all their strokes, in a line whose text is right for its ink."""
    assert page.t is not None
    wanted = np.bincount(page.t[page.bounds[:-1]].astype(int) + 1)[1:]
    right = 0
    for line in lines:
        assert line.t is not None
        labels = line.t[line.bounds[:-1]].astype(int)
        numbers = [n for n in dict.fromkeys(labels.tolist()) if n >= 0 and 2 * (labels == n).sum() >= wanted[n]]
        said = line.text.split()
        right += sum((labels == n).sum() == wanted[n] and words[n].text in said for n in numbers)
    return right / len(words)


def _middle(word: Ink) -> float:
    """The height that half of the pen's sideways travel is above, which lies among the short letters."""
    weights = np.abs(np.diff(word.xy[:, 0], prepend=word.xy[0, 0]))
    weights[word.bounds[:-1]] = 0
    order = np.argsort(word.xy[:, 1])
    return float(word.xy[order[np.searchsorted(weights[order].cumsum(), weights.sum() / 2)], 1])
