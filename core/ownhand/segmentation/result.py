"""Segmented ink, and whether it says what its transcript says."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ownhand.arrays import Floats
from ownhand.ink import Ink

WORD_THRESHOLD = 0.15
"""A word with less confidence is taken not to say its transcript."""


class WordConfidence(NamedTuple):
    start: int
    end: int
    """The word is `text[start:end]`."""
    confidence: float

    @property
    def matches(self) -> bool:
        return self.confidence >= WORD_THRESHOLD


@dataclass(frozen=True, slots=True)
class Segmented:
    ink: Ink
    """With `char` filled in."""
    letters: Floats
    """float32 confidence from 0 to 1 for each index of the text. Exactly 0 strikes a letter out."""

    @property
    def words(self) -> list[WordConfidence]:
        """The geometric mean of each word's letters, softened so that one odd letter does not condemn it."""
        found = []
        for word in re.finditer(r"\S+", self.ink.text):
            letters = self.letters[word.start() : word.end()]
            judged = letters[letters > 0]
            confidence = np.exp(np.log(judged + 0.01).mean()) - 0.01 if len(judged) else 1.0
            found.append(WordConfidence(word.start(), word.end(), min(float(confidence), 1.0)))
        return found

    @property
    def confidence(self) -> float:
        """The mean over the words, by their length."""
        words = self.words
        return sum(w.confidence * (w.end - w.start) for w in words) / max(sum(w.end - w.start for w in words), 1)

    @property
    def matches(self) -> bool:
        """Whether the ink says its transcript, but for a short word or a fifth of a line."""
        words = self.words
        unlike = sum(w.end - w.start for w in words if not w.matches)
        return 5 * unlike <= sum(w.end - w.start for w in words)
