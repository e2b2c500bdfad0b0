"""What ink is built from: its filtered trace, its elliptic strokes and their global codes."""

from typing import NamedTuple

import numpy as np

from ownhand.arrays import Floats, Ints
from ownhand.errors import LimitError
from ownhand.ink import Ink
from ownhand.perception.elliptic import cut_strokes
from ownhand.perception.filtering import Trace, filtered, measure
from ownhand.perception.grouping import CODE, FIRST, STOP, group_strokes
from ownhand.perception.results import check_size

MAX_LENGTH = 10_000
"""Of the pen's path, in heights of the writing: about 3,000 letters."""


class Structure(NamedTuple):
    trace: Trace
    spans: Ints
    arcs: Floats
    """As `cut_strokes` gives them."""
    codes: Ints
    """As `group_strokes` gives them."""

    @property
    def sequence(self) -> Ints:
        """The global codes in writing order."""
        return self.codes[:, CODE]

    @property
    def reach(self) -> Ints:
        """(codes, 2): each code's first and last sample of the trace."""
        return np.column_stack([self.spans[self.codes[:, FIRST], 1], self.spans[self.codes[:, STOP] - 1, 2]])


def check_length(ink: Ink) -> None:
    """Refuse ink that is empty or too much work. Few points can still be a very long zigzag."""
    check_size(ink)
    if measure(np.ascontiguousarray(ink.xy, np.float64), ink.bounds)[1] > MAX_LENGTH:
        raise LimitError(f"the pen's path is more than {MAX_LENGTH:,} times as long as the writing is tall")


def decompose(ink: Ink) -> Structure:
    check_length(ink)
    t = np.full(len(ink.xy), np.nan) if ink.t is None else np.ascontiguousarray(ink.t, np.float64)
    trace = Trace(*filtered(np.ascontiguousarray(ink.xy, np.float64), t, ink.bounds))
    spans, arcs = cut_strokes(trace.xy, trace.bounds)
    return Structure(trace, spans, arcs, group_strokes(trace.xy, spans, arcs))
