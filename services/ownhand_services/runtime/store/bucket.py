"""A store in S3, GCS or Azure. Credentials and endpoints come from each cloud's usual variables."""

from builtins import list as List
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from obstore.exceptions import AlreadyExistsError, BaseError
from obstore.store import from_url

from ownhand.errors import OwnhandError
from ownhand_services.runtime.store.base import R, Store, StoreError, T, checked


class BucketStore(Store):
    def __init__(self, url: str, **options: Any) -> None:
        retry: Any = {"max_retries": 3, "retry_timeout": timedelta(seconds=10)}
        try:
            self._bucket = from_url(url, retry_config=retry, **options)
        except (BaseError, ValueError) as error:
            raise OwnhandError(f"OWNHAND_STORE_URL: {_first_line(error)}") from None
        self._threads = ThreadPoolExecutor(16, "store")

    def get(self, path: str) -> bytes | None:
        with _failures(), suppress(FileNotFoundError):
            return bytes(self._bucket.get(checked(path)).bytes())
        return None

    def put(self, path: str, data: bytes) -> None:
        with _failures():
            self._bucket.put(checked(path), data, use_multipart=False)

    def create(self, path: str, data: bytes) -> bool:
        with _failures(), suppress(AlreadyExistsError):
            self._bucket.put(checked(path), data, mode="create", use_multipart=False)
            return True
        return False

    def delete(self, path: str) -> None:
        with _failures(), suppress(FileNotFoundError):
            self._bucket.delete(checked(path))

    def list(self, folder: str) -> List[str]:
        with _failures():
            chunks = self._bucket.list(checked(folder), chunk_size=1000)
            return sorted(entry["path"][len(folder) + 1 :] for chunk in chunks for entry in chunk)

    def folders(self, folder: str) -> List[str]:
        with _failures():
            prefixes = self._bucket.list_with_delimiter(checked(folder))["common_prefixes"]
        return sorted(prefix[len(folder) + 1 :] for prefix in prefixes)

    def delete_folder(self, folder: str) -> None:
        if paths := [f"{folder}/{name}" for name in self.list(folder)]:
            with _failures():
                self._bucket.delete(paths)

    def each(self, action: Callable[[T], R], items: Iterable[T]) -> List[R]:
        return List(self._threads.map(action, items))


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]


@contextmanager
def _failures() -> Iterator[None]:
    try:
        yield
    except (BaseError, OSError) as error:
        raise StoreError(_first_line(error)) from None
