"""Laying writings of one letter over each other (Wang et al. §3.1)."""

import math

import numpy as np

from ownhand.arrays import Floats, Ints, kernel
from ownhand.style.forms import LANDMARK, START

TANGENT_WEIGHT, LANDMARK_WEIGHT = 0.12, 0.01
"""Against squared x-heights of distance, in matching two points."""
STIFFNESS = 0.03
"""Holds an affine map near the identity in directions where a letter has no extent, as an l has no width."""


@kernel
def correspond(points: Floats, flags: Ints, bounds: Ints, neighbours: Ints) -> Floats:
    """(points, neighbours, 2): for each point of each form, where that point is in each of its neighbours.

    The paper samples matched pieces at equal steps, which needs equal numbers of pieces. Dynamic
    time warping, stroke by stroke, draws landmarks to landmarks and copes when one is missing.
    A neighbour has as many strokes as the form; -1 stands for the form itself.
    """
    traits = np.zeros((len(points), 5))
    for form in range(len(bounds) - 1):
        a, b = bounds[form], bounds[form + 1]
        middle = points[a:b, 0].sum() / (b - a)
        for i in range(a, b):
            before = i if flags[i] & START else i - 1
            after = i if i + 1 == b or flags[i + 1] & START else i + 1
            dx, dy = points[after, 0] - points[before, 0], points[after, 1] - points[before, 1]
            unit = math.sqrt(TANGENT_WEIGHT / (dx * dx + dy * dy + 1e-3))
            traits[i, 0], traits[i, 1], traits[i, 2], traits[i, 3] = (
                points[i, 0] - middle,
                points[i, 1],
                dx * unit,
                dy * unit,
            )
            traits[i, 4] = math.sqrt(LANDMARK_WEIGHT) if flags[i] & LANDMARK else 0.0
    matched = np.empty((len(points), neighbours.shape[1], 2))
    for form in range(len(neighbours)):
        shift = points[bounds[form], 0] - traits[bounds[form], 0]
        for k in range(neighbours.shape[1]):
            other = neighbours[form, k] if neighbours[form, k] >= 0 else form
            a, c = bounds[form], bounds[other]
            while a < bounds[form + 1]:
                b, d = a + 1, c + 1
                while b < bounds[form + 1] and not flags[b] & START:
                    b += 1
                while d < bounds[other + 1] and not flags[d] & START:
                    d += 1
                at = warp(traits[a:b], traits[c:d])
                for i in range(b - a):
                    j = min(int(at[i]), d - c - 2)
                    share = at[i] - j
                    matched[a + i, k, 0] = (1 - share) * traits[c + j, 0] + share * traits[c + j + 1, 0] + shift
                    matched[a + i, k, 1] = (1 - share) * traits[c + j, 1] + share * traits[c + j + 1, 1]
                a, c = b, d
    return matched


@kernel
def warp(one: Floats, other: Floats) -> Floats:
    """For each row of `one`, the fractional row of `other` that dynamic time warping gives it. Ends meet ends."""
    n, m = len(one), len(other)
    total = np.full((n + 1, m + 1), np.inf)
    total[0, 0] = 0.0
    for i in range(n):
        for j in range(m):
            cost = 0.0
            for c in range(one.shape[1]):
                cost += (one[i, c] - other[j, c]) ** 2
            total[i + 1, j + 1] = cost + min(total[i, j], min(total[i, j + 1], total[i + 1, j]) + 0.02)
    at, hits = np.zeros(n), np.zeros(n)
    i, j = n - 1, m - 1
    while i >= 0 and j >= 0:
        at[i] += j
        hits[i] += 1
        if total[i, j] <= min(total[i, j + 1], total[i + 1, j]) + 0.02:
            i, j = i - 1, j - 1
        elif total[i, j + 1] < total[i + 1, j]:
            i -= 1
        else:
            j -= 1
    for i in range(n):
        at[i] /= max(hits[i], 1.0)
    at[0], at[n - 1] = 0.0, m - 1.0
    return at


def mean_shapes(shapes: Floats, owners: Ints, weights: Floats) -> Floats:
    return np.einsum("pk,pkd->pd", (weights / weights.sum(axis=1, keepdims=True))[owners], shapes)


def deviations(shapes: Floats, mean: Floats, bounds: Ints) -> Floats:
    """(forms, samples): ‖X_i − X̄‖² over the number of points."""
    return np.add.reduceat(((shapes - mean[:, None]) ** 2).sum(axis=2), bounds[:-1]) / np.diff(bounds)[:, None]


def align(shapes: Floats, bounds: Ints, present: Floats, rounds: int = 2) -> tuple[Floats, Floats]:
    """Affine maps of each group's samples that lower Wang et al. eq. 5, and each sample's weight in it.

    `shapes` is (points, samples, 2), and its first sample keeps the identity: free maps would
    shrink all to a point. With the mean and variance held, the energy's least is a least-squares
    fit of each sample to the mean, so that replaces the paper's hill climbing.
    """
    owners = np.repeat(np.arange(len(present)), np.diff(bounds))
    centres = np.add.reduceat(shapes[:, 0], bounds[:-1]) / np.diff(bounds)[:, None]
    source = np.concatenate([shapes - centres[owners, None], np.ones((*shapes.shape[:2], 1))], axis=2)
    normal = np.add.reduceat(source[..., :, None] * source[..., None, :], bounds[:-1])
    normal += np.diff(bounds)[:, None, None, None] * np.diag([STIFFNESS, STIFFNESS, 0])
    aligned, weights, mean = shapes, present, shapes[:, 0]
    for _ in range(rounds):
        pull = np.add.reduceat(source[..., :, None] * (mean[:, None] - shapes)[..., None, :], bounds[:-1])
        change = np.linalg.solve(normal, pull)
        change[:, 0] = 0
        aligned = shapes + np.einsum("pkj,pkjd->pkd", source, change[owners])
        apart = deviations(aligned, mean_shapes(aligned, owners, weights), bounds)
        variance = (apart * present).sum(axis=1, keepdims=True) / present.sum(axis=1, keepdims=True)
        weights = present * np.exp(-apart / (2 * variance + 1e-9))
        mean = mean_shapes(aligned, owners, weights)
    return aligned, weights
