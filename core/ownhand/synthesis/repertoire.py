"""A style laid out for the compiled stages: what each form offers its neighbours."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ownhand.arrays import Ints
from ownhand.characters import letter_index
from ownhand.ink.geometry import moves
from ownhand.style.forms import DOT, JOIN, LANDMARK, LATE, POINT_UNIT, START, Forms, cores, crossbars, edges
from ownhand.style.model import Style
from ownhand.synthesis.spelling import Speller

PIECE_LENGTH = (0.45, 1.3)
"""X-heights: a head or tail runs to the first landmark this far in, and no further than the second figure."""

FACTS = np.dtype(
    [(name, np.int32) for name in ("start", "head", "tail", "body_end", "end", "chain")]
    + [(name, np.int16) for name in ("previous", "following", "entry", "exit", "can_enter", "can_leave", "subclass")]
    + [(name, np.float32) for name in ("cost", "left", "right", "reach_left", "reach_right")]
    + [(f"{end}_{name}", np.float32) for end in ("entry", "exit") for name in ("room", "y", "angle", "turn")],
    align=True,
)
"""For each form. Its body is points `start:body_end`; the head piece is `start` to `head` and the
tail piece `tail` to the body's last. `chain` is one more for the letter that was written next.
`reach` is how far a bar sticks out, and `room` how far a ligature's end stands clear of the
letter's core. Angles are the ligature's direction at the cut."""


class Repertoire(NamedTuple):
    facts: NDArray[Any]
    first_form: Ints
    """(glyphs + 1,)."""
    points: NDArray[np.int16]
    modes: NDArray[np.int8]
    flags: NDArray[np.uint8]
    pairs: NDArray[np.int16]


def prepared(style: Style) -> tuple[Repertoire, Speller]:
    """Worked out on a style's first use and kept with it."""
    if "repertoire" not in style.derived:
        forms = style.forms
        glyphs, firsts = np.unique(forms.table["character"], return_index=True)
        upright = Forms(forms.table, forms.points * POINT_UNIT, forms.flags, forms.modes)
        arrays = (forms.points, forms.modes, forms.flags, style.pairs)
        repertoire = Repertoire(_facts(upright), np.append(firsts, len(forms)), *map(np.ascontiguousarray, arrays))
        style.derived["repertoire"] = repertoire, Speller("".join(map(chr, glyphs)), style.characters)
    return style.derived["repertoire"]


def _facts(forms: Forms) -> NDArray[Any]:
    table, bounds, z = forms.table, forms.bounds, forms.points @ np.array([1, 1j])
    facts = np.zeros(len(forms), FACTS)
    for name in ("entry", "exit", "subclass", "cost", "entry_turn", "exit_turn"):
        facts[name] = table[name]
    for name in ("previous", "following"):
        codes, which = np.unique(table[name], return_inverse=True)
        facts[name] = np.array([letter_index(chr(code)) if code > 0 else -1 for code in codes])[which]
    first, last = bounds[:-1], bounds[:-1] + forms.count(forms.flags & LATE == 0) - 1
    facts["start"], facts["body_end"], facts["end"] = first, last + 1, bounds[1:]
    facts["chain"] = np.where(table["sample"] >= 0, table["sample"] * 1024 + table["position"], -9)
    facts["head"], facts["tail"] = _pieces(forms, first, last)

    facts["left"], facts["right"] = left, right = edges(forms)
    bar_left, bar_right = forms.extent(z.real, (forms.flags & DOT == 0) & (z.imag < -0.9) | crossbars(forms))
    facts["reach_left"], facts["reach_right"] = (left - bar_left).clip(0), (bar_right - right).clip(0)
    core_left, core_right = cores(forms)
    facts["entry_room"], facts["exit_room"] = core_left - z[first].real, z[last].real - core_right
    arriving, leaving = z[first + 1] - z[first], z[last] - z[last - 1]
    facts["entry_y"], facts["exit_y"] = z[first].imag, z[last].imag
    facts["entry_angle"] = np.angle(arriving) - table["entry_turn"]
    facts["exit_angle"] = np.angle(leaving) + table["exit_turn"]
    # A lead-in or a flourish at the edge of a word will do for a ligature.
    for name, side, at, heading, overshoot in (
        ("can_enter", "entry", z[first], arriving, z[first].real - left),
        ("can_leave", "exit", z[last], leaving, right - z[last].real),
    ):
        rising = (np.angle(heading) > -1.4) & (np.angle(heading) < 0.3)
        facts[name] = (table[side] == JOIN) | (rising & (overshoot < 0.1) & (np.abs(at.imag + 0.45) < 0.6))
    return facts


def _pieces(forms: Forms, first: Ints, last: Ints) -> tuple[Ints, Ints]:
    """Where each head piece ends and each tail piece starts. They never overlap."""
    strokes = forms.stroke_bounds
    along = np.cumsum(np.hypot(*moves(forms.points, strokes).T) + 1e-6)
    landmarks = np.flatnonzero(forms.flags & (LANDMARK | START))
    shortest, longest = PIECE_LENGTH

    head = landmarks[np.searchsorted(along[landmarks], along[first] + shortest).clip(0, len(landmarks) - 1)]
    head = np.minimum(head, np.searchsorted(along, along[first] + longest))
    tail = landmarks[(np.searchsorted(along[landmarks], along[last] - shortest) - 1).clip(0)]
    tail = np.maximum(tail, np.searchsorted(along, along[last] - longest))
    first_stroke_end = strokes[np.searchsorted(strokes, first, side="right")] - 1
    last_stroke_start = strokes[np.searchsorted(strokes, last, side="right") - 1]
    share = np.where(first_stroke_end == last, np.maximum((last - first) * 2 // 5, 1), last - first)
    return (
        head.clip(first + 1, np.minimum(first_stroke_end, first + share)),
        tail.clip(np.maximum(last_stroke_start, last - share), last - 1),
    )
