"""Level building against hmmlearn's Viterbi, on the one big HMM that a transcript unrolls to."""

import numpy as np
import pytest
from hmmlearn.base import BaseHMM
from hypothesis import given
from hypothesis import strategies as st

from ownhand.segmentation.decoder import (
    FIRST_LETTER_STATE,
    IMPOSSIBLE,
    JOINED_WORDS,
    LIFT_STATE,
    SPACE_STATE,
    Topology,
    build_levels,
    trace_states,
)


class Given(BaseHMM):
    """Each row of the input is that frame's log-likelihoods. Rows of transitions need not sum to one."""

    def _compute_log_likelihood(self, X):
        return X

    def _check(self):
        pass


def random_topology(rng, characters, most_allographs):
    first_allograph = np.cumsum([0, *rng.integers(1, most_allographs + 1, characters)])
    first_state = FIRST_LETTER_STATE + np.cumsum([0, *rng.integers(1, 5, first_allograph[-1])])
    moves = np.log(rng.dirichlet([2, 2, 2], first_state[-1]))
    follows = np.log(rng.uniform(0.1, 1, (len(first_state), len(first_state) - 1)))
    return Topology(first_allograph, first_state, moves, follows)


def unrolled(topology, characters, spaced):
    """Nodes as (level, allograph, state), and the log-probabilities between them. The last node is the end."""
    nodes, links, exits = [], {}, [(None, -1, 0.0)]
    for level, character in enumerate(characters):
        entries = [(node, kind, cost + JOINED_WORDS * spaced[level]) for node, kind, cost in exits]
        for node, kind, cost in exits if level else ():
            nodes.append((level, -1, SPACE_STATE if spaced[level] else LIFT_STATE))
            links[node, len(nodes) - 1] = cost
            entries.append((len(nodes) - 1, kind, 0.0))
        exits = []
        for allograph in range(*topology.first_allograph[character : character + 2]):
            first, end = topology.first_state[allograph : allograph + 2]
            for node, kind, cost in entries:
                links[node, len(nodes)] = cost + topology.follows[-1 if spaced[level] else kind, allograph]
            for state in range(first, end):
                nodes.append((level, allograph, state))
                for jump, cost in enumerate(topology.moves[state]):
                    if state + jump < end:
                        links[len(nodes) - 1, len(nodes) - 1 + jump] = cost
                    elif state + jump == end:
                        exits.append((len(nodes) - 1, allograph, cost))
    links |= {(node, len(nodes)): cost for node, _, cost in exits}
    return nodes, links


def viterbi(scores, nodes, links):
    size = len(nodes) + 1
    model = Given(size)
    model.startprob_, model.transmat_ = np.zeros(size), np.zeros((size, size))
    for (source, target), cost in links.items():
        (model.startprob_ if source is None else model.transmat_[source])[target] = np.exp(cost)
    emitted = np.full((len(scores) + 1, size), -1e9)
    emitted[:-1, :-1], emitted[-1, -1] = scores[:, [state for *_, state in nodes]], 0
    total, path = model.decode(emitted)
    return total, np.array([nodes[node] for node in path[:-1]])


def decoded(scores, topology, characters, spaced, windows=None, omission=IMPOSSIBLE):
    windows = np.tile([0, len(scores)], (len(characters), 1)) if windows is None else windows
    return build_levels(scores, topology, characters, spaced, np.full(len(characters), omission), windows)


def case(seed, levels, most_allographs=3):
    rng = np.random.default_rng(seed)
    topology = random_topology(rng, 4, most_allographs)
    scores = rng.normal(0, 2, (7 * levels, topology.first_state[-1])).astype(np.float32)
    return scores, topology, rng.integers(4, size=levels), np.append(0, rng.integers(2, size=levels - 1))


@given(st.integers(0, 10**6), st.integers(1, 5), st.sampled_from([1, 3]))
def test_level_building_finds_the_path_that_hmmlearn_finds(seed, levels, most_allographs):
    scores, topology, characters, spaced = case(seed, levels, most_allographs)
    expected, path = viterbi(scores, *unrolled(topology, characters, spaced))
    total, allographs, spans = decoded(scores, topology, characters, spaced)
    assert total == pytest.approx(expected, abs=1e-4)
    assert trace_states(scores, topology, allographs, spans, spaced).tolist() == path[:, 2].tolist()
    for level, (start, stop) in enumerate(spans):
        assert (path[start:stop, :2] == (level, allographs[level])).all()


@given(st.integers(0, 10**6))
def test_pruning_that_keeps_the_best_path_changes_nothing(seed):
    scores, *levels = case(seed, 5)
    total, _, spans = decoded(scores, *levels)
    pruned = decoded(scores, *levels, windows=(spans + np.array([-2, 2])).clip(0, len(scores)))
    assert pruned[0] == pytest.approx(total)
    assert pruned[2].tolist() == spans.tolist()


def test_a_letter_is_omitted_only_where_that_is_allowed():
    scores, *levels = case(1, 5)
    assert decoded(scores[:3], *levels)[0] < IMPOSSIBLE / 2
    total, allographs, _ = decoded(scores[:3], *levels, omission=-5.0)
    assert total > -100
    assert (allographs < 0).sum() >= 2
