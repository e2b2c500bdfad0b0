"""Filtering, resampling and matching of pen paths (Wang et al. §2.1)."""

import math

import numpy as np

from ownhand.arrays import Floats, Ints, kernel


@kernel
def resample(points: Floats, bounds: Ints, step: float) -> tuple[Floats, Ints]:
    """Each stroke at equal steps of about `step`, keeping both its ends.

    Columns after x and y are interpolated along, so a column of indices says where each new point
    came from. A stroke much shorter than a step becomes its two ends.
    """
    along = np.zeros(len(points))
    edges = np.zeros(len(bounds), np.int64)
    for s in range(len(bounds) - 1):
        for i in range(bounds[s] + 1, bounds[s + 1]):
            along[i] = along[i - 1] + math.hypot(points[i, 0] - points[i - 1, 0], points[i, 1] - points[i - 1, 1])
        edges[s + 1] = edges[s] + max(int(along[bounds[s + 1] - 1] / step + 0.5), 1) + 1
    even = np.empty((edges[-1], points.shape[1]))
    for s in range(len(bounds) - 1):
        i, last, count = bounds[s], bounds[s + 1] - 1, edges[s + 1] - edges[s]
        for k in range(count):
            at = along[last] * k / (count - 1)
            while i + 1 < last and along[i + 1] < at:
                i += 1
            j = min(i + 1, last)
            share = (at - along[i]) / (along[j] - along[i]) if along[j] > along[i] else 0.0
            for c in range(points.shape[1]):
                even[edges[s] + k, c] = points[i, c] + share * (points[j, c] - points[i, c])
    return even, edges


@kernel
def low_pass(points: Floats, bounds: Ints, sigma: float) -> Floats:
    """x and y under a Gaussian of `sigma` points, which narrows towards a stroke's ends so that they stay."""
    reach = int(2.5 * sigma + 0.5)
    weights = np.empty(reach + 1)
    for k in range(reach + 1):
        weights[k] = math.exp(-0.5 * (k / sigma) ** 2)
    smooth = points.copy()
    for s in range(len(bounds) - 1):
        for i in range(bounds[s], bounds[s + 1]):
            x, y, total = points[i, 0], points[i, 1], 1.0
            for k in range(1, min(reach, i - bounds[s], bounds[s + 1] - 1 - i) + 1):
                x += weights[k] * (points[i - k, 0] + points[i + k, 0])
                y += weights[k] * (points[i - k, 1] + points[i + k, 1])
                total += 2 * weights[k]
            smooth[i, 0], smooth[i, 1] = x / total, y / total
    return smooth


def moves(points: Floats, bounds: Ints) -> Floats:
    """(points, 2): the pen's move into each point, which is zero at the start of a stroke."""
    steps = np.empty((len(points), 2))
    steps[1:] = points[1:, :2] - points[:-1, :2]
    steps[bounds[:-1]] = 0
    return steps


def indexed(xy: Floats) -> Floats:
    """x, y and each point's index, for `resample`."""
    return np.column_stack([xy, np.arange(len(xy))])


def downstrokes(steps: Floats) -> Floats:
    """The sum of the steep downward moves. Its x over its y, negated, is the slant's tangent."""
    return steps[steps[:, 1] > 0.7 * np.abs(steps[:, 0])].sum(axis=0)
