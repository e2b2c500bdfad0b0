import string
import unicodedata
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree

from ownhand import Controls, OwnhandError, load_style, write, write_many
from ownhand.style import builtin_names
from ownhand.synthesis import MAX_TEXT, borrowed
from tests.support.hands import WORDS, learned, letter

LATIN = "".join(chr(code) for code in range(0xC0, 0x180))
EVERYTHING = string.printable.strip() + LATIN + "‘’“”–—…€£¡¿«»°§"
seeds, styles = st.integers(0, 2**64 - 1), st.sampled_from(builtin_names())


def same(one, other):
    return np.array_equal(one.xy, other.xy) and np.array_equal(one.bounds, other.bounds)


def with_habits(base, **habits):
    style = load_style(base)
    return replace(style, habits=replace(style.habits, **{name: float(v) for name, v in habits.items()}))


@given(st.text(EVERYTHING + "   ", max_size=30), styles, seeds)
def test_every_character_gets_ink_and_the_seed_repeats_it(text, style, seed):
    ink = write(text, load_style(style), seed)
    assert same(ink, write(text, load_style(style), seed))
    assert set(ink.char) == {i for i, character in enumerate(text) if character != " "}
    assert np.isfinite(ink.xy).all()
    assert (np.diff(ink.bounds) >= 2).all()
    assert (np.abs(ink.xy[:, 1]) < 15).all()


@given(st.text(LATIN + "abc ", min_size=1, max_size=12), styles)
def test_composed_and_decomposed_text_give_the_same_ink(text, style):
    assert same(*(write(unicodedata.normalize(form, text), load_style(style)) for form in ("NFC", "NFD")))


def test_a_hand_that_wrote_only_small_letters_writes_everything():
    style = learned().style
    assert len(set(write(EVERYTHING, style).char)) == len(EVERYTHING)
    assert borrowed("Zoë has 2 hats", style) == "Zë2"
    with pytest.raises(OwnhandError, match=r"borrow 'Z'"):
        write("Zoe", style, controls=Controls(borrow=False))


@pytest.mark.parametrize("character", ["😀", "ж", "中", "\x00", "\ud800"])
def test_a_character_that_cannot_be_written_is_named(character):
    with pytest.raises(OwnhandError, match=f"U\\+{ord(character):04X}"):
        write(f"a{character}b")


def test_limits_are_refused_by_name():
    for cause, call in {
        "limit": lambda: write("a" * (MAX_TEXT + 1)),
        "seed": lambda: write("a", seed=-1),
        "x_height": lambda: Controls(x_height=float("nan")),
    }.items():
        with pytest.raises(OwnhandError, match=cause):
            call()


@pytest.mark.parametrize("character", "eK7")
def test_no_two_letters_have_the_same_shape_even_but_for_size_and_slant(character):
    ink = write(" ".join(character * 60), load_style("print"), controls=Controls(neatness=1))
    for a, b in combinations([letter(ink, 2 * i) for i in range(60)], 2):
        if len(a) == len(b):
            assert np.linalg.lstsq(np.column_stack([a, np.ones(len(a))]), b)[1].sum() > len(a) * 0.002**2


def test_equal_texts_of_a_batch_differ_and_the_first_is_a_single_write():
    first, second = write_many(["hello", "hello"], seed=5)
    assert same(first, write("hello", seed=5))
    assert not same(first, second)


@given(styles, seeds)
def test_joins_leave_no_jump_in_a_stroke(style, seed):
    ink = write(" ".join(WORDS), load_style(style), seed)
    joined = [ink.xy[span] for span in ink.spans if np.ptp(ink.char[span])]
    assert all(np.hypot(*np.diff(path, axis=0).T).max() < 1.5 for path in joined)


def test_print_lifts_the_pen_and_cursive_does_not():
    def joins(name):
        ink = write("minimum summer", load_style(name))
        return sum(len(set(ink.char[span])) - 1 for span in ink.spans)

    assert joins("print") == 0
    assert joins("cursive") >= 9


