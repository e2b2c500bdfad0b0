"""From placed letters to strokes in the order of the pen: bodies, and dots and bars when the person puts them in."""

from typing import NamedTuple

import numpy as np

from ownhand.arrays import Bools, Floats, Ints, kernel, step
from ownhand.characters import ALPHABET
from ownhand.style.forms import DOT, MODE_UNIT, POINT_UNIT, START
from ownhand.synthesis.arcs import Complexes
from ownhand.synthesis.chance import BAR_DRAW, BEND_NOISE, KIND_DRAW, MARK_DRAW, ORDER_DRAW, PROMPT_DRAW
from ownhand.synthesis.marks import anchor_of
from ownhand.synthesis.repertoire import Repertoire
from ownhand.synthesis.spelling import ABOVE, ANCHOR, BARE, LETTER, MARK

T = ALPHABET.index("t")
LETTERS = ALPHABET.index("0")
"""Indices below this are letters."""
FIRST, END, TOKEN, IS_DOT, PROMPT = range(5)
"""Columns of the list of late strokes that wait."""


class Order(NamedTuple):
    """As in `Habits`."""

    prompt_dots: float
    prompt_bars: float
    rightward: float
    bars_first: float
    shared_bars: float


@kernel
def order_strokes(
    hand: Repertoire,
    tokens: Ints,
    chosen: Ints,
    joined: Bools,
    letters: Complexes,
    bounds: Ints,
    draws: Floats,
    noise: Floats,
    order: Order,
) -> tuple[Complexes, Ints, Ints]:
    """The points in writing order, each one's token, and the strokes' bounds."""
    n, facts, flags = len(tokens), hand.facts, hand.flags
    marks, room = np.full(n, -1), len(letters)
    for i in range(n):
        if tokens[i, MARK] >= 0:
            first, end = hand.first_form[tokens[i, MARK]], hand.first_form[tokens[i, MARK] + 1]
            marks[i] = first + int(draws[i, MARK_DRAW] * (end - first))
            room += facts[marks[i]].end - facts[marks[i]].start
    out, owner, starts = np.empty(room, np.complex128), np.empty(room, np.int32), np.empty(room // 2 + 1, np.int64)
    late, waiting = np.empty(room, np.complex128), np.empty((room // 2 + 1, 5), np.int32)
    size = strokes = stored = count = settled = 0
    for i in range(n):
        if chosen[i] < 0:
            continue
        form = facts[chosen[i]]
        offset = bounds[i] - form.start
        for j in range(form.start + joined[i], form.body_end):
            if flags[j] & START:
                starts[strokes] = size
                strokes += 1
            out[size], owner[size] = letters[offset + j], i
            size += 1

        undotted, before = tokens[i, ANCHOR] == ABOVE or tokens[i, ANCHOR] == BARE, count
        origin, scale, first, end = 0j, 1.0, 0, 0
        if marks[i] >= 0:
            origin, scale = anchor_of(letters[bounds[i] : offset + form.body_end], tokens[i, ANCHOR])
            first, end = facts[marks[i]].start, facts[marks[i]].end
            origin -= scale * (facts[marks[i]].left + facts[marks[i]].right) / 2
        for k in range(form.end - form.body_end + end - first):
            own = k < form.end - form.body_end
            j = form.body_end + k if own else first + k - (form.end - form.body_end)
            dot = not own or flags[j] & DOT > 0
            if own and dot and undotted:
                continue
            if flags[j] & START:
                waiting[count, FIRST], waiting[count, TOKEN], waiting[count, IS_DOT] = stored, i, dot
                waiting[count, PROMPT] = draws[i, PROMPT_DRAW] < (order.prompt_dots if dot else order.prompt_bars)
                count += 1
            if own:
                late[stored] = letters[offset + j]
            else:
                moved = complex(hand.modes[j, 0, 0], hand.modes[j, 0, 1]) * (MODE_UNIT * noise[i, BEND_NOISE])
                late[stored] = origin + scale * (complex(hand.points[j, 0], hand.points[j, 1]) * POINT_UNIT + moved)
            stored += 1
            waiting[count - 1, END] = stored
        double_t = before > 0 and count == before + 1 and tokens[i, LETTER] == T and tokens[i - 1, LETTER] == T
        if double_t and waiting[before - 1, TOKEN] == i - 1 and draws[i, BAR_DRAW] < order.shared_bars:
            _share_bar(late, waiting[before - 1], waiting[before])
            count -= 1

        word_ends = i + 1 == n or chosen[i + 1] < 0 or tokens[i + 1, LETTER] >= LETTERS
        if word_ends or not joined[i + 1]:
            rightward = not word_ends or draws[i, ORDER_DRAW] < order.rightward
            by_kind = word_ends and draws[i, KIND_DRAW] < abs(order.bars_first)
            settled = 0 if word_ends else min(settled, count)
            for turn in range(2 if by_kind else 1):
                for k in range(settled, count):
                    stroke = waiting[k if rightward else count - 1 - k]
                    due = not by_kind or stroke[IS_DOT] == (turn == (order.bars_first > 0))
                    if due and stroke[TOKEN] >= 0 and (word_ends or stroke[PROMPT]):
                        starts[strokes] = size
                        strokes += 1
                        for j in range(stroke[FIRST], stroke[END]):
                            out[size], owner[size] = late[j], stroke[TOKEN]
                            size += 1
                        stroke[TOKEN] = -1
            count = settled = 0 if word_ends else count
    starts[strokes] = size
    return out[:size], owner[:size], starts[: strokes + 1].copy()


@step
def _share_bar(late: Complexes, kept: Ints, other: Ints) -> None:
    """Stretch the first t's bar to where the second's would have ended."""
    left, right, further = np.inf, -np.inf, -np.inf
    for j in range(kept[FIRST], kept[END]):
        left, right = min(left, late[j].real), max(right, late[j].real)
    for j in range(other[FIRST], other[END]):
        further = max(further, late[j].real)
    stretch = max(further - left, right - left) / max(right - left, 0.2)
    for j in range(kept[FIRST], kept[END]):
        late[j] = complex(left + stretch * (late[j].real - left), late[j].imag)
