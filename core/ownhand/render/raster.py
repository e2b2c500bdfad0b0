"""A round pen of changing width, drawn along Bézier paths into pixels."""

import math

import numpy as np
from numpy.typing import NDArray

from ownhand.arrays import Floats, Ints, kernel
from ownhand.errors import LimitError

FLATNESS = 0.1
"""Pixels by which a chord may leave its curve."""
SHORT_CHORD = 12.0
"""Pixels. Each chord is drawn by visiting its box, most of which is empty if the chord is long."""
MAX_VISITS = 2_000_000_000
"""Of pixels: a few seconds, and a thousand times a page's."""


def rasterise(xy: Floats, bounds: Ints, radii: Floats, width: int, height: int) -> NDArray[np.uint8]:
    """(height, width): how much of each pixel is bare paper, from 0 to 255.

    `xy` and `bounds` are as in `Cubics`, with at least one cubic a stroke, and `radii` has the pen's at
    each control point. All are in pixels.
    """
    counts = np.diff(bounds) // 3
    firsts = 3 * np.arange(counts.sum()) + np.repeat(np.arange(len(counts)), counts)
    legs = np.diff((xy[:, 0] + 1j * xy[:, 1])[firsts[:, None] + np.arange(4)])
    reach, across = 3 * np.abs(legs).max(axis=1), 2 * radii.max(initial=0) + 2
    # Wang's bound on a cubic's distance from its chords.
    chords = np.sqrt(0.75 * np.abs(np.diff(legs)).max(axis=1) / FLATNESS)
    chords = np.maximum(chords, reach / max(SHORT_CHORD, across)).astype(np.int64) + 1
    if (chords * (reach / chords + across) ** 2).sum() > MAX_VISITS:
        raise LimitError("the picture has too much ink to draw as a PNG; lower the dpi or the pen's width")
    paper = np.full((height, width), 255, np.uint8)
    _draw(np.column_stack([xy - 0.5, radii]), firsts, chords, paper)
    return paper


@kernel
def _draw(control: Floats, firsts: Ints, chords: Ints, paper: NDArray[np.uint8]) -> None:
    """`control` has x, y and radius, with pixels' centres at whole numbers."""
    for cubic in range(len(firsts)):
        i = firsts[cubic]
        x0, y0, r0 = control[i, 0], control[i, 1], control[i, 2]
        for chord in range(chords[cubic]):
            u = (chord + 1) / chords[cubic]
            v = 1 - u
            a, b, c, d = v * v * v, 3 * v * v * u, 3 * v * u * u, u * u * u
            x1 = a * control[i, 0] + b * control[i + 1, 0] + c * control[i + 2, 0] + d * control[i + 3, 0]
            y1 = a * control[i, 1] + b * control[i + 1, 1] + c * control[i + 2, 1] + d * control[i + 3, 1]
            r1 = a * control[i, 2] + b * control[i + 1, 2] + c * control[i + 2, 2] + d * control[i + 3, 2]
            dx, dy, reach = x1 - x0, y1 - y0, max(r0, r1) + 0.5
            scale = 1 / (dx * dx + dy * dy + 1e-12)
            left, right = int(max(min(x0, x1) - reach + 1, 0.0)), int(min(max(x0, x1) + reach + 1, paper.shape[1]))
            top, bottom = int(max(min(y0, y1) - reach + 1, 0.0)), int(min(max(y0, y1) + reach + 1, paper.shape[0]))
            for row in range(top, bottom):
                for column in range(left, right):
                    if paper[row, column]:
                        x, y = column - x0, row - y0
                        along = min(max((x * dx + y * dy) * scale, 0.0), 1.0)
                        x, y, radius = x - along * dx, y - along * dy, r0 + along * (r1 - r0)
                        # A line thinner than a pixel is paler, so it keeps its weight.
                        cover = min(min(radius + 0.5 - math.sqrt(x * x + y * y), 2 * radius), 1.0)
                        if 255.5 - 255 * cover < paper[row, column]:
                            paper[row, column] = int(255.5 - 255 * cover)
            x0, y0, r0 = x1, y1, r1
