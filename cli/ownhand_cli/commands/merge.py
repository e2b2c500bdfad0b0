"""`ownhand merge`: one note for each row of a table."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ownhand.errors import OwnhandError, located
from ownhand_cli.options import Format, Out, Seed, StyleName, hand_options, page_options, pen_options, with_groups
from ownhand_cli.remote import Server
from ownhand_cli.terminal import new_app, progress, say

if TYPE_CHECKING:
    from ownhand.layout import Document, Page
    from ownhand.layout.merge import Letter
    from ownhand.render import Pen
    from ownhand.synthesis.controls import Controls

app = new_app()


@app.command()
@with_groups(controls=hand_options, page=page_options, pen=pen_options)
def merge(
    template: Annotated[str, Argument(help="A text file with fields such as {name} or {name|friend}.")],
    table: Annotated[str, Argument(help="A CSV file whose headings name the fields.")],
    out: Out,
    controls: "Controls",
    page: "Page | None",
    pen: "Pen",
    style: StyleName = None,
    seed: Seed = 0,
    format: Format = None,
    separate: Annotated[bool, Option("--separate", help="A numbered file for each note, in any format.")] = False,
    name_by: Annotated[str | None, Option(metavar="COLUMN", help="The same, with this cell in each name.")] = None,
    server: Server = None,
) -> None:
    """Write one note for each row of a CSV file, each different.

    PDF, G-code, JSONL, InkML and Xournal++ hold all the notes in one file. Other formats give numbered files.
    """
    from ownhand.formats import stream
    from ownhand.layout import default_page
    from ownhand.layout.merge import fill
    from ownhand_cli.saving import chosen_output, files_of, labelled, read_text, save, save_all
    from ownhand_cli.scribe import Scribe

    output = chosen_output(out, format, template, table, style)
    separate = separate or name_by is not None or not output.paged
    if separate and out == "-":
        raise OwnhandError("this merge gives a file for each note, so it cannot go to standard output")
    scribe = Scribe(style, controls, server)
    form, rows = read_text(template).removesuffix("\n"), read_text(table)
    with located(f"{template} with {table}"):
        letters = fill(form, rows)
    page = page or default_page("\n".join(letter.text for letter in letters), output.name)
    labels = _labels(letters, name_by)

    def documents() -> Iterator["Document"]:
        with progress("Writing") as show, located(table):
            for done, document in enumerate(scribe.merge(letters, seed, page), 1):
                yield document
                show(done / len(letters))
                if done % 100 == 0 and not sys.stderr.isatty():
                    say(f"{done} of {len(letters)} notes")

    if separate:
        names = (labelled(Path(out).name, label, output) for label in labels)
        files = (
            file for note, name in zip(documents(), names, strict=True) for file in files_of(note, name, output, pen)
        )
        paths = save_all(Path(out).parent, files)
        out = str(paths[0]) + (f" to {paths[-1]}" if len(paths) > 1 else "")
    else:
        save(out, stream(documents(), output.name, pen))
    say(f"{len(letters)} {'note' if len(letters) == 1 else 'notes'}: {out}")
    scribe.report_borrowed()


def _labels(letters: list["Letter"], column: str | None) -> list[str]:
    """What tells the files apart: the note's number, and only the letters and digits of a cell."""
    from ownhand.layout.merge import column_key

    labels = [f"{number:0{len(str(len(letters)))}}" for number in range(1, len(letters) + 1)]
    if column is None:
        return labels
    key = column_key(column)
    if not any(key in letter.values for letter in letters):
        raise OwnhandError(f"--name-by: the table has no column {column!r}")
    words = (re.findall(r"\w+", letter.values.get(key, "")[:40]) for letter in letters)
    return ["-".join([label, *parts]) for label, parts in zip(labels, words, strict=True)]
