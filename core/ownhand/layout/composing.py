"""Text to written pages."""

import re
from dataclasses import replace
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from ownhand import synthesis
from ownhand.ink import Ink
from ownhand.layout.breaking import LINE_END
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
    line = _written(text, style, seed, controls)
    document = typeset(line, controls.x_height, page, style.motion, seed, ragged=1 - controls.neatness)
    return replace(document, borrowed=synthesis.borrowed(text, style))


def _written(text: str, style: "Style", seed: int, controls: Controls) -> Ink:
    """The text as one long line. White space round line ends is left out, so that it has no say in the ink's chance."""
    kept = np.ones(len(text), bool)
    for gap in re.finditer(r"\s{2,}|\s\Z", text) if len(text) <= synthesis.MAX_TEXT else ():
        if gap.end() == len(text):
            kept[gap.start() :] = False
        elif LINE_END.search(gap[0]):
            kept[gap.start() + 1 : gap.end()] = False
    if kept.all():
        return synthesis.write(text, style, seed, controls)
    line = synthesis.write("".join(compress(text, kept.tolist())), style, seed, controls)
    assert line.char is not None
    places = np.append(np.flatnonzero(kept), -1).astype(np.int32)  # the last is for points of no character
    return replace(line, text=text, char=places[line.char])
