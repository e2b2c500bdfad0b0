"""Which forms of a character are alike: distances, subclasses and nearest neighbours."""

from collections.abc import Iterator

import numpy as np

from ownhand.arrays import Floats, Ints
from ownhand.ink.geometry import moves
from ownhand.style.forms import DOT, JOIN, LANDMARK, LATE, START, Forms

SKETCH_POINTS = 20
OTHER_STROKES = 0.5
"""Added to the distance between forms whose strokes cannot be paired."""
SUBCLASS_RADIUS = 0.42


def by_character(forms: Forms) -> Iterator[Ints]:
    """The indices of each character's forms."""
    characters = forms.table["character"]
    return (np.flatnonzero(characters == code) for code in np.unique(characters))


def stroke_plans(forms: Forms) -> Ints:
    """Equal for forms with the same numbers of body strokes, late bars and dots."""
    kinds = forms.flags & (START | LATE | DOT)
    return (
        forms.count(kinds == START)
        + 100 * forms.count(kinds == START | LATE)
        + 10_000 * forms.count(kinds > DOT | LATE)
    )


def sketches(forms: Forms) -> Floats:
    """(forms, features), such that Euclidean distance is about the mean distance between two bodies in x-heights."""
    body = forms.flags & LATE == 0
    points, owners = forms.points[body], forms.owners[body]
    bounds = np.searchsorted(owners, np.arange(len(forms) + 1))
    along = np.cumsum(np.hypot(*moves(points, bounds).T) + 1e-6)
    at = np.linspace(along[bounds[:-1]], along[bounds[1:] - 1], SKETCH_POINTS, axis=1)
    x, y = (np.interp(at, along, axis) for axis in points.T)
    x -= x.mean(axis=1, keepdims=True)
    dx, dy = np.diff(x), np.diff(y)
    length = np.hypot(dx, dy) + 0.05
    shape = np.hstack([x, y, 0.3 * dx / length, 0.3 * dy / length]) / np.sqrt(SKETCH_POINTS)
    joins = [0.12 * (forms.table[side] == JOIN) for side in ("entry", "exit")]
    return np.column_stack([shape, *joins, 0.02 * forms.count(forms.flags & LANDMARK > 0)])


def distances(these: Floats, those: Floats) -> Floats:
    """Between every two sketches."""
    return np.sqrt(((these**2).sum(axis=1)[:, None] + (those**2).sum(axis=1) - 2 * these @ those.T).clip(0))


def subclasses(apart: Floats) -> Ints:
    """Take the form with most others near it, and those others, as a subclass; then again with the rest."""
    labels, near = np.full(len(apart), -1), apart < SUBCLASS_RADIUS
    np.fill_diagonal(near, True)
    while (free := labels < 0).any():
        labels[free & near[np.argmax(free * near[:, free].sum(axis=1))]] = labels.max() + 1
    return labels


def nearest(forms: Forms, count: int, reach: float) -> tuple[Ints, Ints]:
    """Each form's nearest of the same character and strokes within `reach` (-1 for none), and its subclass."""
    marks, plans = sketches(forms), stroke_plans(forms)
    neighbours, labels = np.full((len(forms), count), -1), np.zeros(len(forms), np.int64)
    for group in by_character(forms):
        apart = distances(marks[group], marks[group])
        unlike = plans[group, None] != plans[group]
        labels[group] = subclasses(apart + OTHER_STROKES * (plans[group, None] % 100 != plans[group] % 100))
        apart[unlike | np.eye(len(group), dtype=bool)] = np.inf
        order = np.argsort(apart, axis=1, kind="stable")[:, :count]
        within = np.take_along_axis(apart, order, axis=1) < reach
        neighbours[group, : order.shape[1]] = np.where(within, group[order], -1)
    return neighbours, labels
