"""The formats that Ownhand reads, told apart by what a file holds, since their names vary."""

import re
from collections.abc import Iterator
from importlib import import_module
from os import PathLike
from pathlib import Path

from ownhand.errors import InkError, OwnhandError, located
from ownhand.formats.packing import ZIP, Archive, read_bounded, unpacked
from ownhand.ink import Ink

INPUTS = {
    "json": "inkjson",
    "inkml": "inkml",
    "xournal": "xournal",
    "remarkable": "remarkable",
    "unipen": "unipen",
    "evemu": "evemu",
}
"""Each format's module in this package, which has a `read(data)`."""

_SIGNS = (
    ("remarkable", rb"\AreMarkable \.lines"),
    ("json", rb"\A\s*[{\[]"),
    ("xournal", rb"<(xournal|MrWriter)[\s>]"),
    ("inkml", rb"\A\s*<"),
    ("evemu", rb"\A# EVEMU|^[NIE]: "),
    ("unipen", rb"^\.[A-Z_]{3}"),
    ("json", rb'^\{ ?"'),  # lines of JSON, of which the first is damaged
)
_HEAD_BYTES = 65_536


def read_inks(path: str | PathLike[str], format: str | None = None) -> Iterator[Ink | OwnhandError]:
    """Each ink in a file, as `parse` gives them, with the file's name in every error."""
    with located(path), Path(path).open("rb") as file:
        for item in parse(read_bounded(file), format, Path(path).parent):
            yield type(item)(f"{path}: {item}") if isinstance(item, OwnhandError) else item


def parse(
    data: bytes, format: str | None = None, folder: Path | None = None, max_unpacked: int | None = None
) -> Iterator[Ink | OwnhandError]:
    """Each ink in turn: a notebook has one a page. `format` is a name in `INPUTS`, or None to tell from `data`.

    A bad item comes as its error, so that a caller can go on; a file that is bad as a whole raises.
    No other file is opened unless `folder` says where a UNIPEN file's includes are.
    `max_unpacked` is a server's lower limit on the bytes that a compressed file may hold.
    """
    if format is not None and format not in INPUTS:
        raise OwnhandError(f"there is no input format {format[:40]!r}; choose from {', '.join(INPUTS)}")
    data = unpacked(data, max_unpacked)
    if not data or data.isspace():
        raise InkError("the file is empty")
    format = format or _recognised(data)
    read = import_module(f"ownhand.formats.{INPUTS[format]}").read
    return read(data, folder) if format == "unipen" else read(data)


def _recognised(data: bytes) -> str:
    if data.startswith(ZIP):
        return "xournal" if "content.xml" in Archive(data).names else "remarkable"
    # Without a byte-order mark and the zero bytes of UTF-16, which XML may be in.
    head = data[:_HEAD_BYTES].lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\0", b"")
    for format, sign in _SIGNS:
        if re.search(sign, head.replace(b"\r", b"\n"), re.MULTILINE):
            return format
    raise InkError("this is not ink JSON, InkML, Xournal++, reMarkable, UNIPEN or an evemu recording")
