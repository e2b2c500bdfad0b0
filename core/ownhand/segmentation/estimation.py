"""Re-estimating the letter models' parts from aligned examples."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ownhand.arrays import Floats, Ints
from ownhand.characters import ALPHABET, SHORT
from ownhand.ink.geometry import moves
from ownhand.segmentation.decoder import FIRST_LETTER_STATE, LIFT_STATE, SPACE_STATE, Topology
from ownhand.segmentation.features import local_features
from ownhand.segmentation.frames import Y, lifts, travel
from ownhand.segmentation.model import only_lifts_between
from ownhand.segmentation.script_codes import cluster, script_code
from ownhand.segmentation.transcript import Transcript

FRAMES_PER_STATE = 2.2
MAX_STATES = 12
MIN_EXAMPLES = 40
"""Letters for each allograph."""


def _none() -> Ints:
    return np.empty(0, np.int64)


@dataclass(slots=True)
class Example:
    """A training ink and its latest alignment."""

    transcript: Transcript
    table: Floats
    spans: Ints = field(default_factory=_none)
    allographs: Ints = field(default_factory=_none)
    states: Ints = field(default_factory=_none)


@dataclass(frozen=True)
class Gaussians:
    """One diagonal Gaussian a state, as weights on [x², x, 1]."""

    weights: Floats

    @classmethod
    def fit(cls, examples: list[Example], count: int) -> Self:
        values = np.concatenate([local_features(e.table) for e in examples])
        states = np.concatenate([e.states for e in examples])
        visits = np.bincount(states, minlength=count) + 3.0  # three frames of the whole corpus steady a rare state
        mean, square = (
            np.array([np.bincount(states, column, count) + 3 * column.mean() for column in power.T]) / visits
            for power in (values, values**2)
        )
        variance = square - mean**2 + 0.03
        constant = -0.5 * (mean**2 / variance + np.log(variance)).sum(axis=0)
        # The features overlap, so their evidence is halved to leave the transitions a say.
        return cls(0.5 * np.vstack([-0.5 / variance, mean / variance, constant]).astype(np.float32))

    def scores(self, table: Floats) -> Floats:
        values = local_features(table)
        terms = np.hstack([values**2, values, np.ones((len(values), 1), np.float32)])
        return only_lifts_between(terms @ self.weights, table)


def _letters(examples: list[Example]) -> list[list[tuple[Example, int, slice]]]:
    """For each character of the alphabet: every example of it, with its level and frames."""
    letters: list[list[tuple[Example, int, slice]]] = [[] for _ in ALPHABET]
    for example in examples:
        for level, (character, (a, b)) in enumerate(zip(example.transcript.characters, example.spans, strict=True)):
            if b > a:
                letters[character].append((example, level, slice(a, b)))
    return letters


def split_allographs(examples: list[Example], counts: Ints, rng: np.random.Generator) -> Topology:
    """Cluster each character by script code, and spread each letter's frames evenly over new states."""
    for example in examples:
        example.allographs = np.full(len(example.spans), -1)
        example.states = np.full(len(example.table), LIFT_STATE)
        example.states[example.spans[example.transcript.spaced > 0, 0] - 1] = SPACE_STATE
    first_allograph, first_state = [0], [FIRST_LETTER_STATE]
    for letters, wanted in zip(_letters(examples), counts, strict=True):
        groups: Ints = np.zeros(len(letters), np.int64)
        count = min(wanted, len(letters) // MIN_EXAMPLES)
        if count > 1:
            groups = cluster([script_code(e.table[span, : Y + 1].astype(float)) for e, _, span in letters], count, rng)
        for group in range(groups.max(initial=0) + 1):
            members = [letters[i] for i in np.flatnonzero(groups == group)]
            length = np.median([span.stop - span.start for _, _, span in members] or [8])
            size = int(np.clip(round(length / FRAMES_PER_STATE), 1, MAX_STATES))
            for example, level, span in members:
                frames = span.stop - span.start
                example.allographs[level] = len(first_state) - 1
                example.states[span] = first_state[-1] + (2 * np.arange(frames) + 1) * size // (2 * frames)
            first_state.append(first_state[-1] + size)
        first_allograph.append(len(first_state) - 1)
    blank = np.zeros((first_state[-1], 3)), np.zeros((len(first_state), len(first_state) - 1))
    return Topology(np.array(first_allograph), np.array(first_state), *blank)


def count_topology(examples: list[Example], topology: Topology) -> Topology:
    """The same allographs and states, with the probabilities of moves and of allograph pairs counted anew."""
    states = np.concatenate([np.append(e.states, LIFT_STATE) for e in examples])
    here, there = states[:-1], states[1:]
    end = np.append(topology.first_state, 0)[np.searchsorted(topology.first_state, here, side="right")]
    jumps = np.where((there >= here) & (there < end), there, end) - here
    counts = np.full_like(topology.moves, 2.0)
    np.add.at(counts, (here, jumps.clip(0, 2)), 1)

    pairs = np.zeros_like(topology.follows)
    for example in examples:
        previous = np.where(example.transcript.spaced > 0, -1, np.append(-1, example.allographs[:-1]))
        present = example.allographs >= 0
        np.add.at(pairs, (previous[present], example.allographs[present]), 1)

    def within_character(weights: Floats) -> Floats:
        totals = np.add.reduceat(weights, topology.first_allograph[:-1], axis=-1)
        return weights / np.repeat(totals, np.diff(topology.first_allograph), axis=-1)

    follows = within_character(pairs + 10 * within_character(pairs.sum(axis=0) + 1))
    return topology._replace(moves=np.log(counts / counts.sum(1, keepdims=True)), follows=np.log(follows))


def count_travel(examples: list[Example], before: Floats) -> Floats:
    """Each character's median travel within words, in units that make the short letters one high."""
    found, heights = before.copy(), []
    for index, letters in enumerate(_letters([e for e in examples if len(e.spans) > 2])):
        tables = [e.table[span] for e, _, span in letters[:400]]
        if len(tables) >= 5:
            strokes = [
                np.concatenate([[0], np.flatnonzero(lifts(t)), np.flatnonzero(lifts(t)[:-1]) + 1, [0]]) for t in tables
            ]
            found[index] = np.median([travel(moves(t, s)).sum() for t, s in zip(tables, strokes, strict=True)])
        if ALPHABET[index] in SHORT:
            heights += [float(np.ptp(table[:, Y])) for table in tables]
    # Frames cut corners and leave out dots and bars, so the total is held by the heights alone.
    common = np.concatenate([e.transcript.characters for e in examples])
    return np.maximum(found, 0.3) * before[common].mean() / found[common].mean() / np.median(heights or [1.0])
