from itertools import combinations

import numpy as np
import pytest

from ownhand import OwnhandError, load_style, segment, write
from ownhand.bundle import BUNDLED
from ownhand.characters import ALPHABET
from ownhand.corpus import Sample
from ownhand.perception.models import character_classifier
from ownhand.population import pooling
from ownhand.population.legibility import doubts
from ownhand.population.proportions import among
from ownhand.population.writers import survey_writers
from ownhand.segmentation.model import bundled_models
from ownhand.style import builtin_names
from ownhand.style.forms import OWN, POOLED
from tests.support.hands import WORDS, bare, written


@pytest.fixture(scope="module")
def writers():
    texts = [*WORDS, *ALPHABET[26:] * 2]
    corpus = [Sample(bare(ink), writer) for writer in range(1, 9) for ink in written(texts, "print", writer)]
    return survey_writers(corpus, bundled_models(), lambda done: None)


def pooled(writers):
    pool = pooling.Pool.of(writers, character_classifier())
    return pool, pooling.pool_forms(pool, np.ones(len(writers), bool), 0.0, np.random.default_rng(0))


def test_every_form_is_the_mean_of_five_writers_or_more(writers, monkeypatch):
    seen, averaged = [], pooling._averaged
    monkeypatch.setattr(pooling, "_averaged", lambda forms, groups: seen.append(groups) or averaged(forms, groups))
    pool, forms = pooled(writers)
    assert len(seen[-1]) == len(forms) > 90
    assert min(len(set(pool.writer[group])) for group in seen[-1]) >= 5
    assert (forms.table["origin"] == POOLED).all()


def test_four_writers_are_too_few(writers):
    with pytest.raises(OwnhandError, match="needs 5 writers"):
        pooled(writers[:4])


def test_the_bundle_has_twelve_styles_that_are_nobodys_own():
    assert len(builtin_names()) >= 12
    assert not any((load_style(name).forms.table["origin"] == OWN).any() for name in builtin_names())
    assert sum(path.stat().st_size for path in BUNDLED.rglob("*")) < 15e6


def test_no_two_built_in_styles_are_alike():
    for one, other in combinations(map(load_style, builtin_names()), 2):
        assert abs(one.slant - other.slant) > 2 or abs(one.joining - other.joining) > 0.2


@pytest.mark.parametrize("name", builtin_names())
def test_built_in_styles_read_back(name):
    style = load_style(name)
    assert min(word.confidence for word in segment(bare(write(" ".join(WORDS), style))).words) > 0.3
    digits = style.forms.take(among(style.forms, "0123456789")).unpacked()
    assert doubts(digits, character_classifier()).max() < 1
