"""Ink for a process to work on before it says that it is ready, so that no caller waits for a kernel to load."""

from ownhand.ink import Ink
from ownhand.synthesis import write
from ownhand_client.inks import from_message, to_message

TEXT = "The quick brown fox, at 10, jumps over the lazy dog’s café."


def practice_lines() -> list[Ink]:
    """Through their messages, since kernels are compiled for the layout of the arrays that they are given."""
    return [from_message(to_message(write(TEXT, seed=seed))) for seed in range(3)]
