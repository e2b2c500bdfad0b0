"""Array types, and the one way that inner loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile with numba, cached on disk and free of the GIL so that threaded servers scale."""
    from ownhand.compiling import compiled  # late, so that the types above come without numba

    return cast(F, compiled(function))


def step(function: F) -> F:
    """A part of a kernel that makes and returns no array. It compiles in half the time; Python runs it as Python."""
    from numba.extending import register_jitable

    return cast(F, register_jitable(error_model="numpy", no_cfunc_wrapper=True, _nrt=False)(function))
