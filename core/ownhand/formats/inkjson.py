"""Ink JSON: one object, a list of them, or one a line."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import orjson

from ownhand.errors import InkError, OwnhandError, located
from ownhand.files import decode_text
from ownhand.ink import Ink, Stroke
from ownhand.layout.document import USUAL_X_HEIGHT, on_paper


def read(data: bytes) -> Iterator[Ink | OwnhandError]:
    """Each ink in turn. A bad one comes as its error, so that a caller can go on to the next."""
    text = decode_text(data)
    try:
        whole = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        # Not `splitlines`, which also breaks at characters that a JSON string may hold.
        lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
        if lines and (lines[0][1] == "{" or lines[0][1].startswith("[")):
            raise InkError(f"line {error.lineno}: {_syntax_fault(error)}") from None
        yield from (_item(f"line {number}", line, parse=True) for number, line in lines)
    else:
        items = whole if isinstance(whole, list) else [whole]
        yield from (_item(f"item {number}", item, parse=False) for number, item in enumerate(items, 1))


def from_object(item: Any) -> Ink:
    """An ink from parsed JSON. Unknown keys are ignored."""
    if not isinstance(item, dict):
        raise InkError('an ink must be an object with "strokes"')
    text, strokes = item.get("text"), item.get("strokes")
    if not isinstance(text, str | None):
        raise InkError('"text" must be a string')
    if not isinstance(strokes, list) or not all(isinstance(stroke, dict) for stroke in strokes):
        raise InkError('"strokes" must be a list of objects')
    for number, stroke in enumerate(strokes, 1):
        if stroke and "x" not in stroke and "y" not in stroke:
            raise InkError(f'stroke {number}: it has no "x" and "y"')
    if not text:  # someone has blanked the label, so `char` has nothing to point into
        strokes = [s | {"char": [-1] * len(s["char"])} if isinstance(s.get("char"), list) else s for s in strokes]
    ink = Ink.from_strokes((Stroke(*map(stroke.get, Stroke._fields)) for stroke in strokes), text or "")
    if not isinstance(page := item.get("page"), dict):
        return ink
    return on_paper(ink, page.get("width"), page.get("height"), page.get("x_height", USUAL_X_HEIGHT))


def to_object(ink: Ink) -> dict[str, Any]:
    """The ink's JSON form, with numpy arrays for lists."""
    x, y = np.ascontiguousarray(ink.xy.T)
    spans = ink.spans
    strokes = [{"x": x[span], "y": y[span]} for span in spans]
    for name, values in (("t", ink.t), ("p", ink.p), ("char", ink.char)):
        if values is not None:
            column = np.ascontiguousarray(values)
            for stroke, span, absent in zip(strokes, spans, np.isnan(column[ink.bounds[:-1]]).tolist(), strict=True):
                if not absent:
                    stroke[name] = column[span]
    return {"text": ink.text, "strokes": strokes}


def dumps(ink: Ink, **extra: Any) -> bytes:
    """One line of JSON, with no line end. `extra` adds keys."""
    return orjson.dumps(to_object(ink) | extra, option=orjson.OPT_SERIALIZE_NUMPY)


def _item(place: str, item: Any, parse: bool) -> Ink | OwnhandError:
    try:
        with located(place):
            try:
                return from_object(orjson.loads(item) if parse else item)
            except orjson.JSONDecodeError as error:
                raise InkError(_syntax_fault(error)) from None
    except OwnhandError as error:
        return error


def _syntax_fault(error: orjson.JSONDecodeError) -> str:
    for word in ("NaN", "Infinity"):
        if word in error.doc[max(error.pos - 1, 0) : error.pos + 9]:
            return f"{word} at column {error.colno} is not a number"
    return f"not JSON: {error.msg} at column {error.colno}"
