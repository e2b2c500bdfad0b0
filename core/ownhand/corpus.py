"""Labelled ink by many writers, from which the bundled models are built."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ownhand.errors import InkError, OwnhandError
from ownhand.formats import inkjson, unipen
from ownhand.ink import Ink

HELD_OUT_SHARE = 20
"""One writer in this many is kept from training, so that the models can be measured on them."""


class Sample(NamedTuple):
    ink: Ink
    """A character, a word or a line."""
    writer: int
    """A number that says nothing of who it was."""

    @property
    def held_out(self) -> bool:
        return self.writer % HELD_OUT_SHARE == 0


def read_corpus(folder: Path, progress: Callable[[float], None] = lambda done: None) -> list[Sample]:
    """Every usable sample under `folder`: UNIPEN `.dat` files, and `.jsonl` files of one writer each."""
    paths = sorted(
        path
        for path in folder.rglob("*")
        if path.suffix in (".dat", ".jsonl") and "include" not in path.relative_to(folder).parts
    )
    samples: dict[tuple[int, str, bytes], Sample] = {}
    for done, path in enumerate(paths):
        progress(done / len(paths))
        try:
            for ink, name in _labelled(path):
                if ink.text.strip() and ink.stroke_count:
                    writer = zlib.crc32(name.encode())
                    samples[writer, ink.text, ink.xy[:4].tobytes()] = Sample(ink, writer)  # once, if listed twice
        except OwnhandError:
            continue  # A corpus of thousands of files has a few that are broken.
    if not samples:
        raise InkError(f"{folder}: no labelled ink in .dat or .jsonl files")
    return list(samples.values())


def _labelled(path: Path) -> list[tuple[Ink, str]]:
    data = path.read_bytes()
    if path.suffix == ".jsonl":
        return [(ink, f"{path.parent.name}/{path.name}") for ink in inkjson.read(data) if isinstance(ink, Ink)]
    return [
        (item.ink, item.writer + path.stem if item.writer.endswith("/") else item.writer)
        for item in unipen.read_segments(data, path.parent.resolve())
        if isinstance(item, unipen.Segment) and item.quality != "BAD"
    ]
