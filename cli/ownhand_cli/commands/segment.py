"""`ownhand segment`: which point belongs to which character."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from ownhand.errors import located
from ownhand_cli.checks import sound_inks
from ownhand_cli.options import Format, Out
from ownhand_cli.remote import Remote, Server
from ownhand_cli.terminal import new_app, progress, say

if TYPE_CHECKING:
    from ownhand.ink import Ink
    from ownhand.segmentation import Segmented

app = new_app()


@app.command()
def segment(
    file: Annotated[str, Argument(help="Words or lines of ink with transcripts.")],
    out: Out,
    format: Format = None,
    server: Server = None,
) -> None:
    """Give each point to its character. JSONL output also has each letter's and word's confidence."""
    from ownhand import segmentation
    from ownhand.formats import stream
    from ownhand_cli.saving import chosen_output, save

    output = chosen_output(out, format, file)
    results = _segmented(file, Remote(server).segment if server else segmentation.segment)
    save(out, map(_line, results) if output.name == "jsonl" else stream((r.ink for r in results), output.name))


def _segmented(file: str, cut: Callable[["Ink"], "Segmented"]) -> Iterator["Segmented"]:
    inks = sound_inks(file)
    with progress("Segmenting") as show:
        for number, ink in enumerate(inks, 1):
            with located(f"{file}: item {number}"):
                result = cut(ink)
            if not result.matches:
                say(f"{file}: item {number}: the ink does not look like {ink.text[:60]!r}")
            yield result
            show(number / len(inks))


def _line(result: "Segmented") -> bytes:
    from ownhand.formats.inkjson import dumps

    words = [{"start": w.start, "end": w.end, "confidence": round(w.confidence, 3)} for w in result.words]
    found = {"confidence": round(result.confidence, 3), "matches": result.matches}
    return dumps(result.ink, **found, words=words, letters=result.letters.round(4)) + b"\n"
