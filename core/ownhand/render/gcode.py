"""G-code for pen plotters: absolute millimetres from the sheet's bottom left corner, y up."""

from collections.abc import Iterable, Iterator

import numpy as np

from ownhand.layout.document import Sheet
from ownhand.render.pen import Pen
from ownhand.render.text import numbers


def write(sheets: Iterable[Sheet], pen: Pen) -> Iterator[bytes]:
    """The text is left out, even as a comment: nothing that a user typed reaches the machine but their own codes."""
    up, down = (lines.strip().encode() + b"\n" for lines in (pen.pen_up, pen.pen_down))
    yield b"G21\nG90\n" + up
    for number, sheet in enumerate(sheets):
        if number:
            yield b"M0 (change the paper)\n"
        xy = (sheet.ink.xy * np.array([1, -1]) + np.array([0, sheet.height])).round(3)
        moves = []
        for span in sheet.ink.spans:
            start, *rest = numbers(xy[span])[2:-2].replace(b"],[", b"\n").replace(b",", b" Y").split(b"\n")
            # The feed is given for each stroke, because the pen-down code may have changed it.
            first = b"G1 X%b F%.0f" % (rest[0] if rest else start, pen.feed)
            moves += [b"G0 X%b\n" % start, down, b"\nG1 X".join([first, *rest[1:]]), b"\n", up]
        yield b"".join(moves) + b"G0 X0 Y0\n"
    yield b"M2\n"
