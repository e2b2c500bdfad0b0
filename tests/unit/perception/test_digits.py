from dataclasses import replace

import numpy as np
import pytest

from benchmarks.reading_data import pendigits
from ownhand.perception import generate_digits, recognize
from ownhand.synthesis import write
from tests.unit.perception.shapes import arc, in_a_row, ink_of, line


def read(ink):
    return recognize(ink, "digits").text


def number(text, gaps, seed=0):
    return in_a_row([one.ink for one in generate_digits(len(text), seed, text)], gaps)


def test_generated_digits_are_read_with_their_ten_probabilities():
    for one in generate_digits(100, seed=1):
        result = recognize(one.ink, "digits", best=3)
        ((position, probabilities),) = result.digits
        assert (result.text, position, result.problem) == (one.ink.text, 0, "")
        assert [reading.text for reading in result.readings] == [str(d) for d in np.argsort(-probabilities)[:3]]
        assert result.confidence == pytest.approx(probabilities.max()) and probabilities.sum() <= 1.0001


@pytest.mark.parametrize(
    ("paths", "digit"),
    [
        ([line((0, 0), (0, 10))], "1"),
        ([line((0, 4), (3, 0), (3, 10))], "1"),
        ([line((0, 8), (5, 0), (5, 10))], "1"),
        ([line((0, 3), (3, 0), (3, 10)), line((0, 10), (6, 10))], "1"),
        ([line((0, 0), (6, 0), (2, 10))], "7"),
        ([line((0, 0), (6, 0), (2, 10)), line((1, 5), (7, 5))], "7"),
        ([line((1, 0), (0, 6), (5, 6)), line((5.5, 2), (5.5, 11))], "4"),
        ([arc(-90, 270, radii=(3, 5))], "0"),
        ([arc(270, -90, radii=(3, 5)), line((3, -6), (-3, 6))], "0"),
    ],
)
def test_each_school_of_writing_is_read(paths, digit):
    assert read(ink_of(*paths)) == digit


def test_unit_sampling_and_stroke_order_do_not_matter():
    for one in generate_digits(30, seed=2):
        paths = one.ink.paths
        assert read(replace(one.ink, xy=one.ink.xy * 1e4 - 7e7, t=None, p=None)) == one.ink.text
        assert read(ink_of(*(np.concatenate([path[:-1:4], path[-1:]]) for path in paths))) == one.ink.text
        assert read(ink_of(*paths[::-1])) == one.ink.text


@pytest.mark.parametrize("seed", range(5))
def test_a_number_is_read_with_each_point_given_to_its_digit(seed):
    inks = [one.ink for one in generate_digits(10, seed, "4517093268")]
    result = recognize(in_a_row(inks, np.random.default_rng(seed).uniform(0.5, 3, 9)), "digits")
    assert result.text == "4517093268"
    assert result.ink.char.tolist() == [i for i, ink in enumerate(inks) for _ in ink.xy]


def test_strokes_that_are_added_afterwards_go_to_their_own_digit():
    seven, bar = line((0, 0), (6, 0), (2, 10)), line((1, 5), (7, 5))
    result = recognize(ink_of(seven, arc(270, -90, (12, 5), (3, 5)), bar), "digits")
    assert (result.text, result.ink.char[-1]) == ("70", 0)


def test_spaces_and_marks_among_digits_are_kept_and_a_last_dot_is_not():
    assert read(number("9051", [1.5, 11, 1.5])) == "90 51"
    three, five = (one.ink for one in generate_digits(2, 0, "36"))
    marks = {".": [[(0, -0.2)]], ":": [[(0, -5.5)], [(0, -1.5)]], "-": [line((0, -4), (3, -4))]}
    for name, paths in marks.items():
        assert read(in_a_row([three, ink_of(*paths), five], [2, 2])) == f"3{name}6"
    assert read(in_a_row([three, ink_of(*marks["."])], [2])) == "3"


def test_noughts_that_the_pen_ran_together_are_told_apart():
    joined = np.concatenate(
        [arc(270, -90, (7, 5), (3, 5)), line((7, 0), (15, 0))[1:-1], arc(270, -90, (15, 5), (3, 5))]
    )
    assert read(ink_of(line((0, 0), (0, 10)), joined)) == "100"


@pytest.mark.parametrize(
    "paths",
    [
        [line((0, 0), (8, 10)), line((8, 0), (0, 10))],
        [line((0, 0), (3, 10), (6, 3), (9, 10), (12, 0))],
        [line((0, 10), (4, 0), (8, 10)), line((2, 6), (6, 6))],
        [line((0, 0), (10, 0))],
        [np.random.default_rng(0).random((30, 2))],
    ],
    ids=["x", "W", "A", "dash", "scribble"],
)
def test_what_is_no_digit_is_said_to_be_none(paths):
    result = recognize(ink_of(*paths), "digits")
    assert (result.text, result.problem) == ("?", "not a digit")
    assert result.digits[0].probabilities.sum() < 0.5


def test_a_word_and_a_dot_are_no_digits():
    assert recognize(write("winter"), "digits").problem
    assert recognize(ink_of([(1, 1)]), "digits").problem


def test_the_bundled_model_reads_new_writers_digits(data):
    inks = [sample.ink for sample in pendigits("tes")]
    assert np.mean([read(ink) == ink.text for ink in inks]) >= 0.99
