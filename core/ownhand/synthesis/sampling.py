"""Conditional sampling (Wang et al. §4.2): letters drawn from their shape models, under their neighbours' pull."""

import math
from typing import Any, NamedTuple

import numpy as np

from ownhand.arrays import Bools, Floats, Ints, kernel, step
from ownhand.characters import ALPHABET
from ownhand.style.forms import JOIN, MODE_UNIT, MODES, POINT_UNIT
from ownhand.style.habits import JOIN_GAP, LIFT_GAP, PAIR_UNIT
from ownhand.synthesis.arcs import Complexes, bend, solve_join
from ownhand.synthesis.chance import BEND_NOISE, GAP_NOISE, SHAPE_NOISE
from ownhand.synthesis.repertoire import Repertoire
from ownhand.synthesis.spelling import LETTER, TOUCHES

LIMIT = 3.0
"""|b| ≤ 3√λ. Holding b there makes the sampling energy of eq. 20 zero."""
RIDGE = 0.01
"""Square x-heights; keeps a component with almost no variance from taking up a deformation."""
SMALL_LETTERS = ALPHABET.index("A")
"""Indices below this."""
TOUCHING, LOOSE_GAP, CLEAR_GAP = -0.12, 0.15, 0.3
"""Gaps in x-heights: within æ, beside a ligature that joins nothing, and the least before a capital, digit or sign."""
AIR = 0.25
"""X-heights kept free after a capital, digit or sign, however it and its neighbour have varied."""


class Freedom(NamedTuple):
    shape: float = 0.6
    """The spread of b, in √λ. A form is already one of the person's variations, so a full spread would double them."""
    bend: float = 0.018
    """The spread of a slight bow, twist and lean of every letter, so that even a form with no kin never repeats."""
    swell: float = 0.06
    """The spread of each letter's width and height, as a share of them."""
    stray: float = 0.055
    """X-heights: the spread of each letter's height above the line, and of each join's length."""
    gap: float = 0.0
    """The spread of the gap at a lift."""
    spacing: float = 0.0
    """X-heights added to every gap."""
    pair_pull: float = 0.2
    """How far a joined letter moves towards the pair's usual gap."""
    clearance: float = 0.15
    """X-heights kept between the cores of two joined letters, at the cost of a lift if need be."""
    rise_share: float = 0.1
    """How far it moves towards the height of the tail before it."""
    most_energy: float = 2.5
    """E_c^T: a join that costs more becomes a pen lift."""
    rounds: int = 2
    """Of the paper's steps 2 to 6; more change nothing that can be seen."""


@kernel
def sample_letters(
    hand: Repertoire, tokens: Ints, chosen: Ints, joined: Bools, noise: Floats, freedom: Freedom
) -> tuple[Complexes, Ints, Floats]:
    """Each letter's points in its word, their bounds, and the right edge that each letter reaches.

    A word's left edge, bars and all, is at 0. Joins that cannot be closed are taken out of `joined`.
    """
    n, facts = len(tokens), hand.facts
    bounds = np.empty(n + 1, np.int64)
    bounds[0] = 0
    for i in range(n):
        bounds[i + 1] = bounds[i] + (facts[chosen[i]].end - facts[chosen[i]].start if chosen[i] >= 0 else 0)
    z, reach = np.empty(bounds[n], np.complex128), np.empty(n)
    b = np.empty((n, MODES))
    for i in range(n):
        reach[i] = 0.0
        for k in range(MODES):
            b[i, k] = min(max(freedom.shape * noise[i, SHAPE_NOISE + k], -LIMIT), LIMIT)
    change, work, join = np.empty((2, 3)), np.empty((6, 3)), np.empty(1024, np.complex128)
    for round_number in range(freedom.rounds):
        final, place = round_number == freedom.rounds - 1, 0j
        for i in range(n):
            if chosen[i] < 0 or not (final or joined[i] or (i + 1 < n and joined[i + 1])):
                continue
            form, letter = facts[chosen[i]], z[bounds[i] : bounds[i + 1]]
            _generate(hand, form, b[i], noise[i], freedom, letter)
            if i == 0 or chosen[i - 1] < 0:
                place = complex(form.reach_left - form.left, 0)
            else:
                other, pair = facts[chosen[i - 1]], (tokens[i - 1, LETTER], tokens[i, LETTER])
                last, abutting = (
                    bounds[i - 1] + other.body_end - other.start - 1,
                    reach[i - 1] - form.left + freedom.spacing,
                )
                if joined[i]:
                    place = z[last] - letter[0]
                    usual, room = hand.pairs[JOIN_GAP, pair[0], pair[1]] * PAIR_UNIT, other.exit_room + form.entry_room
                    pull = freedom.stray * noise[i, GAP_NOISE]
                    if form.chain != other.chain + 1:
                        pull += min(max(freedom.pair_pull * (usual - room), -0.15), 0.25)
                        pull = max(pull, freedom.clearance - room)
                    place = complex(place.real + pull + freedom.spacing, freedom.rise_share * place.imag)
                    tail, head = other.body_end - 1 - other.tail, form.head - form.start
                    for k in range(tail + 1):
                        join[k] = z[last - tail + k]
                    for k in range(head + 1):
                        join[tail + 1 + k] = letter[k] + place
                    energy = _close(join[: tail + head + 2], tail, other.exit_turn + form.entry_turn, change, work)
                    joined[i] = energy < freedom.most_energy * (1 if final else 2) + 30 * freedom.spacing**2
                    if joined[i] and final:
                        for k in range(tail + 1):
                            z[last - tail + k] = join[k]
                        for k in range(head + 1):
                            letter[k] = join[tail + 1 + k] - place
                    elif joined[i]:
                        _follow(hand, other, other.tail, join[: tail + 1], z[last - tail : last + 1], 0j, b[i - 1])
                        _follow(hand, form, form.start, join[tail + 1 : tail + head + 2], letter, place, b[i])
                if not joined[i]:
                    gap = hand.pairs[LIFT_GAP, pair[0], pair[1]] * PAIR_UNIT + freedom.gap * noise[i, GAP_NOISE]
                    if pair[1] < SMALL_LETTERS and (other.exit == JOIN or form.entry == JOIN):
                        gap = min(gap, LOOSE_GAP)  # A loose ligature already spans it.
                    elif pair[1] >= SMALL_LETTERS:
                        gap = max(gap, CLEAR_GAP)
                    if pair[0] >= SMALL_LETTERS:  # A bar that touched the I of It would make an H.
                        gap += form.reach_left
                    place = complex(abutting + (TOUCHING if tokens[i, TOUCHES] else gap), 0)
                    if final and pair[0] >= SMALL_LETTERS and not tokens[i, TOUCHES]:
                        place = complex(max(place.real, _clear_of(z[bounds[i - 1] : bounds[i]], letter)), 0)
            for k in range(len(letter)):
                letter[k] += place
            word_ends = i + 1 == n or chosen[i + 1] < 0
            reach[i] = place.real + form.right + form.reach_right * word_ends
    return z, bounds, reach


