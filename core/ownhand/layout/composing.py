"""Text to written pages."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ownhand.errors import LimitError
from ownhand.layout.document import Document
from ownhand.layout.page import Page
from ownhand.layout.typesetting import typeset

if TYPE_CHECKING:
    from ownhand.style import Style
    from ownhand.synthesis.controls import Controls

MAX_CHARACTERS = 500_000


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise LimitError(f"the text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}")


def compose(
    text: str,
    style: "Style | None" = None,
    seed: int = 0,
    controls: "Controls | None" = None,
    page: Page | None = None,
) -> Document:
    """Write `text` on as many pages as it needs. With no `page`, its lines stay whole on a sheet that fits them.

    A line feed ends a line, a form feed ends a page, and spaces at the start of a line indent it.
    """
    # Late, so that formats and clients can use `Page` and `Document` without loading the synthesis.
    from ownhand.style import builtin_style
    from ownhand.synthesis import borrowed, write
    from ownhand.synthesis.controls import Controls

    check_length(text)
    style, controls = style or builtin_style(), controls or Controls()
    line = write(text, style, seed, controls)
    document = typeset(line, controls.x_height, page, style.motion, seed, ragged=1 - controls.neatness)
    return replace(document, borrowed=borrowed(text, style))
