from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ownhand import Controls, Ink, OwnhandError, Stroke, learn, load_style, segment, write, write_many
from ownhand.style.forms import OWN
from tests.support.hands import WORDS, bare, learned, letter, written


@pytest.mark.parametrize("name", ["print", "backhand", "cursive-formal"])
def test_slant_and_joining_are_the_persons(name):
    person, (style, report) = load_style(name), learned(name)
    assert style.slant == pytest.approx(person.slant, abs=5)
    assert style.joining == pytest.approx(person.joining, abs=0.15)
    assert (report.words_used, report.rejected) == (len(WORDS), ())


def test_the_report_counts_what_was_written():
    report = learned().report
    assert report.counts["e"] == "".join(WORDS).count("e")
    assert "q" in report.thin
    assert "e" not in report.thin
    assert {"A", "7", "?"} <= set(report.missing)


def test_a_learned_hand_sits_on_the_baseline_and_reads_back():
    inks = list(write_many(["summer", "reason", "ocean", "answer"] * 5, learned().style))
    tops, bottoms = np.array([np.quantile(letter(ink, i)[:, 1], [0, 1]) for ink in inks for i in range(5)]).T
    assert np.median(bottoms) == pytest.approx(0, abs=0.4)
    assert np.median(tops) == pytest.approx(-3, abs=0.5)
    assert min(segment(bare(ink)).confidence for ink in inks) > 0.4


def test_the_unit_of_the_ink_does_not_matter():
    inches = learn(replace(bare(ink), xy=ink.xy / 25.4 + 7) for ink in written(WORDS)).style
    assert write("quiet morning", inches).xy == pytest.approx(write("quiet morning", learned().style).xy, abs=0.2)


def test_learning_twice_gives_the_same_file():
    assert learn(map(bare, written(WORDS))).style.to_bytes() == learned().style.to_bytes()


@pytest.mark.parametrize("wider", [1, 2])
def test_word_gaps_are_learned_from_lines(wider):
    person, lines = load_style("everyday"), [" ".join(WORDS[i : i + 6]) for i in range(0, len(WORDS), 6)]
    style, _ = learn(map(bare, write_many(lines, person, controls=Controls(word_spacing=wider))))
    assert style.habits.word_gap == pytest.approx(wider * person.habits.word_gap, rel=0.2)


def test_words_stand_apart_in_a_hand_whose_letters_do():
    style, _ = learn(map(bare, write_many(WORDS, load_style("print"), controls=Controls(spacing=3))))
    ink = write("ocean summer " * 8, style)
    letters = [letter(ink, i)[:, 0] for i, character in enumerate(ink.text) if character != " "]
    gaps = np.sort([after.min() - before.max() for before, after in pairwise(letters)])
    assert np.median(gaps[-15:]) > 1.8 * np.median(gaps[:-15])


@pytest.mark.parametrize("wrap_at", ["summer", "mer"], ids=["between words", "within a word"])
def test_a_sample_that_wraps_leaves_no_letter_off_the_line(wrap_at):
    inks = written([f"{word} summer" for word in WORDS[:30]], "print")
    for ink in inks[::2]:
        wrapped = ink.char >= ink.text.rindex(wrap_at)
        ink.xy[wrapped] += [-ink.xy[wrapped, 0].min(), 11]
    ink = write("summer " * 30, learn(map(bare, inks)).style)
    assert max(abs(letter(ink, i)[:, 1].max()) for i in set(ink.char)) < 2


def test_bad_words_are_skipped_and_named():
    inks = [bare(ink) for ink in written(WORDS)]
    inks[3], inks[9] = replace(inks[3], text="window"), Ink.from_strokes([], "garden")
    report = learn(inks).report
    assert report.words_used == len(WORDS) - 2
    assert [(item.sample, item.text) for item in report.rejected] == [(3, "window"), (9, "garden")]
    assert "transcript" in report.rejected[0].reason
    assert "empty" in report.rejected[1].reason


def test_an_item_that_could_not_be_read_is_reported_with_the_rest():
    (item,) = learn([*written(WORDS[:9]), OwnhandError("line 10: not JSON")]).report.rejected
    assert (item.sample, item.reason) == (9, "line 10: not JSON")


def test_a_letter_that_is_another_letter_is_not_written_again():
    inks = [bare(ink) for ink in written([*WORDS, "gardkn"])]
    style, _ = learn([*inks[:-1], replace(inks[-1], text="garden")])
    assert len(WORDS) in {form.sample for form in style.letter_forms("g")}
    assert len(WORDS) not in {form.sample for form in style.letter_forms("e")}


def test_a_persons_own_accents_and_capitals_are_kept():
    style, _ = learn(map(bare, written([*WORDS, "Café 42", "Cécile"])))
    assert set("Cé42") <= set(style.characters)


def test_thin_letters_are_steadied_and_common_ones_stay_the_persons():
    table = learned().style.forms.table
    assert (table["origin"][table["character"] == ord("e")] == OWN).all()
    assert len(set(table["origin"][table["character"] == ord("q")])) == 2


def test_borrowed_capitals_take_the_persons_slant():
    def lean(name):
        ink = write("l T " * 20, learned(name).style)
        return np.median([-np.polyfit(p[:, 1], p[:, 0], 1)[0] for p in ink.paths if np.ptp(p[:, 1]) > 4])

    assert lean("backhand") < 0 < 0.3 < lean("cursive-formal")


def test_nothing_to_learn_from_says_why():
    with pytest.raises(OwnhandError, match="no letters"):
        learn([])
    with pytest.raises(OwnhandError, match=r"sample 1: .*transcript"):
        learn([replace(bare(write("window")), text="quickly")])


@settings(max_examples=20)
@given(st.lists(st.sampled_from([*WORDS[:9], "I", "7", ".", "-", "é", "i"]), min_size=1, max_size=3), st.booleans())
def test_the_least_ink_gives_a_whole_style_or_a_clear_error(texts, flat):
    inks = [replace(ink, xy=ink.xy * [1, not flat]) for ink in written(texts)]
    try:
        style, _ = learn([*inks, Ink.from_strokes([Stroke([1], [1])], ".")])
    except OwnhandError as error:
        assert "sample" in str(error) or "no letters" in str(error)
    else:
        assert np.abs(write("The quick 7-é.", style.from_bytes(style.to_bytes())).xy).max() < 500
