"""The bundled styles, and finding a style by name or path."""

from functools import cache
from pathlib import Path

from ownhand.bundle import model_path
from ownhand.errors import StyleError, located
from ownhand.style.model import Style

FOLDER, LISTING = "styles", "names.txt"


@cache
def _names() -> tuple[str, ...]:
    return tuple((model_path(FOLDER) / LISTING).read_text().split())


def builtin_names() -> list[str]:
    """The default first, then from print to full cursive."""
    return list(_names())


def builtin_style(name: str | None = None) -> Style:
    if name and name not in _names():
        raise StyleError(f"there is no built-in style {name[:80]!r}; there are {', '.join(_names())}")
    return _builtin(name or _names()[0])


@cache
def _builtin(name: str) -> Style:
    return load_style(model_path(FOLDER) / f"{name}.style")


def load_style(source: str | Path | None = None) -> Style:
    """A style file, or a built-in style by its name. Not for names from a network, which must not reach files."""
    if source is None or (isinstance(source, str) and source in _names()):
        return builtin_style(source)
    if not Path(source).exists():
        raise StyleError(f"{source}: no such style file or built-in style; `ownhand styles` lists those")
    with located(source):
        return Style.from_bytes(Path(source).read_bytes())
