"""Whose dot or bar is it? Late strokes go to a letter by place, and by which letters have such marks."""

import unicodedata

import numpy as np

from ownhand.arrays import Floats, Ints
from ownhand.characters import BARRED, DOTTED, RAISED, stand_in
from ownhand.segmentation.frames import Outline
from ownhand.segmentation.late import BODY, DOT

STRANGER = 2.2
"""X-heights of distance that count as much as a letter's never having such a mark."""
TAKEN = 1.2
"""Likewise for its having all its marks already."""


def _wants(character: str) -> tuple[float, float, int]:
    """The cost of a dot and of a bar for this character, and how many marks it has room for."""
    plain = stand_in(character) or " "
    accents = len(unicodedata.normalize("NFD", character)) - 1
    if accents or character in "øØłŁđĐðÐħĦŧŦ€£":
        return 0.0, 0.2, 2 + (plain in BARRED)
    if plain in DOTTED:
        return 0.0, 0.6, 1
    if plain in RAISED or plain in "!?:;%":
        return 0.1, 0.7, 2 if plain in '"%' else 1
    if plain in BARRED:
        return 0.9, 0.0 if plain == "t" else 0.3, 1
    if plain in "AEFHIJKTXZz47#$+=*5":
        return 1.2, 0.4, 2
    return STRANGER, STRANGER - 0.5, 1


def give_late_strokes(shape: Outline, kinds: Ints, owners: Ints, letters: list[str]) -> None:
    """Fill in `owners`, the level of each point of the outline, for the strokes that were set aside."""
    late = np.flatnonzero(kinds != BODY)
    if not len(late):
        return
    wants = np.array([_wants(letter) for letter in letters])
    stems = _stems(shape, owners, len(letters))
    room = wants[:, 2] - _own_marks(shape, owners, letters)
    costs = np.empty((len(late), len(letters)))
    for row, stroke in zip(costs, late, strict=True):
        path = shape.points[shape.bounds[stroke] : shape.bounds[stroke + 1]]
        left, right, level = path[:, 0].min(), path[:, 0].max(), path[:, 1].mean()
        if kinds[stroke] == DOT:  # A hurried dot lands to the right of its stem.
            row[:] = wants[:, 0] + 0.8 * np.abs((left + right) / 2 - 0.15 - stems[:, 0])
        else:
            outside = np.maximum(left - stems[:, 0], stems[:, 0] - right).clip(0)
            row[:] = wants[:, 1] + outside + 0.3 * np.abs((left + right) / 2 - stems[:, 0])
        row += (np.abs(level - stems[:, 1]) - 2.5).clip(0)  # another line's
    for _ in late:
        index, owner = divmod(int(np.argmin(costs + TAKEN * (room <= 0))), len(letters))
        owners[shape.bounds[late[index]] : shape.bounds[late[index] + 1]] = owner
        room[owner] -= 1
        costs[index] = np.inf


def _stems(shape: Outline, owners: Ints, count: int) -> Floats:
    """(levels, 2): where each letter's upper half stands; between its neighbours for one with no ink."""
    body = owners >= 0
    level, (x, y) = owners[body], shape.points[body, :2].T
    sizes = np.bincount(level, minlength=count)
    middle = np.bincount(level, y, count) / np.maximum(sizes, 1)
    weights = (middle[level] - y).clip(0) + 1e-3
    inked = np.flatnonzero(sizes)
    across = np.bincount(level, weights * x, count)[inked] / np.bincount(level, weights, count)[inked]
    return np.column_stack([np.interp(np.arange(count), inked, column) for column in (across, middle[inked])])


def _own_marks(shape: Outline, owners: Ints, letters: list[str]) -> Ints:
    """How many marks each letter got at once: strokes after its first that are wholly its own."""
    first, last = owners[shape.bounds[:-1]], owners[shape.bounds[1:] - 1]
    body = np.flatnonzero(first >= 0)
    extra = body[1:][(first[body[1:]] == last[body[:-1]]) & (first[body[1:]] == last[body[1:]])]
    return np.bincount(first[extra], minlength=len(letters))
