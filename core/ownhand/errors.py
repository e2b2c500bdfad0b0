"""What Ownhand raises for bad input. Each message is one line that names the cause."""

from collections.abc import Iterator
from contextlib import contextmanager


class OwnhandError(ValueError):
    """Input that Ownhand cannot use. Anything else that escapes the library is a bug."""


class InkError(OwnhandError):
    """Ink, or a file of it, that is malformed or unusable."""


class StyleError(OwnhandError):
    """A style or model that is unknown, damaged or from a newer release."""


class TextError(OwnhandError):
    """Text that cannot be written, or cannot be a transcript."""


class LimitError(OwnhandError):
    """Input past a stated limit of size or nesting."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` (a file, a line, a stroke) before the message of any error raised inside."""
    try:
        yield
    except OwnhandError as error:
        error.args = (f"{place}: {error}",)
        raise
