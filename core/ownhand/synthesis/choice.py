"""Choosing a form for each letter, in its context.

The person's habits say where the pen lifts. Then a shortest path through each letter's most
fitting forms, with Gumbel noise on their costs, draws forms that suit their neighbours and each other.
"""

import math
from typing import Any

import numpy as np

from ownhand.arrays import Bools, Floats, Ints, kernel
from ownhand.characters import ALPHABET
from ownhand.style.forms import EDGE, JOIN, LIFT
from ownhand.style.habits import LIFT_CHANCE, PAIR_UNIT
from ownhand.synthesis.chance import FORM_DRAW, LIFT_DRAW
from ownhand.synthesis.repertoire import Repertoire
from ownhand.synthesis.spelling import GLYPH, LETTER, TOUCHES

SHORTLIST = 10
# Costs are negative log-probabilities.
WRONG_END = np.array([[0.0, 2.2, 7.0], [2.2, 0.0, 5.0], [5.0, 5.0, 0.0]])
"""[wanted, as written], for EDGE, LIFT and JOIN."""
OTHER_NEIGHBOUR, OTHER_KIND_OF_NEIGHBOUR = 0.9, 1.8
WRITTEN_TOGETHER = -1.0
"""For two forms that the person wrote one after the other."""
BROKEN_JOIN, LOOSE_LIGATURE = 3.0, 1.5
HEIGHT_COST, ANGLE_COST = 9.0, 1.6
"""For each square x-height, and square radian, between a tail and a head."""
CROSSING_COST = 3.0
"""For each x-height that a bar reaches into a tall neighbour that it did not have when written."""
REPEAT_COST, REPEAT_MEMORY = 2.5, 60
"""For a form that was just used, fading over that many characters."""
MIXED_SUBCLASSES = 1.0
"""Between the two letters of a double."""
FORM_NOISE, SUBCLASS_NOISE = 0.75, 0.35
"""Scales of the noise on each form, and of that shared by a subclass."""


def _unlikeness(kinds: tuple[str, ...]) -> Floats:
    """(characters + 1)², the last row and column being for no neighbour."""
    kind = np.array([next((i for i, letters in enumerate(kinds) if c in letters), -1) for c in ALPHABET])
    table = np.zeros((len(ALPHABET) + 1,) * 2)
    table[:-1] = OTHER_KIND_OF_NEIGHBOUR
    table[:-1, :-1][kind[:, None] == kind] = OTHER_NEIGHBOUR
    np.fill_diagonal(table, 0)
    return table


# Letters that the pen leaves alike, and that it enters alike.
UNLIKE_PREVIOUS = _unlikeness(("obvw", "r", "gjyzq", "tf", "sp", "adhiklmnux", "ce"))
UNLIKE_FOLLOWING = _unlikeness(("acdgoq", "e", "iuwyjp", "mnvxz", "bfhkl", "t", "rs"))
TALL = np.array([c in "bdfhklt" or c.isupper() or c.isdigit() for c in ALPHABET] + [False])
GUMBEL = -np.log(-np.log((np.arange(1024) + 0.5) / 1024))


@kernel
def scrambled(key: int) -> int:
    """Ten well-mixed bits of a key below 2**31."""
    key = (key * 0x2C1B3C6D) & 0x7FFFFFFF
    key = ((key ^ (key >> 15)) * 0x297A2D39) & 0x7FFFFFFF
    return ((key ^ (key >> 13)) * 0x2C1B3C6D >> 21) & 1023


