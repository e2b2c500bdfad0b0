"""Opening compressed files and XML from outside, within fixed limits."""

import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import IO, TYPE_CHECKING, TypeVar

from ownhand.errors import InkError, LimitError, OwnhandError, located
from ownhand.ink import Ink

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MAX_FILE_BYTES = 512 << 20
MAX_UNPACKED_BYTES = 64 << 20
MAX_XML_DEPTH = 100
MAX_XML_ELEMENTS = 500_000
ZIP = b"PK\x03\x04"

_DAMAGED = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError, RuntimeError)
T = TypeVar("T")


def read_bounded(file: IO[bytes] | io.BufferedIOBase, limit: int = MAX_FILE_BYTES, what: str = "the file is") -> bytes:
    chunks, size = [], 0
    while chunk := file.read(1 << 20):
        chunks.append(chunk)
        size += len(chunk)
        if size > limit:
            raise LimitError(f"{what} over the limit of {limit >> 20} MiB")
    return b"".join(chunks)


def unpacked(data: bytes, limit: int | None = None) -> bytes:
    """What is inside gzip or xz; anything else as it is. A `limit` of bytes also holds for all that a zip file has."""
    if limit is not None and data.startswith(ZIP) and Archive(data).size > limit:
        raise LimitError(f"unpacked, the file is over the limit of {limit >> 20} MiB")
    if not data.startswith((b"\x1f\x8b", b"\xfd7zXZ\0")):
        return data
    try:
        with gzip.open(io.BytesIO(data)) if data[0] == 0x1F else lzma.open(io.BytesIO(data)) as file:
            return read_bounded(file, limit or MAX_UNPACKED_BYTES, "unpacked, the file is")
    except _DAMAGED:
        raise InkError("the compressed file is damaged or cut off") from None


class Archive:
    """A zip file from which at most `MAX_UNPACKED_BYTES` can be read in all."""

    def __init__(self, data: bytes) -> None:
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except (*_DAMAGED, ValueError):
            raise InkError("the zip file is damaged or cut off") from None
        self.names = self._zip.namelist()
        self.size = sum(entry.file_size for entry in self._zip.infolist())
        self._spent = 0

    def read(self, name: str) -> bytes:
        if name not in self.names:
            raise InkError(f"the zip file has no {name}")
        entry = self._zip.getinfo(name)
        self._spent += entry.file_size
        if self._spent > MAX_UNPACKED_BYTES:
            raise LimitError(f"unpacked, the file is over the limit of {MAX_UNPACKED_BYTES >> 20} MiB")
        # zipfile bounds what it inflates at once only for these two methods.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InkError("the zip file is packed by a method other than deflate")
        try:
            with self._zip.open(entry) as file:
                return file.read(entry.file_size + 1)
        except (*_DAMAGED, ValueError):
            raise InkError("the zip file is damaged or encrypted") from None


def parse_xml(data: bytes) -> "Element":
    """The root element, with namespaces taken off the tags. No entity is expanded and nothing is fetched."""
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import ParseError, iterparse

    depth = count = 0
    try:
        for event, element in iterparse(io.BytesIO(data), ("start", "end")):
            if event == "end":
                depth -= 1
                continue
            element.tag = element.tag.rpartition("}")[2]
            depth, count = depth + 1, count + 1
            if depth > MAX_XML_DEPTH:
                raise LimitError(f"the XML is nested more than {MAX_XML_DEPTH} deep")
            if count > MAX_XML_ELEMENTS:
                raise LimitError(f"the XML has more than {MAX_XML_ELEMENTS:,} elements")
    except DefusedXmlException:
        raise InkError("the XML declares entities, which are not allowed") from None
    except OwnhandError:
        raise
    except (ParseError, LookupError, ValueError) as error:
        raise InkError(f"the XML is malformed or cut off: {error}") from None
    return element


def number(element: "Element", attribute: str) -> float:
    try:
        return float(element.get(attribute, 0))
    except ValueError:
        raise InkError(f"the {attribute} of a {element.tag} is not a number") from None


def each(kind: str, items: list[T], build: Callable[[T], Ink]) -> Iterator[Ink | OwnhandError]:
    """The ink of each item, or its error under the item's number."""
    for number, item in enumerate(items, 1):
        result: Ink | OwnhandError
        try:
            with located(f"{kind} {number}"):
                result = build(item)
        except OwnhandError as error:
            result = error
        yield result
