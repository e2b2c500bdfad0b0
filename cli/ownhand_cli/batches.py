"""Work through a file's inks one by one, for the commands that give a result for each."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Annotated, TypeVar

from typer import Argument, Option

from ownhand.errors import InkError, OwnhandError, located
from ownhand_cli.terminal import say

if TYPE_CHECKING:
    from ownhand.ink import Ink

T = TypeVar("T")
InkFile = Annotated[str, Argument(help="Ink JSON, InkML, Xournal++, reMarkable, UNIPEN or an evemu recording.")]
SkipBad = Annotated[bool, Option("--skip-bad", help="Report a bad ink and go on without it.")]


def each_ink(file: str, work: Callable[["Ink"], T], skip_bad: bool) -> Iterator[tuple["Ink", T | None]]:
    """Each ink with its result, or with None if it has no strokes: a blank line or page keeps its place."""
    from ownhand.formats import read_inks

    worked = False
    for number, item in enumerate(read_inks(file), 1):
        try:
            if isinstance(item, OwnhandError):
                raise item
            with located(f"{file}: ink {number}"):
                result = work(item) if item.stroke_count else None
        except OwnhandError as error:
            # A server's refusal that is not about this ink would come again for every other.
            if not skip_bad or getattr(error, "field", "ink") != "ink":
                raise
            say(f"skipped {error}")
        else:
            worked |= result is not None
            yield item, result
    if not worked:
        raise InkError(f"{file}: the ink is empty: it has no pen strokes that can be used")


def json_file(lines: Iterator[bytes], format: str) -> Iterator[bytes]:
    """JSON objects as "jsonl", or as "json": the object if there is one, and otherwise a list."""
    if format == "jsonl":
        return (line + b"\n" for line in lines)
    items = list(lines)
    return iter([items[0] if len(items) == 1 else b"[" + b",\n".join(items) + b"]", b"\n"])
