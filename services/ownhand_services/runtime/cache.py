"""A cache in memory that is bounded in size and age, and safe to share between threads."""

import threading
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from cachetools import TTLCache

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Cache(Generic[K, V]):
    def __init__(self, size: int, seconds: float, weigh: Callable[[V], int] | None = None, renew: bool = False) -> None:
        """`size` is in entries, or in the units of `weigh`. With `renew`, age counts from the last use."""
        self._entries: TTLCache[K, V] = TTLCache(size, seconds, getsizeof=weigh)
        self._renew = renew
        self._lock = threading.Lock()
        self._forgettings = 0

    @property
    def weight(self) -> float:
        with self._lock:
            return self._entries.currsize

    def get(self, key: K, load: Callable[[], V]) -> V:
        """The cached value, or else `load()`. An error is not cached."""
        with self._lock:
            value = self._entries.get(key)
            if value is not None:
                if self._renew:
                    self._entries[key] = value
                return value
            before = self._forgettings
        value = load()
        with self._lock:
            # What was loaded while something was being forgotten may be that very thing.
            if before == self._forgettings and self._entries.getsizeof(value) <= self._entries.maxsize:
                self._entries[key] = value
        return value

    def forget(self, unwanted: Callable[[K, V], bool]) -> None:
        with self._lock:
            self._forgettings += 1
            for key in list(self._entries):
                value = self._entries.get(key)
                if value is not None and unwanted(key, value):
                    self._entries.pop(key, None)

    def expire(self) -> None:
        """Free what has aged out, which otherwise stays in memory until the next write."""
        with self._lock:
            self._entries.expire()
