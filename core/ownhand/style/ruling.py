"""Baseline, x-height and slant of each word, from its letters, with no ruled paper.

The top and bottom of every letter is a reading of the word's rules, given how high this person
makes that character. The two are fitted in turn, robustly: first for whole samples, then for
their words, each held near the level above so that "a" or a lone comma is still placed well.
"""

from dataclasses import dataclass

import numpy as np

from ownhand.arrays import Floats, Ints
from ownhand.characters import ALPHABET, DEEP, EXTENTS, SHORT, TALL, letter_index
from ownhand.ink.geometry import moves
from ownhand.style.runs import Runs

_USUAL = np.array([EXTENTS[c] for c in ALPHABET])
_IS_SHORT = np.array([c in SHORT for c in ALPHABET])
_ZONE = np.array([[c in group for c in ALPHABET] for group in (TALL + "tf", DEEP + "j")])
_ERROR = np.array(
    [
        (0.3 if c in DEEP + "jfz" else 0.1, 0.13 if c in SHORT + DEEP + "ij" else 0.28) if c.isalnum() else (0.4, 0.5)
        for c in ALPHABET
    ]
)
"""X-heights by which each character's bottom and top vary."""


@dataclass(frozen=True)
class Rules:
    """One value for each word, in its sample's units."""

    centre: Floats
    baseline: Floats
    """Its y at `centre`."""
    slope: Floats
    x_height: Floats
    slant: Floats
    stretch: Floats
    """Its width over what its letters usually take."""
    sample: Ints
    line: Floats
    """(words, 3): the baseline at `centre`, the slope and the x-height of the whole sample."""
    letters: Ints

    def upright(self, xy: Floats, word: Ints) -> Floats:
        """Points in x-heights from the middle of their word's baseline, with slope and slant taken out."""
        x = xy[:, 0] - self.centre[word]
        y = xy[:, 1] - self.baseline[word] - self.slope[word] * x
        return np.column_stack([(x + self.slant[word] * y) / self.stretch[word], y]) / self.x_height[word, None]


def find_rules(runs: Runs) -> Rules:
    word, letters = runs.word, np.bincount(runs.word)
    character = np.array([letter_index(chr(code)) for code in runs.letters["character"]])
    body = np.repeat(runs.kind == 0, np.diff(runs.bounds))
    owner, points = runs.point_letters[body], runs.xy[body]
    x = np.bincount(owner, points[:, 0]) / np.bincount(owner)
    sample_of_word = _written_lines(runs.letters["sample"], x, letters)
    sample = sample_of_word[word]
    ends = np.column_stack(_ranges(points[:, 1], owner)[::-1])
    # An accent would pass for the top of its letter.
    error = _ERROR[character] * np.where(runs.letters["character"][:, None] > 127, 8, 1)

    heights = _USUAL.copy()
    line_centre, centre = _mean(x, sample), _mean(x, word)
    tall = np.diff(heights[character]).ravel()
    size = np.bincount(sample, -np.diff(ends).ravel() * tall) / np.bincount(sample, tall**2)
    size = np.where(size > 0, size, size.max() or 1.0)
    line = np.column_stack([_mean(ends[:, 0] + size[sample] * heights[character, 0], sample), 0 * size, size])
    for _ in range(4):
        # Samples of about the usual size are taken to be from one sitting; others may be in another unit.
        usual = np.median(line[sample, 2])
        alike = np.abs(np.log(line[:, 2] / usual)) < 0.7
        prior = np.column_stack([line[:, 0], np.full(len(line), np.median(line[:, 1])), np.where(alike, usual, size)])
        spread = np.column_stack([np.full(len(line), 9.0), np.full(len(line), 0.06), np.where(alike, 0.15, 1.0)])
        line = _fit(sample, x - line_centre[sample], ends, heights[character], error, line, prior, spread)
        prior = line[sample_of_word]
        prior[:, 0] += prior[:, 1] * (centre - line_centre[sample_of_word])
        fitted = _fit(
            word, x - centre[word], ends, heights[character], error, prior, prior, np.array([0.3, 0.03, 0.08])
        )
        baseline, slope, x_height = fitted.T
        seen = ((baseline[word] + slope[word] * (x - centre[word]))[:, None] - ends) / x_height[word, None]
        heights = _heights(seen, character)

    steps = moves(runs.xy, runs.bounds)[body] / x_height[word[owner], None]
    slant = _slants(steps, word[owner])
    left, right = _ranges(points[:, 0] + slant[word[owner]] * points[:, 1], owner)
    widths = (right - left) / x_height[word]
    expected = (np.bincount(character, widths)[character] / np.bincount(character)[character]).clip(0.05)
    stretch = (np.bincount(word, widths) + 4) / (np.bincount(word, expected) + 4)
    return Rules(centre, baseline, slope, x_height, slant, stretch.clip(0.7, 1.4), sample_of_word, prior, letters)


