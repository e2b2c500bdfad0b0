"""Shape models (Wang et al. §3.2): each form's mean and principal components.

The paper fits one model to a whole subclass. Its mean is tidier than anything that the person
wrote, and forgets its context. Here each form has a model of its own, from it and its nearest kin.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ownhand.arrays import Floats, Ints
from ownhand.ink.geometry import low_pass
from ownhand.style.alignment import align, correspond, mean_shapes
from ownhand.style.forms import MODES, Forms


class Pull(NamedTuple):
    """How far a form moves towards its kin, from 0 to 1."""

    shape: float
    affine: float
    """Towards their size, lean and place. What is left is the spread of the affine maps, which is part of a hand."""
    smoothing: float
    """Points over which the pull is evened out, so that the form keeps its own grain."""


def fit_shapes(forms: Forms, neighbours: Ints, pull: Pull) -> Forms:
    """The first `len(neighbours)` forms with their means and modes. Late strokes vary with their letter."""
    fitted = forms.take(np.arange(len(neighbours)))
    bounds, owners, strokes = fitted.bounds, fitted.owners, fitted.stroke_bounds
    matched = correspond(forms.points, forms.flags, forms.bounds, neighbours)[: bounds[-1]]
    offsets = [low_pass(kin - fitted.points, strokes, pull.smoothing) for kin in matched.transpose(1, 0, 2)]
    shapes = fitted.points[:, None] + np.stack([0 * fitted.points, *offsets], axis=1)
    present = np.column_stack([np.ones(len(fitted)), neighbours >= 0])
    aligned, weights = align(shapes, bounds, present)
    mean = mean_shapes(aligned, owners, weights)
    centre = (
        fitted.points
        + pull.shape * (mean - fitted.points)
        + pull.affine * (mean_shapes(shapes, owners, weights) - mean)
    )
    return replace(fitted, points=centre, modes=_components(aligned - mean[:, None], bounds, owners, weights))


def _components(residuals: Floats, bounds: Ints, owners: Ints, weights: Floats) -> Floats:
    """Eq. 8, by the eigenvectors of the samples' small Gram matrix; each comes out √λ long."""
    scaled = residuals * np.sqrt(weights / weights.sum(axis=1, keepdims=True))[owners, :, None]
    gram = np.add.reduceat(scaled @ scaled.transpose(0, 2, 1), bounds[:-1])
    vectors = np.linalg.eigh(gram)[1][:, :, : -MODES - 1 : -1]
    largest = np.take_along_axis(vectors, np.abs(vectors).argmax(axis=1)[:, None], axis=1)
    return ((vectors * np.sign(largest))[owners].transpose(0, 2, 1) @ scaled).astype(np.float32)
