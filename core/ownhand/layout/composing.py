"""Text to written pages."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ownhand import synthesis
from ownhand.layout.document import Document
from ownhand.layout.page import Page
from ownhand.layout.typesetting import typeset
from ownhand.synthesis import Controls

if TYPE_CHECKING:
    from ownhand.style import Style

OWN_MANNER = Controls()


def compose(
    text: str, style: "Style | None" = None, seed: int = 0, controls: Controls = OWN_MANNER, page: Page | None = None
) -> Document:
    """Write `text` on as many pages as it needs. With no `page`, its lines stay whole on a sheet that fits them.

    A line feed ends a line, a form feed ends a page, and spaces at the start of a line indent it.
    """
    from ownhand.style import builtin_style  # late, so that `Page` and `Document` load quickly

    style = style or builtin_style()
    line = synthesis.write(text, style, seed, controls)
    document = typeset(line, controls.x_height, page, style.motion, seed, ragged=1 - controls.neatness)
    return replace(document, borrowed=synthesis.borrowed(text, style))
