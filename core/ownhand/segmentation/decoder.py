"""Level building under a known transcript (Wang et al. eq. 3).

A level is one character of the transcript. Each of its allographs is a left-to-right chain of
states that may stay, move on or skip one. Between characters there may be one frame of pen lift.
"""

from typing import NamedTuple

import numpy as np

from ownhand.arrays import Floats, Ints, kernel

LIFT_STATE, SPACE_STATE, FIRST_LETTER_STATE = range(3)
"""The first two states emit the pen lift between letters and between words."""
STAY, NEXT, SKIP = range(3)
IMPOSSIBLE = -1e30
JOINED_WORDS = -12.0
"""The log-probability of going from one word to the next with the pen down."""


class Topology(NamedTuple):
    first_allograph: Ints
    """(characters + 1,): character c has allographs `first_allograph[c]:first_allograph[c + 1]`."""
    first_state: Ints
    """(allographs + 1,), likewise."""
    moves: Floats
    """(states, 3): log-probabilities of STAY, NEXT and SKIP. Moving past the last state ends the letter."""
    follows: Floats
    """(allographs + 1, allographs): log p(T_i | I_i, T_i-1, I_i-1). The last row starts a word."""


@kernel
def extend(
    entry: Floats, scores: Floats, moves: Floats, first: int, end: int, start: int, stop: int, trail: Ints
) -> tuple[Floats, Ints]:
    """One allograph, with states `first:end`, over frames `start:stop`.

    `entry[k]` is the score of everything before frame `start + k`. Returns the same for after the
    letter, one longer, and the frame at which each such letter began. `trail` is (stop - start + 1,
    at least end - first) and receives the move into each state; its last row, the state left from.
    """
    size = end - first
    leave, began = np.full(stop - start + 1, IMPOSSIBLE), np.zeros(stop - start + 1, np.int64)
    best, origin = np.full(size, IMPOSSIBLE), np.zeros(size, np.int64)
    for k in range(stop - start):
        for s in range(size - 1, -1, -1):
            score, came, move = best[s] + moves[first + s, STAY], origin[s], STAY
            for jump in (NEXT, SKIP):
                if s >= jump and best[s - jump] + moves[first + s - jump, jump] > score:
                    score, came, move = best[s - jump] + moves[first + s - jump, jump], origin[s - jump], jump
            if s == 0 and entry[k] > score:
                score, came, move = entry[k], start + k, NEXT
            best[s], origin[s], trail[k, s] = score + scores[start + k, first + s], came, move
        s = size - 1
        leave[k + 1] = best[s] + moves[end - 1, NEXT]
        if size > 1 and best[s - 1] + moves[end - 2, SKIP] > leave[k + 1]:
            s -= 1
            leave[k + 1] = best[s] + moves[end - 2, SKIP]
        began[k + 1], trail[stop - start, 0] = origin[s], s
    return leave, began


@kernel
def trace_states(scores: Floats, topology: Topology, allographs: Ints, spans: Ints, spaced: Ints) -> Ints:
    """The best state for each frame, given each character's allograph and frames."""
    states = np.full(len(scores), LIFT_STATE)
    for level in range(len(allographs)):
        if allographs[level] < 0:
            continue
        first, end = topology.first_state[allographs[level]], topology.first_state[allographs[level] + 1]
        start, stop = spans[level, 0], spans[level, 1]
        if spaced[level] and start and states[start - 1] == LIFT_STATE:
            states[start - 1] = SPACE_STATE
        entry, trail = np.full(stop - start, IMPOSSIBLE), np.zeros((stop - start + 1, end - first), np.int8)
        entry[0] = 0.0
        extend(entry, scores, topology.moves, first, end, start, stop, trail)
        s = int(trail[stop - start, 0])
        for k in range(stop - start - 1, -1, -1):
            states[start + k] = first + s
            s = max(s - trail[k, s], 0)
    return states


