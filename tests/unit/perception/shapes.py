"""Ink drawn from geometry, so that what it is built from is known."""

from itertools import pairwise

import numpy as np
from hypothesis import strategies as st

from ownhand.ink import Ink, Stroke


def ink_of(*paths, text=""):
    return Ink.from_strokes((Stroke(*np.asarray(path, float).T) for path in paths), text)


def line(*corners, points=15):
    ease = (1 - np.cos(np.linspace(0, np.pi, points)))[:, None] / 2
    corners = np.array(corners, float)
    return np.concatenate([a + ease * (b - a) for a, b in pairwise(corners)])


def arc(start, stop, centre=(0, 0), radii=(5, 5), points=40):
    """Angles are in degrees, clockwise on the page from the right."""
    angle = np.radians(np.linspace(start, stop, points))
    return np.column_stack([np.cos(angle), np.sin(angle)]) * radii + centre


def in_a_row(inks, gaps):
    """The inks from left to right, each `gap` after the one before."""
    paths, x = [], 0.0
    for ink, gap in zip(inks, [0, *gaps], strict=True):
        paths += [path + np.array([x + gap - ink.xy[:, 0].min(), 0]) for path in ink.paths]
        x += gap + np.ptp(ink.xy[:, 0])
    return ink_of(*paths)


_points = st.tuples(st.integers(-40, 40), st.integers(-40, 40))
_times = st.none() | st.lists(st.integers(0, 50), min_size=25, max_size=25)


@st.composite
def any_ink(draw):
    """Dots, repeated points, zigzags, and clocks that stand still or run backwards."""
    scale, strokes = draw(st.sampled_from([1e-6, 1.0, 1e9])), []
    for path in draw(st.lists(st.lists(_points, min_size=1, max_size=25), min_size=1, max_size=5)):
        t = draw(_times)
        strokes.append(Stroke(*(np.array(path) * scale).T, t and t[: len(path)]))
    return Ink.from_strokes(strokes)
