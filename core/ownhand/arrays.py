"""Array types, and the one way that inner loops are compiled."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile with numba, cached on disk and free of the GIL so that threaded servers scale."""
    from numba import njit

    _explain_first_compile()
    return cast(F, njit(cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function))


def step(function: F) -> F:
    """A part of a kernel that makes and returns no array. It compiles in half the time; Python runs it as Python."""
    from numba.extending import register_jitable

    return cast(F, register_jitable(error_model="numpy", no_cfunc_wrapper=True, _nrt=False)(function))


@cache
def _explain_first_compile() -> None:
    """Say once why a call is about to take seconds. With no logging set up, a warning goes to standard error."""
    import logging

    from numba.core import event

    class Notice(event.Listener):
        given = False

        def on_start(self, started: event.Event) -> None:
            if not self.given and started.data["dispatcher"].py_func.__module__.startswith("ownhand."):
                self.given = True
                logging.getLogger("ownhand").warning("Compiling for this machine. Later runs will not wait for this.")

        def on_end(self, ended: event.Event) -> None:
            pass

    event.register("numba:compile", Notice())
