"""How ink is built: its Beta-elliptic strokes, its perceptual codes, and the curves that redraw it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ownhand.arrays import Floats, Ints
from ownhand.ink import Ink
from ownhand.perception.beta import fit_impulses, travelled
from ownhand.perception.codes import DIRECTIONS, SENSES, Code
from ownhand.perception.elliptic import THETA, X0, Y0, A, B, arc_lengths, draw_arcs
from ownhand.perception.filtering import Trace, step_lengths
from ownhand.perception.grouping import CODE, FIRST, STOP, elementary
from ownhand.perception.models import digit_models
from ownhand.perception.outline import COMPLEX_POINTS, CURVES, SIMPLE_POINTS, fit_outline, place_anchors, similarity
from ownhand.perception.structure import Structure, decompose


@dataclass(frozen=True)
class BetaStroke:
    """One impulse of speed along one arc of an ellipse. Times are in milliseconds from the first point."""

    t0: float
    t1: float
    tc: float
    p: float
    q: float
    a: float
    b: float
    """Positive when the arc runs clockwise on the page."""
    x0: float
    y0: float
    theta: float
    """Radians clockwise from the right."""
    code: str
    """The elementary perceptual code."""
    direction: str
    path: int
    """The index of the ink's pen-down path."""


@dataclass(frozen=True)
class GlobalCode:
    code: str
    direction: str
    first_stroke: int
    stroke_count: int
    x: list[float]
    y: list[float]
    """The filtered ink that it covers."""
    anchor_x: list[float]
    anchor_y: list[float]
    """The points of that ink that were chosen to place its control points."""


@dataclass(frozen=True)
class Velocity:
    """Along one pen-down path, in the ink's unit a second."""

    t: list[float]
    speed: list[float]
    fitted: list[float]
    """The sum of the Beta impulses."""


@dataclass(frozen=True)
class CurveFit:
    curve: str
    similarity: float
    control_points: int
    compression: float
    """The ink's points for each control point."""


@dataclass(frozen=True)
class Analysis:
    """Plain data throughout, so `to_object` is its JSON form."""

    strokes: list[BetaStroke]
    codes: list[GlobalCode]
    velocity: list[Velocity]
    velocity_snr: float
    """Decibels of speed over what the Beta fit misses."""
    reconstruction_similarity: float
    """Eq. 4 between the ink and `reconstruct`, point by point at the same times."""
    curves: list[CurveFit]
    digit_probabilities: list[float]
    """Of 0 to 9 by the codes alone, if the ink is one digit. `recognize` is far more accurate."""

    def to_object(self) -> dict[str, Any]:
        fields = vars(self).items()
        return {name: [vars(row) for row in value] if name in _TABLES else value for name, value in fields}


_TABLES = ("strokes", "codes", "velocity", "curves")


def analyze(ink: Ink) -> Analysis:
    """Raises `InkError` for empty ink and `LimitError` for more than about a page.

    >>> from ownhand.ink import Stroke
    >>> [code.code for code in analyze(Ink.from_strokes([Stroke(x=[0, 0, 6], y=[0, 9, 9])])).codes]
    ['shaft', 'valley']
    """
    structure = decompose(ink)
    trace, spans, arcs, codes = structure
    speed = _speed(trace)
    impulses, fitted = fit_impulses(trace.t, speed, spans, arc_lengths(draw_arcs(arcs))[:, -1].copy())
    strokes = _strokes(structure, impulses)
    most = np.where(codes[:, CODE] <= Code.RIGHT_OBLIQUE, SIMPLE_POINTS, COMPLEX_POINTS)
    anchors = place_anchors(trace.xy, structure.reach, np.minimum(most, codes[:, STOP] - codes[:, FIRST] + 2))

    def likeness(samples: Floats) -> float:
        at = np.arange(len(samples))
        return similarity(ink.xy, np.column_stack([np.interp(trace.place, at, column) for column in samples.T]))

    outlines = {curve: fit_outline(trace.xy, anchors, curve) for curve in CURVES}
    paths = [slice(a, b) for a, b in zip(trace.bounds, trace.bounds[1:], strict=False)]
    per_second = 1000 * trace.size
    return Analysis(
        strokes,
        _global_codes(structure, anchors),
        [Velocity(*(v[path].tolist() for v in (trace.t, speed * per_second, fitted * per_second))) for path in paths],
        float(10 * np.log10((np.square(speed).sum() + 1e-30) / (np.square(speed - fitted).sum() + 1e-30))),
        likeness(reconstruct(strokes, [trace.t[path] for path in paths]).xy),
        [
            CurveFit(curve, likeness(trace.in_ink(fit.drawn)), fit.control_points, len(ink.xy) / fit.control_points)
            for curve, fit in outlines.items()
        ],
        digit_models().sequences.probabilities(structure.sequence).tolist(),
    )


def reconstruct(strokes: list[BetaStroke], times: list[Floats] | None = None) -> Ink:
    """Ink from the strokes' ten parameters alone, at the `times` of each pen-down path, or 12 points a stroke."""
    table = np.array([[s.t0, s.t1, s.tc, s.p, s.q, s.a, s.b, s.x0, s.y0, s.theta] for s in strokes])
    breaks = np.flatnonzero(np.diff([stroke.path for stroke in strokes])) + 1
    paths, clocks = [], []
    for number, own in enumerate(np.split(table, breaks)):
        arcs = draw_arcs(own[:, 5:])
        along = arc_lengths(arcs)
        lengths = along[:, -1].copy()
        t = np.linspace(own[:, 0].min(), own[:, 1].max(), 12 * len(own)) if times is None else times[number]
        gone = travelled(t, own[:, :5].copy(), lengths)
        along += (np.cumsum(lengths) - lengths)[:, None]
        paths.append(np.column_stack([np.interp(gone, along.ravel(), arcs[..., c].ravel()) for c in range(2)]))
        clocks.append(t)
    return Ink(np.concatenate(paths), np.cumsum([0, *map(len, paths)]), t=np.concatenate(clocks))


def _speed(trace: Trace) -> Floats:
    """Sizes a millisecond at each sample, from the steps on both sides of it within its path."""
    steps = np.pad([step_lengths(trace.xy), np.diff(trace.t)], ((0, 0), (1, 1)))
    steps[:, trace.bounds] = 0
    distance, time = steps[:, 1:] + steps[:, :-1]
    return distance / np.maximum(time, 1e-9)


def _strokes(structure: Structure, impulses: Floats) -> list[BetaStroke]:
    trace, spans, arcs, _ = structure
    table = np.column_stack([impulses, arcs[:, [A, B]] * trace.size, trace.in_ink(arcs[:, [X0, Y0]]), arcs[:, THETA]])
    strokes = []
    for row, path in zip(table.tolist(), spans[:, 0].tolist(), strict=True):
        code, heading = elementary(row[-1])
        row += [Code(code).label, DIRECTIONS[heading], path]
        strokes.append(BetaStroke(*row))
    return strokes


def _global_codes(structure: Structure, anchors: list[Ints]) -> list[GlobalCode]:
    xy = structure.trace.in_ink(structure.trace.xy)
    found = []
    for (number, heading, first, stop), chosen in zip(structure.codes.tolist(), anchors, strict=True):
        code = Code(number)
        direction = (DIRECTIONS if code.simple else SENSES)[heading]
        points = [*xy[chosen[0] : chosen[-1] + 1].T.tolist(), *xy[chosen].T.tolist()]
        found.append(GlobalCode(code.label, direction, first, stop - first, *points))
    return found
