"""The style: one hand, ready to store and to write with."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ownhand.ink import Ink
from ownhand.motion.profile import Motion
from ownhand.style import file
from ownhand.style.forms import DRAWN, OWN, Forms
from ownhand.style.habits import LIFT_CHANCE, PAIR_UNIT, Habits

SHOWN_X_HEIGHT = 3.0
"""Millimetres, for `letter_forms`."""
WRITING_BYTES_PER_FORM = 200
"""What synthesis derives from a style and keeps with it."""


class LetterForm(NamedTuple):
    sample: int
    """The index in `learn`'s input."""
    position: int
    """The index in that sample's text."""
    ink: Ink


@dataclass(frozen=True, eq=False)
class Style:
    """Immutable, and safe to share between threads. It holds all that it needs, borrowed forms included."""

    forms: Forms = field(repr=False)
    """Packed."""
    pairs: NDArray[np.int16] = field(repr=False)
    """(3, characters, characters) over `ALPHABET`; see `habits`."""
    habits: Habits
    motion: Motion
    derived: dict[str, Any] = field(default_factory=dict, repr=False, init=False)
    """Room for synthesis to keep what it works out once."""

    def to_bytes(self) -> bytes:
        return file.encode(self.forms, self.pairs, self.habits, self.motion)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Raises `StyleError` for a file that is cut off, damaged or from a newer release."""
        return cls(*file.decode(data))

    @property
    def nbytes(self) -> int:
        """Memory in use once it has written."""
        arrays = (self.forms.table, self.forms.points, self.forms.flags, self.forms.modes, self.pairs)
        return sum(array.nbytes for array in arrays) + WRITING_BYTES_PER_FORM * len(self.forms)

    @property
    def characters(self) -> str:
        """Those that it has not borrowed: the person's own, or for a built-in style all that are pooled."""
        table = self.forms.table
        own = table["origin"] == OWN
        return "".join(map(chr, np.unique(table["character"][own if own.any() else table["origin"] != DRAWN])))

    @property
    def slant(self) -> float:
        """Degrees to the right of upright."""
        return math.degrees(math.atan(self.habits.slant))

    @property
    def joining(self) -> float:
        """The chance that two small letters are joined, over all pairs."""
        return float(1 - PAIR_UNIT * self.pairs[LIFT_CHANCE, :26, :26].mean())

    def letter_forms(self, character: str) -> list[LetterForm]:
        """The person's own forms of a character, with the baseline at y = 0."""
        table = self.forms.table
        found = []
        for index in np.flatnonzero((table["origin"] == OWN) & (table["character"] == ord(character))):
            form = self.forms.take(np.array([index])).unpacked()
            xy = SHOWN_X_HEIGHT * form.points @ np.array([[1, 0], [-self.habits.slant, 1]])
            ink = Ink(xy.round(3), form.stroke_bounds, character)
            found.append(LetterForm(int(table["sample"][index]), int(table["position"][index]), ink))
        return found
