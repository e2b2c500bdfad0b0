"""What every store offers, and the versioned records that are kept in it."""

import re
from abc import ABC, abstractmethod
from builtins import list as List
from collections.abc import Callable, Iterable
from typing import TypeVar

from google.protobuf.message import DecodeError, Message

M = TypeVar("M", bound=Message)
T = TypeVar("T")
R = TypeVar("R")

_PATH = re.compile(r"[a-z0-9][a-z0-9._-]*(/[a-z0-9][a-z0-9._-]*)*")
_MAGIC = b"OHR"
_VERSION = 1


class StoreError(OSError):
    """The store cannot be reached or written, or holds something that cannot be read."""


class Store(ABC):
    """Objects by path. A write is whole or absent, and durable once it returns."""

    @abstractmethod
    def get(self, path: str) -> bytes | None: ...

    @abstractmethod
    def put(self, path: str, data: bytes) -> None: ...

    @abstractmethod
    def create(self, path: str, data: bytes) -> bool:
        """Write unless it exists. Of any number of callers, exactly one gets True."""

    @abstractmethod
    def delete(self, path: str) -> None:
        """It need not exist."""

    @abstractmethod
    def list(self, folder: str) -> List[str]:
        """The objects in a folder at any depth, by their paths within it, sorted."""

    @abstractmethod
    def folders(self, folder: str) -> List[str]:
        """The names of the folders directly within a folder, sorted."""

    @abstractmethod
    def delete_folder(self, folder: str) -> None: ...

    def each(self, action: Callable[[T], R], items: Iterable[T]) -> List[R]:
        """`action` on every item, several at a time where waiting is most of the cost."""
        return [action(item) for item in items]

    def read(self, path: str, kind: type[M]) -> M | None:
        """The record that `packed` made."""
        data = self.get(path)
        if data is None:
            return None
        if data[:3] == _MAGIC and data[3:4] > bytes([_VERSION]):
            raise StoreError(f"{path} was written by a newer release of Ownhand")
        try:
            if data[:4] == _MAGIC + bytes([_VERSION]):
                return kind.FromString(data[4:])
        except DecodeError:
            pass
        raise StoreError(f"{path} is damaged")


def packed(record: Message) -> bytes:
    return _MAGIC + bytes([_VERSION]) + record.SerializeToString(deterministic=True)


def checked(path: str) -> str:
    """Ids are checked where they arrive; this catches a servicer that forgot."""
    if not _PATH.fullmatch(path):
        raise RuntimeError("not a path in the store")
    return path
