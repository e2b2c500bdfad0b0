"""Reading pooled forms back. A tight group of writings can still average to an open o, or a u like an h."""

import numpy as np

from ownhand.arrays import Floats
from ownhand.perception.classifier import Classifier
from ownhand.perception.variation import boxed
from ownhand.style.forms import Forms

_ALIKE = ("oO0", "lI1|", ",'`", "-_", *(c + c.upper() for c in "ckmpsuvwxyz"))
"""Characters that only their size or place tells apart, which a reader of lone characters does not see."""
UNREAD = 0.02
"""Added to every probability, so that a shape that the reader has never seen is doubted but not ruled out."""


def doubts(forms: Forms, reader: Classifier) -> Floats:
    """For each form, the negative log-probability that it is read as its character."""
    paths = np.split(forms.points, forms.stroke_bounds[1:-1])
    firsts = np.searchsorted(forms.stroke_bounds, forms.bounds)
    shapes = [boxed(paths[firsts[i] : firsts[i + 1]]) for i in range(len(forms))]
    right = [next((group for group in _ALIKE if c in group), c) for c in map(chr, forms.table["character"])]
    counted = np.array([[name in group for name in reader.classes] for group in right])
    return -np.log((np.exp(reader.log_probabilities(shapes)) * counted).sum(axis=1) + UNREAD)
