from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ownhand import Ink, OwnhandError, Stroke, segment
from ownhand.corpus import Sample
from ownhand.segmentation.model import LetterModels
from ownhand.segmentation.training import Recipe, train_letter_models
from tests.support.hands import WORDS, agreement, bare, written


def mean_agreement(inks, change=lambda ink: ink, models=None):
    return np.mean([agreement(ink, segment(change(bare(ink)), models).ink.char) for ink in inks])


@pytest.mark.parametrize("style", ["print", "everyday", "cursive-formal"])
def test_words_are_cut_where_they_were_joined(style):
    assert mean_agreement(written(WORDS, style)) > 0.95


def test_a_line_with_capitals_digits_and_punctuation():
    (ink,) = written(["Dear Jill, it's 12 past 4 (I think); write to Tom!"])
    result = segment(bare(ink))
    assert result.matches
    assert agreement(ink, result.ink.char) > 0.93
    assert np.array_equal(result.ink.xy, ink.xy)


@given(st.sampled_from(WORDS), st.floats(-6, 6), st.floats(-1e3, 1e3))
def test_the_unit_and_the_place_do_not_matter(word, exponent, shift):
    (ink,) = map(bare, written([word]))
    moved = replace(ink, xy=(ink.xy + shift) * 10**exponent)
    assert np.mean(segment(moved).ink.char == segment(ink).ink.char) > 0.99


@pytest.mark.parametrize(
    "change",
    [lambda xy: xy @ [[1, 0], [-0.6, 1]], lambda xy: xy @ [[1, 0], [0.6, 1]], lambda xy: np.rint(xy * 3)],
    ids=["leaning right", "leaning left", "nine pixels to the x-height"],
)
def test_slant_and_pixel_steps_are_taken_out(change):
    assert mean_agreement(written(WORDS), lambda ink: replace(ink, xy=change(ink.xy))) > 0.94


def test_a_slow_tablet_gives_the_same_cuts():
    sparse = [
        Ink.from_strokes([Stroke(*ink.xy[s][::3].T, char=ink.char[s][::3]) for s in ink.spans], ink.text)
        for ink in written(WORDS)
    ]
    assert mean_agreement(sparse) > 0.93


def test_dots_and_bars_put_in_after_the_word_go_to_their_letters():
    late = right = 0
    for ink in written(["little", "kitchen", "writing", "jitter", "initiative"] * 4):
        char = segment(bare(ink)).ink.char
        for span in ink.spans[1:]:
            if ink.char[span.start] < ink.char[: span.start].max():
                late, right = late + 1, right + (ink.text[char[span.start]] == ink.text[ink.char[span.start]])
    assert late > 20
    assert right > 0.95 * late


def dotted_first(ink):
    """The pen lifts before the word's i, and puts in a low dash of a dot before it goes on with the stem."""
    i = ink.text.index("i")
    runs = [
        (ink.xy[span], ink.char[span])
        for span in ink.spans
        if set(ink.char[span]) != {i} or np.ptp(ink.xy[span][:, 1]) > 1.5
    ]
    before = [Stroke(*xy[char < i].T, char=char[char < i]) for xy, char in runs if (char < i).any()]
    (xy, char), *rest = [(xy[char >= i], char[char >= i]) for xy, char in runs if (char >= i).any()]
    top = xy[char == i, 1].argmin()
    dot = Stroke(xy[top, 0] + np.array([-0.5, 0.5]), xy[[top, top], 1] - 0.7, char=np.array([i, i]))
    after = [Stroke(*xy.T, char=char) for xy, char in [(xy[top:], char[top:]), *rest]]
    return Ink.from_strokes([*before, dot, *after], ink.text), len(before)


def test_a_dot_written_before_its_stem_does_not_pass_for_the_whole_letter():
    cases = [dotted_first(ink) for ink in written(["him", "skin", "chin", "slim", "climb"] * 4, "cursive-upright")]
    right = 0
    for ink, dot in cases:
        char, i = segment(bare(ink)).ink.char, ink.text.index("i")
        right += char[ink.spans[dot].start] == char[ink.spans[dot + 1].start + 1] == i
    assert right >= 0.9 * len(cases)


def test_ink_that_says_something_else_is_caught():
    inks = [bare(ink) for ink in written(WORDS, "everyday")]
    assert all(segment(ink).matches for ink in inks)
    assert np.mean([segment(replace(ink, text=WORDS[i - 7])).matches for i, ink in enumerate(inks)]) < 0.05


def test_the_one_wrong_word_of_a_line_is_found():
    (ink,) = written(["please send the parcel today"])
    result = segment(replace(bare(ink), text="please send the window today"))
    assert [word.matches for word in result.words] == [True, True, True, False, True]


@pytest.mark.parametrize(
    ("strokes", "text", "cause"),
    [(0, "a", "empty"), (1, " ", "no transcript"), (1, "a😀", "1F600"), (1, "a" * 501, "limit"), (99, "a", "too many")],
)
def test_what_cannot_be_segmented_says_why(strokes, text, cause):
    with pytest.raises(OwnhandError, match=cause):
        segment(Ink.from_strokes([Stroke([0, 1], [0, 1])] * strokes, text))


values = st.sampled_from([0, 1, -1, 1e-9, 2.5, 1e12])
strokes = st.lists(st.tuples(values, values), min_size=1, max_size=6).map(lambda xy: Stroke(*zip(*xy, strict=True)))


@given(st.lists(strokes, min_size=1, max_size=5), st.text("ait.'é", min_size=1, max_size=5))
def test_any_scribble_gets_a_label_for_every_point_or_is_refused(strokes, text):
    ink = Ink.from_strokes(strokes, text)
    try:
        result = segment(ink)
    except OwnhandError as error:
        assert "cannot be fitted" in str(error)
        return
    assert len(result.ink.char) == len(ink.xy)
    assert set(result.ink.char) <= set(range(len(text)))
    assert 0 <= result.confidence <= 1


@pytest.mark.parametrize("allographs", [(1, 1, 1), (2, 1, 1)], ids=["one-level", "two-level"])
def test_models_trained_from_transcripts_alone_cut_a_new_hand(allographs, tmp_path):
    styles = ("print", "print-round", "everyday", "cursive", "cursive-upright")
    corpus = [Sample(bare(ink), n) for n, style in enumerate(styles, 1) for ink in written(WORDS, style)]
    recipe = Recipe(allographs, hidden=(64,), rounds=(50_000, 100_000), batch=128)
    train_letter_models(corpus, recipe).save(tmp_path / "models.npz")
    models = LetterModels.load(tmp_path / "models.npz")
    assert np.diff(models.topology.first_allograph).max() == allographs[0]
    assert mean_agreement(written(WORDS, "cursive-wide"), models=models) > 0.85
