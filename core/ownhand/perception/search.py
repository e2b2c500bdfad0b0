"""Level building with no transcript (Wang et al. eq. 3), pruned to a beam.

The letter models, their scores and their moves are the segmenter's. Where it has one character at
each level, here every character that the grammar allows may follow, so the levels form a tree of
word beginnings. All its branches advance frame by frame, and those that fall behind are dropped.
"""

from typing import NamedTuple

import numpy as np

from ownhand.arrays import Floats, Ints, kernel
from ownhand.characters import ALPHABET
from ownhand.perception.language import NEVER, Grammar, empty_prefix, extended, finished, look_ahead
from ownhand.segmentation.decoder import LIFT_STATE, NEXT, SKIP, SPACE_STATE, STAY, Topology


class Beam(NamedTuple):
    width: float = 70.0
    """How far a branch's score may lie below the best."""
    size: int = 500
    """About how many branches are kept."""
    language: float = 4.5
    """The grammar's weight. Neighbouring frames see the same ink, so their scores count it more than once."""
    letter: float = 2.0
    """Added for each letter."""
    word: float = -12.0
    """Added for each space."""
    wide_gap: float = -3.0
    """Added when a lift that looks like a space lies inside a word."""


class Word(NamedTuple):
    text: str
    score: float
    """Against the best word in the same place, which has 0."""


class Found(NamedTuple):
    score: float
    words: list[list[Word]]
    """For each word of the line, what it may be, best first. Empty if nothing fits."""


_SYMBOLS = len(ALPHABET)
_BINS = 128
_KEPT = 24
"""Word endings remembered at each lift of the pen."""


def search(scores: Floats, topology: Topology, grammar: Grammar, beam: Beam) -> Found:
    """`scores` is (frames, states), as the segmenter's decoder takes it."""
    owners = np.repeat(np.arange(_SYMBOLS), np.diff(topology.first_allograph))
    totals, nodes, starts, tree = _search(scores, topology, owners, grammar, beam)

    def spelled(node: int) -> str:
        letters = []
        while node:
            node, character = divmod(int(tree[node]), _SYMBOLS)
            letters.append(ALPHABET[character])
        return "".join(reversed(letters))

    words, end = [], len(scores)
    while end > 0 and totals[end].max() > NEVER / 2:
        best, *_ = ranked = np.argsort(-totals[end])
        rivals = [k for k in ranked if starts[end, k] == starts[end, best] and totals[end, k] > NEVER / 2]
        words.append([Word(spelled(nodes[end, k]), totals[end, k] - totals[end, best]) for k in rivals])
        end = int(starts[end, best]) - 1
    return Found(totals[-1].max(), words[::-1])


@kernel
def _remember(totals: Floats, nodes: Ints, starts: Ints, total: float, node: int, start: int) -> None:
    """Keep a word's ending among the best at its frame, once for each word."""
    place = 0
    for k in range(len(totals)):
        if nodes[k] == node:
            place = k
            break
        if totals[k] < totals[place]:
            place = k
    if total > totals[place]:
        totals[place], nodes[place], starts[place] = total, node, start


