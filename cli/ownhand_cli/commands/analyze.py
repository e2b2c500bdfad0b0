"""`ownhand analyze`: the strokes and perceptual codes of ink, as JSON or as a picture."""

from collections.abc import Callable
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from ownhand.errors import InkError, OwnhandError, located
from ownhand_cli.batches import InkFile, SkipBad, each_ink, json_file
from ownhand_cli.remote import Remote, Server
from ownhand_cli.terminal import new_app, say

if TYPE_CHECKING:
    from ownhand.ink import Ink

app = new_app()
_FORMATS = ("json", "jsonl", "svg", "png")


@app.command()
def analyze(
    file: InkFile,
    out: Annotated[
        str, Option("--output", "-o", metavar="FILE", help="A .json, .jsonl, .svg or .png file; - is stdout.")
    ] = "-",
    format: Annotated[str | None, Option(metavar="NAME", help="json, jsonl, svg or png.")] = None,
    item: Annotated[
        int | None, Option(metavar="N", min=1, max=2**31, help="Only the file's Nth ink. A picture shows the first.")
    ] = None,
    skip_bad: SkipBad = False,
    server: Server = None,
) -> None:
    """Show the Beta-elliptic strokes and the perceptual codes that ink is built from."""
    import orjson

    from ownhand import perception
    from ownhand.perception.picture import as_png
    from ownhand_cli.saving import chosen_output, save

    format = format or ("jsonl" if out == "-" else out.rpartition(".")[2].lower())
    if format not in _FORMATS:
        raise OwnhandError(f"an analysis is written as one of {', '.join(_FORMATS)}")
    chosen_output(out, format, file)
    remote = Remote(server).client.reading if server else None

    def described(ink: "Ink") -> dict[str, Any]:
        return remote.analyze(ink) if remote else perception.analyze(ink).to_object()

    def drawn(ink: "Ink") -> bytes:
        svg = remote.draw_analysis(ink) if remote else perception.draw_analysis(perception.analyze(ink))
        return as_png(svg) if format == "png" else svg

    if format in ("svg", "png"):
        save(out, [_one(file, item, drawn)[1]])
    else:
        results = [_one(file, item, described)] if item else each_ink(file, described, skip_bad)
        save(out, json_file((orjson.dumps({"text": ink.text, **(found or {})}) for ink, found in results), format))


def _one(file: str, item: int | None, work: Callable[["Ink"], Any]) -> tuple["Ink", Any]:
    from ownhand.formats import read_inks

    number = item or 1
    ink, *more = list(islice(read_inks(file), number - 1, number + 1)) or [InkError(f"{file}: it has no ink {number}")]
    if isinstance(ink, OwnhandError):
        raise ink
    if more and item is None:
        say(f"{file}: this is its first ink; --item chooses another")
    with located(f"{file}: ink {number}"):
        return ink, work(ink)
