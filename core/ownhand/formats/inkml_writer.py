"""Writing InkML: a trace group for each ink, with its text as the truth annotation."""

from collections.abc import Iterable, Iterator

import numpy as np

from ownhand.ink import Ink
from ownhand.layout.document import Sheet
from ownhand.render.pen import Pen
from ownhand.render.text import numbers, xml_text

_CHANNELS = {
    "x": '<channel name="X" type="decimal" units="mm"/>',
    "y": '<channel name="Y" type="decimal" units="mm"/>',
    "t": '<channel name="T" type="decimal" units="ms"/>',
    "p": '<channel name="F" type="decimal" min="0" max="1"/>',
}


def write(sheets: Iterable[Sheet], pen: Pen) -> Iterator[bytes]:
    yield b'<?xml version="1.0" encoding="UTF-8"?>\n<ink xmlns="http://www.w3.org/2003/InkML">\n'
    defined: set[str] = set()
    for sheet in sheets:
        traces = list(_traces(sheet.ink))
        definitions = [] if defined else [_brush(pen, sheet.x_height)]
        for context in sorted({context for context, _ in traces} - defined):
            channels = "".join(_CHANNELS[name] for name in context)
            definitions.append(f'<context xml:id="{context}"><traceFormat>{channels}</traceFormat></context>\n')
            defined.add(context)
        defined.add("pen")
        head = f"<definitions>\n{''.join(definitions)}</definitions>\n" if definitions else ""
        head += f'<traceGroup brushRef="#pen">\n<annotation type="truth">{xml_text(sheet.ink.text)}</annotation>\n'
        body = (b'<trace contextRef="#%b">%b</trace>\n' % (context.encode(), points) for context, points in traces)
        yield b"".join([head.encode(), *body, b"</traceGroup>\n"])
    yield b"</ink>\n"


def _brush(pen: Pen, x_height: float) -> str:
    return (
        f'<brush xml:id="pen"><brushProperty name="width" value="{pen.width_for(x_height)}" units="mm"/>'
        f'<brushProperty name="color" value="{pen.color}"/></brush>\n'
    )


def _traces(ink: Ink) -> Iterator[tuple[str, bytes]]:
    """Each stroke's channels, as letters, and its points."""
    extra = {name: column for name, column in (("t", ink.t), ("p", ink.p)) if column is not None}
    # Finer values would be written with an exponent, which some readers do not take.
    rows = np.column_stack([ink.xy, *extra.values()]).round(4)
    names = np.array(["x", "y", *extra])
    for span in ink.spans:
        present = ~np.isnan(rows[span.start])
        points = numbers(np.ascontiguousarray(rows[span][:, present]))[2:-2]
        yield "".join(names[present]), points.replace(b",", b" ").replace(b"] [", b",")
