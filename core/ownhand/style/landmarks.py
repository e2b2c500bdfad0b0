"""Landmarks and pieces (Wang et al. §3.1.1): pen-down and pen-up, extrema of curvature, and inflections."""

import math

import numpy as np

from ownhand.arrays import Bools, Floats, Ints, kernel
from ownhand.ink.geometry import low_pass, resample
from ownhand.style.forms import LANDMARK, START

FINE_STEP = 0.03
"""X-heights between the points that landmarks are looked for on."""
STEP = 0.11
"""X-heights between a form's points."""
SHORTEST_PIECE = 6
"""In fine steps."""
LEAST_CURVATURE = 1.0
"""Radians an x-height: a gentler bend is no landmark."""


def in_pieces(fine: Floats, bounds: Ints) -> tuple[Floats, Ints, Ints]:
    """Strokes at `FINE_STEP` as points at equal steps along each piece, their flags and the strokes' bounds.

    Every landmark stays a point, so corners stay sharp.
    """
    marked = find_landmarks(low_pass(fine, bounds, 2.0), bounds)
    inner = marked.copy()
    inner[bounds[:-1]] = inner[bounds[1:] - 1] = False
    # A landmark within a stroke ends one piece and starts the next.
    source = np.repeat(np.arange(len(fine)), 1 + inner)
    opens = np.isin(source, bounds[:-1]) | (np.diff(source, prepend=-1) == 0)
    points, pieces = resample(fine[source], np.append(np.flatnonzero(opens), len(source)), STEP)
    flags, kept = np.zeros(len(points), np.uint8), np.ones(len(points), bool)
    kept[pieces[:-1]] = ~inner[source[opens]]
    flags[pieces[1:] - 1] = LANDMARK
    flags[pieces[:-1]] = START | LANDMARK
    flags = flags[kept]
    return points[kept], flags, np.append(np.flatnonzero(flags & START), len(flags))


@kernel
def find_landmarks(path: Floats, bounds: Ints) -> Bools:
    """For smooth strokes at `FINE_STEP`. Curvature is the change in the tangent's angle."""
    marked, curvature = np.zeros(len(path), np.bool_), np.zeros(len(path))
    for s in range(len(bounds) - 1):
        first, last = bounds[s], bounds[s + 1] - 1
        marked[first] = marked[last] = True
        for i in range(first + 2, last - 1):
            ax, ay = path[i, 0] - path[i - 2, 0], path[i, 1] - path[i - 2, 1]
            bx, by = path[i + 2, 0] - path[i, 0], path[i + 2, 1] - path[i, 1]
            curvature[i] = math.atan2(ax * by - ay * bx, ax * bx + ay * by) / (2 * FINE_STEP)
        before = -1
        for i in range(first + 3, last - 2):
            peak = abs(curvature[i]) >= LEAST_CURVATURE and (before < 0 or i - before >= SHORTEST_PIECE)
            for j in range(max(i - SHORTEST_PIECE, first), min(i + SHORTEST_PIECE, last) + 1):
                peak = peak and abs(curvature[j]) <= abs(curvature[i])
            if not peak:
                continue
            marked[i] = True
            if before >= 0 and curvature[before] * curvature[i] < 0:
                for j in range(before + SHORTEST_PIECE, i - SHORTEST_PIECE):
                    if curvature[j] * curvature[i] > 0 >= curvature[j - 1] * curvature[i]:
                        marked[j] = True
                        break
            before = i
    return marked
