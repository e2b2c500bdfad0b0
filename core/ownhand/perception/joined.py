"""Noughts that the pen ran on to from the digit before, as it often does in 100 and 50."""

import numpy as np

from ownhand.arrays import Floats
from ownhand.ink import Ink
from ownhand.ink.geometry import indexed, moves, resample
from ownhand.perception.classifier import Classifier

STEP = 0.3
"""Heights of the ink between the places where it may be cut."""
SHORTEST, LONGEST, LIGATURE = 5, 15, 3
"""In steps: a digit's path, and the most that may lie between two digits."""
SURE = 0.8
"""The least probability of each digit, since among so many cuts some are bound to look like digits."""
_POINTS = 6
"""In a step."""


def split_joined(ink: Ink, classifier: Classifier) -> list[tuple[int, Floats]]:
    """Each digit's first point and ten probabilities, if one stroke is plainly a digit and noughts; else nothing."""
    width, height = np.ptp(ink.xy, axis=0)
    length = np.hypot(*moves(ink.xy, ink.bounds).T).sum()
    if ink.stroke_count > 1 or not 0.8 * height < width < 6 * height or length > 4 * LONGEST * STEP * height:
        return []
    points = resample(indexed(ink.xy), ink.bounds, STEP * height / _POINTS)[0]
    places = np.linspace(0, len(points) - 1, len(points) // _POINTS + 1).astype(int)
    spans = [(a, b) for b in range(len(places)) for a in range(max(b - LONGEST, 0), b - SHORTEST + 1)]
    pieces = {(a, b): points[places[a] : places[b] + 1, :2] for a, b in spans}
    pieces = {span: piece for span, piece in pieces.items() if np.ptp(piece[:, 1]) > 0.5 * height}
    if not pieces:
        return []
    chances = np.exp(classifier.log_probabilities([[piece] for piece in pieces.values()])[:, :10])
    # For each place: the best score up to it, the middle of the last digit, and the digits.
    best: dict[int, tuple[float, float, list[tuple[int, Floats]]]] = {0: (0.0, -np.inf, [])}
    for ((a, b), piece), row in zip(pieces.items(), chances, strict=True):
        middle = piece[:, 0].mean()
        # A one can be cut out of any stroke, and an n falls into a seven and a two.
        for end in range(a - LIGATURE, a + 1) if row.max() > SURE and row.argmax() != 1 else ():
            if end in best and (end == 0 or row.argmax() == 0) and middle - best[end][1] > 0.4 * height:
                score = best[end][0] + np.log(row.max()) - 0.05 * (a - end)
                if b not in best or score > best[b][0]:
                    best[b] = score, middle, [*best[end][2], (int(points[places[end], 2]), row)]
    found = best.get(len(places) - 1, best[0])[2]
    return found if len(found) > 1 else []
