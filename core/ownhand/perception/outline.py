"""Redraw global codes as curves from a few control points, and say how alike the result is."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from ownhand.arrays import Floats, Ints
from ownhand.errors import OwnhandError
from ownhand.ink.curves import Spline, choose_anchors, fit_spline

Curve = Literal["bspline", "bezier"]
CURVES: tuple[Curve, ...] = ("bspline", "bezier")
SIMPLE_POINTS, COMPLEX_POINTS = 2, 5
"""The most control points of a code, its two ends included."""
CORNER = np.radians(45)
"""A B-spline runs on from one code into the next unless the pen turns more than this there."""
_MOST_CODES = 8
"""In one B-spline, which keeps its equations small."""
_MOST_CHOICES = 150
"""Samples of one code among which its control points are chosen; the search takes their square in time."""


class Outline(NamedTuple):
    splines: list[Spline]
    starts: list[int]
    """The sample at which each one starts."""
    drawn: Floats
    """For each sample that was fitted, its point on the curves."""
    control_points: int
    """One that ends a curve and starts the next counts once."""


def check_curve(curve: str) -> None:
    if curve not in CURVES:
        raise OwnhandError(f"the curve must be {' or '.join(CURVES)}")


def place_anchors(xy: Floats, reach: Ints, counts: Ints) -> list[Ints]:
    """For each code, given its first and last sample: the best `counts` samples to place its control points by."""
    anchors = []
    for (a, b), count in zip(reach.tolist(), counts.tolist(), strict=True):
        choices = np.arange(a, b + 1) if b - a < _MOST_CHOICES else np.linspace(a, b, _MOST_CHOICES).astype(int)
        anchors.append(choices[choose_anchors(xy[choices], count)])
    return anchors


def fit_outline(xy: Floats, anchors: list[Ints], curve: Curve) -> Outline:
    """One Bézier curve for each code, or one cubic B-spline from corner to corner, with as many control points."""
    splines, drawn = [], xy.copy()
    runs = anchors if curve == "bezier" else list(_runs(xy, anchors))
    for run in runs:
        span = slice(run[0], run[-1] + 1)
        spline, u = fit_spline(xy[span], run - run[0], len(run) - 1 if curve == "bezier" else 3)
        splines.append(spline)
        drawn[span] = spline.at(u)
    return Outline(splines, [run[0] for run in runs], drawn, len(np.unique(np.concatenate(anchors))))


def _runs(xy: Floats, anchors: list[Ints]) -> Iterator[Ints]:
    run = [anchors[0]]
    for before, after in pairwise(anchors):
        at = after[0]
        joined = before[-1] == at and len(run) < _MOST_CODES
        if joined:
            arriving, leaving = np.diff(xy[[max(at - 2, before[0]), at, min(at + 2, after[-1])]] @ [1, 1j])
            joined = abs(np.angle(leaving * arriving.conjugate())) < CORNER
        if not joined:
            yield np.unique(np.concatenate(run))
            run = []
        run.append(after)
    yield np.unique(np.concatenate(run))


def similarity(original: Floats, generated: Floats) -> float:
    """The paper's eq. 4: one minus the RMS distance between matching points, with the original in a unit box."""
    side = np.ptp(original, axis=0).max() or 1.0
    return max(1 - float(np.sqrt(np.square((original - generated) / side).sum(axis=1).mean())), 0.0)
