"""Synthetic people: a built-in style's writing, with its labels kept apart as the truth."""

from dataclasses import replace
from functools import cache

import numpy as np

from ownhand import learn, load_style, write_many

WORDS = """the quick brown fox jumps over lazy dog letter little garden window morning yellow summer river before
people always number between little better kitchen journey quiet puzzle boxes silver answer market family holiday
thank you very much for your kind gift with love from both of us see them again next week""".split()  # noqa: SIM905


def written(texts, style="cursive", seed=0):
    return list(write_many(texts, load_style(style), seed))


def bare(ink):
    """As a tablet with no time or pressure gives it."""
    return replace(ink, t=None, p=None, char=None)


@cache
def learned(style="cursive"):
    return learn(map(bare, written(WORDS, style)))


def agreement(ink, char):
    """The share of the pen's path that `char` gives to the same character as the ink's own labels do."""
    steps = np.hypot(*np.diff(ink.xy, axis=0, prepend=ink.xy[:1]).T)
    steps[ink.bounds[:-1]] = 0
    return steps[ink.char == char].sum() / steps.sum()


def letter(ink, index):
    return ink.xy[ink.char == index]
