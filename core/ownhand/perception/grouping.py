"""Group strokes into global perceptual codes.

The paper searches for the grouping with a genetic algorithm. A group's cost depends on nothing
outside it, so the best grouping is a shortest path over the strokes' ends, and is found exactly.
"""

import numpy as np

from ownhand.arrays import Floats, Ints, kernel
from ownhand.perception.codes import Code
from ownhand.perception.elliptic import LENGTH, THETA, A, B, cut_strokes
from ownhand.perception.filtering import filtered

# Each code costs 1, and these say what else costs as much. Lengths are in sizes and angles in radians.
CROOKED = 0.045
"""The RMS distance of a simple code from its chord."""
CORNER = np.radians(50)
"""A complex code may turn this much between two strokes for nothing."""
KINK = np.radians(35)
"""A turn by so much more than `CORNER`."""
COUNTER_TURN = np.radians(45)
"""Turning against a complex code's own sense."""
ANGULAR = 0.04
"""A curve lies at least this share of its length (RMS) from the two lines through its apex."""
SHALLOW = 0.12
"""And this share from its chord."""
GAP = 0.65
"""The distance between an occlusion's ends, as a share of its width."""
HOOK = 0.22
"""A turn counts for less beside a stroke shorter than this, as the hook of a landing pen is."""
MOST_STROKES = 14

CODE, HEADING, FIRST, STOP = range(4)
"""Columns of the table of codes. A heading indexes `DIRECTIONS` for a simple code and `SENSES` for a complex one."""
_BY_DIRECTION = np.array([Code.VALLEY, Code.RIGHT_OBLIQUE, Code.SHAFT, Code.LEFT_OBLIQUE] * 2)
_RIGHT, _LEFT, _UP, _DOWN, _OCCLUSION, _AIN = range(Code.RIGHT_HALF_OCCLUSION, len(Code))


@kernel
def elementary(theta: float) -> tuple[int, int]:
    """The elementary code of a stroke whose chord has this direction, and its heading."""
    heading = int(np.floor(theta / (np.pi / 4) + 0.5)) % 8
    return _BY_DIRECTION[heading], heading


@kernel
def _off_chord(path: Floats) -> tuple[float, int]:
    """The sum of squared distances from the path's chord, and the farthest point."""
    dx, dy = path[-1, 0] - path[0, 0], path[-1, 1] - path[0, 1]
    chord, total, worst, farthest = dx * dx + dy * dy + 1e-18, 0.0, 0.0, 0
    for i in range(len(path)):
        x, y = path[i, 0] - path[0, 0], path[i, 1] - path[0, 1]
        along = min(max((x * dx + y * dy) / chord, 0.0), 1.0)
        miss = (x - along * dx) ** 2 + (y - along * dy) ** 2
        total += miss
        if miss > worst:
            worst, farthest = miss, i
    return total, farthest


@kernel
def _name(path: Floats, length: float, turns: Floats, kinks: Floats) -> tuple[float, int, int]:
    """The cheapest reading of some strokes as one code: its cost, the code and its heading.

    `turns` holds each stroke's own turning and the turn after it, by turns; `kinks` prices the latter.
    """
    dx, dy = path[-1, 0] - path[0, 0], path[-1, 1] - path[0, 1]
    gap, (miss, apex) = np.sqrt(dx * dx + dy * dy), _off_chord(path)
    line = 1 + miss / len(path) / CROOKED**2 + (max(length - 1.15 * gap, 0.0) / HOOK) ** 2
    turned, against = turns.sum(), 0.0
    sense = np.sign(turned)
    for turn in turns:
        against += max(-sense * turn, 0.0)
    curve = 1.1 + (against / COUNTER_TURN) ** 2 + kinks.sum()
    # Two straight legs that meet at a corner turn as far as a curve does, but are seen as two lines.
    legs = np.sqrt((_off_chord(path[: apex + 1])[0] + _off_chord(path[apex:])[0]) / len(path))
    curve += 3 * max(1 - legs / (ANGULAR * length + 1e-9), 0.0)
    curve += 3 * max(1 - np.sqrt(miss / len(path)) / (SHALLOW * length + 1e-9), 0.0)
    turned, opening = abs(turned), gap * np.pi / (length + 1e-9) / GAP
    half = (max(np.radians(120) - turned, 0.0) / 0.5) ** 2 + (max(turned - np.radians(250), 0.0) / 0.6) ** 2
    half += 1.5 * max(1 - opening, 0.0)
    whole = opening**2 + (max(np.radians(240) - turned, 0.0) / 0.5) ** 2 + max(turned - np.radians(440), 0.0) ** 2
    if len(turns) == 1 or line <= curve + min(half, whole):
        code, heading = elementary(np.arctan2(dy, dx))
        return line, code, heading
    if whole < half:
        return curve + whole, _OCCLUSION, int(sense > 0)
    # A wide curve opens square to its chord, and a narrow one from its bulk towards its ends.
    x, y = path[0, 0] + dx / 2 - path[:, 0].mean(), path[0, 1] + dy / 2 - path[:, 1].mean()
    side = np.sign(dx * y - dy * x)
    x, y = x - side * dy, y + side * dx
    code = (_RIGHT if x > 0 else _LEFT) if abs(x) > abs(y) else (_DOWN if y > 0 else _UP)
    return curve + half, code, int(sense > 0)


