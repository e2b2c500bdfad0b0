"""Letter forms: single writings of a character, each with its context and its modes of variation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ownhand.arrays import Bools, Floats, Ints

EDGE, LIFT, JOIN = range(3)
"""How the pen enters or leaves a letter: at the edge of the word, by a lift, or by a ligature."""
OWN, POOLED, DRAWN = range(3)
START, LANDMARK, LATE, DOT = 1, 2, 4, 8
"""Flags of a point. Body strokes come first in a form, then late ones; a dot is always late."""

MODES = 3
POINT_UNIT, MODE_UNIT = 1 / 1024, 1 / 256
MAX_FORM_POINTS = 400
BAR_ROOM = 0.3
"""X-heights of a crossbar, each side of its stem, that a neighbour keeps clear of."""

FORM = np.dtype(
    [(name, np.int32) for name in ("character", "previous", "following", "entry", "exit", "origin", "subclass")]
    + [("sample", np.int32), ("position", np.int32), ("size", np.int32)]
    + [(name, np.float32) for name in ("cost", "entry_turn", "exit_turn")]
)
"""style.proto says what each column means."""


@dataclass(frozen=True)
class Forms:
    """Upright, in x-heights, y down from the baseline. Float while learning; `packed` in a style."""

    table: NDArray[Any]
    """(forms,) of `FORM`."""
    points: NDArray[Any]
    """(points, 2)."""
    flags: NDArray[np.uint8]
    modes: NDArray[Any]
    """(points, MODES, 2): principal components, each √λ long."""

    def __len__(self) -> int:
        return len(self.table)

    @classmethod
    def rigid(cls, table: NDArray[Any], points: Floats, flags: Ints) -> Self:
        return cls(table, points, flags.astype(np.uint8), np.zeros((len(points), MODES, 2), np.float32))

    @classmethod
    def joined(cls, parts: Sequence["Forms"]) -> Self:
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in cls.__dataclass_fields__))

    @property
    def bounds(self) -> Ints:
        return np.concatenate([[0], np.cumsum(self.table["size"], dtype=np.int64)])

    @property
    def stroke_bounds(self) -> Ints:
        return np.append(np.flatnonzero(self.flags & START), len(self.flags))

    @property
    def owners(self) -> Ints:
        """Each point's form."""
        return np.repeat(np.arange(len(self)), self.table["size"])

    def count(self, points: Bools) -> Ints:
        """How many of each form's points are among these."""
        return np.bincount(self.owners[points], minlength=len(self))

    def extent(self, values: Floats, points: Bools | None = None) -> tuple[Floats, Floats]:
        """The least and greatest of one value a point, for each form; by default over its body."""
        points = self.flags & LATE == 0 if points is None else points
        starts = self.bounds[:-1]
        low = np.minimum.reduceat(np.where(points, values, np.inf), starts)
        return low, np.maximum.reduceat(np.where(points, values, -np.inf), starts)

    def take(self, which: Ints | Bools) -> Self:
        chosen = np.arange(len(self))[which]
        sizes = self.table["size"][chosen]
        at = np.arange(sizes.sum()) + np.repeat(self.bounds[chosen] - (np.cumsum(sizes) - sizes), sizes)
        return type(self)(self.table[chosen], self.points[at], self.flags[at], self.modes[at])

    def with_columns(self, **columns: Any) -> Self:
        table = self.table.copy()
        for name, values in columns.items():
            table[name] = values
        return replace(self, table=table)

    def packed(self) -> Self:
        """In order of character, each starting at x = 0, and in small integers."""
        forms = self.take(np.argsort(self.table["character"], kind="stable"))
        points = forms.points.copy()
        points[:, 0] -= forms.extent(points[:, 0])[0][forms.owners]
        return replace(
            forms,
            points=np.rint(points / POINT_UNIT).clip(-32000, 32000).astype(np.int16),
            modes=np.rint(forms.modes / MODE_UNIT).clip(-127, 127).astype(np.int8),
        )

    def unpacked(self) -> Self:
        return replace(self, points=self.points * POINT_UNIT, modes=self.modes * np.float32(MODE_UNIT))


def edges(forms: Forms) -> tuple[Floats, Floats]:
    """Where each form begins and ends for spacing. Loops below and flags above may overhang a neighbour."""
    x, y = forms.points.T
    codes, which = np.unique(forms.table["character"], return_inverse=True)
    allowed = np.array([(1.5, 0.6) if c.islower() else (0.3, 0.1) if c.isupper() else (0, 0) for c in map(chr, codes)])
    below, above = allowed[which][forms.owners].T
    overhang = below * (y - 0.1).clip(0) + above * (-1.1 - y).clip(0)
    stems = (forms.flags & LATE == 0) & ~crossbars(forms)
    left, right = forms.extent(x + overhang, stems)[0] - BAR_ROOM, forms.extent(x - overhang, stems)[1] + BAR_ROOM
    return np.maximum(forms.extent(x + overhang)[0], left), np.minimum(forms.extent(x - overhang)[1], right)


def cores(forms: Forms) -> tuple[Floats, Floats]:
    """The left and right of each form's downstrokes and bowls, within the x-height: all but its ligatures."""
    x, y = forms.points.T
    across, down = np.where(forms.flags[:, None] & START, 0, np.diff(forms.points, axis=0, prepend=0)).T
    core = (across < down.clip(0)) & (np.abs(y + 0.5) < 0.6) & (forms.flags & LATE == 0) & ~crossbars(forms)
    return forms.extent(x, core | (forms.count(core) == 0)[forms.owners])


def crossbars(forms: Forms) -> Bools:
    """The points of the flat strokes across a t or an f, whenever they were written."""
    strokes = forms.stroke_bounds
    starts = strokes[:-1]
    width, height = (np.maximum.reduceat(forms.points, starts) - np.minimum.reduceat(forms.points, starts)).T
    flat = np.repeat(height < 0.6 * width, np.diff(strokes))
    has_stem = forms.count(~flat & (forms.flags & LATE == 0)) > 0
    return flat & (has_stem & np.isin(forms.table["character"], (ord("t"), ord("f"))))[forms.owners]
