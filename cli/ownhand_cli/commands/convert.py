"""`ownhand convert`: any ink file to any other, or to a picture."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ownhand.errors import InkError, OwnhandError
from ownhand_cli.options import Format, Out, pen_options, with_groups
from ownhand_cli.terminal import new_app, say

if TYPE_CHECKING:
    from ownhand.ink import Ink
    from ownhand.render import Pen

app = new_app()


@app.command()
@with_groups(pen=pen_options)
def convert(
    file: Annotated[str, Argument(help="Ink JSON, InkML, Xournal++, reMarkable, UNIPEN or an evemu recording.")],
    out: Out,
    pen: "Pen",
    format: Format = None,
    skip_bad: Annotated[bool, Option("--skip-bad", help="Report a bad ink and go on without it.")] = False,
) -> None:
    """Convert ink from one format to another.

    Several inks stay apart in JSONL, InkML, PDF, Xournal++ and G-code. Other formats set them one below another.
    """
    from ownhand.formats import stream
    from ownhand_cli.saving import chosen_output, save

    output = chosen_output(out, format, file)
    save(out, stream(_inks(file, skip_bad), output.name, pen))


def _inks(file: str, skip_bad: bool) -> Iterator["Ink"]:
    from ownhand.formats import read_inks

    inks = strokes = 0
    for item in read_inks(file):
        if not isinstance(item, OwnhandError):
            inks, strokes = inks + 1, strokes + item.stroke_count
            yield item
        elif skip_bad:
            say(f"skipped {item}")
        else:
            raise item
    if not inks:
        raise InkError(f"{file}: there is no ink in it")
    if not strokes:
        # Typed or blank pages, or a recording in which all was rubbed out, are sound. In other files it is a mistake.
        if not file.lower().endswith((".xopp", ".xoj", ".rm", ".rmdoc", ".evemu")):
            raise InkError(f"{file}: the ink is empty: it has no pen strokes")
        say(f"{file}: it has no pen strokes")
