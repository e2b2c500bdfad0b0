"""What the kiosk keeps on disk: messages that the gateway has yet to acknowledge, and the open sheet."""

import secrets
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from ownhand.errors import OwnhandError
from ownhand.v1.capture_pb2 import Sheet
from ownhand.v1.enrolment_pb2 import LineEnd, StreamStrokesRequest
from ownhand.v1.ink_pb2 import Stroke

MESSAGE_BYTES, MESSAGE_STROKES = 256_000, 200
"""A message takes no more strokes once it has reached either."""

VERSION = 1
_SCHEMA = f"""
BEGIN;
CREATE TABLE outbox (number INTEGER PRIMARY KEY AUTOINCREMENT, enrolment TEXT, line TEXT, message BLOB NOT NULL);
CREATE INDEX line_ends ON outbox (enrolment) WHERE line IS NOT NULL;
CREATE TABLE sheet (id TEXT NOT NULL, enrolment TEXT NOT NULL, ticket TEXT NOT NULL, text TEXT NOT NULL);
CREATE TABLE sheet_strokes (number INTEGER PRIMARY KEY, stroke BLOB NOT NULL);
PRAGMA user_version = {VERSION};
COMMIT;
"""


class SpoolFullError(Exception):
    """The spool has reached its limit, or the disk has."""


class OpenSheet(NamedTuple):
    id: str
    enrolment: str
    ticket: str
    text: str


