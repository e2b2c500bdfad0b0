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
    from numba import njit

    return cast(F, njit(cache=True, nogil=True, error_model="numpy")(function))
