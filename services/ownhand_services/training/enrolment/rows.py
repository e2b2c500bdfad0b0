"""A person who runs out of room goes on below. Learning takes a sample for one line, so the rows are joined."""

from itertools import pairwise

import numpy as np

from ownhand.arrays import Floats
from ownhand.v1.ink_pb2 import Ink, Stroke

STEP_BACK, STEP_DOWN = 1.0, 1.0
"""A new row starts at least so many letter widths to the left, and so many letter heights below or above."""
NEIGHBOURS = 6
"""Letters on each side of a break that tell where the baseline is."""
STRAY = 2.0
"""Letter heights. A stroke that is further from its own letters goes with the nearest one."""
_OFF_THE_LINE = "fgjpqyzJQ"


def in_one_row(ink: Ink) -> Ink | None:
    """Segmented ink with each later row moved to the end of the one before, or None if it has only one."""
    letters, low, middle, high = _extents(ink)
    if len(letters) < 2:
        return None
    width, height = np.median(high - low, axis=0)
    stands = np.array([ink.text[index].isalnum() and ink.text[index] not in _OFF_THE_LINE for index in letters])
    spaced, steps = np.diff(letters) > 1, np.diff(middle, axis=0)

    def starts_row(at: int) -> bool:
        """The pen goes back to the left, or a word is squeezed in wholly below the last."""
        end = slice(max(at - NEIGHBOURS, 0), at)
        if steps[at - 1, 0] < -STEP_BACK * width:
            return abs(np.median(middle[at : at + 3, 1]) - np.median(middle[end, 1])) > STEP_DOWN * height
        return spaced[at - 1] and low[at : at + 2, 1].min() > _baseline(high[end, 1], stands[end]) + height / 2

    starts = [at for at in (1 + np.flatnonzero(np.abs(steps[:, 1]) > STEP_DOWN * height)).tolist() if starts_row(at)]
    if not starts:
        return None

    gaps = low[1:, 0] - high[:-1, 0]
    word_gaps = gaps[spaced & (gaps > 0)]
    word_gap = np.median(word_gaps) if len(word_gaps) else width
    shifts = np.zeros((len(letters), 2))
    for before, after in pairwise(np.split(np.arange(len(letters)), starts)):
        end, start = before[-NEIGHBOURS:], after[:NEIGHBOURS]
        across = high[end, 0].max() + (word_gap if spaced[before[-1]] else 0.3 * width) - low[start, 0].min()
        up = _baseline(high[end, 1], stands[end]) - _baseline(high[start, 1], stands[start])
        shifts[after[0] :] += across, up

    joined = Ink(text=ink.text)
    for stroke in ink.strokes:
        xy = np.transpose([stroke.x, stroke.y])
        away = np.linalg.norm(middle - np.median(xy, axis=0), axis=1)
        own = np.isin(letters, stroke.char) & (away < STRAY * height)
        x, y = (xy + shifts[np.argmin(np.where(own, 0, away))]).round(4).T.tolist()
        joined.strokes.append(Stroke(x=x, y=y, t=stroke.t, p=stroke.p))
    return joined


def _extents(ink: Ink) -> tuple[list[int], Floats, Floats, Floats]:
    """The indices of the characters that have ink, and the least, middle and greatest x and y of each."""
    owners = np.concatenate([stroke.char for stroke in ink.strokes])
    xy = np.concatenate([np.transpose([stroke.x, stroke.y]) for stroke in ink.strokes])[owners >= 0]
    owners = owners[owners >= 0]
    letters, counts = np.unique(owners, return_counts=True)
    ranked = np.transpose([axis[np.lexsort((axis, owners))] for axis in xy.T])
    # Not the very ends, because on wrapped ink a dot may have been given to a letter in another row.
    low, middle, high = (ranked[counts.cumsum() - counts + (share * counts).astype(int)] for share in (0.03, 0.5, 0.97))
    return letters.tolist(), low, middle, high


def _baseline(bottoms: Floats, stands: np.ndarray) -> float:
    return float(np.median(bottoms[stands] if stands.any() else bottoms))
