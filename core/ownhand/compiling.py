"""What Ownhand changes about numba: cached kernels load sooner and never go stale, and a compile says so."""

import hashlib
import logging
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType
from typing import Any

import numpy as np
from numba import njit
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


def compiled(function: Callable[..., Any]) -> Any:
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher: Any = njit(**options)(function)
    dispatcher._cache = _Cache(function)  # as `cache=True` does with numba's own class
    return dispatcher


class _Cache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """numba would first import its whole compiler and scipy's BLAS, which is half of a short command's time.

        Machine code needs only the runtime, unless it hashes strings, which no kernel does.
        """
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        """numba watches only a kernel's own file, so after an update it would run old steps from other files."""
        digest = hashlib.sha256(repr(list(_ingredients(self._py_func, {}, set()))).encode()).hexdigest()
        return (*super()._index_key(sig, codegen), digest)


def _ingredients(value: Any, names: dict[str, Any], seen: set[object]) -> Iterator[object]:
    """All that is compiled in with `value`: its code, and the steps, constants and named tuples that it uses."""
    value = getattr(value, "py_func", value)
    parts: list[Any] = []
    if isinstance(value, FunctionType) and value not in seen:
        seen.add(value)
        names, parts = value.__globals__, [value.__code__, value.__defaults__, *value.__annotations__.values()]
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names
        parts = [*value.co_consts, *map(names.get, value.co_names)]
    elif isinstance(value, tuple):
        parts = list(value)
    elif isinstance(value, type):
        yield getattr(value, "_fields", None)
    elif isinstance(value, np.ndarray):
        # Without the last bits, which differ between the processor that built an image and the one that runs it.
        yield (value.astype(np.float32) if value.dtype == np.float64 else value).tobytes()
    elif isinstance(value, int | float | complex | str | np.generic):
        yield value
    for part in parts:
        yield from _ingredients(part, names, seen)


class _Notice(event.Listener):
    """With no logging set up, a warning goes to standard error."""

    given = False

    def on_start(self, started: event.Event) -> None:
        if not self.given and started.data["dispatcher"].py_func.__module__.startswith("ownhand."):
            self.given = True
            logging.getLogger("ownhand").warning("Compiling for this machine. Later runs will not wait for this.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Notice())