def _written_lines(sample: Ints, x: Floats, letters: Ints) -> Ints:
    """Each word's line, counted from 0. A sample goes on to a new one where the pen goes back past a whole word."""
    firsts = np.cumsum(letters) - letters
    return np.append(0, np.cumsum((np.diff(sample[firsts]) != 0) | (np.diff(x[firsts]) < 0)))


def _mean(values: Floats, groups: Ints) -> Floats:
    return np.bincount(groups, values) / np.bincount(groups)


def _ranges(values: Floats, groups: Ints) -> tuple[Floats, Floats]:
    low, high = np.full(groups.max() + 1, np.inf), np.full(groups.max() + 1, -np.inf)
    np.minimum.at(low, groups, values)
    np.maximum.at(high, groups, values)
    return low, high


def _fit(
    group: Ints, x: Floats, ends: Floats, heights: Floats, error: Floats, start: Floats, prior: Floats, spread: Floats
) -> Floats:
    """(groups, 3): baseline, slope and x-height, such that each end ≈ baseline + slope·x − x-height·height."""
    unit = np.column_stack([start[:, 2], np.ones(len(start)), start[:, 2]])  # solved in x-heights, for any unit
    design = np.stack(np.broadcast_arrays(1.0, (x / unit[group, 0])[:, None], -heights), axis=-1)
    target, stiffness = ends / unit[group, :1], np.broadcast_to(spread, start.shape) ** -2.0
    fitted = start / unit
    for _ in range(3):
        miss = (target - np.einsum("lek,lk->le", design, fitted[group])) / error
        weight = 1 / (error**2 * (1 + miss**2 / 6))
        normal, known = stiffness[:, :, None] * np.eye(3), stiffness * prior / unit
        np.add.at(normal, group, np.einsum("le,lej,lek->ljk", weight, design, design))
        np.add.at(known, group, np.einsum("le,lej->lj", weight * target, design))
        fitted[:] = np.linalg.solve(normal, known[..., None])[..., 0]
        fitted[:, 2] = fitted[:, 2].clip(0.5, 2.0)
    return fitted * unit


def _heights(seen: Floats, character: Ints) -> Floats:
    """This person's bottom and top of each character, such that the short letters run from 0 to 1."""
    short = _IS_SHORT[character]
    if short.sum() >= 3:
        bottom, top = np.median(seen[short], axis=0)
        seen = (seen - bottom) / max(top - bottom, 0.3)
    expected = _USUAL.copy()
    for end, zone in zip((1, 0), _ZONE, strict=True):
        extra = seen[zone[character], end] - _USUAL[character[zone[character]], end]
        expected[zone, end] += extra.sum() / (len(extra) + 2)
    totals = 3 * expected
    np.add.at(totals, character, np.clip(seen, expected[character] - 1.2, expected[character] + 1.2))
    return totals / (3 + np.bincount(character, minlength=len(ALPHABET)))[:, None]


def _slants(steps: Floats, word: Ints) -> Floats:
    """Each word's lean, from its downstrokes, held near the person's."""
    usual = 0.0
    for _ in range(3):
        down = steps[:, 1] > 1.2 * np.abs(steps[:, 0] + usual * steps[:, 1])
        across, fall = (np.bincount(word, np.where(down, steps[:, axis], 0)) for axis in (0, 1))
        usual = float(np.clip(-across.sum() / (fall.sum() + 1), -1.2, 1.8))
    return (8 * usual - across) / (fall + 8)
