"""Late strokes: dots and bars, which may be written long after their letter."""

import math

import numpy as np

from ownhand.arrays import Floats, Ints, kernel

BODY, DOT, BAR = range(3)
DOT_SIZE = 0.6
"""X-heights across, at most."""
STEM_POINTS = 8
"""How much of the next stroke may hold the stem of a dot that was written first."""


@kernel
def classify_strokes(points: Floats, bounds: Ints, eagerness: int) -> Ints:
    """BODY, DOT or BAR for each stroke of an upright outline in x-heights.

    A dot is small and above the writing. A bar is any short, plain stroke that goes back behind
    the pen's furthest point; one that follows its stem at once stays in the body, in its place.
    At the greatest eagerness, a small stroke over the start of the next is a dot written before its stem.
    """
    kinds = np.zeros(len(bounds) - 1, np.int64)
    if eagerness == 0:
        return kinds
    front, level, seen = -np.inf, 0.0, 0
    for s in range(len(kinds)):
        a, b = bounds[s], bounds[s + 1]
        left, right, top, bottom, length = np.inf, -np.inf, np.inf, -np.inf, 0.0
        for i in range(a, b):
            left, right = min(left, points[i, 0]), max(right, points[i, 0])
            top, bottom = min(top, points[i, 1]), max(bottom, points[i, 1])
            if i > a:
                length += math.hypot(points[i, 0] - points[i - 1, 0], points[i, 1] - points[i - 1, 1])
        width, height = right - left, bottom - top
        behind, above = front - (left + right) / 2, level - (top + bottom) / 2
        new_line = behind > 5 and above < -2.2
        if seen and not new_line:
            small = max(width, height) < DOT_SIZE
            plain = length < 1.4 * math.hypot(width, height) + 0.4
            flat = plain and height < 0.6 * width
            margin = 1.0 if eagerness == 1 else 0.3
            dot = small and (behind > margin or (above > 0.55 and behind > -1.2))
            dash_or_ring = behind > margin and max(width, height) < 1.0 and above > 0.7
            bar = flat and (behind > margin or (front - left > margin + 1.2 and above > 0.2))
            afterthought = front - right > margin - 0.2 and behind > margin + 0.4 and length < 6
            if dot or dash_or_ring:
                kinds[s] = DOT
            elif bar or (afterthought and (plain or eagerness == 2)):
                kinds[s] = BAR
        if eagerness == 2 and kinds[s] == BODY and max(width, height) < DOT_SIZE and s + 1 < len(kinds):
            following = points[b : min(bounds[s + 2], b + STEM_POINTS)]
            if _stands_under(following, (left + right) / 2, (top + bottom) / 2):
                kinds[s] = DOT
        if kinds[s] == BODY:
            if new_line:
                front, seen = -np.inf, 0
            front = max(front, right)
            for i in range(a, b):
                seen += 1
                level += (points[i, 1] - level) / min(seen, 60)
    return kinds


@kernel
def _stands_under(path: Floats, x: float, y: float) -> bool:
    """Whether the part of the path that is near `x` lies wholly below `y`, and goes down as a stem does."""
    top, bottom = np.inf, -np.inf
    for i in range(len(path)):
        if abs(path[i, 0] - x) < DOT_SIZE:
            top, bottom = min(top, path[i, 1]), max(bottom, path[i, 1])
    return top > y and bottom > y + DOT_SIZE and bottom - top > 0.25
