from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.reading_data import hands, lexicon_with
from ownhand.characters import ALPHABET
from ownhand.errors import InkError, LimitError, OwnhandError, TextError
from ownhand.ink import Ink
from ownhand.layout import compose
from ownhand.perception import Lexicon, recognize
from ownhand.perception.language import empty_prefix, english, english_words, extended, finished, look_ahead
from ownhand.perception.results import MODES
from ownhand.perception.search import Beam, search
from ownhand.segmentation.frames import frames, outline
from ownhand.segmentation.model import align, bundled_models
from ownhand.segmentation.transcript import parse_transcript
from ownhand.synthesis import write
from tests.unit.perception.shapes import any_ink, ink_of, line

WORDS = ["garden", "harden", "warden", "pardon", "gander", "golden", "kitchen", "table", "morning", "letter"]


def bare(text, seed=0):
    return replace(write(text, seed=seed), text="", char=None)


def test_the_search_scores_each_word_as_the_segmenters_level_building_does():
    models = bundled_models()
    table = frames(outline(bare("garden"), models.travel[parse_transcript("garden").characters].sum())).table
    scores = models.scores(models.log_posteriors(table), table)
    scores[:, models.topology.first_state[models.topology.first_allograph[26]] :] = -1e4  # small letters only
    unpruned = Beam(width=2000.0, size=2000, language=1e-9, letter=0.0, word=-1e6, wide_gap=-1e6)
    found = search(scores, models.topology, Lexicon(WORDS[:5]).grammar, unpruned)
    assert len(found.words[0]) >= 5
    for text, score in found.words[0][:5]:
        oracle = align(scores, models.topology, parse_transcript(text), models.travel)
        assert found.score + score == pytest.approx(oracle.score, abs=0.01)


@given(st.dictionaries(st.text("abc1-", min_size=1, max_size=5), st.integers(1, 9), min_size=1, max_size=12))
def test_a_lexicons_grammar_allows_its_entries_and_nothing_else(entries):
    grammar, ahead = Lexicon(entries).grammar, np.empty(len(ALPHABET), np.float32)
    for entry in entries:
        prefix = empty_prefix()
        for at, character in enumerate(entry + "\n"):
            look_ahead(grammar, prefix, ahead)
            allowed = {ALPHABET[c].lower() for c in np.flatnonzero(ahead > -1e9)} - {"'"}
            assert allowed == {other[at] for other in entries if other.startswith(entry[:at]) and len(other) > at}
            assert (finished(grammar, prefix) > -1e9) == (entry[:at] in entries)
            if character != "\n":
                prefix = extended(grammar, prefix, ALPHABET.index(character))


def test_english_prefers_a_word_to_a_possible_word_and_that_to_noise():
    def score(text):
        prefix = empty_prefix()
        for character in text:
            prefix = extended(english().grammar, prefix, ALPHABET.index(character))
        return finished(english().grammar, prefix)

    assert score("garden") > score("Garden,") > score("garben") > score("gqrdxn") > -100
    assert score("GARDEN") > score("gArDen")


@pytest.mark.parametrize("word", WORDS)
def test_a_word_is_read_from_a_lexicon_with_its_rivals_and_boundaries(word):
    written = write(word)
    result = recognize(replace(written, text="wrong", char=None), lexicon=Lexicon(WORDS), best=3)
    assert (result.text, result.problem) == (word, "")
    assert np.mean(result.ink.char == written.char) > 0.8
    chances = [reading.probability for reading in result.readings]
    assert chances == sorted(chances, reverse=True) and sum(chances) <= 1.0001
    assert all(set(text.split()) <= set(WORDS) and char.max() < len(text) for text, _, char in result.readings)


def test_an_entry_is_given_back_as_the_lexicon_spells_it():
    lexicon = Lexicon(["New York", " Zürich\r", "O'Brien", "Oslo", "", "polish", "Polish"])
    for written, entry in (
        ("New York",) * 2,
        ("Zurich", "Zürich"),
        ("O'Brien",) * 2,
        ("OSLO", "Oslo"),
        ("Polish",) * 2,
    ):
        assert recognize(bare(written), lexicon=lexicon).text == entry