@step
def _generate(hand: Repertoire, form: Any, b: Floats, noise: Floats, freedom: Freedom, out: Complexes) -> None:
    """Eq. 9, and the slight bend."""
    points, modes, middle = hand.points, hand.modes, (form.left + form.right) / 2
    wide, high = freedom.swell * noise[BEND_NOISE], freedom.swell * noise[BEND_NOISE + 1]
    bow, twist = freedom.bend * noise[BEND_NOISE + 2], 2 * freedom.bend * noise[BEND_NOISE + 3]
    lean, rise = 2 * freedom.bend * noise[BEND_NOISE + 4], freedom.stray * noise[BEND_NOISE + 5]
    for i in range(form.start, form.end):
        x, y = points[i, 0] * POINT_UNIT, points[i, 1] * POINT_UNIT
        for k in range(MODES):
            x += b[k] * MODE_UNIT * modes[i, k, 0]
            y += b[k] * MODE_UNIT * modes[i, k, 1]
        u, v = min(max(x - middle, -1.5), 1.5), y + 0.5
        out[i - form.start] = complex(x + wide * u + (bow * v + lean) * v, y + high * y + twist * u * v + rise)


@step
def _clear_of(before: Complexes, letter: Complexes) -> float:
    """The least shift that keeps the letter `AIR` to the right of the ink before it, at every height."""
    least = -np.inf
    for a in before:
        for b in letter:
            if abs(a.imag - b.imag) < AIR:
                least = max(least, a.real + AIR - b.real)
    return least


@step
def _close(join: Complexes, last: int, turn: float, change: Floats, work: Floats) -> float:
    """Step 3: deform a tail, `join[: last + 1]`, and the head after it until they meet. Returns the energy."""
    head = len(join) - 1
    between = (join[last + 2] - join[last + 1]) * (join[last] - join[last - 1]).conjugate()
    short = (math.atan2(between.imag, between.real) - turn + math.pi) % (2 * math.pi) - math.pi
    energy = solve_join(join, 0, last, head, short, change, work)
    bend(join, 0, last, change[0], True)
    bend(join, head, last + 1, change[1], True)
    gap = (join[last + 1] - join[last]) / 2  # What little is left is smoothed over both pieces.
    for k in range(1, last + 1):
        join[k] += gap * (k / last)
    for k in range(last + 1, head):
        join[k] -= gap * ((head - k) / (head - last - 1))
    return energy


@step
def _follow(
    hand: Repertoire, form: Any, first: int, deformed: Complexes, before: Complexes, place: complex, b: Floats
) -> None:
    """Steps 4 to 6: project a piece's deformation on the letter's components (eq. 10), within their limits."""
    modes = hand.modes
    for k in range(MODES):
        along, variance = 0.0, 0.0
        for i in range(form.start, form.end):
            variance += float(modes[i, k, 0]) ** 2 + float(modes[i, k, 1]) ** 2
        for i in range(len(deformed)):
            moved = deformed[i] - before[i] - place
            along += modes[first + i, k, 0] * moved.real + modes[first + i, k, 1] * moved.imag
        b[k] = min(max(b[k] + along * MODE_UNIT / (variance * MODE_UNIT**2 + RIDGE), -LIMIT), LIMIT)
