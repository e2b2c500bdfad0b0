"""Where the writing commands read their text and put their files."""

import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from ownhand.errors import OwnhandError, located
from ownhand.files import decode_text, replacing
from ownhand.formats import Output, encode, output_for
from ownhand.formats.packing import read_bounded
from ownhand.layout import Document
from ownhand.render import Pen
from ownhand_cli.checks import check_target

PICTURES = ("image/png", "image/svg+xml")


def read_text(name: str) -> str:
    """A text file, or standard input for "-"."""
    if name == "-":
        with located("standard input"):
            return decode_text(read_bounded(sys.stdin.buffer))
    with located(name), Path(name).open("rb") as file:
        return decode_text(read_bounded(file))


def chosen_output(out: str, format: str | None, *inputs: str | None) -> Output:
    """The format to write, after the checks that should come before any work."""
    if out == "-":
        if format is None:
            raise OwnhandError("say which --format to write to standard output")
        return output_for(None, format)
    check_target(out, *inputs)
    return output_for(Path(out), format)


def save(out: str, chunks: Iterable[bytes]) -> None:
    path = Path(out)
    if out != "-" and (path.is_file() or not path.exists()):
        with replacing(path.resolve()) as file:  # through a link, not in its place
            file.writelines(chunks)
        return
    # A pipe or a device cannot be replaced. It gets nothing until the whole is ready, so a failure sends nothing.
    with tempfile.SpooledTemporaryFile(1 << 24) as whole:
        for chunk in chunks:
            whole.write(chunk)
        whole.seek(0)
        with nullcontext(sys.stdout.buffer) if out == "-" else path.open("wb") as sink:
            shutil.copyfileobj(whole, sink)


def labelled(name: str, label: str, output: Output) -> str:
    """The file name with a label before its extension: note.ink.svg becomes note-2.ink.svg."""
    size = len(output.extension) if name.lower().endswith(output.extension) else len(Path(name).suffix)
    return f"{name[: len(name) - size]}-{label}{name[len(name) - size :]}"


def files_of(document: Document, name: str, output: Output, pen: Pen) -> Iterator[tuple[str, bytes]]:
    """The names and contents of a document's files: one, or one a page if the format is a picture."""
    count = len(document.pages)
    if count == 1 or output.media_type not in PICTURES:
        yield name, encode(document, output.name, pen)
        return
    for number, page in enumerate(document.pages, 1):
        label = f"{number:0{len(str(count))}}"
        yield labelled(name, label, output), encode(replace(document, pages=(page,)), output.name, pen)


def save_all(folder: Path, files: Iterable[tuple[str, bytes]]) -> list[Path]:
    """Write the files into the folder, all of them or, after an error, none."""
    with tempfile.TemporaryDirectory(prefix=".ownhand-", suffix=".part", dir=folder) as drafts:
        names = []
        for name, content in files:
            if (folder / name).is_dir():
                raise OwnhandError(f"{folder / name}: this is a folder")
            with replacing(Path(drafts, name)) as file:
                file.write(content)
            names.append(name)
        return [Path(drafts, name).replace(folder / name) for name in names]
