"""Checks that a command makes before any work."""

from pathlib import Path
from typing import TYPE_CHECKING

from ownhand.errors import InkError, OwnhandError

if TYPE_CHECKING:
    from ownhand.ink import Ink


def check_target(out: str, *inputs: str | None) -> None:
    """That `out` can be a file, and is none of the inputs."""
    path = Path(out)
    if path.is_dir():
        raise OwnhandError(f"{out}: this is a folder; name a file")
    if not path.parent.is_dir():
        raise OwnhandError(f"{out}: there is no folder {path.parent}")
    if path.exists() and any(name and Path(name).exists() and path.samefile(name) for name in inputs):
        raise OwnhandError(f"{out}: this is also an input, which would be lost")


def sound_inks(file: str) -> list["Ink"]:
    """All the inks of a file, which must have some and no bad one."""
    from ownhand.formats import read_inks

    inks = []
    for item in read_inks(file):
        if isinstance(item, OwnhandError):
            raise item
        inks.append(item)
    if not inks:
        raise InkError(f"{file}: there is no ink in it")
    return inks
