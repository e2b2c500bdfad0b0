"""What Ownhand changes about numba: cached kernels load sooner, and a first compile says why it is slow."""

import logging
from collections.abc import Callable
from typing import Any

from numba import njit
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


def compiled(function: Callable[..., Any]) -> Any:
    dispatcher = njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    dispatcher._cache = _Cache(function)  # as `cache=True` does with numba's own class
    return dispatcher


class _Cache(FunctionCache):
    """numba imports its whole compiler, and scipy's BLAS, before it loads machine code that needs only its runtime.

    That is over a third of a short command's time. Code that hashes a string would need more; kernels have none.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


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