@kernel
def _turning(spans: Ints, arcs: Floats) -> tuple[Floats, Floats]:
    turns, kinks = np.zeros(2 * len(arcs)), np.zeros(len(arcs))
    for i in range(len(arcs)):
        turns[2 * i] = 2 * np.arctan2(arcs[i, B], arcs[i, A])
    for i in range(len(arcs) - 1):
        if spans[i, 0] == spans[i + 1, 0]:
            turn = arcs[i + 1, THETA] - turns[2 * i + 2] / 2 - arcs[i, THETA] - turns[2 * i] / 2
            turn = (turn + np.pi) % (2 * np.pi) - np.pi
            weight = min(arcs[i, LENGTH], arcs[i + 1, LENGTH], HOOK) / HOOK
            turns[2 * i + 1], kinks[i] = turn, (weight * max(abs(turn) - CORNER, 0.0) / KINK) ** 2
    return turns, kinks


@kernel
def group_strokes(xy: Floats, spans: Ints, arcs: Floats) -> Ints:
    """One row for each global code: the code, its heading, its first stroke and the one after its last."""
    turns, kinks = _turning(spans, arcs)
    best, rows = np.full(len(arcs) + 1, np.inf), np.zeros((len(arcs) + 1, 4), np.int64)
    best[0] = 0.0
    for stop in range(1, len(arcs) + 1):
        length = 0.0
        for first in range(stop - 1, max(stop - MOST_STROKES, 0) - 1, -1):
            if spans[first, 0] != spans[stop - 1, 0]:
                break
            length += arcs[first, LENGTH]
            path = xy[spans[first, 1] : spans[stop - 1, 2] + 1]
            cost, code, heading = _name(path, length, turns[2 * first : 2 * stop - 1], kinks[first : stop - 1])
            if best[first] + cost < best[stop]:
                best[stop] = best[first] + cost
                rows[stop, CODE], rows[stop, HEADING], rows[stop, FIRST], rows[stop, STOP] = code, heading, first, stop
    found, count, stop = np.empty_like(rows), len(rows), len(arcs)
    while stop:
        row = rows[stop]
        cusp = kinks[stop - 1] > 1  # and so another code follows in the same path
        if cusp and row[CODE] == found[count, CODE] == _RIGHT and row[HEADING] == found[count, HEADING] == 0:
            found[count, CODE], found[count, FIRST] = _AIN, row[FIRST]
        else:
            count -= 1
            found[count] = row
        stop = row[FIRST]
    return found[count:]


@kernel
def shape_codes(xy: Floats, bounds: Ints) -> tuple[Floats, Ints, Ints]:
    """From points to the filtered samples, their strokes' spans and their codes, taking no account of time."""
    samples, _, edges, _, _, _ = filtered(xy, np.full(len(xy), np.nan), bounds)
    spans, arcs = cut_strokes(samples, edges)
    return samples, spans, group_strokes(samples, spans, arcs)
