"""Which samples to trust. A miscut or unfinished letter would spoil every word that it went into."""

import numpy as np

from ownhand.arrays import Bools, Floats, Ints
from ownhand.characters import ALPHABET, DOTTED, EXTENTS, letter_index
from ownhand.style.forms import JOIN, LATE, MAX_FORM_POINTS, START, Forms
from ownhand.style.kinship import by_character, distances, sketches

DROPPED = 0.06
"""The share of each character's samples that is dropped as odd."""
MOST_FORMS = 96
"""Kept for one character."""
MOST_CANDIDATES = 256
"""Compared for one character, so that time grows no faster than the input."""
DOUBT_WEIGHT, ODDNESS_WEIGHT = 0.6, 0.8
UNMARKED = 3.0
"""The cost of an i with no dot or a t with no bar, in a hand that always has them."""
ASTRAY = 0.7
"""X-heights."""
HOPELESS = 5.0
"""The negative logarithm of a confidence so low that the letter is surely something else."""


def select_forms(forms: Forms) -> Forms:
    """The usable forms, with `cost` turned from the segmenter's doubt into how much each is disfavoured."""
    doubt = forms.table["cost"]
    usable = (doubt < HOPELESS) & (forms.table["size"] <= MAX_FORM_POINTS) & ~shares_bar(forms)
    usable &= (np.abs(forms.extent(forms.points[:, 1], np.ones(len(forms.flags), bool))) < 7).all(axis=0)
    usable &= ~_off_the_line(forms)
    # A cut that is wrong for one letter is wrong for the letter across it.
    worry = doubt.clip(0, HOPELESS)
    across = np.maximum(
        np.roll(worry, 1) * (forms.table["entry"] == JOIN), np.roll(worry, -1) * (forms.table["exit"] == JOIN)
    )
    forms = forms.with_columns(cost=worry + 0.3 * (across - 1).clip(0)).take(usable)
    if not len(forms):
        return forms

    marks, cost, kept = sketches(forms), _mark_costs(forms), []
    for group in by_character(forms):
        group = group[np.linspace(0, len(group) - 1, min(len(group), MOST_CANDIDATES)).astype(int)]
        doubt = forms.table["cost"][group]
        cost[group] += DOUBT_WEIGHT * (doubt - np.median(doubt)).clip(0) + ODDNESS_WEIGHT * _oddness(marks[group])
        best = group[np.argsort(cost[group], kind="stable")[: len(group) - int(DROPPED * len(group) + 0.4)]]
        kept.append(_varied(forms, best))
    return forms.with_columns(cost=cost).take(np.sort(np.concatenate(kept)))


def shares_bar(forms: Forms) -> Bools:
    """Both t's of a tt that has one bar: one lacks its bar, and the other's is too long."""
    table, strokes = forms.table, forms.count(forms.flags & START > 0)
    first = (table["character"] == ord("t")) & (table["following"] == ord("t"))
    first &= (strokes > 1) != (np.roll(strokes, -1) > 1)
    return first | np.roll(first, 1)


def _off_the_line(forms: Forms) -> Bools:
    """Wholly above or below its usual place, as in a word that wraps, or a letter squeezed in over another."""
    low, high = np.array([EXTENTS[ALPHABET[letter_index(chr(code))]] for code in forms.table["character"]]).T
    top, bottom = forms.extent(forms.points[:, 1])
    return (np.minimum(-top - high, -bottom - low) > ASTRAY) | (np.minimum(top + high, bottom + low) > ASTRAY)


def _oddness(marks: Floats) -> Floats:
    """How much further each is from its nearest kin than is usual for the character."""
    if len(marks) < 4:
        return np.zeros(len(marks))
    near = np.sort(distances(marks, marks), axis=1)[:, 1 : min(4, len(marks) // 2 + 1)].mean(axis=1)
    return (near / (np.median(near) + 0.02) - 1.2).clip(0, 5)


def _mark_costs(forms: Forms) -> Floats:
    """For a missing dot or bar where the person usually has one, and a stray one where they have none."""
    late = forms.count(forms.flags & (START | LATE) == START | LATE)
    strokes, cost = forms.count(forms.flags & START > 0), np.zeros(len(forms))
    for group in by_character(forms):
        character = chr(forms.table["character"][group[0]])
        if character in DOTTED + "t":
            cost[group] = UNMARKED * (np.mean(strokes[group] > 1) * (strokes[group] == 1) + (late[group] > 1))
        elif character not in "fx" and character.islower() and character.isascii():
            cost[group] = 2 * UNMARKED * np.mean(late[group] == 0) * (late[group] > 0)
    return cost


def _varied(forms: Forms, ranked: Ints) -> Ints:
    """At most `MOST_FORMS`, in as many contexts as can be."""
    seen: dict[tuple[int, int], int] = {}
    repeats = []
    for row in forms.table[ranked]:
        sides = [(0, row["previous"]), (1, row["following"])]
        repeats.append(sum(seen.get(side, 0) for side in sides))
        seen |= {side: seen.get(side, 0) + 1 for side in sides}
    return ranked[np.argsort(repeats, kind="stable")[:MOST_FORMS]]
