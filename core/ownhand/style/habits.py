"""What a hand does between and across its letters."""

from dataclasses import dataclass, field, fields
from typing import Any, SupportsFloat

from ownhand.errors import StyleError

LIFT_CHANCE, LIFT_GAP, JOIN_GAP = range(3)
"""The tables of `Style.pairs`."""
PAIR_UNIT = 1e-3


def _habit(default: float, low: float, high: float) -> Any:
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True)
class Habits:
    """Lengths are in x-heights. A spread is a standard deviation from word to word."""

    slant: float = _habit(0.1, -1.5, 2.0)
    """The tangent of the lean to the right."""
    slant_spread: float = _habit(0.04, 0, 0.15)
    slope: float = _habit(0.0, -0.07, 0.07)
    """How a word's own baseline falls, against the line."""
    slope_spread: float = _habit(0.015, 0, 0.025)
    size_spread: float = _habit(0.04, 0, 0.08)
    """Of the logarithm of a word's size."""
    stretch_spread: float = _habit(0.04, 0, 0.1)
    """Of the logarithm of its width for its height."""
    drift: float = _habit(0.07, 0, 0.2)
    """Of its height above the line."""
    word_gap: float = _habit(1.6, 0.8, 5.0)
    word_gap_spread: float = _habit(0.15, 0, 0.25)
    """Of the logarithm of the gap."""
    gap_spread: float = _habit(0.05, 0, 0.15)
    """Of the gap between two letters at a lift."""
    prompt_dots: float = _habit(0.3, 0, 1)
    """The chance that a dot is put in at the next pen lift, and not kept for the end of the word."""
    prompt_bars: float = _habit(0.3, 0, 1)
    rightward: float = _habit(0.7, 0, 1)
    """The chance that the late strokes of a word go from left to right."""
    bars_first: float = _habit(0.0, -1, 1)
    """The chance that bars come before dots whatever their places; negative for dots before bars."""
    shared_bars: float = _habit(0.7, 0, 1)
    """The chance that tt gets one bar."""

    def __post_init__(self) -> None:
        for habit in fields(self):
            low, high = habit.metadata["range"]
            if not low <= getattr(self, habit.name) <= high:
                raise StyleError(f"the habit {habit.name} must be from {low:g} to {high:g}")

    @classmethod
    def within_range(cls, **measured: SupportsFloat) -> "Habits":
        ranges = {habit.name: habit.metadata["range"] for habit in fields(cls)}
        return cls(**{name: min(max(float(v), ranges[name][0]), ranges[name][1]) for name, v in measured.items()})
