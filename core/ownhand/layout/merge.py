"""Mail merge: a template and a table give one note a row."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from ownhand.errors import LimitError, TextError, located
from ownhand.layout.composing import OWN_MANNER, compose
from ownhand.layout.document import Document
from ownhand.layout.page import Page
from ownhand.synthesis import MAX_TEXT, Controls, item_seed

if TYPE_CHECKING:
    from ownhand.style import Style

MAX_ROWS = 100_000
MAX_TOTAL_CHARACTERS = 100_000_000
HEADER_WITHIN = 20
"""Rows in which the header is looked for, past any title above it."""
DELIMITERS = ",;\t|"
FAILED_FORMULAS = ("#N/A", "#REF!", "#NAME?", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#ERROR!")

_FIELD = re.compile(r"\\([{}])|\{\{([^{}\n]*)\}\}|\{([^{}\n]*)\}|[{}]")


class Letter(NamedTuple):
    row: int
    """As a spreadsheet numbers it."""
    text: str
    values: dict[str, str]
    """The row's cells, by `column_key` of their headings."""


class _Field(NamedTuple):
    name: str
    fallback: str | None


def column_key(heading: str) -> str:
    """Headings match whatever their case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFC", heading).casefold().replace("_", " ").split())


def fill(template: str, table: str) -> list[Letter]:
    """The text for every row of a CSV table, or an error for the first row that cannot give one.

    `{name}` or `{{name}}` stands for the cell under that heading, which must not be empty unless the
    field gives a fallback, as `{name|friend}`. A line that holds only empty fields is left out.

    >>> [letter.text for letter in fill("Dear {name|friend},", "Name;Town\\nAda;London\\n;Paris")]
    ['Dear Ada,', 'Dear friend,']
    """
    if len(template) > MAX_TEXT:
        raise LimitError(f"the template has more than {MAX_TEXT:,} characters")
    lines = [_parsed(line) for line in template.removeprefix("\ufeff").split("\n")]
    names = list(dict.fromkeys(part.name for line in lines for part in line if isinstance(part, _Field)))
    letters: list[Letter] = []
    total = 0
    for row, values in _rows(table.removeprefix("\ufeff"), names):
        with located(f"row {row}"):
            letters.append(Letter(row, _filled(lines, values), values))
        total += max(len(letters[-1].text), len(template))
        if len(letters) > MAX_ROWS or total > MAX_TOTAL_CHARACTERS:
            raise LimitError(f"a merge may have {MAX_ROWS:,} rows and {MAX_TOTAL_CHARACTERS:,} characters in all")
    if not letters:
        raise TextError("the table has no rows below its header")
    return letters


def merge(
    letters: Sequence[Letter],
    style: "Style | None" = None,
    seed: int = 0,
    controls: Controls = OWN_MANNER,
    page: Page | None = None,
) -> Iterator[Document]:
    """Each letter written afresh, one at a time. Characters that cannot be written stop it before the first."""
    seen: set[str] = set()
    for letter in letters:
        if new := set(letter.text) - seen:
            seen |= new
            with located(f"row {letter.row}"):
                compose(letter.text, style, seed, controls)
    for index, letter in enumerate(letters):
        with located(f"row {letter.row}"):
            document = compose(letter.text, style, item_seed(seed, index), controls, page)
        yield document


def _parsed(line: str) -> list[str | _Field]:
    parts: list[str | _Field] = []
    done = 0
    for match in _FIELD.finditer(line):
        inside = match[2] or match[3] or ""
        name, bar, fallback = inside.partition("|")
        if not match[1] and not name.strip():
            raise TextError("the template has a brace that is not part of a {field}; write \\{ or \\} for a plain one")
        parts += [line[done : match.start()], match[1] or _Field(column_key(name), fallback.strip() if bar else None)]
        done = match.end()
    return [*parts, line[done:]]


def _filled(lines: list[list[str | _Field]], values: dict[str, str]) -> str:
    written, size = [], 0
    for line in lines:
        pieces = [part if isinstance(part, str) else _value(part, values) for part in line]
        size += sum(map(len, pieces))
        if size > MAX_TEXT:
            raise LimitError(f"the note has more than {MAX_TEXT:,} characters")
        if len(line) == 1 or "".join(pieces).strip():
            written.append("".join(pieces))
    text = "\n".join(written)
    if not text.strip():
        raise TextError("there is no text to write")
    return text


def _value(field: _Field, values: dict[str, str]) -> str:
    value = values.get(field.name) or field.fallback
    if value is None:
        raise TextError(f"{field.name!r} is empty; fill it in, or give a fallback as {{{field.name}|...}}")
    if value in FAILED_FORMULAS:
        raise TextError(f"{field.name!r} is {value}, which is a spreadsheet's error; correct the cell")
    return value


def _rows(table: str, names: list[str]) -> Iterator[tuple[int, dict[str, str]]]:
    delimiter, header_row, headings = _header(table, names)
    for name in names:
        if headings.count(name) > 1:
            raise TextError(f"the table has two columns named {name!r}")
    row = header_row
    try:
        for row, cells in enumerate(islice(_reader(table, delimiter), header_row, None), header_row + 1):
            cells = [cell.strip() for cell in cells]
            if any(cells[len(headings) :]):
                raise TextError(
                    f"row {row}: it has more cells than the header; put a cell with {delimiter!r} in quotes"
                )
            if any(cells):
                yield row, dict(zip(headings, cells, strict=False))
    except csv.Error as error:
        raise TextError(f"row {row + 1}: the CSV is malformed or cut off: {error}") from None


def _reader(table: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(table, newline=None), delimiter=delimiter, skipinitialspace=True, strict=True)


def _header(table: str, names: list[str]) -> tuple[str, int, list[str]]:
    """The delimiter and the row that give every field of the template a heading, and those headings."""
    candidates = []
    for delimiter in DELIMITERS:
        rows = _reader(table, delimiter)
        try:
            for row, cells in enumerate(islice(rows, HEADER_WITHIN), 1):
                headings = [column_key(cell) for cell in cells]
                if any(headings) and not cells[0].startswith("sep="):
                    candidates.append((delimiter, row, headings))
        except csv.Error:
            continue
    if not candidates:
        raise TextError("the table is empty, or is not CSV")

    def merit(candidate: tuple[str, int, list[str]]) -> tuple[int, int, int, bool]:
        delimiter, row, headings = candidate
        # With one column, the right delimiter is one that its cells do not hold.
        return len(set(names) & set(headings)), -row, len(headings), delimiter not in table

    best = max(candidates, key=merit)
    if missing := [name for name in names if name not in best[2]]:
        wanted, found = (", ".join(repr(name[:40]) for name in group[:20] if name) for group in (missing, best[2]))
        raise TextError(f"the table has no column {wanted}; its headings are {found}")
    return best
