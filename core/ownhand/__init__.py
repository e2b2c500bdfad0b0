"""Learn a person's handwriting and write any text in it.

>>> import ownhand
>>> ink = ownhand.write("hello", seed=1)
>>> ink.text
'hello'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ownhand.errors import OwnhandError as OwnhandError
    from ownhand.ink import Ink as Ink

# Names load on first use, so that a client or `--help` never waits for numba.
_HOMES = {
    "Ink": "ink",
    "OwnhandError": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ownhand' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"ownhand.{_HOMES[name]}"), name)
    return value
