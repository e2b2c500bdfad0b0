from pathlib import Path

import numpy as np
import pytest

from ownhand.bundle import BUNDLED, save_arrays
from ownhand.corpus import Sample
from ownhand.errors import InkError, StyleError
from ownhand.perception import generate_digits
from ownhand.perception.classifier import Classifier
from ownhand.perception.forms import DigitModels
from ownhand.perception.models import CHARACTERS, CODES, DIGITS, build_reading_models
from tests.unit.perception.shapes import ink_of, line

FORMAT_1 = Path(__file__).parent / "format-1"


def corpus(writers):
    return [Sample(one.ink, 1 + 20 * (i // 10 % writers)) for i, one in enumerate(generate_digits(2000))]


def test_models_that_are_built_from_a_corpus_read_and_generate_its_digits(tmp_path):
    cross = Sample(ink_of(line((0, 0), (8, 10)), line((8, 0), (0, 10)), text="x"), 1)
    shown = []
    build_reading_models(corpus(30) + [cross] * 50, tmp_path, shown.append, lessons=50_000)
    assert shown == sorted(shown) and shown[-1] == 1
    inks = [one.ink for one in generate_digits(100, 1, models=DigitModels.load(tmp_path / CODES))]
    for name, answer in ((DIGITS, "?"), (CHARACTERS, "x")):
        classifier = Classifier.load(tmp_path / name)
        *read, last = classifier.log_probabilities([ink.paths for ink in (*inks, cross.ink)]).argmax(axis=1)
        assert np.mean([classifier.classes[i] == ink.text for i, ink in zip(read, inks, strict=True)]) > 0.95
        assert classifier.classes[last] == answer


def test_no_form_is_made_from_a_few_peoples_digits():
    with pytest.raises(InkError, match="more writers"):
        DigitModels.train(corpus(5))


def test_a_corpus_without_digits_is_refused_and_nothing_is_written(tmp_path):
    with pytest.raises(InkError, match="no isolated 0, 2"):
        build_reading_models([Sample(ink_of(line((0, 0), (0, 9)), text="1"), 1)], tmp_path)
    assert not list(tmp_path.iterdir())


def test_files_of_format_1_still_open():
    classifier, models = Classifier.load(FORMAT_1 / DIGITS), DigitModels.load(FORMAT_1 / CODES)
    inks = [one.ink for one in generate_digits(10, models=models)]
    assert classifier.log_probabilities([ink.paths for ink in inks]).argmax(axis=1).tolist() == list(range(10))


@pytest.mark.parametrize("kind", [Classifier, DigitModels])
def test_a_newer_format_is_refused(tmp_path, kind):
    save_arrays(tmp_path / "new.npz", 2, {})
    with pytest.raises(StyleError, match="format 2"):
        kind.load(tmp_path / "new.npz")


def test_the_bundled_models_are_small():
    assert sum((BUNDLED / name).stat().st_size for name in (DIGITS, CHARACTERS, CODES)) < 3_000_000