@pytest.mark.parametrize("name", builtin_names())
def test_words_sit_on_the_line_and_apart(name):
    text = " ".join(["summer", "ocean", "seven", "manner"] * 10)
    ink = write(text, load_style(name))
    word = np.cumsum([c == " " for c in text])[ink.char]
    boxes = np.array([[*ink.xy[word == i].min(axis=0), *ink.xy[word == i].max(axis=0)] for i in range(40)])
    assert np.abs(boxes[:, 3] - 0.3).max() < 1.3
    gaps = boxes[1:, 0] - boxes[:-1, 2]
    assert gaps.min() > 2
    assert gaps.std() < 0.25 * gaps.mean()


@pytest.mark.parametrize("name", builtin_names())
def test_letters_neither_pile_up_nor_drift_apart(name):
    text = " ".join(["western", "brown", "over", "all", "room"] * 6)
    ink = write(text, load_style(name))
    low = ink.xy[:, 1] > -3.6
    for i in (i for i in range(len(text) - 1) if " " not in text[i : i + 2]):
        left, right = (ink.xy[low & (ink.char == k), 0] for k in (i, i + 1))
        assert right.mean() - left.mean() > 0.8
        assert right.min() - left.max() < 3


@pytest.mark.parametrize("name", builtin_names())
def test_a_bar_closes_no_word_gap_and_joins_no_capital(name):
    style = load_style(name)
    for seed in range(10):
        ink = write("at the It", style, seed, Controls(slant=-style.slant))
        assert letter(ink, 3)[:, 0].min() - letter(ink, 1)[:, 0].max() > 2
        assert KDTree(letter(ink, 7)).query(letter(ink, 8))[0].min() > 0.2


@pytest.mark.parametrize("name", builtin_names())
def test_after_a_lift_no_variation_brings_a_letter_against_its_capital(name):
    style = load_style(name)
    inks = [write("It", style, seed, Controls(slant=-style.slant)) for seed in range(200)]
    lifted = [ink for ink in inks if all(len(set(ink.char[span])) == 1 for span in ink.spans)]
    assert min(KDTree(letter(ink, 0)).query(letter(ink, 1))[0].min() for ink in lifted) > 0.4


def test_a_double_t_shares_one_bar_if_the_person_does():
    def strokes(shared_bars):
        return write("letter " * 30, with_habits("cursive", shared_bars=shared_bars)).stroke_count

    assert strokes(0) - strokes(1) >= 25


@pytest.mark.parametrize(("rightward", "order"), [(1, [1, 3]), (0, [3, 1])])
def test_dots_come_in_the_order_that_the_person_puts_them_in(rightward, order):
    ink = write("minimum", with_habits("cursive", prompt_dots=0, rightward=rightward, bars_first=0))
    assert ink.char[ink.bounds[-3:-1]].tolist() == order


@given(styles, seeds)
def test_a_dot_stands_over_its_stem_and_an_accent_takes_its_place(style, seed):
    for text in ("mim", "mím"):
        ink = write(text, load_style(style), seed, Controls(slant=-load_style(style).slant))
        (mark,) = (ink.xy[s] for s in ink.spans if ink.char[s.start] == 1 and ink.xy[s, 1].max() < -2.8)
        assert abs(mark[:, 0].mean() - np.median(letter(ink, 1)[:, 0])) < 2


def test_each_control_does_what_it_says():
    def size(**controls):
        return np.ptp(write("hello all", load_style("print"), 1, Controls(**controls)).xy, axis=0)

    assert size(x_height=6) == pytest.approx(2 * size(), abs=0.01)
    assert size(spacing=2)[0] > size()[0] + 8
    assert size(word_spacing=2)[0] > size()[0] + 3
    stem = write("l", load_style("print"), 1, Controls(slant=30)).xy
    assert -np.polyfit(stem[:, 1], stem[:, 0], 1)[0] == pytest.approx(0.58, abs=0.2)


def test_neat_writing_strays_less_from_the_line():
    def stray(neatness):
        ink = write("n " * 100, controls=Controls(neatness=neatness))
        return np.std([letter(ink, 2 * i)[:, 1].max() for i in range(100)])

    assert stray(1) < stray(0) < stray(-1)
