"""A store in a folder. obstore's local store does not sync what it writes, so this is ours."""

import os
import secrets
import shutil
from builtins import list as List
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ownhand_services.runtime.store.base import Store, StoreError, checked

_ATTEMPTS = 20
"""A write and a deletion may fight over a folder; each tries again."""


class FolderStore(Store):
    def __init__(self, root: Path) -> None:
        self.root = root.absolute()
        with _failures():
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)

    def get(self, path: str) -> bytes | None:
        with _failures(), suppress(FileNotFoundError):
            return self._file(path).read_bytes()
        return None

    def put(self, path: str, data: bytes) -> None:
        self._write(path, data, os.replace)

    def create(self, path: str, data: bytes) -> bool:
        return self._write(path, data, os.link)

    def delete(self, path: str) -> None:
        file = self._file(path)
        with _failures():
            file.unlink(missing_ok=True)
            self._prune(file.parent)

    def list(self, folder: str) -> List[str]:
        top = str(self._file(folder))
        with _failures():
            walk = os.walk(top, onerror=_raise_unless_missing)
            paths = (f"{place}/{name}" for place, _, names in walk for name in names if name[0] != ".")
            return sorted(path[len(top) + 1 :] for path in paths)

    def folders(self, folder: str) -> List[str]:
        with _failures():
            return sorted(next(os.walk(self._file(folder), onerror=_raise_unless_missing), ("", [], []))[1])

    def delete_folder(self, folder: str) -> None:
        top = self._file(folder)
        with _failures():
            for _ in range(_ATTEMPTS):
                shutil.rmtree(top, ignore_errors=True)
                if not top.exists():
                    break
            else:
                shutil.rmtree(top)
            self._prune(top.parent)

    def _file(self, path: str) -> Path:
        return self.root / checked(path)

    def _write(self, path: str, data: bytes, place: Callable[[Path, Path], None]) -> bool:
        file = self._file(path)
        with _failures():
            for _ in range(_ATTEMPTS):
                with suppress(FileNotFoundError):
                    self._make(file.parent)
                    return _placed(file, data, place)
        raise StoreError(f"{file.parent} keeps vanishing")

    def _make(self, folder: Path) -> None:
        if not folder.is_dir():
            self._make(folder.parent)
            with suppress(FileExistsError):
                folder.mkdir(mode=0o700)
            _sync(folder.parent)

    def _prune(self, folder: Path) -> None:
        """Remove empty folders, whose names may hold a writer's id, and make the removal durable."""
        while folder != self.root:
            try:
                folder.rmdir()
            except FileNotFoundError:
                pass
            except OSError:
                break
            folder = folder.parent
        with suppress(FileNotFoundError):
            _sync(folder)


def _placed(file: Path, data: bytes, place: Callable[[Path, Path], None]) -> bool:
    # The draft lies beside its file, so that one left by a crash goes when the folder does.
    draft = file.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        place(draft, file)
        fresh = True
    except FileExistsError:
        fresh = False
    finally:
        draft.unlink(missing_ok=True)
    # Also when another caller won: ours may answer first, and its answer promises durability.
    _sync(file.parent)
    return fresh


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _raise_unless_missing(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError):
        raise error


@contextmanager
def _failures() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(f"{error.filename or 'the store'}: {error.strerror}") from None
