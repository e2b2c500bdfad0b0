"""What a caller may change about the writing."""

import hashlib
from dataclasses import dataclass

from ownhand.errors import OwnhandError

MAX_SEED = 2**64 - 1
MAX_TEXT = 500_000
"""Characters in one call: about 250 pages."""

RANGES = {
    "x_height": (0.3, 100.0),
    "neatness": (-1.0, 1.0),
    "slant": (-45.0, 45.0),
    "spacing": (0.5, 3.0),
    "word_spacing": (0.3, 5.0),
}


@dataclass(frozen=True, slots=True)
class Controls:
    """The defaults write as the person does."""

    x_height: float = 3.0
    """Millimetres."""
    neatness: float = 0.0
    """From -1, hurried, to 1, their best."""
    slant: float = 0.0
    """Degrees to the right, added to the hand's own."""
    spacing: float = 1.0
    """Above 1 spreads the letters of a word, below 1 crowds them."""
    word_spacing: float = 1.0
    """Times the hand's own gap between words."""
    borrow: bool = True
    """Whether a character that the person never wrote may be borrowed. If not, it is an error."""

    def __post_init__(self) -> None:
        for name, (low, high) in RANGES.items():
            if not low <= getattr(self, name) <= high:
                raise OwnhandError(f"{name} must be from {low:g} to {high:g}, not {getattr(self, name):g}")


def checked_seed(seed: int) -> int:
    if not 0 <= seed <= MAX_SEED:
        raise OwnhandError(f"the seed must be from 0 to {MAX_SEED}")
    return int(seed)


def item_seed(seed: int, index: int) -> int:
    """The seed of one text in a batch. The first keeps the batch's own, and so equals a single `write`."""
    key = checked_seed(seed).to_bytes(8) + index.to_bytes(8)
    return int.from_bytes(hashlib.blake2b(key, digest_size=8).digest()) if index else seed
