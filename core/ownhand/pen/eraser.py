"""Which strokes an eraser has touched."""

from collections.abc import Sequence

import numpy as np

from ownhand.arrays import Floats

RADIUS_MM = 0.5
"""Small, so that rubbing out one letter spares its neighbours."""
_BLOCK = 128
"""Segments of the eraser's path that are compared at once; bounds the memory."""


def touched(paths: Sequence[Floats], eraser: Floats) -> list[int]:
    """The indices of the paths that come within the eraser's radius of its path. All are (points, 2)."""
    hits = []
    for index, path in enumerate(paths):
        low, high = path.min(axis=0) - RADIUS_MM, path.max(axis=0) + RADIUS_MM
        for start in range(0, len(eraser), _BLOCK):
            part = eraser[start : start + _BLOCK + 1]
            if (part.max(axis=0) >= low).all() and (part.min(axis=0) <= high).all() and _meet(path, part):
                hits.append(index)
                break
    return hits


def _meet(a: Floats, b: Floats) -> bool:
    """A fast pen's points lie far apart, so segments are compared: they cross, or an end is near."""
    (a_near, a_straddles), (b_near, b_straddles) = _against(a, b), _against(b, a)
    return a_near or b_near or bool((a_straddles & b_straddles.T).any())


def _against(points: Floats, path: Floats) -> tuple[bool, np.ndarray]:
    """Whether any point is near the path, and which steps between points straddle each segment's line."""
    z, along = points @ [1, 1j], path @ [1, 1j]
    step = np.diff(along, append=along[-1])
    offset = z[:, None] - along
    product = offset * step.conj()
    share = np.clip(product.real / np.maximum(np.abs(step) ** 2, 1e-12), 0, 1)
    near = bool((np.abs(offset - share * step) <= RADIUS_MM).any())
    return near, product.imag[:-1, :-1] * product.imag[1:, :-1] < 0
