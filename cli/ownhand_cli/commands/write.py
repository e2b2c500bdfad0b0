"""`ownhand write`: text to ink."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ownhand.errors import OwnhandError, TextError, located
from ownhand_cli.options import Format, Out, Seed, StyleName, hand_options, page_options, pen_options, with_groups
from ownhand_cli.remote import Server
from ownhand_cli.terminal import new_app, progress, say

if TYPE_CHECKING:
    from ownhand.ink import Ink
    from ownhand.layout import Page
    from ownhand.render import Pen
    from ownhand.synthesis.controls import Controls
    from ownhand_cli.scribe import Scribe

app = new_app()


@app.command()
@with_groups(controls=hand_options, page=page_options, pen=pen_options)
def write(
    out: Out,
    controls: "Controls",
    page: "Page | None",
    pen: "Pen",
    text: Annotated[str | None, Argument(metavar="TEXT", help="What to write, or - for standard input.")] = None,
    style: StyleName = None,
    seed: Seed = 0,
    batch: Annotated[str | None, Option(metavar="FILE", help="Write each line of this file as its own ink.")] = None,
    format: Format = None,
    server: Server = None,
) -> None:
    """Write text in a style.

    With no page option, a PDF is A4, long paragraphs wrap at A4's width, and the sheet fits the writing.
    Several pages of SVG or PNG go to numbered files.
    """
    if (text is None) == (batch is None):
        raise OwnhandError("give either the TEXT to write or --batch FILE")
    if batch is not None and page is not None:
        raise OwnhandError("--batch writes unwrapped lines and takes no page options; `ownhand merge` makes pages")
    from ownhand.formats import encode, stream
    from ownhand.layout import default_page
    from ownhand_cli.saving import chosen_output, files_of, read_text, save, save_all
    from ownhand_cli.scribe import Scribe

    output = chosen_output(out, format, style, batch)
    scribe = Scribe(style, controls, server)
    if batch is not None:
        save(out, stream(_lines(batch, read_text(batch), scribe, seed), output.name, pen))
        scribe.report_borrowed()
        return
    text = read_text("-").removesuffix("\n") if text == "-" else text or ""
    document = scribe.compose(text, seed, page or default_page(text, output.name))
    if out == "-" or len(document.pages) == 1:
        save(out, [encode(document, output.name, pen)])
    else:
        paths = save_all(Path(out).parent, files_of(document, Path(out).name, output, pen))
        say(f"{len(document.pages)} pages: {paths[0]}" + (f" to {paths[-1]}" if len(paths) > 1 else ""))
    if document.x_height < controls.x_height:
        say(f"shrunk to an x-height of {document.x_height:.2f} mm")
    scribe.report_borrowed()


def _lines(name: str, text: str, scribe: "Scribe", seed: int) -> Iterator["Ink"]:
    if not text:
        raise TextError(f"{name}: the file is empty")
    lines = text.removesuffix("\n").split("\n")
    inks = scribe.write_many(lines, seed)
    with progress("Writing") as show:
        for number in count(1):
            with located(f"{name}: line {number}"):
                ink = next(inks, None)
            if ink is None:
                return
            yield ink
            show(number / len(lines))