@kernel
def build_levels(
    scores: Floats, topology: Topology, characters: Ints, spaced: Ints, omission: Floats, windows: Ints
) -> tuple[float, Ints, Ints]:
    """The best score, and each character's allograph (-1 if it has no ink) and frames.

    `scores` is (frames, states) of log-likelihoods. `spaced` marks characters that follow a space.
    `omission` is the log-probability that a character has no body stroke. Pruning keeps each
    level to its row of `windows`, which are frames `start:stop` that never move backwards.
    """
    levels, frames = len(characters), len(scores)
    kinds = width = states = 1
    for level in range(levels):
        a, b = topology.first_allograph[characters[level]], topology.first_allograph[characters[level] + 1]
        kinds, width = max(kinds, b - a), max(width, windows[level, 1] - windows[level, 0])
        states = max(states, topology.first_state[b] - topology.first_state[a])
    # The extra kind is "omitted". Each ending keeps where it began, and each beginning what it followed.
    ending = np.full((kinds + 1, frames + 1), IMPOSSIBLE)
    ending[kinds, 0] = 0.0
    began = np.zeros((levels, kinds + 1, width + 1), np.int32)
    followed = np.zeros((levels, kinds + 1, width + 1, 2), np.int8)
    trail = np.zeros((width + 1, states), np.int8)
    entries = np.empty((kinds + 1, width + 1))
    before = 0
    for level in range(levels):
        start, stop = windows[level, 0], windows[level, 1]
        a, b = topology.first_allograph[characters[level]], topology.first_allograph[characters[level] + 1]
        gap, join = (SPACE_STATE, JOINED_WORDS) if spaced[level] else (LIFT_STATE, 0.0)
        entries[:] = IMPOSSIBLE
        for previous in range(kinds + 1):
            row = len(topology.follows) - 1 if previous == kinds or spaced[level] else before + previous
            for t in range(start, stop + 1):
                score, lifted = ending[previous, t], 0
                if score + omission[level] > entries[kinds, t - start]:
                    entries[kinds, t - start] = score + omission[level]
                    followed[level, kinds, t - start, 0] = previous
                score += join
                if t > 1 and ending[previous, t - 1] + scores[t - 1, gap] > score:
                    score, lifted = ending[previous, t - 1] + scores[t - 1, gap], 1
                if score > IMPOSSIBLE / 2:
                    for kind in range(b - a):
                        if score + topology.follows[row, a + kind] > entries[kind, t - start]:
                            entries[kind, t - start] = score + topology.follows[row, a + kind]
                            followed[level, kind, t - start, 0] = previous
                            followed[level, kind, t - start, 1] = lifted
        ending[:, max(windows[max(level - 1, 0), 0], 0) : stop + 1] = IMPOSSIBLE
        for kind in range(b - a):
            first, end = topology.first_state[a + kind], topology.first_state[a + kind + 1]
            leave, origin = extend(entries[kind], scores, topology.moves, first, end, start, stop, trail)
            for k in range(len(leave)):
                ending[kind, start + k], began[level, kind, k] = leave[k], origin[k]
        for t in range(start, stop + 1):
            ending[kinds, t], began[level, kinds, t - start] = entries[kinds, t - start], t
        before = a
    allographs, spans = np.full(levels, -1), np.zeros((levels, 2), np.int64)
    kind, t = 0, frames
    for other in range(kinds + 1):
        kind = other if ending[other, t] > ending[kind, t] else kind
    total = ending[kind, t]
    for level in range(levels - 1 if total > IMPOSSIBLE / 2 else -1, -1, -1):
        start = windows[level, 0]
        spans[level, 0], spans[level, 1] = began[level, kind, t - start], t
        if kind < kinds:
            allographs[level] = topology.first_allograph[characters[level]] + kind
        link = followed[level, kind, spans[level, 0] - start]
        kind, t = link[0], spans[level, 0] - link[1]
    return total, allographs, spans
