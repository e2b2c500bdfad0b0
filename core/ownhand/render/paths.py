"""Ink as the Bézier paths that every picture draws with a round pen."""

from itertools import pairwise

import numpy as np

from ownhand.arrays import Floats, Ints
from ownhand.ink.curves import Cubics, fit_cubics
from ownhand.layout.document import Sheet

TOLERANCE = 0.012
"""In x-heights: a tenth of the pen's width."""
DOT = np.array([[0, 0], [0.01, 0.01], [0.02, 0.02], [0.03, 0.03]])
"""Plotter software drops a path of no length, so a dot is this tiny cubic, in millimetres."""
THIN, THICK = 0.66, 1.3
"""The range of a line's width, in pen widths. The two edges of the thickest must still overlap."""


def rounded(xy: Floats, sheet: Sheet) -> Floats:
    return xy.round(2 if sheet.x_height >= 2 else 3)


def centre_lines(sheet: Sheet) -> list[Floats]:
    """One path for each stroke: a start, then two handles and an end for each cubic."""
    cubics = _cubics(sheet)
    return _split(rounded(cubics.xy, sheet), cubics.bounds)


def pen_paths(sheet: Sheet) -> tuple[Cubics, Floats]:
    """The strokes' cubics, and the line's width at each control point, in pen widths."""
    cubics, p = _cubics(sheet), sheet.ink.p
    if p is None or not (p > 0).any():
        return cubics, np.ones(len(cubics.xy))
    # A handle takes the pressure a third of the way along, or a straight stroke would be as thin as its two ends.
    source, place = cubics.source.copy(), _places(cubics)
    handles = np.flatnonzero(place == 1)
    third = (source[handles + 1] - source[handles] + 1) // 3
    source[handles] += third
    source[handles + 1] -= third
    # Relative to the writer's usual pressure, so that a light hand gets the pen that was asked for.
    return cubics, np.clip(np.nan_to_num(p[source] / np.median(p[p > 0]), nan=1.0), THIN, THICK)


def inked_lines(sheet: Sheet, width: float) -> tuple[list[tuple[Floats, ...]], float]:
    """Each stroke's paths, and the width to draw them with, that make a line as wide as the pen was pressed.

    Each stroke is drawn twice with a thinner pen, along its left and its right edge. Unlike a filled
    outline, this has round ends and no holes at cusps, however tightly the stroke turns.
    """
    cubics, weights = pen_paths(sheet)
    if (weights == 1).all():
        return [(line,) for line in _split(rounded(cubics.xy, sheet), cubics.bounds)], width
    reach = (weights - THIN) * width / 2
    offset = reach[:, None] * _normals(cubics)
    left, right = (_split(rounded(cubics.xy + side * offset, sheet), cubics.bounds) for side in (1, -1))
    return list(zip(left, right, strict=True)), round(THIN * width, 3)


def _split(xy: Floats, bounds: Ints) -> list[Floats]:
    return [xy[start:end] for start, end in pairwise(bounds.tolist())]


def _cubics(sheet: Sheet) -> Cubics:
    cubics = fit_cubics(sheet.ink, TOLERANCE * sheet.x_height)
    sizes = np.diff(cubics.bounds)
    dots = sizes == 1
    if not dots.any():
        return cubics
    copies = np.where(np.repeat(dots, sizes), 4, 1)
    xy = np.repeat(cubics.xy, copies, axis=0)
    bounds = np.concatenate([[0], np.cumsum(np.where(dots, 4, sizes))])
    xy[bounds[:-1][dots, None] + np.arange(4)] += DOT
    return Cubics(xy, bounds, np.repeat(cubics.source, copies))


def _places(cubics: Cubics) -> Ints:
    """0 for a point on the curve, 1 and 2 for the handles after it."""
    return (np.arange(len(cubics.xy)) - np.repeat(cubics.bounds[:-1], np.diff(cubics.bounds))) % 3


def _normals(cubics: Cubics) -> Floats:
    """How far each control point moves to offset its curve by 1: Tiller and Hanson's mitred control polygon."""
    starts, ends = cubics.bounds[:-1], cubics.bounds[1:] - 1
    legs = np.diff(cubics.xy[:, 0] + 1j * cubics.xy[:, 1])
    legs /= np.maximum(np.abs(legs), 1e-12)
    before, after = np.append(0, legs), np.append(legs, 0)
    before[starts], after[ends] = after[starts], before[ends]
    cosine = (before * after.conj()).real
    # Where the pen doubles back, its left edge goes on as the right one instead of crossing over.
    flip = np.where((_places(cubics) == 0) & (cosine < 0), -1, 1)
    mitre = 1j * np.cumprod(flip) * (before * flip + after) / np.maximum(1 + cosine * flip, 0.7)
    return np.column_stack([mitre.real, mitre.imag])