@kernel
def _search(
    scores: Floats, topology: Topology, owners: Ints, grammar: Grammar, beam: Beam
) -> tuple[Floats, Ints, Ints, Ints]:
    """For the words that end before each frame: their scores, tree nodes and first frames. And the tree.

    This is one function because numba counts references to each array that a call is passed,
    which here would cost more than the work.
    """
    frames, first_state, moves, follows = len(scores), topology.first_state, topology.moves, topology.follows
    first_allograph, allographs, room = topology.first_allograph, len(owners), 4 * beam.size
    longest, kinds = np.diff(first_state).max(), np.diff(first_allograph).max()
    totals = np.full((frames + 1, _KEPT), NEVER)
    nodes, starts = np.zeros((frames + 1, _KEPT), np.int64), np.zeros((frames + 1, _KEPT), np.int64)
    # A node of the tree is a word's beginning. Once one ends, it gets a row of what may follow: outlooks and nodes.
    tree, prefixes, outlooks, rows, slots = [0], [empty_prefix()], [0.0], [-1], [-1] * kinds
    ahead, children, used = np.empty((room, _SYMBOLS), np.float32), np.zeros((room, _SYMBOLS), np.int64), 0
    # A branch is a node's last letter as one allograph. Its slot has its states' scores and their word's first frame.
    live, free = [(0, 0, 0)][:0], list(range(room))
    states, began, tops = np.empty((room, longest)), np.zeros((room, longest), np.int64), np.empty(room)
    # An exit is the score, node, allograph and start of a branch that has just ended; `lifted` have also had a lift.
    exits, lifted = [(0.0, 0, allographs, 0)][:0], [(0.0, 0, allographs, 0)]
    for t in range(frames):
        best = NEVER
        for slot, _, a in live:
            first, top = first_state[a], NEVER
            for s in range(first_state[a + 1] - first - 1, -1, -1):
                score, start = states[slot, s] + moves[first + s, STAY], began[slot, s]
                for jump in range(NEXT, min(SKIP, s) + 1):
                    if states[slot, s - jump] + moves[first + s - jump, jump] > score:
                        score, start = states[slot, s - jump] + moves[first + s - jump, jump], began[slot, s - jump]
                states[slot, s], began[slot, s] = score + scores[t, first + s], start
                top = max(top, states[slot, s])
            tops[slot], best = top, max(best, top)
        floor = _floor(tops, live, best, beam)

        sources, lifted = exits + lifted, exits[:0]
        if t and scores[t, LIFT_STATE] > NEVER / 2:
            gap = max(scores[t, LIFT_STATE], scores[t, SPACE_STATE] + beam.wide_gap)
            lifted = [(score + gap, node, a, start) for score, node, a, start in exits]
            lifted.append((totals[t].max() + scores[t, SPACE_STATE] + beam.word, 0, allographs, t + 1))
        if used + len(sources) > len(ahead):
            ahead, children = _grown(ahead, used + len(sources)), _grown(children, used + len(sources))
        opening = np.array([scores[t, first_state[a]] + beam.letter for a in range(allographs)])
        order = np.argsort(-opening)
        for source in np.argsort(np.array([-ended[0] for ended in sources])):
            score, parent, previous, start = sources[source]
            for a in order:
                if score + opening[a] < floor:
                    break
                if rows[parent] < 0:
                    look_ahead(grammar, prefixes[parent], ahead[used])
                    rows[parent], used = used, used + 1
                row, character = rows[parent], owners[a]
                entering = score + opening[a] + beam.language * (ahead[row, character] - outlooks[parent])
                entering += follows[previous, a]
                if entering < floor or not free:
                    continue
                if not children[row, character]:
                    children[row, character] = len(tree)
                    tree.append(parent * _SYMBOLS + character)
                    prefixes.append(extended(grammar, prefixes[parent], character))
                    outlooks.append(np.float64(ahead[row, character]))
                    rows.append(-1)
                    for _ in range(kinds):
                        slots.append(-1)
                node = children[row, character]
                branch = node * kinds + a - first_allograph[character]
                if slots[branch] < 0:
                    slots[branch] = free.pop()
                    live.append((slots[branch], node, a))
                    states[slots[branch], :], tops[slots[branch]] = NEVER, NEVER
                slot = slots[branch]
                if entering > states[slot, 0]:
                    states[slot, 0], began[slot, 0], tops[slot] = entering, start, max(tops[slot], entering)
                    best, floor = max(best, entering), max(floor, entering - beam.width)

        floor, kept, exits = _floor(tops, live, best, beam), live[:0], exits[:0]
        ends_here = t + 1 == frames or scores[t + 1, LIFT_STATE] > NEVER / 2
        for slot, node, a in live:
            last = first_state[a + 1] - first_state[a] - 1
            score, start = states[slot, last] + moves[first_state[a] + last, NEXT], began[slot, last]
            if last and states[slot, last - 1] + moves[first_state[a] + last - 1, SKIP] > score:
                score, start = states[slot, last - 1] + moves[first_state[a] + last - 1, SKIP], began[slot, last - 1]
            if score > floor:
                exits.append((score, node, a, start))
            if ends_here and score > NEVER / 2:
                total = score + beam.language * (finished(grammar, prefixes[node]) - outlooks[node])
                _remember(totals[t + 1], nodes[t + 1], starts[t + 1], total, node, start)
            if tops[slot] >= floor:
                kept.append((slot, node, a))
            else:
                slots[node * kinds + a - first_allograph[owners[a]]] = -1
                free.append(slot)
        live = kept
    return totals, nodes, starts, np.array(tree)


@kernel
def _floor(tops: Floats, live: list[tuple[int, int, int]], best: float, beam: Beam) -> float:
    """The score that a branch needs: within the beam's width of the best, and by a histogram among its size."""
    counts = np.zeros(_BINS + 1, np.int64)
    for slot, _, _ in live:
        counts[int(min((best - tops[slot]) / beam.width, 1.0) * _BINS)] += 1
    bins, above = 1, counts[0]
    while bins < _BINS and above + counts[bins] <= beam.size:
        bins, above = bins + 1, above + counts[bins]
    return max(best - beam.width * bins / _BINS, NEVER / 2)


@kernel
def _grown(table: np.ndarray, rows: int) -> np.ndarray:
    return np.concatenate((table, np.zeros((rows, table.shape[1]), table.dtype)))
