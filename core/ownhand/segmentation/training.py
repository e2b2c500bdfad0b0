"""Viterbi training of the letter models from transcripts alone: no letter of the corpus needs a label.

Gaussians come first, since with their narrow view they move boundaries freely. They start from
the words that have one stroke a letter. The network then learns from their alignment, and from its own.
"""

import string
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ownhand.arrays import Floats, Ints
from ownhand.characters import ALPHABET
from ownhand.corpus import Sample
from ownhand.errors import InkError, OwnhandError
from ownhand.ink import Ink
from ownhand.network import Network, Trainer
from ownhand.segmentation.decoder import IMPOSSIBLE, Topology, trace_states
from ownhand.segmentation.estimation import Example, Gaussians, count_topology, count_travel, split_allographs
from ownhand.segmentation.features import WIDTH, gather_features
from ownhand.segmentation.frames import frames, lifts, outline
from ownhand.segmentation.model import LetterModels, align
from ownhand.segmentation.transcript import parse_transcript


@dataclass(frozen=True)
class Recipe:
    allographs: tuple[int, int, int] = (4, 2, 1)
    """For a small letter, a capital or digit, and any other character. (1, 1, 1) is the one-level model."""
    letters_per_writer: int = 2200
    """Keeps a prolific writer from outweighing the rest."""
    isolated_per_character: int = 300
    gaussian_examples: int = 14_000
    hidden: tuple[int, ...] = (384, 320, 160)
    rounds: tuple[int, ...] = (2_500_000, 2_500_000, 20_000_000)
    """Frames that the network learns from, with a new alignment before each round but the first."""
    batch: int = 1024
    rejected: float = 0.06
    """The share of examples that fit worst and are left out: some transcripts are wrong."""


def train_letter_models(
    corpus: Sequence[Sample], recipe: Recipe | None = None, progress: Callable[[float], None] = lambda done: None
) -> LetterModels:
    recipe, rng = recipe or Recipe(), np.random.default_rng(0)
    inks = _balanced(corpus, recipe, rng)
    topology, travel, examples = bootstrap(inks, recipe, rng, lambda done: progress(0.25 * done))
    return train_network(topology, travel, examples, recipe, rng, lambda done: progress(0.25 + 0.75 * done))


def bootstrap(
    inks: list[Ink], recipe: Recipe, rng: np.random.Generator, progress: Callable[[float], None]
) -> tuple[Topology, Floats, list[Example]]:
    """Allographs, each character's travel, and every ink aligned by Gaussians."""
    travel = np.array([4.5 if c.isalnum() else 2.0 if c not in ".,'`" else 0.6 for c in ALPHABET])
    aligned = [seed for example in _examples(inks, travel) if (seed := _one_stroke_a_letter(example))]
    if not aligned:
        raise InkError("the corpus has no isolated characters and no words with one stroke a letter to start from")
    single = np.ones(len(ALPHABET), np.int64)
    counts = np.array(
        [recipe.allographs[0 if c in string.ascii_lowercase else 1 if c.isalnum() else 2] for c in ALPHABET]
    )
    # New allographs are made at these passes; the first two times only to fit the number of states.
    splits, passes = {0: single, 2: single, 5: counts}, 9
    for number in range(passes):
        progress(number / (passes + 3))
        if number in splits:
            topology = split_allographs(aligned, splits[number], rng)
        topology = count_topology(aligned, topology)
        gaussians = Gaussians.fit(aligned, len(topology.moves))
        if number < 4:
            travel = count_travel(aligned, travel)
        chosen = inks if number == passes - 1 else inks[: recipe.gaussian_examples]
        aligned = _realigned(_examples(chosen, travel), gaussians.scores, topology, travel, recipe)
    return count_topology(aligned, topology), travel, aligned


