import numpy as np
import pytest

from ownhand.characters import ALPHABET
from ownhand.segmentation.frames import COLUMNS, LIFT, STEP, X, Y
from ownhand.segmentation.ligatures import settle_cuts


def two_stems(level_frames):
    """Down a stem for eight frames, along the baseline, and down another."""
    steps = np.array([(0, 1)] * 8 + [(1, 0)] * level_frames + [(0, 1)] * 8)
    table = np.zeros((len(steps), COLUMNS), np.float32)
    table[:, [X, Y]] = STEP * steps.cumsum(axis=0)
    return table


def settled(table, found):
    spans = np.array([[0, found], [found, len(table)]])
    return settle_cuts(table, spans, np.array([ALPHABET.index("n")] * 2))[0]


def test_cuts_found_at_either_end_of_a_ligature_come_together_near_its_middle():
    early, late = (settled(two_stems(6), found) for found in (9, 13))
    assert 9 < early <= late < 12
    assert late - early < 2.5


@pytest.mark.parametrize("lift", [9, 10])
def test_a_cut_never_leaves_a_sliver_beside_a_lift(lift):
    table = two_stems(6)
    table[lift, LIFT] = 1
    assert settled(table, 10) == lift
