"""`ownhand generate`: a data set of labelled digits, or a sheet of them to look at."""

import string
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, cast

from typer import Option

from ownhand.errors import LimitError
from ownhand_cli.batches import json_file
from ownhand_cli.options import Format, Out, Seed
from ownhand_cli.remote import Remote, Server
from ownhand_cli.terminal import new_app, progress

if TYPE_CHECKING:
    from ownhand.ink import Ink
    from ownhand.perception.outline import Curve

app = new_app()
_MOST_ON_A_SHEET = 2_000
_ACROSS, _CELL = 20, 12.0
"""Digits in a row of a sheet, and the millimetres that each has."""


@app.command()
def generate(
    out: Out,
    count: Annotated[int, Option("--count", "-n", metavar="N", min=1, help="How many digits in all.")] = 100,
    digits: Annotated[str, Option(metavar="DIGITS", help="The digits to take in turn.")] = string.digits,
    seed: Seed = 0,
    curve: Annotated[str, Option(metavar="NAME", help="bspline or bezier.")] = "bspline",
    format: Format = None,
    server: Server = None,
) -> None:
    """Write labelled, varied digits. JSONL, JSON and InkML keep them apart; other formats show them on one sheet."""
    from ownhand.formats import inkjson, stream
    from ownhand_cli.saving import chosen_output, save

    output = chosen_output(out, format or ("jsonl" if out == "-" else None))
    if not output.keeps_coordinates and count > _MOST_ON_A_SHEET:
        raise LimitError(f"a sheet holds up to {_MOST_ON_A_SHEET:,} digits; write more as JSONL")
    made = _made(count, seed, digits, curve, server)
    if output.name in ("json", "jsonl"):
        save(out, json_file((inkjson.dumps(ink, **details) for ink, details in made), output.name))
    else:
        inks = (ink for ink, _ in made)
        save(out, stream(inks if output.keeps_coordinates else [_sheet(list(inks))], output.name))


def _made(count: int, seed: int, digits: str, curve: str, server: str | None) -> Iterator[tuple["Ink", dict[str, Any]]]:
    from ownhand import perception

    if server:
        made = Remote(server).client.reading.generate_digits(min(count, 2**31 - 1), seed, digits, curve)
    else:
        made = (
            (one.ink, one.details()) for one in perception.generate_digits(count, seed, digits, cast("Curve", curve))
        )
    with progress("Generating") as show:
        for done, one in enumerate(made):
            if done % 100 == 0:
                show(done / count)
            yield one


def _sheet(inks: list["Ink"]) -> "Ink":
    import numpy as np

    paths = [
        path + _CELL * np.array([i % _ACROSS, i // _ACROSS]) - [ink.xy[:, 0].max() / 2, 0]
        for i, ink in enumerate(inks)
        for path in ink.paths
    ]
    bounds, text = np.cumsum([0, *map(len, paths)]), "".join(ink.text for ink in inks)
    return replace(inks[0], xy=np.concatenate(paths), bounds=bounds, text=text, t=None, p=None, char=None)
