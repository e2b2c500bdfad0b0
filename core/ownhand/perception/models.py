"""The bundled models for reading, and how they are rebuilt."""

import string
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from ownhand.bundle import model_path
from ownhand.characters import ALPHABET
from ownhand.corpus import Sample
from ownhand.perception.classifier import Classifier, train_characters, train_digits
from ownhand.perception.forms import DigitModels

DIGITS, CHARACTERS, CODES = "digits.npz", "characters.npz", "digit-codes.npz"


@cache
def digit_classifier() -> Classifier:
    return Classifier.load(model_path(DIGITS))


@cache
def character_classifier() -> Classifier:
    return Classifier.load(model_path(CHARACTERS))


@cache
def digit_models() -> DigitModels:
    return DigitModels.load(model_path(CODES))


def build_reading_models(
    corpus: Sequence[Sample],
    folder: Path,
    progress: Callable[[float], None] = lambda done: None,
    lessons: int = 2_000_000,
) -> None:
    """Write the three model files to `folder` from characters and short words. It takes about four minutes."""
    samples = [s for s in corpus if len(s.ink.text) <= 4 and set(s.ink.text) <= set(ALPHABET) and not s.held_out]
    inks = [sample.ink for sample in samples]
    digits = train_digits(inks, lessons, lambda done: progress(0.4 * done))
    labelled = [sample for sample in samples if sample.ink.text in set(string.digits)]
    believed = [s for s in labelled if digits.log_probabilities([s.ink.paths])[0, int(s.ink.text)] > -0.1]
    codes = DigitModels.train(believed)
    characters = train_characters(inks, lessons, lambda done: progress(0.5 + 0.5 * done))
    for name, model in ((DIGITS, digits), (CODES, codes), (CHARACTERS, characters)):
        model.save(folder / name)
