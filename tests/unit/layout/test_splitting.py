from dataclasses import replace

import numpy as np
import pytest

from benchmarks.made_pages import Habits, make_page, placed_rightly
from ownhand.errors import InkError, TextError
from ownhand.formats import read_inks
from ownhand.ink import Ink, Stroke
from ownhand.layout import as_lines, split_lines, split_pages

TEXT = (
    "It is a truth that little kittens sit in the quiet kitchen, waiting for a bite of fish. "
    "My aunt Judith keeps eight of them, and I visit her flat on the first Friday of every month "
    "to bring tins, biscuits and gossip from the city."
)
HABITS = {
    "plain": Habits(),
    "tight": Habits(pitch=3.0, gap=1.3),
    "sloping": Habits(tilt=-9, fan=0.01),
    "words off their line": Habits(pitch=5.5, hanging=True),
    "dotted afterwards": Habits(late_marks=True, pitch=3.6),
    "words written again later": Habits(rewritten=0.15),
    "words crossed out": Habits(crossed_out=0.08),
    "a list": Habits(width=1),
}


@pytest.fixture(scope="module")
def words():
    from ownhand.synthesis import write_many

    return list(write_many(TEXT.split()))


@pytest.mark.parametrize("habit", HABITS)
def test_words_reach_their_lines_though_the_transcript_breaks_elsewhere(words, habit):
    page, _ = make_page(words, 3, HABITS[habit])
    assert placed_rightly(split_lines(page, TEXT.replace(", ", ",\n")), page, words) >= 0.95


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize(("hand", "x_height"), [("h01", 3.2), ("h11", 2.8)])
def test_real_words_reach_their_lines(data, hand, x_height, habit):
    words = list(read_inks(data / "hands" / hand / "enrol.jsonl"))
    page, _ = make_page(words, x_height, HABITS[habit])
    assert placed_rightly(split_lines(page, " ".join(word.text for word in words)), page, words) >= 0.97


@pytest.mark.parametrize("scale", [1, 1e-3, 40])
def test_lines_are_the_pages_own_in_any_unit_and_come_out_level(words, scale):
    page, wanted = make_page(words, 3, Habits(tilt=12))
    lines = split_lines(replace(page, xy=page.xy * scale), TEXT)
    assert [line.text for line in lines] == [" ".join(words[i].text for i in line) for line in wanted]
    assert abs(np.polyfit(*lines[0].xy.T, 1)[0]) < 0.02


def test_a_transcript_runs_on_over_pages(words):
    pages = [make_page(part, 3, Habits())[0] for part in (words[:20], words[20:])]
    lines = split_pages([pages[0], Ink.from_strokes([]), pages[1]], TEXT)
    assert " ".join(line.text for line in lines) == TEXT
    assert words[20].text in [line.text.split()[0] for line in lines]


def test_a_word_that_was_never_written_is_reported_and_an_underline_is_dropped(words):
    page, _ = make_page(words, 3, Habits())
    page = Ink.from_strokes([*(Stroke(*path.T) for path in page.paths), Stroke([0, 60], [17.5, 17.6])])
    missing = []
    lines = split_pages([page], TEXT.replace("eight of", "eight magnificent of"), missing.append)
    assert missing == ["magnificent"] and " ".join(line.text for line in lines) == TEXT
    assert sum(line.stroke_count for line in lines) == page.stroke_count - 1


def test_two_columns_are_read_in_the_order_they_were_written(words):
    left, right = (make_page(part, 3, Habits(width=30))[0] for part in (words[:22], words[22:]))
    page = Ink.from_strokes(
        Stroke(x + shift, y) for ink, shift in ((left, 0), (right, 130)) for x, y in map(np.transpose, ink.paths)
    )
    lines = split_lines(page, TEXT)
    assert " ".join(line.text for line in lines) == TEXT and max(np.ptp(line.xy[:, 0]) for line in lines) < 100


def test_only_ink_of_several_lines_is_split(words):
    line = replace(make_page(words[:6], 3, Habits(width=500))[0], text=" ".join(TEXT.split()[:6]))
    assert as_lines(line) == [line] and as_lines(words[0]) == [words[0]]
    page, wanted = make_page(words[:12], 3, Habits(width=30))
    assert len(as_lines(replace(page, text=" ".join(TEXT.split()[:12])))) == len(wanted) > 1


def test_nothing_to_match_is_an_error(words):
    with pytest.raises(TextError, match="transcript is empty"):
        split_lines(words[0], "\ufeff \n")
    with pytest.raises(InkError, match="ink is empty"):
        split_lines(Ink.from_strokes([]), "a")
    with pytest.raises(InkError, match="no lines"):
        split_lines(Ink.from_strokes([Stroke([1], [1])]), "a b")


@pytest.mark.parametrize("part", [slice(0, 100), slice(100, 200)])
def test_a_transcript_of_half_the_page_finds_its_half(data, part):
    words = list(read_inks(data / "hands" / "h01" / "enrol.jsonl"))
    page, _ = make_page(words, 3.2, Habits())
    assert placed_rightly(split_lines(page, " ".join(word.text for word in words[part])), page, words) >= 0.48