@kernel
def choose_forms(hand: Repertoire, tokens: Ints, draws: Floats, strictness: float) -> tuple[Ints, Bools]:
    """Each token's form (-1 for white space), and whether it is to be joined to the one before."""
    n, facts = len(tokens), hand.facts
    chosen, joined = np.full(n, -1), np.zeros(n, np.bool_)
    wanted = np.zeros(n + 1, np.int64)  # how each token is entered
    for i in range(1, n):
        if tokens[i - 1, GLYPH] >= 0 and tokens[i, GLYPH] >= 0:
            lift = hand.pairs[LIFT_CHANCE, tokens[i - 1, LETTER], tokens[i, LETTER]] * PAIR_UNIT
            wanted[i] = LIFT if draws[i, LIFT_DRAW] < lift or tokens[i, TOUCHES] else JOIN
    last_used = np.full(len(facts), -REPEAT_MEMORY)
    listed, back = np.zeros((n, SHORTLIST), np.int32), np.zeros((n, SHORTLIST), np.int8)
    costs, totals = np.zeros(SHORTLIST), np.zeros((2, SHORTLIST))
    word = count = before = 0
    for i in range(n):
        glyph = tokens[i, GLYPH]
        if glyph < 0:
            continue
        if wanted[i] == EDGE:
            word = i
        previous = tokens[i - 1, LETTER] if wanted[i] != EDGE else -1
        following = tokens[i + 1, LETTER] if wanted[i + 1] != EDGE else -1
        own_key, word_key = int(draws[i, FORM_DRAW] * 2**30), int(draws[word, FORM_DRAW] * 2**29) + 64 * glyph
        before, count = count, 0
        for f in range(hand.first_form[glyph], hand.first_form[glyph + 1]):
            form = facts[f]
            cost = strictness * form.cost + WRONG_END[wanted[i], form.entry] + WRONG_END[wanted[i + 1], form.exit]
            cost += UNLIKE_PREVIOUS[previous, form.previous] + UNLIKE_FOLLOWING[following, form.following]
            cost += CROSSING_COST * form.reach_left * (TALL[previous] and not TALL[form.previous])
            cost += CROSSING_COST * form.reach_right * (TALL[following] and not TALL[form.following])
            cost += REPEAT_COST * max(1 - (i - last_used[f]) / REPEAT_MEMORY, 0.0)
            # Part of the noise is shared by a subclass throughout the word, which so keeps to one kind of z.
            cost -= FORM_NOISE * GUMBEL[scrambled(own_key + f)]
            cost -= SUBCLASS_NOISE * GUMBEL[scrambled(word_key + form.subclass % 64)]
            if count < SHORTLIST or cost < costs[count - 1]:
                k = count = min(count + 1, SHORTLIST)
                while k > 1 and costs[k - 2] > cost:
                    costs[k - 1], listed[i, k - 1] = costs[k - 2], listed[i, k - 2]
                    k -= 1
                costs[k - 1], listed[i, k - 1] = cost, f
        now, then = totals[i % 2], totals[1 - i % 2]
        for k in range(count):
            least = np.inf if i > word else 0.0
            for j in range(before if i > word else 0):
                cost = then[j] + _pair_cost(
                    facts[listed[i - 1, j]], facts[listed[i, k]], wanted[i], tokens[i - 1, GLYPH] == glyph
                )
                if cost < least:
                    least, back[i, k] = cost, j
            now[k] = least + costs[k]
        if wanted[i + 1] == EDGE:
            k = 0
            for other in range(count):
                k = other if now[other] < now[k] else k
            for j in range(i, word - 1, -1):
                chosen[j], k = listed[j, k], back[j, k]
                last_used[chosen[j]] = j
            for j in range(word + 1, i + 1):
                joined[j] = wanted[j] == JOIN and facts[chosen[j - 1]].can_leave and facts[chosen[j]].can_enter
    return chosen, joined


@kernel
def _pair_cost(first: Any, second: Any, wanted: int, double: bool) -> float:
    cost = WRITTEN_TOGETHER if second.chain == first.chain + 1 else 0.0
    if double:
        cost += (
            2 * REPEAT_COST if first.start == second.start else MIXED_SUBCLASSES * (first.subclass != second.subclass)
        )
    if wanted == JOIN and first.can_leave and second.can_enter:
        turn = abs(first.exit_angle - second.entry_angle)
        turn = min(turn, 2 * math.pi - turn)
        return cost + HEIGHT_COST * (first.exit_y - second.entry_y) ** 2 + ANGLE_COST * turn**2
    return cost + BROKEN_JOIN * (wanted == JOIN) + LOOSE_LIGATURE * ((first.exit == JOIN) + (second.entry == JOIN))
