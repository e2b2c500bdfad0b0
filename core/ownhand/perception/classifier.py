"""Name one character from its two views, and learn to."""

import string
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ownhand.arrays import Floats
from ownhand.bundle import load_arrays, save_arrays
from ownhand.errors import InkError
from ownhand.ink import Ink
from ownhand.network import Network, Trainer
from ownhand.perception.features import MOVEMENT, PICTURE, Shape, Views, gather, views
from ownhand.perception.variation import boxed, other_school, scribble, side_by_side, varied_views

VERSION = 1
NO_DIGIT = "?"
"""The class, after the ten digits, of a letter, a word or a scribble."""
SEVERAL = " "
"""The class of what is not one whole character."""
_LIKE_DIGITS = "OoIl|/\\()[]SsZzgqb,.'`"
"""Alone, these are often written exactly as a digit is, so they cannot teach what a digit is not."""
_BATCH, _CHUNK = 128, 8192


@dataclass(frozen=True)
class Classifier:
    classes: str
    networks: tuple[Network, ...]
    """One for each of the `Views`."""

    def log_probabilities(self, shapes: Sequence[Shape]) -> Floats:
        """(shapes, classes): the geometric mean of the networks' opinions."""
        seen = views(*gather(shapes))
        scores = np.mean([net.log_probabilities(view) for net, view in zip(self.networks, seen, strict=True)], axis=0)
        return scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)

    def save(self, path: Path) -> None:
        arrays = {"classes": np.array(self.classes)}
        for name, network in zip(Views._fields, self.networks, strict=True):
            arrays |= network.to_arrays(name)
        save_arrays(path, VERSION, arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays = load_arrays(path, VERSION)
        return cls(str(arrays["classes"]), tuple(Network.from_arrays(arrays, name) for name in Views._fields))


def train_digits(
    inks: Sequence[Ink], lessons: int = 1_500_000, progress: Callable[[float], None] = lambda done: None, seed: int = 0
) -> Classifier:
    """The ten digits; `NO_DIGIT`, learned from the other inks and from scribbles; and `SEVERAL`, from pairs."""
    digits = [ink for ink in inks if len(ink.text) == 1 and ink.text in string.digits]
    if missing := set(string.digits) - {ink.text for ink in digits}:
        raise InkError(f"the corpus has no isolated {', '.join(sorted(missing))}")
    rng, share = np.random.default_rng(seed), len(digits) // 6
    shapes, labels = [boxed(ink.paths) for ink in digits], [ink.text for ink in digits]
    shapes += [side_by_side(shapes[a], shapes[b], rng) for a, b in rng.integers(len(digits), size=(share, 2))]
    # Without its stem, a four in two strokes must not pass for a one or a six beside a one.
    arms = [ink.paths[0] for ink in digits if ink.text == "4" and ink.stroke_count == 2]
    shapes += [boxed([arm]) for arm in arms[::2] if np.ptp(arm[:, 0]) > 0.4 * np.ptp(arm[:, 1]) > 0]
    labels += [SEVERAL] * (len(shapes) - len(labels))
    shapes += [scribble(rng) for _ in range(share // 4)]
    others = [boxed(ink.paths) for ink in inks if set(ink.text) - set(_LIKE_DIGITS + string.digits)]
    weights = np.r_[np.ones(len(shapes)), np.full(len(others), min(2 * share / (len(others) + 1), 1))]
    labels += [NO_DIGIT] * (len(weights) - len(labels))
    classes = string.digits + NO_DIGIT + SEVERAL
    return _train(classes, shapes + others, labels, weights, (320, 128), lessons, rng, progress)


def train_characters(
    inks: Sequence[Ink], lessons: int = 2_000_000, progress: Callable[[float], None] = lambda done: None
) -> Classifier:
    """Every character that the inks have alone, and `SEVERAL`, which is learned from the longer inks."""
    rng = np.random.default_rng(0)
    labels = [ink.text if len(ink.text) == 1 else SEVERAL for ink in inks]
    shapes = [boxed(ink.paths) for ink in inks]
    alone = [shape for shape, label in zip(shapes, labels, strict=True) if label.isalnum()]
    shapes += [side_by_side(alone[a], alone[b], rng) for a, b in rng.integers(len(alone), size=(len(alone) // 12, 2))]
    labels += [SEVERAL] * (len(shapes) - len(labels))
    counts = Counter(labels)
    weights = np.array([counts[label] ** -0.3 for label in labels])
    return _train("".join(sorted(counts)), shapes, labels, weights, (384, 192), lessons, rng, progress)


def _train(
    classes: str,
    shapes: list[Shape],
    labels: list[str],
    weights: Floats,
    hidden: tuple[int, ...],
    lessons: int,
    rng: np.random.Generator,
    progress: Callable[[float], None],
) -> Classifier:
    """Each lesson is a shape drawn by its weight and varied anew, so the networks never see the same ink twice."""
    trainers = [Trainer(Network.random([width, *hidden, len(classes)], rng), 0.05) for width in (PICTURE, MOVEMENT)]
    classifier = Classifier(classes, tuple(trainer.network for trainer in trainers))
    answers, chunks = np.array([classes.index(label) for label in labels]), max(lessons // _CHUNK, 1)
    for chunk in range(chunks):
        if chunk == chunks // 4 > 8:
            # By now, what the networks still cannot believe is a wrong label or a piece of a character.
            parts = [classifier.log_probabilities(shapes[at : at + _CHUNK]) for at in range(0, len(shapes), _CHUNK)]
            weights = weights * (np.concatenate(parts)[np.arange(len(shapes)), answers] > -5)
        drawn = rng.choice(len(shapes), _CHUNK, p=weights / weights.sum())
        taught = [
            other_school(shapes[i], labels[i], rng) if labels[i] in "17" and rng.random() < 0.3 else shapes[i]
            for i in drawn
        ]
        rate = 0.003 * min((chunk + 1) / 3, 1 - chunk / chunks)
        for trainer, view in zip(trainers, varied_views(taught, rng), strict=True):
            for at in range(0, _CHUNK, _BATCH):
                trainer.step(view[at : at + _BATCH], answers[drawn[at : at + _BATCH]], rate)
        progress((chunk + 1) / chunks)
    return classifier
