"""From runs to letter forms: upright, in x-heights, filtered, and with a shared point at each join."""

import numpy as np

from ownhand.arrays import Floats, Ints
from ownhand.ink.geometry import indexed, low_pass, resample
from ownhand.style.forms import JOIN, Forms
from ownhand.style.landmarks import FINE_STEP, in_pieces
from ownhand.style.ruling import Rules
from ownhand.style.runs import Runs

SMOOTHING = (0.02, 0.09)
"""The least and the most, in x-heights. Any more than the tablet needs takes the life out of a hand."""
REACH = 25.0
"""X-heights from its word, beyond which a point is a glitch of the tablet."""


def cut_forms(runs: Runs, rules: Rules) -> Forms:
    """One form for each letter of `runs`, in the same order, each still at its place in its word."""
    word = runs.word[runs.point_letters]
    upright = rules.upright(runs.xy, word)
    upright = upright.clip(-REACH - 2 * rules.letters[word, None], REACH + 2 * rules.letters[word, None])
    strokes = np.append(runs.bounds[:-1][~runs.continues], len(upright))
    fine, bounds = resample(indexed(upright), strokes, FINE_STEP)
    fine = low_pass(fine, bounds, _smoothing(upright, strokes) / FINE_STEP)

    # Each run takes the fine points from one cut to the next, both included.
    stroke = np.cumsum(~runs.continues) - 1
    cuts = np.searchsorted(fine[:, 2], runs.bounds[:-1] - 0.5).clip(bounds[stroke], bounds[stroke + 1] - 2)
    first = np.where(runs.continues, cuts, bounds[stroke])
    last = np.where(np.append(runs.continues[1:], False), np.roll(first, -1), bounds[stroke + 1] - 1)
    order = np.lexsort((runs.kind, runs.letter))
    sizes = np.maximum(last - first + 1, 2)[order]
    edges = np.concatenate([[0], np.cumsum(sizes)])
    source = np.arange(edges[-1]) + np.repeat(first[order] - edges[:-1], sizes)
    points, flags, edges = in_pieces(fine[source, :2], edges)

    table = runs.letters.copy()
    table["size"] = np.bincount(runs.letter[order], np.diff(edges))
    forms = Forms.rigid(table, points, flags | np.repeat(runs.kind[order], np.diff(edges)))
    return _with_turns(forms, np.bincount(runs.letter[order], np.diff(edges) * (runs.kind[order] == 0)).astype(int))


def _smoothing(points: Floats, strokes: Ints) -> float:
    """In proportion to the tablet's noise: the median zigzag of three moves in a row."""
    steps = np.diff(points, axis=0)
    steps[strokes[1:-1] - 1] = 0
    steps = steps[steps.any(axis=1)] @ np.array([1, 1j])
    turns = np.angle(steps[1:] * steps[:-1].conj())
    if len(turns) < 20:
        return SMOOTHING[0]
    zigzag = np.minimum(np.abs(turns[1:]), np.abs(turns[:-1])) * (turns[1:] * turns[:-1] < 0) * np.abs(steps[1:-1])
    return float(np.clip(2.5 * np.quantile(zigzag, 0.8), *SMOOTHING))


def _with_turns(forms: Forms, body_sizes: Ints) -> Forms:
    """Share the pen's turn at each join between its letters, so that putting them back costs nothing."""
    z, starts = forms.points @ np.array([1, 1j]), forms.bounds[:-1]
    arriving, leaving = z[starts + 1] - z[starts], z[starts + body_sizes - 1] - z[starts + body_sizes - 2]
    turn = np.where(forms.table["entry"] == JOIN, np.angle(arriving * np.roll(leaving, 1).conj()) / 2, 0)
    return forms.with_columns(entry_turn=turn, exit_turn=np.roll(turn, -1))
