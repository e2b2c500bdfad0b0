"""`Ink` to and from its protobuf message, by whole buffers: a line has thousands of numbers."""

from itertools import pairwise

import numpy as np

from ownhand.arrays import Ints
from ownhand.errors import LimitError
from ownhand.ink import Ink, Stroke
from ownhand.v1 import ink_pb2

MAX_STROKES = 50_000
"""In one message. An empty stroke costs two bytes to send and far more to check."""

# Wire tags of length-delimited fields: (field number << 3) | 2.
_STROKE = b"\x12"
_X, _Y, _T, _P, _CHAR = b"\x0a", b"\x12", b"\x1a", b"\x22", b"\x2a"


def to_message(ink: Ink) -> ink_pb2.Ink:
    """A packed list of doubles is their bytes, so each column is cut from one buffer."""
    edges = ink.bounds.tolist()
    columns = [(_X, ink.xy[:, 0]), (_Y, ink.xy[:, 1]), (_T, ink.t), (_P, ink.p)]
    strokes: list[list[bytes]] = [[] for _ in range(ink.stroke_count)]
    sizes = [_varint(8 * (end - start)) for start, end in pairwise(edges)]
    for tag, column in columns:
        if column is not None:
            data = column.astype("<f8", copy=False).tobytes()
            absent = np.isnan(column[ink.bounds[:-1]]).tolist()
            for parts, size, start, end, skip in zip(strokes, sizes, edges, edges[1:], absent, strict=False):
                if not skip:
                    parts += (tag, size, data[8 * start : 8 * end])
    if ink.char is not None:
        data, offsets = _zigzag_varints(ink.char)
        for parts, (start, end) in zip(strokes, pairwise(offsets[ink.bounds].tolist()), strict=True):
            parts += (_CHAR, _varint(end - start), data[start:end])
    bodies = map(b"".join, strokes)
    message = ink_pb2.Ink.FromString(b"".join(_STROKE + _varint(len(body)) + body for body in bodies))
    message.text = ink.text
    return message


def from_message(message: ink_pb2.Ink) -> Ink:
    """Checked as ink from a file is. Raises `InkError` or `LimitError`."""
    if len(message.strokes) > MAX_STROKES:
        raise LimitError(f"the ink has more than {MAX_STROKES:,} strokes")
    strokes = (Stroke(s.x, s.y, s.t or None, s.p or None, s.char or None) for s in message.strokes)
    return Ink.from_strokes(strokes, message.text)


def _varint(number: int) -> bytes:
    return bytes((number,)) if number < 128 else bytes((number & 127 | 128,)) + _varint(number >> 7)


def _zigzag_varints(values: Ints) -> tuple[bytes, Ints]:
    """The values as packed sint32, and the offset in those bytes of each value and of the end."""
    wide = values.astype(np.int64)
    coded = (wide << 1) ^ (wide >> 63)
    width = max(1, -(-int(coded.max(initial=0)).bit_length() // 7))
    if width == 1:
        return coded.astype(np.uint8).tobytes(), np.arange(len(coded) + 1)
    rest = coded[:, None] >> (7 * np.arange(width))  # (values, width)
    used = rest > 0
    used[:, 0] = True
    groups = (rest & 127) | ((rest > 127) << 7)
    return groups[used].astype(np.uint8).tobytes(), np.concatenate([[0], np.cumsum(used.sum(axis=1))])
