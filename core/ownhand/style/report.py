"""What `learn` gives back."""

from dataclasses import dataclass
from typing import NamedTuple

from ownhand.style.model import Style

ENOUGH = 5
"""Samples of a character from which it is no longer thin."""


class Rejected(NamedTuple):
    sample: int
    """The index in `learn`'s input."""
    text: str
    """The word, or the whole transcript if none of it could be used."""
    reason: str


@dataclass(frozen=True)
class Report:
    words_used: int
    rejected: tuple[Rejected, ...]
    counts: dict[str, int]
    """Usable samples of each character."""
    thin: str
    """Characters with fewer than `ENOUGH` samples."""
    missing: str
    """Printable ASCII with none, which the style borrows."""


class Learned(NamedTuple):
    style: Style
    report: Report
