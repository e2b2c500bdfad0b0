"""What reading gives back, and the limits on what it takes."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self, get_args

import numpy as np

from ownhand.arrays import Floats, Ints
from ownhand.errors import InkError, LimitError, OwnhandError
from ownhand.ink import Ink

Mode = Literal["text", "letters", "character", "digits"]
MODES: tuple[Mode, ...] = get_args(Mode)
MAX_BEST = 20
MAX_POINTS = 100_000
MAX_STROKES = 2_000
"""In one ink to be read or analysed: about a page."""


class Reading(NamedTuple):
    """One thing that the ink may say."""

    text: str
    probability: float
    char: Ints
    """The boundaries: for each point of the ink, the index in `text` of its character, or -1."""


class Digit(NamedTuple):
    position: int
    """Its index in the text."""
    probabilities: Floats
    """Of 0 to 9. What they leave of 1 is the probability that this is no digit."""


@dataclass(frozen=True, slots=True)
class Recognition:
    ink: Ink
    """The same points, with the `text` and `char` of the best reading."""
    readings: tuple[Reading, ...]
    """Best first. There are none if the ink could not be read, and the text is then empty."""
    digits: tuple[Digit, ...] = ()
    """When reading digits: one for each digit or `?` of the text."""
    problem: str = ""
    """Why the text is not to be trusted, such as ink that is not a digit."""

    @classmethod
    def of(cls, ink: Ink, readings: list[Reading], digits: tuple[Digit, ...] = (), problem: str = "") -> Self:
        best = readings[0] if readings else Reading("", 0.0, np.full(len(ink.xy), -1, np.int32))
        return cls(replace(ink, text=best.text, char=best.char), tuple(readings), digits, problem)

    @property
    def text(self) -> str:
        return self.ink.text

    @property
    def confidence(self) -> float:
        return self.readings[0].probability if self.readings else 0.0


def check_size(ink: Ink) -> None:
    if not ink.stroke_count:
        raise InkError("the ink is empty")
    for count, limit, what in ((len(ink.xy), MAX_POINTS, "points"), (ink.stroke_count, MAX_STROKES, "strokes")):
        if count > limit:
            raise LimitError(f"the ink has {count:,} {what}; the limit for reading is {limit:,}")


def check_options(mode: str, has_lexicon: bool, best: int) -> None:
    if mode not in MODES:
        raise OwnhandError(f"the mode must be one of {', '.join(MODES)}")
    if has_lexicon and mode != "text":
        raise OwnhandError(f"a lexicon is for reading text, not {mode}")
    if not 1 <= best <= MAX_BEST:
        raise OwnhandError(f"the number of readings must be from 1 to {MAX_BEST}")
