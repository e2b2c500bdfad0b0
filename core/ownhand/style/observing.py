"""Measuring a person's habits. Each measure starts from the usual value and moves as evidence comes."""

import numpy as np

from ownhand.arrays import Bools, Floats
from ownhand.style.forms import DOT, JOIN, Forms, edges
from ownhand.style.habits import Habits
from ownhand.style.pairs import pair_gaps
from ownhand.style.quality import shares_bar
from ownhand.style.ruling import Rules
from ownhand.style.runs import Runs

PRIOR_WEIGHT = 3
"""Observations that the usual value counts as."""
SPREAD_WEIGHT = 25
"""The same for a spread, which takes many more observations to measure."""
UNSHRINK = 1.5
"""Each word's slant was drawn towards the hand's while it was measured; this gives its spread back."""


def observe_habits(runs: Runs, rules: Rules, forms: Forms, gap_spread: float) -> Habits:
    """`forms` are all the letters of `runs`, as cut."""
    usual = Habits()
    in_lines = np.bincount(rules.sample)[rules.sample] >= 3
    line_baseline, line_slope, line_size = rules.line.T
    # A whole line's slope is how the paper lay, but a lone word's is all that there is to go by.
    slope = rules.slope - np.where(in_lines, line_slope, 0)
    left, right = edges(forms)
    gaps = np.log(_word_gaps(runs, rules, left, right).clip(0.3))
    usual_gap = 0.55 + 0.75 * np.median(np.bincount(runs.word, right - left) / rules.letters).clip(0.8) + 3 * gap_spread
    *_, kind, letter_gaps = pair_gaps(forms)
    # Letters that stand far apart need more between their words.
    usual_gap += 1.5 * max(np.median(np.append(letter_gaps[kind != JOIN], [0.0] * PRIOR_WEIGHT)) - 0.3, 0)
    double_t = (forms.table["character"] == ord("t")) & (forms.table["following"] == ord("t"))
    return Habits.within_range(
        slant=np.average(rules.slant, weights=rules.letters),
        slant_spread=_spread(UNSHRINK * rules.slant, usual.slant_spread),
        slope=np.average(slope, weights=rules.letters),
        slope_spread=_spread(slope, usual.slope_spread),
        size_spread=_spread(np.log(rules.x_height / line_size)[in_lines], usual.size_spread),
        stretch_spread=_spread(np.log(rules.stretch), usual.stretch_spread),
        drift=_spread(((rules.baseline - line_baseline) / line_size)[in_lines], usual.drift),
        word_gap=np.exp(np.median(np.append(gaps, [np.log(usual_gap)] * PRIOR_WEIGHT))),
        word_gap_spread=_spread(gaps, usual.word_gap_spread),
        gap_spread=gap_spread,
        shared_bars=_share(shares_bar(forms)[double_t], usual.shared_bars),
        **_late_habits(runs, usual),
    )


def _spread(values: Floats, usual: float) -> float:
    if len(values) < 2:
        return usual
    measured = 1.48 * np.median(np.abs(values - np.median(values)))
    return float((len(values) * measured + SPREAD_WEIGHT * usual) / (len(values) + SPREAD_WEIGHT))


def _share(outcomes: Bools, usual: float) -> float:
    return float((outcomes.sum() + usual) / (len(outcomes) + 1))


def _word_gaps(runs: Runs, rules: Rules, left: Floats, right: Floats) -> Floats:
    """In x-heights, between words that follow each other on a line."""
    table, word = runs.letters, runs.word
    second = 1 + np.flatnonzero(
        (np.diff(word) == 1) & (np.diff(table["sample"]) == 0) & (np.diff(table["position"]) == 2)
    )
    width = (rules.x_height * rules.stretch)[word]
    gaps = (rules.centre[word] + left * width)[second] - (rules.centre[word] + right * width)[second - 1]
    gaps /= rules.x_height[word[second]]
    return gaps[gaps > -1]  # not at a new line


def _late_habits(runs: Runs, usual: Habits) -> dict[str, float]:
    """When dots and bars are put in, and in what order."""
    body = np.flatnonzero(runs.kind == 0)
    word_end = np.zeros(runs.word[-1] + 1, np.int64)
    np.maximum.at(word_end, runs.word[runs.letter[body]], body)
    late = np.flatnonzero(runs.kind)
    letter, dot = runs.letter[late], runs.kind[late] & DOT > 0
    word = runs.word[letter]
    at_end = late > word_end[word]
    # Only a word with a lift after the letter shows whether the person waits.
    lifts = np.cumsum((runs.letters["exit"] != JOIN) & (runs.letters["following"] > 0))
    last_letter = np.cumsum(np.bincount(runs.word)) - 1
    had_chance = ~at_end | (lifts[last_letter[word]] > np.append(0, lifts)[letter])

    pairs = np.flatnonzero(at_end[1:] & at_end[:-1] & (np.diff(word) == 0) & (np.diff(letter) != 0))
    rightward, mixed = letter[pairs + 1] > letter[pairs], dot[pairs] != dot[pairs + 1]
    by_kind = 2 * _share(dot[pairs + 1][mixed], 0.5) - 1
    by_place = 2 * _share(rightward[mixed], 0.5) - 1
    sorts_by_kind = abs(by_kind) > abs(by_place)
    return {
        "prompt_dots": _share(~at_end[had_chance & dot], usual.prompt_dots),
        "prompt_bars": _share(~at_end[had_chance & ~dot], usual.prompt_bars),
        "rightward": _share(rightward[~mixed] if sorts_by_kind else rightward, usual.rightward),
        "bars_first": by_kind if sorts_by_kind else 0.0,
    }
