from collections import Counter

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM

from ownhand.errors import OwnhandError
from ownhand.perception import generate_digits
from ownhand.perception.codes import Code
from ownhand.perception.generation import HEIGHT
from ownhand.perception.models import digit_models
from ownhand.perception.sequences import STATES, CodeModels


def test_a_seed_gives_the_same_digits_however_many_are_asked_for():
    few, many, other = (list(generate_digits(count, seed)) for count, seed in ((5, 1), (9, 1), (5, 2)))
    assert all(np.array_equal(a.ink.xy, b.ink.xy) for a, b in zip(few, many, strict=False))
    assert not any(np.array_equal(a.ink.xy, b.ink.xy) for a, b in zip(few, other, strict=True))


@pytest.mark.parametrize("curve", ["bspline", "bezier"])
def test_digits_are_labelled_in_turn_and_drawn_from_few_control_points(curve):
    for index, one in enumerate(generate_digits(200, curve=curve)):
        assert one.ink.text == str(index % 10)
        assert np.ptp(one.ink.xy[:, 1]) == pytest.approx(HEIGHT, abs=0.01)
        assert (np.diff(one.ink.t) > 0).all()
        assert one.control_points <= sum(2 if code.simple else 5 for code in one.codes)
        assert one.similarity > 0.94


@pytest.mark.parametrize("digit", "0123456789")
def test_every_digit_comes_in_several_structures_and_never_twice(digit):
    made = list(generate_digits(150, digits=digit))
    assert len({one.codes for one in made}) >= 4
    assert len({one.ink.xy.tobytes() for one in made}) == 150


def test_sequences_of_one_length_are_drawn_in_the_ratio_of_their_hmm_likelihoods():
    drawn = Counter(one.codes for one in generate_digits(4000, digits="3") if len(one.codes) == 2)
    (first, a), (second, b) = drawn.most_common(2)
    scores = [digit_models().sequences.log_likelihoods(np.array(codes))[3] for codes in (first, second)]
    assert np.log(a / b) == pytest.approx(scores[0] - scores[1], abs=0.2)


def test_the_forward_algorithm_agrees_with_hmmlearn():
    models, sequence = digit_models().sequences, np.array([8, 5, 0, 9, 1])
    for digit, score in enumerate(models.log_likelihoods(sequence)):
        oracle = CategoricalHMM(STATES, n_features=len(Code))
        oracle.startprob_, oracle.transmat_, oracle.emissionprob_ = (part[digit] for part in models[:3])
        assert score == pytest.approx(oracle.score(sequence[:, None]))


def test_baum_welch_learns_the_order_of_codes_and_leaves_every_move_possible():
    models = CodeModels.train([[np.array([0, 4, 1])] * 20, [np.array([1, 4, 0])] * 20])
    assert models.probabilities(np.array([0, 4, 1]))[0] > 0.99 < models.probabilities(np.array([1, 4, 0]))[1]
    assert (models.transitions > 0).all()


@pytest.mark.parametrize(
    "options", [{"digits": ""}, {"digits": "1a"}, {"digits": "²"}, {"count": -1}, {"seed": -1}, {"curve": "arc"}]
)
def test_bad_options_are_refused_at_once(options):
    with pytest.raises(OwnhandError, match=next(iter(options))):
        generate_digits(**options)
