"""New digits from the code models: a sequence, its geometry, its control points and a curve."""

import string
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count as numbers
from itertools import islice
from typing import Any

import numpy as np

from ownhand.arrays import Floats
from ownhand.errors import OwnhandError
from ownhand.ink import Ink
from ownhand.ink.geometry import resample
from ownhand.motion import Motion, animate
from ownhand.perception.codes import Code
from ownhand.perception.forms import GUIDES, MODES, DigitModels, Form
from ownhand.perception.models import digit_models
from ownhand.perception.outline import (
    COMPLEX_POINTS,
    SIMPLE_POINTS,
    Curve,
    check_curve,
    fit_outline,
    place_anchors,
    similarity,
)

HEIGHT = 8.0
"""Millimetres."""
SPREAD, WIDEST = 0.85, 2.0
"""The share of people's variation that is drawn, and the most standard deviations in any mode."""
BOW = 0.08
"""The spread of a gentle bend of the whole digit: no hand draws a simple code as straight as two points do."""
_STEP = 0.035
"""Heights between the points that are written."""
_SAMPLES = 33
"""Along one code, to choose its control points among."""


@dataclass(frozen=True, slots=True)
class Generated:
    ink: Ink
    """With its label as `text`, and with time and pressure. It stands on y = 0 and starts at x = 0."""
    codes: tuple[Code, ...]
    control_points: int
    similarity: float
    """Of the curves to the geometry that was drawn (eq. 4)."""

    def details(self) -> dict[str, Any]:
        """All but the ink, as plain data."""
        codes = [code.label for code in self.codes]
        return {"codes": codes, "control_points": self.control_points, "similarity": self.similarity}


def generate_digits(
    count: int | None = None,
    seed: int = 0,
    digits: str = string.digits,
    curve: Curve = "bspline",
    models: DigitModels | None = None,
) -> Iterator[Generated]:
    """Each of `digits` in turn, `count` in all or without end. A longer run begins with the shorter one.

    >>> [one.ink.text for one in generate_digits(3, digits="47")]
    ['4', '7', '4']
    """
    check_curve(curve)
    if not digits or not set(digits) <= set(string.digits):
        raise OwnhandError("the digits to generate must be one or more of 0 to 9")
    if count is not None and not 0 <= count < 2**63:
        raise OwnhandError("the count must be from 0 to 2^63 - 1")
    if not 0 <= seed < 2**64:
        raise OwnhandError("the seed must be from 0 to 2^64 - 1")
    chosen, rng = models or digit_models(), np.random.default_rng(seed)
    owners = np.array([form.digit for form in chosen.forms])
    ladders = {digit: np.cumsum(chosen.chances * (owners == int(digit))) for digit in set(digits)}

    def draw(index: int) -> Generated:
        ladder = ladders[digits[index % len(digits)]]
        return _write(chosen.forms[ladder.searchsorted(rng.random() * ladder[-1], "right")], curve, rng)

    return map(draw, islice(numbers(), count))


def _through_guides() -> Floats:
    """(_SAMPLES, GUIDES): the weights of a Catmull-Rom curve, which passes smoothly through a code's guides."""
    at = np.linspace(0, GUIDES - 1, _SAMPLES)
    left = np.minimum(at.astype(int), GUIDES - 2)
    u, place = (at - left)[:, None], np.eye(GUIDES)
    slope = np.gradient(place, axis=0, edge_order=2)
    arriving = u * u * ((3 - 2 * u) * place[left + 1] + (u - 1) * slope[left + 1])
    return (1 - u) ** 2 * ((1 + 2 * u) * place[left] + u * slope[left]) + arriving


_THROUGH_GUIDES = _through_guides()
_DENSE = np.linspace(0, 1, 160)


def _write(form: Form, curve: Curve, rng: np.random.Generator) -> Generated:
    weights = rng.standard_normal(MODES)
    while (wild := np.abs(weights) > WIDEST).any():
        weights[wild] = rng.standard_normal(wild.sum())
    paths = _THROUGH_GUIDES @ (form.mean + np.tensordot(SPREAD * weights, form.modes, 1))
    xy = np.concatenate([path[1 - lifted :] for path, lifted in zip(paths, form.lifted, strict=True)])
    ends = np.cumsum(_SAMPLES - 1 + form.lifted) - 1
    reach = np.column_stack([ends - _SAMPLES + 1, ends])
    anchors = place_anchors(xy, reach, np.where(form.codes <= Code.RIGHT_OBLIQUE, SIMPLE_POINTS, COMPLEX_POINTS))
    outline = fit_outline(xy, anchors, curve)

    points = np.concatenate([spline.at(_DENSE) for spline in outline.splines])
    points += rng.normal(0, BOW, 2) * points[:, ::-1] ** 2
    starts = np.flatnonzero(np.isin(outline.starts, reach[form.lifted > 0, 0]))
    points, bounds = resample(points, np.append(starts, len(outline.splines)) * len(_DENSE), _STEP)
    points = (points - [points[:, 0].min(), points[:, 1].max()]) * (HEIGHT / np.ptp(points[:, 1]))
    ink = Ink(points.round(3) + 0.0, bounds, str(form.digit), char=np.zeros(len(points), np.int32))
    codes = tuple(map(Code, form.codes.tolist()))
    return Generated(animate(ink, Motion(), HEIGHT / 2), codes, outline.control_points, similarity(xy, outline.drawn))