def train_network(
    topology: Topology,
    travel: Floats,
    examples: list[Example],
    recipe: Recipe,
    rng: np.random.Generator,
    progress: Callable[[float], None],
) -> LetterModels:
    trainer = Trainer(Network.random([WIDTH, *recipe.hidden, len(topology.moves)], rng), decay=0.03)
    models, seen, total = None, 0, sum(recipe.rounds)
    for length in recipe.rounds:
        aligned = examples
        if models is not None:
            aligned = _realigned(iter(examples), _scorer(models), topology, travel, recipe)
            topology = count_topology(aligned, topology)
        for inputs, states in _batches(aligned, length // recipe.batch, recipe.batch, rng):
            seen += recipe.batch
            trainer.step(inputs, states, 2.5e-3 * min(50 * seen / total, 1.01 - seen / total))
            progress(seen / total)
        visits = np.bincount(np.concatenate([e.states for e in aligned]), minlength=len(topology.moves)) + 20
        models = LetterModels(topology, travel, trainer.network, np.log(visits / visits.sum()).astype(np.float32))
    assert models is not None
    return models


def _scorer(models: LetterModels) -> Callable[[Floats], Floats]:
    return lambda table: models.scores(models.log_posteriors(table), table)


def _balanced(corpus: Sequence[Sample], recipe: Recipe, rng: np.random.Generator) -> list[Ink]:
    """A shuffled choice with a fair share for each writer and each isolated character."""
    taken: Counter[int | str] = Counter()
    inks = []
    for index in rng.permutation(len(corpus)):
        ink, writer = sample = corpus[index]
        isolated = len(ink.text) == 1
        key, room = (ink.text, recipe.isolated_per_character) if isolated else (writer, recipe.letters_per_writer)
        if not sample.held_out and taken[key] < room and len(ink.text) <= 80:
            taken[key] += len(ink.text)
            inks.append(ink)
    return inks


def _examples(inks: Sequence[Ink], travel: Floats) -> Iterator[Example]:
    for ink in inks:
        with suppress(OwnhandError):
            transcript = parse_transcript(ink.text)
            yield Example(transcript, frames(outline(ink, travel[transcript.characters].sum())).table)


def _one_stroke_a_letter(example: Example) -> Example | None:
    levels, size = len(example.transcript.characters), len(example.table)
    cuts = np.flatnonzero(lifts(example.table)) if levels > 1 else np.empty(0, np.int64)
    if len(cuts) != levels - 1:
        return None
    example.spans = np.column_stack([np.concatenate([[0], cuts + 1]), np.concatenate([cuts, [size]])])
    return example


def _realigned(
    examples: Iterator[Example], score: Callable[[Floats], Floats], topology: Topology, travel: Floats, recipe: Recipe
) -> list[Example]:
    fits, aligned = [], []
    for example in examples:
        scores = score(example.table)
        found = align(scores, topology, example.transcript, travel)
        if found.score > IMPOSSIBLE / 2:
            example.allographs, example.spans = found.allographs, found.spans
            example.states = trace_states(scores, topology, found.allographs, example.spans, example.transcript.spaced)
            fits.append((found.score - scores.max(axis=1).sum()) / (len(scores) + 10))
            aligned.append(example)
    least = np.quantile(fits, recipe.rejected)
    return [example for example, fit in zip(aligned, fits, strict=True) if fit >= least]


def _batches(examples: list[Example], count: int, size: int, rng: np.random.Generator) -> Iterator[tuple[Floats, Ints]]:
    """Random frames, each seen a little stretched, sheared and turned."""
    table, states = np.concatenate([e.table for e in examples]), np.concatenate([e.states for e in examples])
    edges = np.cumsum([0, *(len(e.table) for e in examples)])
    for _ in range(count):
        rows = rng.integers(len(table), size=size)
        owners = np.searchsorted(edges, rows, side="right")
        maps = np.eye(2) + rng.normal(0, [[0.12, 0.1], [0.05, 0.08]], (size, 2, 2))
        yield gather_features(table, rows, edges[owners - 1], edges[owners], maps.astype(np.float32)), states[rows]
