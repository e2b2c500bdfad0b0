"""The build of a hand, apart from its letter shapes, and changing forms from one build to another."""

import string
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ownhand.arrays import Bools, Floats
from ownhand.characters import DEEP, EXTENTS, SHORT, TALL
from ownhand.style.forms import DOT, LANDMARK, Forms, edges

_WIDTHS = {**dict.fromkeys("abdeghknopqsuvxyz", 1.0), "c": 0.85, "m": 1.55, "w": 1.4}
"""Against an n."""
LEVELLING = 0.8
DOT_PLACE = ((-0.15, -0.8), (0.15, -0.5))
"""The corners of the box that a pooled dot keeps to, in x-heights from the top of its stem."""
CAPITALS = (1.5, 2.5)
"""The least and greatest height of borrowed capitals, in x-heights."""


class Build(NamedTuple):
    """The defaults are those of the drawn shapes."""

    width: float = 1.0
    ascender: float = 2.0
    descender: float = 1.1
    capital: float = 2.0
    roundness: float = 0.085
    """How far pieces bulge from their chords, for their length."""


def among(forms: Forms, characters: str) -> Bools:
    return np.isin(forms.table["character"], [ord(c) for c in characters])


def measure_build(forms: Forms) -> Build:
    def typical(values: Floats, default: float) -> float:
        return float(np.median(np.append(values, default)))

    usual, (top, bottom), (left, right) = Build(), forms.extent(forms.points[:, 1]), edges(forms)
    plain = among(forms, "".join(_WIDTHS))
    widths = (right - left)[plain] / [_WIDTHS[chr(code)] for code in forms.table["character"][plain]]
    ascender = max(typical(-top[among(forms, TALL)], usual.ascender), 1.2)
    large = among(forms, string.ascii_uppercase + string.digits)
    heights = -top[large] * [usual.capital / EXTENTS[chr(code)][1] for code in forms.table["character"][large]]
    bulge, chord = _bulges(forms)
    long = plain[forms.owners] & (chord > 0.4)
    return Build(
        max(typical(widths, usual.width), 0.3),
        ascender,
        max(typical(bottom[among(forms, DEEP)], usual.descender), 0.3),
        max(typical(heights, float(np.clip(ascender, *CAPITALS))), 1.0),
        float(np.mean(np.append(np.hypot(*bulge[long].T) / chord[long], [usual.roundness] * 50))),
    )


def rebuilt(forms: Forms, before: Build, after: Build) -> Forms:
    """Small letters keep their x-height and change above and below it; other characters change as a whole."""
    points = forms.points + (np.clip(after.roundness / before.roundness, 0.75, 1.2) - 1) * _bulges(forms)[0]
    codes, which = np.unique(forms.table["character"], return_inverse=True)
    small = np.array([chr(code).islower() for code in codes])[which][forms.owners]
    x, y = points.T
    rise, drop = (after.ascender - 1) / (before.ascender - 1), after.descender / before.descender
    wider, taller = np.clip(after.width / before.width, 0.55, 1.7), after.capital / before.capital
    # Width between joined letters is largely ligature, which capitals and digits lack.
    x = x * np.where(small, wider, (wider**0.5 * taller) ** 0.7)
    y = np.where(small, y - (rise - 1) * _beyond(-1 - y) + (drop - 1) * _beyond(y), y * taller)
    return replace(forms, points=np.column_stack([x, y]))


def levelled(forms: Forms, build: Build) -> Forms:
    """Small letters brought most of the way to the rules: means of different people's letters differ in size."""
    rules = {
        **dict.fromkeys(SHORT + "i", (-1.0, 0.0)),
        **dict.fromkeys(TALL + "f", (-build.ascender, 0.0)),
        **dict.fromkeys(DEEP + "j", (-1.0, build.descender)),
        "t": (-0.92 * build.ascender, 0.0),
    }
    ends = np.column_stack(forms.extent(forms.points[:, 1]))
    wanted = np.array([rules.get(chr(code), end) for code, end in zip(forms.table["character"], ends, strict=True)])
    # A looped f or z hangs below the line, and keeps its depth.
    wanted[:, 1] = np.where(among(forms, "fz") & (ends[:, 1] > 0.35), ends[:, 1], wanted[:, 1])
    wanted = ends + LEVELLING * (wanted - ends)
    scale = np.diff(wanted)[:, 0] / np.diff(ends)[:, 0].clip(1e-3)
    scale, owners = np.where(among(forms, "".join(rules)), scale, 1), forms.owners
    x, y = forms.points.T
    # A dot moves with the top of its stem.
    rise = np.where(forms.flags & DOT, 1, scale[owners]) * (y - ends[owners, 0])
    return replace(forms, points=np.column_stack([x * np.sqrt(scale)[owners], wanted[owners, 0] + rise]))


def dotted_in_place(forms: Forms) -> Forms:
    """Each dot brought near the top of its stem."""
    dot, owners = forms.flags & DOT > 0, forms.owners
    highest_first = np.lexsort((np.where(dot, np.inf, forms.points[:, 1]), owners))
    centres = np.add.reduceat(forms.points * dot[:, None], forms.bounds[:-1]) / forms.count(dot).clip(1)[:, None]
    offsets = centres - forms.points[highest_first[forms.bounds[:-1]]]
    return replace(forms, points=forms.points + dot[:, None] * (offsets.clip(*DOT_PLACE) - offsets)[owners])


def _beyond(excess: Floats) -> Floats:
    """`excess` where it is positive, with the corner at zero rounded so that a stroke gets no kink."""
    return np.logaddexp(0, 10 * excess) / 10


def _bulges(forms: Forms) -> tuple[Floats, Floats]:
    """Each point's offset from its piece's chord, and that chord's length."""
    landmarks, index = np.flatnonzero(forms.flags & LANDMARK), np.arange(len(forms.flags))
    z = forms.points @ np.array([1, 1j])
    offset = z - np.interp(index, landmarks, z[landmarks])
    piece = (np.searchsorted(landmarks, index, side="right") - 1).clip(0, len(landmarks) - 2)
    return np.column_stack([offset.real, offset.imag]), np.abs(np.diff(z[landmarks]))[piece]
