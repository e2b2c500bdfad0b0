import string
from collections import Counter

import pytest

from ownhand_services.training.enrolment.prompts import ENOUGH_WORDS, GOALS, PROMPTS, TOTAL_WORDS, remaining

EVERYTHING = Counter("".join(PROMPTS))


def test_about_200_words_meet_every_goal():
    assert 190 <= TOTAL_WORDS <= 210
    assert min(EVERYTHING[letter] for letter in string.ascii_lowercase) > 5
    assert set(GOALS) >= set(string.ascii_letters + string.digits + ".,;:!?'\"()-")
    assert all(EVERYTHING[character] >= goal for character, goal in GOALS.items())
    assert max(map(len, PROMPTS)) <= 32


def test_the_first_30_words_cover_the_alphabet():
    words = " ".join(remaining([], {})).split()[:ENOUGH_WORDS]
    assert set("".join(words)) >= set(string.ascii_lowercase)


def test_the_first_line_is_plain_words():
    assert remaining([], {})[0].rstrip(".").replace(" ", "").isalpha()


def test_each_prompt_is_offered_once_until_it_is_written():
    assert sorted(remaining(PROMPTS[:3], Counter("".join(PROMPTS[:3])))) == sorted(PROMPTS[3:])
    assert remaining(PROMPTS, EVERYTHING) == []


@pytest.mark.parametrize("lacking", "jqxzK7?")
def test_the_next_prompt_has_what_this_person_lacks(lacking):
    assert lacking in remaining([], {character: 20 for character in GOALS if character != lacking})[0]
