"""Writing new text in a learned hand (Wang et al. §4)."""

from typing import TYPE_CHECKING

from ownhand.lazy import loader
from ownhand.synthesis.controls import MAX_SEED, MAX_TEXT, Controls, item_seed

if TYPE_CHECKING:
    from ownhand.synthesis.writer import borrowed, write, write_many

__all__ = ["MAX_SEED", "MAX_TEXT", "Controls", "borrowed", "item_seed", "write", "write_many"]
__getattr__ = loader(__name__, dict.fromkeys(("borrowed", "write", "write_many"), "writer"))
