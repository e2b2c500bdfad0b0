"""What describes a frame: a few local measures for Gaussians, and a wide view for the network."""

import math

import numpy as np

from ownhand.arrays import Floats, Ints, kernel
from ownhand.segmentation.frames import HEIGHT, LIFT, MARKS, STEP, X, Y

OFFSETS = (1, 2, 3, 4, 6, 8, 11, 14, 18, 24)
"""Frames before and after, whose places are seen: a letter and a half each way."""
TURNS = 6
"""Frames before and after, whose directions are seen."""
GRID_WIDTH, GRID_HEIGHT, CELL = 5, 7, 0.5
"""A coarse picture of the ink around, in cells of half an x-height: it shows closed loops and crossings."""
WIDTH = 6 * len(OFFSETS) + 3 * 2 * TURNS + 8 + GRID_WIDTH * GRID_HEIGHT
UNDISTORTED = np.eye(2, dtype=np.float32)[None]


def local_features(table: Floats) -> Floats:
    """(frames, 10): direction, turn, height, lift, and offsets from the frames around."""
    xy = np.pad(table[:, : Y + 1], ((4, 4), (0, 0)), mode="edge")
    here = xy[4:-4]
    heading = np.arctan2(*(xy[2:] - xy[:-2]).T[::-1])
    turn = heading[4:-2] - heading[2:-4]
    around = here - (xy[:-8] + xy[2:-6] + xy[6:-2] + xy[8:]) / 4
    across = np.clip(xy[8:] - xy[:-8], -2.5, 2.5) / 2
    columns = [np.cos(heading[3:-3]), np.sin(heading[3:-3]), np.cos(turn), np.sin(turn)]
    return np.column_stack([*columns, table[:, HEIGHT], table[:, LIFT], np.clip(2 * around, -2, 2), across])


def wide_features(table: Floats, start: int = 0, stop: int | None = None) -> Floats:
    """(frames, WIDTH) for those frames of one ink."""
    rows = np.arange(start, len(table) if stop is None else min(stop, len(table)))
    return gather_features(table, rows, np.zeros_like(rows), np.full_like(rows, len(table)), UNDISTORTED)


@kernel
def gather_features(table: Floats, rows: Ints, firsts: Ints, ends: Ints, distortions: Floats) -> Floats:
    """Features of `rows`, each within its ink's frames `first:end`, under 2×2 maps taken in turn."""
    out = np.zeros((len(rows), WIDTH), np.float32)
    for r in range(len(rows)):
        t, first, last, row = rows[r], firsts[r], ends[r] - 1, out[r]
        m = distortions[r % len(distortions)]
        c = 0
        for sign in (-1, 1):
            lifted, reached = 0.0, 0
            for offset in OFFSETS:
                u = min(max(t + sign * offset, first), last)
                while reached < abs(u - t):
                    reached += 1
                    lifted += table[t + sign * reached, LIFT]
                dx, dy = table[u, X] - table[t, X], table[u, Y] - table[t, Y]
                spread = STEP * min(offset, 2.0 + offset / 8)
                row[c] = min(max((m[0, 0] * dx + m[0, 1] * dy) / spread - sign * offset / 14, -4.0), 4.0)
                row[c + 1] = min(max((m[1, 0] * dx + m[1, 1] * dy) / spread, -4.0), 4.0)
                row[c + 2] = -1.0 if reached < offset else min(lifted, 2.0)
                c += 3
        for u in range(t - TURNS, t + TURNS):
            if first <= u < last:
                dx, dy = table[u + 1, X] - table[u, X], table[u + 1, Y] - table[u, Y]
                dx, dy = m[0, 0] * dx + m[0, 1] * dy, m[1, 0] * dx + m[1, 1] * dy
                size = math.sqrt(dx * dx + dy * dy) + 0.02
                row[c], row[c + 1], row[c + 2] = dx / size, dy / size, table[u, LIFT] + table[u + 1, LIFT]
            c += 3
        row[c], row[c + 1] = min(max(1.5 * m[1, 1] * table[t, HEIGHT], -5.0), 5.0), 3 * table[t, LIFT]
        for k in range(6):
            row[c + 2 + k] = 2 * table[t, MARKS + k]
        c += 8
        for u in range(max(t - 36, first), min(t + 36, last) + 1):
            dx, dy = table[u, X] - table[t, X], table[u, Y] - table[t, Y]
            across = (m[0, 0] * dx + m[0, 1] * dy) / CELL + GRID_WIDTH / 2
            down = (m[1, 0] * dx + m[1, 1] * dy) / CELL + GRID_HEIGHT / 2
            if 0 <= across < GRID_WIDTH and 0 <= down < GRID_HEIGHT and table[u, LIFT] == 0:
                cell = c + int(down) * GRID_WIDTH + int(across)
                row[cell] = min(row[cell] + 0.4, 2.0)
    return out
