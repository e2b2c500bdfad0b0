"""Choosing a form for each letter, in its context.

The person's habits say where the pen lifts. Then a shortest path through each letter's most
fitting forms, with Gumbel noise on their costs, draws forms that suit their neighbours and each other.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ownhand.arrays import Bools, Floats, Ints, kernel, step
from ownhand.characters import ALPHABET
from ownhand.style.forms import EDGE, JOIN, LIFT
from ownhand.style.habits import JOIN_GAP, LIFT_CHANCE, PAIR_UNIT
from ownhand.synthesis.chance import FORM_DRAW, LIFT_DRAW
from ownhand.synthesis.repertoire import Repertoire
from ownhand.synthesis.spelling import GLYPH, LETTER, TOUCHES

SHORTLIST = 10
REPEAT_MEMORY = 60
"""Characters over which the cost of a repeat fades."""
LOOSE_LIGATURE = 1.5
"""The cost of a ligature that joins nothing."""


class Costs(NamedTuple):
    """Negative log-probabilities."""

    oddness: float = 0.7
    """Times the form's own cost."""
    other_edge: float = 3.0
    """For a form from the edge of a word inside one, or the reverse."""
    other_join: float = 6.0
    """For a form that was joined where a lift is wanted, or the reverse."""
    other_neighbour: float = 1.3
    """Twice this if the neighbour that it had is also of another kind."""
    written_together: float = -1.0
    """For two forms that the person wrote one after the other."""
    broken_join: float = 3.0
    height: float = 10.0
    """For each square x-height between a tail and a head."""
    angle: float = 1.8
    """For each square radian between them."""
    spacing: float = 5.0
    """For each square x-height by which two ligatures, end to end, miss the pair's usual gap."""
    crossing: float = 3.0
    """For each x-height that a bar reaches over a neighbour that is more in its way than the one it had."""
    repeat: float = 2.0
    """For a form that was just used."""
    mixed_subclasses: float = 1.0
    """Between the two letters of a double."""
    form_noise: float = 0.85
    subclass_noise: float = 0.3
    """Shared by a subclass throughout a word, which so keeps to one kind of z."""


def _unlikeness(kinds: tuple[str, ...]) -> Floats:
    """(characters + 1)², the last row and column being for no neighbour."""
    kind = np.array([next((i for i, letters in enumerate(kinds) if c in letters), -1) for c in ALPHABET])
    table = np.zeros((len(ALPHABET) + 1,) * 2)
    table[:-1] = 2
    table[:-1, :-1][kind[:, None] == kind] = 1
    np.fill_diagonal(table, 0)
    return table


# Letters that the pen leaves alike, and that it enters alike.
UNLIKE_PREVIOUS = _unlikeness(("obvw", "r", "gjyzq", "tf", "sp", "adhiklmnux", "ce"))
UNLIKE_FOLLOWING = _unlikeness(("acdgoq", "e", "iuwyjp", "mnvxz", "bfhkl", "t", "rs"))
IN_THE_WAY = np.array([1 if c in "bdfhklt" or c.isupper() or c.isdigit() else 0.4 for c in ALPHABET] + [0])
GUMBEL = -np.log(-np.log((np.arange(1024) + 0.5) / 1024))


@step
def scrambled(key: int) -> int:
    """Ten well-mixed bits of a key below 2**31."""
    key = (key * 0x2C1B3C6D) & 0x7FFFFFFF
    key = ((key ^ (key >> 15)) * 0x297A2D39) & 0x7FFFFFFF
    return ((key ^ (key >> 13)) * 0x2C1B3C6D >> 21) & 1023


