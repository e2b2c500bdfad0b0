"""UNIPEN 1.0, the format of the training corpus."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ownhand.arrays import Floats
from ownhand.errors import InkError, LimitError, OwnhandError, located
from ownhand.ink import Ink, Stroke

MAX_INCLUDES = 100
"""Files that one file may bring in, at any depth."""
MAX_REUSE = 20
"""Segments may cover a file's points this many times over: as text, words, characters and more."""
DEFAULT_POINTS_PER_MM = 20.0
PLAUSIBLE_RATES = (30.0, 1000.0)
"""Points a second. A declared rate outside these gives no time."""

_KEYWORD = re.compile(r"^[ \t]*\.([A-Z][A-Z_0-9]*)", re.MULTILINE)
_SEGMENT = re.compile(r'\s*(\S+)(?:\s+(\S+))?(?:\s+([^\s"]+))?(?:\s+"(.*)")?', re.DOTALL)
_RANGE = re.compile(r"(\d{1,9})(?::(\d{1,9}))?(?:-(\d{1,9})(?::(\d{1,9}))?)?")


class Segment(NamedTuple):
    """Labelled ink, with what the file says of it."""

    ink: Ink
    level: str
    """WORD, TEXT, CHARACTER or the like."""
    quality: str
    """GOOD, OK, BAD or ?."""
    writer: str


class _Component(NamedTuple):
    down: bool
    points: Floats
    """(points, 3): x and y in millimetres, and milliseconds or NaN."""


@dataclass
class _Parser:
    folder: Path | None
    settings: dict[str, str] = field(default_factory=dict)
    components: list[_Component] = field(default_factory=list)
    segments: list[tuple[str, str, int]] = field(default_factory=list)
    """Each one's text, its writer, and the component from which its set counts."""
    first: int = 0
    clock: float = 0.0
    includes: int = 0

    def feed(self, data: bytes) -> None:
        parts = _KEYWORD.split(data.removeprefix(b"\xef\xbb\xbf").decode("latin-1"))
        for keyword, body in zip(parts[1::2], parts[2::2], strict=True):
            if keyword in ("PEN_DOWN", "PEN_UP"):
                if body.strip():  # An empty component has no number.
                    with located(f"component {len(self.components) - self.first}"):
                        self.components.append(_Component(keyword == "PEN_DOWN", self._points(body)))
            elif keyword == "SEGMENT":
                writer = f"{self.settings.get('DATA_SOURCE', '')}/{self.settings.get('WRITER_ID', '')}"
                self.segments.append((body, writer, self.first))
            elif keyword == "START_SET":
                self.first = len(self.components)
            elif keyword == "INCLUDE":
                self._include(body.strip())
            else:
                self.settings[keyword] = body.strip()

    def _include(self, name: str) -> None:
        """Look beside the file, then in the corpus's `include` folder. A missing one often holds only notes."""
        self.includes += 1
        if self.includes > MAX_INCLUDES:
            raise LimitError(f"it includes more than {MAX_INCLUDES} files")
        if self.folder is None:
            return
        for root in (self.folder, *(parent / "include" for parent in self.folder.parents)):
            path = root / name
            if "\0" not in name and path.is_file() and path.resolve().is_relative_to(root.resolve()):
                self.feed(path.read_bytes())
                return

    def _number(self, keyword: str) -> float:
        try:
            value = float(self.settings.get(keyword, "").split()[0])
        except (IndexError, ValueError):
            return 0.0
        return value if 0 < value < np.inf else 0.0

    def _resolution(self, axis: str) -> float:
        return self._number(f"{axis}_POINTS_PER_MM") or self._number(f"{axis}_POINTS_PER_INCH") / 25.4

    def _points(self, body: str) -> Floats:
        channels = self.settings.get("COORD", "X Y").split()
        if "X" not in channels or "Y" not in channels:
            raise InkError(".COORD names no X and Y")
        try:
            values = np.array(body.split(), np.float64).reshape(-1, len(channels))
        except ValueError:
            raise InkError(f"expected {len(channels)} numbers a point") from None
        across = self._resolution("X") or self._resolution("Y") or DEFAULT_POINTS_PER_MM
        rate = self._number("POINTS_PER_SECOND")
        interval = 1000 / rate if PLAUSIBLE_RATES[0] <= rate <= PLAUSIBLE_RATES[1] else np.nan
        points = np.empty((len(values), 3))
        points[:, 0] = values[:, channels.index("X")] / across
        points[:, 1] = values[:, channels.index("Y")] / -(self._resolution("Y") or across)
        # The T channel's unit differs by file; the declared rate is what the format promises.
        points[:, 2] = self.clock + interval * np.arange(len(values))
        self.clock += 0 if np.isnan(interval) else interval * len(values)
        return points

    def cut(self, delineation: str, first: int) -> Iterator[Floats]:
        """The pen-down paths that a delineation such as `3-5:20,7` names."""
        for part in delineation.split(","):
            match = _RANGE.fullmatch(part)
            if not match:
                raise InkError(f"{delineation!r} is not a range of components")
            start, start_point, end, end_point = match.groups()
            if first + int(end or start) >= len(self.components):
                raise InkError(f"there is no component {end or start}; is an .INCLUDE file missing?")
            chosen = self.components[first + int(start) : first + int(end or start) + 1]
            for number, (down, points) in enumerate(chosen):
                stop = int(end_point) + 1 if end_point and number == len(chosen) - 1 else None
                if down:
                    yield points[int(start_point or 0) if number == 0 else 0 : stop]


def read_segments(data: bytes, folder: Path | None = None) -> Iterator[Segment | OwnhandError]:
    """Each segment in turn, or its error. `folder` is where the file lies; without it nothing is included."""
    parser = _Parser(folder)
    parser.feed(data)
    if not parser.segments:
        if not parser.components:
            raise InkError("it has no .PEN_DOWN and no .SEGMENT")
        yield Segment(_ink([points for down, points in parser.components if down], ""), "", "?", "")
    allowance = MAX_REUSE * sum(len(points) for _, points in parser.components)
    for number, (body, writer, first) in enumerate(parser.segments, 1):
        match = _SEGMENT.match(body)
        level, delineation, quality, label = (part or "" for part in match.groups()) if match else ("",) * 4
        paths = []
        try:
            with located(f"segment {number}"):
                for path in parser.cut(delineation, first):
                    paths.append(path)
                    allowance -= len(path) + 1
                    if allowance < 0:
                        raise LimitError(f"segments cover the same points more than {MAX_REUSE} times")
                ink = _ink(paths, re.sub(r"\\(.)", lambda m: {"n": "\n", "t": "\t"}.get(m[1], m[1]), label))
        except InkError as error:
            yield error
        else:
            yield Segment(ink, level, quality or "?", writer)


def read(data: bytes, folder: Path | None = None) -> Iterator[Ink | OwnhandError]:
    """The file's ink once: its words if it labels words, else its commonest kind of segment."""
    items = list(read_segments(data, folder))
    levels = [item.level for item in items if isinstance(item, Segment)]
    chosen = "WORD" if "WORD" in levels else max(dict.fromkeys(levels), key=levels.count, default="")
    for item in items:
        if not isinstance(item, Segment):
            yield item
        elif item.level == chosen:
            yield item.ink


def _ink(paths: list[Floats], text: str) -> Ink:
    strokes = (Stroke(path[:, 0], path[:, 1], None if np.isnan(path[:, 2]).any() else path[:, 2]) for path in paths)
    return Ink.from_strokes(strokes, text)
