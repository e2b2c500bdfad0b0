"""Training ink as other people, pens and tablets might have made it."""

from collections.abc import Sequence

import numpy as np

from ownhand.arrays import Floats
from ownhand.perception.features import Shape, Views, gather, views


def boxed(paths: Sequence[Floats]) -> Shape:
    """Centred in a box of side 1, as every shape here is."""
    points = np.concatenate(paths)
    low, high = points.min(axis=0), points.max(axis=0)
    return [(path - (low + high) / 2) / ((high - low).max() or 1) for path in paths]


def varied_views(shapes: Sequence[Shape], rng: np.random.Generator) -> Views:
    """The views of each shape after a random change of habit and a random warp."""
    habits = rng.integers(3 * len(_HABITS), size=len(shapes))
    shapes = [_HABITS[h](shape, rng) if h < len(_HABITS) else shape for h, shape in zip(habits, shapes, strict=True)]
    xy, bounds, firsts = gather(shapes)
    points, sizes = xy.view(complex).ravel(), np.diff(bounds[firsts])

    def each(spread: float, repeats: np.ndarray = sizes) -> np.ndarray:
        return np.repeat(rng.normal(0, spread, (len(repeats), 2)) @ [1, 1j], repeats)

    points += each(0.035, np.diff(bounds))  # paths miss each other
    for _ in range(2):  # ripples about as long as the character change its proportions
        wave = each(2.6) * points + each(3.0)
        points += each(0.04) * np.sin(wave.real.astype(np.float32))
    points = points * np.exp(each(0.11)) + each(0.09) * points.conj()
    points += each(0.16).real * points.imag  # slant
    points += each(0.004).real * rng.standard_normal(2 * len(points)).view(complex)
    return views(points.view(float).reshape(-1, 2), bounds, firsts)


def _reversed(shape: Shape, rng: np.random.Generator) -> Shape:
    return [path[::-1] if rng.random() < 0.3 else path for path in shape]


def _reordered(shape: Shape, rng: np.random.Generator) -> Shape:
    return [shape[i] for i in rng.permutation(len(shape))]


def _dragged(shape: Shape, rng: np.random.Generator) -> Shape:
    """The pen stays down between paths."""
    return [np.concatenate(shape)] if rng.random() < 0.4 else shape


def _broken(shape: Shape, rng: np.random.Generator) -> Shape:
    """The pen skips, or is lifted part of the way."""
    at = rng.integers(len(shape[0]))
    parts = [part for part in (shape[0][:at], shape[0][at:]) if len(part)]
    return [*(parts[::-1] if rng.random() < 0.3 else parts), *shape[1:]]


def _clipped(shape: Shape, rng: np.random.Generator) -> Shape:
    """The tablet notices the pen late and loses it early."""
    return [
        path[int(len(path) * rng.random() * 0.15) : len(path) - int(len(path) * rng.random() * 0.12)] for path in shape
    ]


def _hooked(shape: Shape, rng: np.random.Generator) -> Shape:
    hooks = rng.normal(0, 0.07, (len(shape), 2, 2))
    return [np.concatenate([path[:1] + a, path, path[-1:] + b]) for path, (a, b) in zip(shape, hooks, strict=True)]


def _sparse(shape: Shape, rng: np.random.Generator) -> Shape:
    return [np.concatenate([path[: -1 : 1 + len(path) // rng.integers(8, 20)], path[-1:]]) for path in shape]


_HABITS = (_reversed, _reordered, _dragged, _broken, _clipped, _hooked, _sparse)


def other_school(shape: Shape, digit: str, rng: np.random.Generator) -> Shape:
    """A one or a seven as it is taught elsewhere: with or without an upstroke, a foot or a bar."""
    if len(shape) > 1:
        barred = digit in "17" and np.ptp(shape[0][:, 1]) > 0.85 and np.ptp(shape[-1][:, 1]) < 0.25
        return shape[:1] if barred else shape
    (path,) = shape
    line = np.linspace(0, 1, 10)[:, None]
    if digit == "7":
        leg = path[len(path) // 3 :]
        middle = leg[np.abs(leg[:, 1] - rng.normal(0.03, 0.06)).argmin()]
        return [path, middle + (line - rng.uniform(0.35, 0.6)) * [rng.uniform(0.3, 0.7), rng.normal(-0.03, 0.05)]]
    stem = path[path[:, 1].argmin() :]
    if digit != "1" or np.ptp(stem[:, 0]) > 0.4 or stem[-1, 1] < 0.4:
        return shape
    if rng.random() < 0.25:
        return boxed([stem])
    length, angle = rng.uniform(0.25, 0.95), rng.uniform(0.3, 0.8)
    start = np.array([-np.sin(angle), np.cos(angle)]) * length
    upstroke = stem[0] + (1 - line) * start + line * (1 - line) * rng.uniform(0, 0.4) * length
    foot = path[-1] + (line - 0.5) * [rng.uniform(0.3, 0.7), rng.normal(0, 0.04)]
    return boxed([np.concatenate([upstroke, stem]), *([foot] if rng.random() < 0.25 else [])])


def side_by_side(left: Shape, right: Shape, rng: np.random.Generator) -> Shape:
    """Two characters, which are not one even if the pen joins them."""
    shift = max(path[:, 0].max() for path in left) - min(path[:, 0].min() for path in right)
    shift = max(shift + rng.uniform(-0.05, 0.45), 0.3)
    right = [path + np.array([shift, 0]) for path in right]
    joined = rng.random() < 0.25
    return boxed([*left[:-1], np.concatenate([left[-1], right[0]]), *right[1:]] if joined else left + right)


def scribble(rng: np.random.Generator) -> Shape:
    """A tangle or a zigzag, or a bar on its own."""
    kind = rng.random()
    if kind < 0.15:
        return boxed([np.linspace(0, 1, 12)[:, None] * [1, rng.normal(0, 0.15)]])
    if kind < 0.4:
        return boxed([rng.random((rng.integers(9, 20), 2))])
    u = np.linspace(0, 1, 80)[:, None, None]
    waves = np.sin(u * rng.uniform(12, 45, (3, 2)) + rng.uniform(0, 7, (3, 2))) * rng.random((3, 2))
    return boxed([waves.sum(axis=1) + u[:, 0] * rng.normal(0, 2, 2)])