@kernel
def choose_forms(hand: Repertoire, tokens: Ints, draws: Floats, costs: Costs) -> tuple[Ints, Bools]:
    """Each token's form (-1 for white space), and whether it is to be joined to the one before."""
    n, facts = len(tokens), hand.facts
    chosen, joined = np.empty(n, np.int64), np.empty(n, np.bool_)
    wanted = np.empty(n + 1, np.int64)  # how each token is entered
    wanted[n] = EDGE
    for i in range(n):
        chosen[i], joined[i], wanted[i] = -1, False, EDGE
        if i and tokens[i - 1, GLYPH] >= 0 and tokens[i, GLYPH] >= 0:
            lift = hand.pairs[LIFT_CHANCE, tokens[i - 1, LETTER], tokens[i, LETTER]] * PAIR_UNIT
            wanted[i] = LIFT if draws[i, LIFT_DRAW] < lift or tokens[i, TOUCHES] else JOIN
    last_used = np.empty(len(facts), np.int64)
    last_used[:] = -REPEAT_MEMORY
    listed, back = np.empty((n, SHORTLIST), np.int64), np.empty((n, SHORTLIST), np.int64)
    scratch = np.empty((3, SHORTLIST))
    own = scratch[2]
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
            cost = costs.oddness * form.cost + _wrong_end(wanted[i], form.entry, costs)
            cost += _wrong_end(wanted[i + 1], form.exit, costs)
            unlike = UNLIKE_PREVIOUS[previous, form.previous] + UNLIKE_FOLLOWING[following, form.following]
            crossing = form.reach_left * max(IN_THE_WAY[previous] - IN_THE_WAY[form.previous], 0.0)
            crossing += form.reach_right * max(IN_THE_WAY[following] - IN_THE_WAY[form.following], 0.0)
            cost += costs.other_neighbour * unlike + costs.crossing * crossing
            cost += costs.repeat * max(1 - (i - last_used[f]) / REPEAT_MEMORY, 0.0)
            cost -= costs.form_noise * GUMBEL[scrambled(own_key + f)]
            cost -= costs.subclass_noise * GUMBEL[scrambled(word_key + form.subclass % 64)]
            if count < SHORTLIST or cost < own[count - 1]:
                k = count = min(count + 1, SHORTLIST)
                while k > 1 and own[k - 2] > cost:
                    own[k - 1], listed[i, k - 1] = own[k - 2], listed[i, k - 2]
                    k -= 1
                own[k - 1], listed[i, k - 1] = cost, f
        now, then = scratch[i % 2], scratch[1 - i % 2]
        double = i > word and tokens[i - 1, GLYPH] == glyph
        usual_gap = hand.pairs[JOIN_GAP, previous, tokens[i, LETTER]] * PAIR_UNIT
        for k in range(count):
            least, back[i, k] = np.inf if i > word else 0.0, 0
            for j in range(before if i > word else 0):
                first, second = facts[listed[i - 1, j]], facts[listed[i, k]]
                cost = then[j] + _pair_cost(first, second, wanted[i], double, usual_gap, costs)
                if cost < least:
                    least, back[i, k] = cost, j
            now[k] = least + own[k]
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


@step
def _wrong_end(wanted: int, written: int, costs: Costs) -> float:
    other_edge, other_join = (wanted == EDGE) != (written == EDGE), (wanted == JOIN) != (written == JOIN)
    return costs.other_edge * other_edge + costs.other_join * other_join


@step
def _pair_cost(first: Any, second: Any, wanted: int, double: bool, usual_gap: float, costs: Costs) -> float:
    if second.chain == first.chain + 1 and second.entry == wanted:
        return costs.written_together
    cost = 0.0
    if double and first.start == second.start:
        cost += 2 * costs.repeat
    elif double and first.subclass != second.subclass:
        cost += costs.mixed_subclasses
    if wanted == JOIN and first.can_leave and second.can_enter:
        turn = abs(first.exit_angle - second.entry_angle)
        turn = min(turn, 2 * math.pi - turn)
        cost += costs.spacing * (first.exit_room + second.entry_room - usual_gap) ** 2
        return cost + costs.height * (first.exit_y - second.entry_y) ** 2 + costs.angle * turn**2
    return (
        cost + costs.broken_join * (wanted == JOIN) + LOOSE_LIGATURE * ((first.exit == JOIN) + (second.entry == JOIN))
    )
