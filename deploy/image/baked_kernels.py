"""Lets numba read the kernels that were compiled into the image, where nothing can be written.

numba passes over a cache that it cannot write to. NUMBA_CACHE_LOCATOR_CLASSES names `Locator`, which does not.
"""

import logging

from numba.core import caching

log = logging.getLogger("ownhand.kernels")


class Locator(caching.InTreeCacheLocator):
    def ensure_cache_path(self) -> None:
        """It is only read."""


def _keep_in_memory(cache: caching.Cache, signature: object, _: object) -> None:
    """A kernel that the image lacks slows one call, and must not fail it."""
    log.warning("compiled %s%s, which is not in the image", cache._py_func.__qualname__, signature)


caching.Cache.save_overload = _keep_in_memory
