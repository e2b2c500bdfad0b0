"""The `.style` format. Compiled code trusts a style's indices, so all of them are checked here."""

import sys
import zlib
from dataclasses import asdict

import numpy as np
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from ownhand.characters import ALPHABET
from ownhand.errors import LimitError, StyleError
from ownhand.motion.profile import Motion
from ownhand.style.forms import DOT, DRAWN, FORM, JOIN, LATE, MAX_FORM_POINTS, MODES, START, Forms
from ownhand.style.habits import Habits
from ownhand.v1 import style_pb2

KIND, VERSION = "ownhand.style", 1
MAX_STYLE_BYTES = 16 << 20
MAX_FORMS_PER_CHARACTER = 256

_COLUMNS = FORM.names or ()
_DAMAGED = "the style is cut off or damaged"


def encode(forms: Forms, pairs: NDArray[np.int16], habits: Habits, motion: Motion) -> bytes:
    table = style_pb2.FormTable(
        points=forms.points.astype("<i2").tobytes(),
        flags=forms.flags.tobytes(),
        modes=forms.modes.tobytes(),
        **{name: forms.table[name].tolist() for name in _COLUMNS},
    )
    hand = style_pb2.Hand(
        forms=table, habits=asdict(habits), motion=asdict(motion), pairs=pairs.astype("<i2").tobytes()
    )
    payload = hand.SerializeToString(deterministic=True)
    wrapped = style_pb2.StyleFile(kind=KIND, format_version=VERSION, payload=payload, checksum=zlib.crc32(payload))
    return wrapped.SerializeToString()


def decode(data: bytes) -> tuple[Forms, NDArray[np.int16], Habits, Motion]:
    if len(data) > MAX_STYLE_BYTES:
        raise LimitError(f"a style is at most {MAX_STYLE_BYTES >> 20} MiB")
    start = style_pb2.StyleFile(kind=KIND).SerializeToString()
    if not data.startswith(start):
        raise StyleError(_DAMAGED if start.startswith(data) else "this is not an Ownhand style")
    try:
        wrapped = style_pb2.StyleFile.FromString(data)
        if wrapped.format_version > VERSION:
            raise StyleError(
                f"the style has format {wrapped.format_version} and this release reads up to {VERSION}; upgrade Ownhand"
            )
        payload = wrapped.payload
        if not payload or zlib.crc32(payload) != wrapped.checksum:
            raise StyleError(_DAMAGED)
        hand = style_pb2.Hand.FromString(payload)
        pairs = np.frombuffer(hand.pairs, "<i2").reshape(3, len(ALPHABET), len(ALPHABET)).copy()
        return _forms(hand.forms), pairs, Habits(**hand.habits), Motion(**hand.motion)
    except StyleError:
        raise
    except (DecodeError, ValueError, TypeError, OverflowError):
        raise StyleError(_DAMAGED) from None


def _forms(message: style_pb2.FormTable) -> Forms:
    table = np.empty(len(message.size), FORM)
    for name in _COLUMNS:
        table[name] = np.array(getattr(message, name)[:], FORM[name]).reshape(len(table))
    points = int(table["size"].sum())
    forms = Forms(
        table,
        np.frombuffer(message.points, "<i2").reshape(points, 2).copy(),
        np.frombuffer(message.flags, np.uint8).reshape(points).copy(),
        np.frombuffer(message.modes, np.int8).reshape(points, MODES, 2).copy(),
    )
    if not _sound(forms):
        raise StyleError(_DAMAGED)
    return forms


def _sound(forms: Forms) -> bool:
    table, flags = forms.table, forms.flags
    limits = {"entry": JOIN, "exit": JOIN, "origin": DRAWN, "cost": 1000, "entry_turn": 4, "exit_turn": 4}
    limits |= dict.fromkeys(("character", "previous", "following"), sys.maxunicode)
    characters, counts = np.unique(table["character"], return_counts=True)
    if not (
        all((np.abs(table[name]) <= limit).all() for name, limit in limits.items())
        and ((table["size"] >= 2) & (table["size"] <= MAX_FORM_POINTS)).all()
        and (np.diff(table["character"]) >= 0).all()
        and np.isin([ord(c) for c in ALPHABET], characters).all()
        and counts.max() <= MAX_FORMS_PER_CHARACTER
    ):
        return False
    firsts = forms.bounds[:-1]
    kind = flags & (LATE | DOT)
    back_to_body = np.flatnonzero((kind[1:] == 0) & (kind[:-1] != 0)) + 1
    return bool(
        (flags[firsts] & (START | LATE | DOT) == START).all()
        and (np.diff(forms.stroke_bounds) >= 2).all()
        and ((kind[1:] == kind[:-1]) | (flags[1:] & START > 0)).all()
        and (kind != DOT).all()
        and np.isin(back_to_body, firsts).all()
    )