class Spool:
    """One SQLite file, for one process. A stroke is on disk when `add` returns.

    `waiting` counts the unacknowledged messages, and `size` their bytes.
    """

    def __init__(self, folder: Path, limit_bytes: int) -> None:
        self.limit = limit_bytes
        self._changed = threading.Condition()
        self._db = _connect(folder)
        row = self._db.execute("SELECT id, enrolment, ticket, text FROM sheet").fetchone()
        self.sheet = OpenSheet(*row) if row else None
        self.waiting, self.size = self._db.execute("SELECT count(*), total(length(message)) FROM outbox").fetchone()
        self._acknowledged = 0
        self._urgent = self._db.execute("SELECT coalesce(max(number), 0) FROM outbox").fetchone()[0]
        """Messages up to this number are sent without waiting for others to join them."""

    def close(self) -> None:
        with self._changed:
            self._db.close()

    def open_sheet(self, sheet: Sheet) -> None:
        """Go on with the open sheet if it is for the same person and prompt; else finish it and start anew."""
        if self.sheet and self.sheet[1:] == (sheet.enrolment, sheet.ticket, sheet.text):
            return
        self.finish_sheet()
        opened = OpenSheet(secrets.token_hex(12), sheet.enrolment, sheet.ticket, sheet.text)
        with self._transaction():
            self._db.execute("INSERT INTO sheet VALUES (?, ?, ?, ?)", opened)
        self.sheet = opened

    def strokes(self) -> dict[int, Stroke]:
        """The open sheet's, by number. They stay after they are acknowledged, for the eraser and the screen."""
        with self._changed:
            rows = self._db.execute("SELECT number, stroke FROM sheet_strokes ORDER BY number").fetchall()
        return {number: Stroke.FromString(data) for number, data in rows}

    def add(self, stroke: Stroke) -> int:
        """Put a stroke on the open sheet and in the outbox, and give its number."""
        with self._transaction():
            if self.size + stroke.ByteSize() > self.limit:
                raise SpoolFullError
            number = self._next_number()
            self._post(StreamStrokesRequest(number=number, strokes={number: stroke}))
            self._db.execute("INSERT INTO sheet_strokes VALUES (?, ?)", (number, stroke.SerializeToString()))
        return number

    def remove(self, numbers: Iterable[int]) -> None:
        with self._transaction():
            self._db.executemany("DELETE FROM sheet_strokes WHERE number = ?", [(number,) for number in numbers])

    def finish_sheet(self) -> None:
        """End the line, whatever the limit: its strokes are of no use without that."""
        if self.sheet is None:
            return
        with self._transaction():
            numbers = [number for (number,) in self._db.execute("SELECT number FROM sheet_strokes ORDER BY number")]
            number, end = self._next_number(), LineEnd(text=self.sheet.text, strokes=numbers)
            self._post(StreamStrokesRequest(number=number, line_end=end))
            self._db.execute("DELETE FROM sheet_strokes")
            self._db.execute("DELETE FROM sheet")
        self.sheet = None
        with self._changed:
            self._urgent = number
            self._changed.notify_all()

    def waiting_lines(self, enrolment: str) -> list[str]:
        query = "SELECT line FROM outbox WHERE enrolment = ? AND line IS NOT NULL ORDER BY number"
        with self._changed:
            return [line for (line,) in self._db.execute(query, (enrolment,))]

    def after(self, number: int, gather_seconds: float) -> StreamStrokesRequest | None:
        """The next strokes of one sheet after that number, and its line's end if that follows, as one message.

        It first lets strokes gather for so long, unless a line has ended.
        """
        query = "SELECT message FROM outbox WHERE number > ? ORDER BY number LIMIT ?"
        message, size = StreamStrokesRequest(), 0
        with self._changed:
            self._changed.wait_for(lambda: self._urgent > max(number, self._acknowledged), gather_seconds)
            with closing(self._db.execute(query, (number, MESSAGE_STROKES))) as rows:
                for (data,) in rows:
                    size += message.MergeFromString(data)
                    if message.HasField("line_end") or size >= MESSAGE_BYTES:
                        break
        return message if size else None

    def acknowledge(self, number: int) -> None:
        """Forget that message and all before it."""
        # Not synced: if a power cut undoes this, the messages are merely sent again.
        with self._transaction(synced=False):
            query = "SELECT count(*), total(length(message)) FROM outbox WHERE number <= ?"
            count, size = self._db.execute(query, (number,)).fetchone()
            self._db.execute("DELETE FROM outbox WHERE number <= ?", (number,))
            self.waiting, self.size = self.waiting - count, self.size - size
        self._acknowledged = number

    def wipe(self) -> None:
        """Take what has been deleted off the disk too: until now the write-ahead log holds a copy."""
        with self._transaction():
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _next_number(self) -> int:
        return self._db.execute("SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence").fetchone()[0]

    def _post(self, message: StreamStrokesRequest) -> None:
        assert self.sheet
        message.sheet, message.enrolment, message.ticket, _ = self.sheet
        data = message.SerializeToString()
        line = message.line_end.text if message.line_end.strokes else None
        self._db.execute("INSERT INTO outbox VALUES (?, ?, ?, ?)", (message.number, message.enrolment, line, data))
        self.waiting, self.size = self.waiting + 1, self.size + len(data)

    @contextmanager
    def _transaction(self, synced: bool = True) -> Iterator[None]:
        with self._changed:
            before = self.waiting, self.size
            try:
                self._db.execute(f"PRAGMA synchronous = {'FULL' if synced else 'NORMAL'}")
                with self._db:
                    yield
            except sqlite3.OperationalError as error:
                self.waiting, self.size = before
                if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                    raise SpoolFullError from error
                raise


def _connect(folder: Path) -> sqlite3.Connection:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / "spool.sqlite"
    path.touch(mode=0o600)
    db = sqlite3.connect(path, timeout=1, check_same_thread=False)
    try:
        # A write-ahead log costs one sync a stroke, where a journal costs four. Freed pages are zeroed.
        db.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;"
            "PRAGMA secure_delete = ON; BEGIN EXCLUSIVE; COMMIT;"
        )
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version == 0:
            db.executescript(_SCHEMA)
    except sqlite3.DatabaseError as error:
        db.close()
        busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        raise OwnhandError(f"{path}: {'another capture service is using it' if busy else error}") from None
    if version > VERSION:
        db.close()
        raise OwnhandError(f"{path}: a newer release of Ownhand wrote this spool; upgrade to send it")
    return db
