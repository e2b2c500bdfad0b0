"""A transcript as the decoder's levels."""

from dataclasses import dataclass

import numpy as np

from ownhand.arrays import Floats, Ints
from ownhand.characters import ALPHABET, RAISED, named, stand_in
from ownhand.errors import LimitError, TextError

MAX_CHARACTERS = 500
"""In one ink's transcript: several long lines. A page is split into lines first."""

_OMISSION = np.array([-4.0 if c in RAISED else -15.0 if c in ".,:;-" else -40.0 for c in ALPHABET])


@dataclass(frozen=True, slots=True)
class Transcript:
    characters: Ints
    """Indices in `ALPHABET`."""
    positions: Ints
    """Each one's index in the text; æ gives two with the same."""
    spaced: Ints
    """1 where white space comes before."""

    @property
    def omission(self) -> Floats:
        """The log-probability that each has no body stroke; an apostrophe may be set aside like a dot."""
        return _OMISSION[self.characters]


def parse_transcript(text: str) -> Transcript:
    if len(text) > MAX_CHARACTERS:
        raise LimitError(f"the transcript has {len(text):,} characters; the limit for one ink is {MAX_CHARACTERS}")
    plain = [stand_in(character) for character in text]
    if unknown := "".join(c for c, known in zip(text, plain, strict=True) if known is None):
        raise TextError(f"the transcript has characters that cannot be learned: {named(unknown)}")
    levels: list[tuple[int, int, bool]] = []
    spaced = False
    for position, letters in enumerate(plain):
        for letter in letters or "":
            if letter != " ":
                levels.append((ALPHABET.index(letter), position, spaced and bool(levels)))
            spaced = letter == " "
    if not levels:
        raise TextError("the ink has no transcript")
    return Transcript(*np.array(levels, np.int64).T.copy())
