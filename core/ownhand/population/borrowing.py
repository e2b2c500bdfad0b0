"""Supplying what a person did not write, from the built-in hands most like theirs."""

import string

import numpy as np

from ownhand.arrays import Floats, Ints
from ownhand.population.drawn import GLYPHS, MARKS, drawn_forms
from ownhand.population.proportions import Build, among, measure_build, rebuilt
from ownhand.style.builtin import builtin_names, builtin_style
from ownhand.style.forms import JOIN, POOLED, Forms
from ownhand.style.kinship import by_character, distances, sketches
from ownhand.style.report import ENOUGH

PER_CONTEXT = 2
"""Forms lent for each way of entering and leaving a small letter."""
BESIDE_OWN = 8.0
"""The cost of a borrowed form where the person has one of their own: it serves only where theirs cannot."""
COMPARED = 12
"""Of the person's forms of each letter, in matching hands."""


def borrow_forms(own: Forms) -> Forms:
    """Forms for every character that the person lacks and every small letter that is thin, in their build."""
    build = measure_build(own)
    lenders = [_in_build(builtin_style(name).forms.unpacked(), build) for name in builtin_names()]
    pool = Forms.joined(lenders)
    lender = np.repeat(np.arange(len(lenders)), [len(forms) for forms in lenders])
    own_marks, marks = sketches(own), sketches(pool)

    # How far each of the person's letters is from each hand, and each pooled form from the person's.
    apart, unlikeness = np.zeros(len(pool)), np.zeros(len(lenders))
    counts = dict(zip(*np.unique(own.table["character"], return_counts=True), strict=True))
    for group in by_character(own):
        same = np.flatnonzero(pool.table["character"] == own.table["character"][group[0]])
        if len(same):
            between = distances(own_marks[group[:COMPARED]], marks[same])
            apart[same] = between.min(axis=0)
            starts = np.searchsorted(lender[same], np.arange(len(lenders)))
            unlikeness += np.minimum.reduceat(between, starts, axis=1).mean(axis=0) / len(counts)

    small, chosen = among(pool, string.ascii_lowercase), []
    for group in by_character(pool):
        count = counts.get(pool.table["character"][group[0]], 0)
        if small[group[0]] and count < ENOUGH:
            chosen.append(_best_in_each_context(pool, group, apart[group] + 3 * unlikeness[lender[group]]))
        elif not count:
            chosen.append(group[lender[group] == unlikeness.argmin()])
    lent = Forms.joined([pool.take(np.concatenate([np.empty(0, np.int64), *chosen])), extra_forms(build)])
    known = np.isin(lent.table["character"], own.table["character"])
    return lent.with_columns(cost=BESIDE_OWN * known).take(~known | (lent.table["origin"] == POOLED))


def extra_forms(build: Build) -> Forms:
    """The drawn accents, letters and signs."""
    return Forms.joined([drawn_forms(MARKS), rebuilt(drawn_forms(GLYPHS), Build(), build)])


def _in_build(forms: Forms, build: Build) -> Forms:
    pooled = forms.take(forms.table["origin"] == POOLED)
    return rebuilt(pooled, measure_build(pooled), build)


def _best_in_each_context(pool: Forms, group: Ints, costs: Floats) -> Ints:
    contexts = 2 * (pool.table["entry"][group] == JOIN) + (pool.table["exit"][group] == JOIN)
    order = np.argsort(costs, kind="stable")
    return np.concatenate([group[order[contexts[order] == context][:PER_CONTEXT]] for context in range(4)])
