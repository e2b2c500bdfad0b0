"""`ownhand recognize`: the same inks, with their text set to what was read."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from ownhand.errors import OwnhandError, TextError, located
from ownhand_cli.batches import InkFile, SkipBad, each_ink, json_file
from ownhand_cli.remote import Remote, Server
from ownhand_cli.terminal import new_app, say

if TYPE_CHECKING:
    from ownhand.ink import Ink
    from ownhand.perception.results import Mode, Recognition

app = new_app()
_MOST_WARNINGS = 10


@app.command()
def recognize(
    file: InkFile,
    out: Annotated[
        str | None,
        Option(
            "--output", "-o", metavar="FILE", help="A .jsonl or .json file; - is stdout. Without it, print the text."
        ),
    ] = None,
    digits: Annotated[bool, Option("--digits", help="Read digits and numbers; ? is what is no digit.")] = False,
    character: Annotated[bool, Option("--character", help="Each ink is one character.")] = False,
    letters: Annotated[bool, Option("--letters", help="Spell by a letter trigram, favouring no word.")] = False,
    lexicon: Annotated[
        str | None, Option(metavar="FILE", help="Read only the words or phrases in this file, one a line.")
    ] = None,
    best: Annotated[int, Option(metavar="N", help="Also give up to N readings, with their boundaries.")] = 1,
    skip_bad: SkipBad = False,
    server: Server = None,
) -> None:
    """Read ink: English text unless an option says otherwise."""
    from ownhand.formats import inkjson
    from ownhand.perception.results import check_options
    from ownhand_cli.saving import chosen_output, save

    if digits + character + letters + (lexicon is not None) > 1:
        raise OwnhandError("choose one of --digits, --character, --letters and --lexicon")
    mode: Mode = "digits" if digits else "character" if character else "letters" if letters else "text"
    check_options(mode, lexicon is not None, best)
    format = "jsonl" if out in (None, "-") else chosen_output(str(out), None, file, lexicon).name
    if format not in ("json", "jsonl"):
        raise OwnhandError(f"{out}: the name must end in .jsonl or .json")
    results = _read_all(file, _reader(mode, lexicon, best, server), skip_bad)
    if out is None:
        save("-", (f"{read.text}\n".encode() for read in results))
    else:
        save(out, json_file((inkjson.dumps(read.ink, **_details(read, best)) for read in results), format))


def _reader(mode: "Mode", lexicon: str | None, best: int, server: str | None) -> Callable[["Ink"], "Recognition"]:
    from ownhand import perception
    from ownhand_cli.saving import read_text

    entries = None if lexicon is None else read_text(lexicon).split("\n")
    if entries is not None and not "".join(entries).strip():
        raise TextError(f"{lexicon}: the lexicon is empty")
    if server:
        return partial(Remote(server).client.reading.recognize, mode=mode, lexicon=entries, best=best)
    with located(lexicon):
        words = None if entries is None else perception.Lexicon(entries)
    return partial(perception.recognize, mode=mode, lexicon=words, best=best)


def _read_all(file: str, reader: Callable[["Ink"], "Recognition"], skip_bad: bool) -> Iterator["Recognition"]:
    from ownhand.perception.results import Recognition

    doubtful = 0
    for number, (ink, read) in enumerate(each_ink(file, reader, skip_bad), 1):
        if read is not None and read.problem and (doubtful := doubtful + 1) <= _MOST_WARNINGS:
            say(f"{file}: ink {number}: {read.problem}")
        yield read or Recognition.of(ink, [], problem="the ink is empty")
    if doubtful > _MOST_WARNINGS:
        say(f"{file}: and {doubtful - _MOST_WARNINGS} more inks with a problem")


def _details(read: "Recognition", best: int) -> dict[str, Any]:
    details: dict[str, Any] = {"confidence": round(read.confidence, 6)}
    if read.problem:
        details["problem"] = read.problem
    if read.digits:
        details["digits"] = [{"position": at, "probabilities": p.astype(float).round(6)} for at, p in read.digits]
    if best > 1:
        details["readings"] = [reading._asdict() for reading in read.readings]
    return details