def test_ink_that_says_no_entry_is_flagged():
    assert "lexicon" in recognize(bare("mississippi"), lexicon=Lexicon(["yacht", "fox"])).problem


@pytest.mark.parametrize("text", ["morning", "Thank you for the letter", "Room 407", "86320"])
def test_text_is_read_with_no_lexicon_and_in_any_unit(text):
    ink = bare(text)
    assert recognize(ink).text == text == recognize(replace(ink, xy=ink.xy * 40 + 1e5, t=None, p=None)).text


def test_the_trigram_spells_what_no_list_has():
    made_up = ["blanterd", "morvish", "gandle", "frumpet", "skelton", "dwimber", "chandrel", "plosket"]
    assert not set(made_up) & {word for band in english_words() for word in band}
    assert sum(recognize(bare(word), "letters").text == word for word in made_up) >= 6


@pytest.mark.parametrize(
    ("paths", "character"),
    [
        ([line((0, 10), (4, 0), (8, 10)), line((2, 6), (6, 6))], "A"),
        ([line((0, 0), (0, 10)), line((7, 0), (7, 10)), line((0, 5), (7, 5))], "H"),
        ([line((0, 0), (8, 0)), line((0, 3), (8, 3))], "="),
    ],
)
def test_one_character_is_read_whether_or_not_it_is_said_to_be_one(paths, character):
    assert recognize(ink_of(*paths)).text == recognize(ink_of(*paths), "character").text == character


@pytest.mark.parametrize(
    ("text", "mode"), [("the garden looks lovely\nafter the rain\nthis morning", "text"), ("40723\n86320", "digits")]
)
def test_a_page_is_read_line_by_line(text, mode):
    (page,) = compose(text).pages
    result = recognize(replace(page, text="", char=None), mode, best=2)
    assert result.text == text
    assert np.mean(result.ink.char == page.char) > 0.8
    assert all(text[at] == str(chances.argmax()) for at, chances in result.digits)


@settings(max_examples=120)
@given(any_ink(), st.sampled_from(MODES))
def test_any_ink_gives_a_reading_that_fits_it_or_says_why_not(ink, mode):
    result = recognize(ink, mode, best=2)
    assert result.ink.xy is ink.xy and (result.text or result.problem)
    for text, probability, char in result.readings:
        assert 0 <= probability <= 1.0001 and len(char) == len(ink.xy) and -1 <= char.min() <= char.max() < len(text)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: recognize(Ink.from_strokes([])), InkError, "empty"),
        (lambda: recognize(ink_of(*[[(i, 0)] for i in range(2001)])), LimitError, "strokes"),
        (
            lambda: recognize(ink_of(*[[(4 * n + i, 2 * (i % 2)) for i in range(4)] for n in range(900)])),
            LimitError,
            "too long",
        ),
        (lambda: recognize(bare("a"), "words"), OwnhandError, "mode"),
        (lambda: recognize(bare("a"), best=0), OwnhandError, "from 1 to 20"),
        (lambda: recognize(bare("a"), "digits", Lexicon(["1"])), OwnhandError, "lexicon"),
        (lambda: Lexicon(["", " "]), TextError, "empty"),
        (lambda: Lexicon(["ok", "中"]), TextError, "entry 2 .*U\\+4E2D"),
        (lambda: Lexicon(["a" * 101]), LimitError, "longer"),
        (lambda: Lexicon({"a": 0}), TextError, "weight"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_new_writers_words_are_read_from_ten_thousand(data):
    words = hands("test")
    lexicon = lexicon_with(words)
    assert len(lexicon) == 10_000
    assert np.mean([recognize(ink, lexicon=lexicon).text == ink.text for ink in words[::3]]) >= 0.9
