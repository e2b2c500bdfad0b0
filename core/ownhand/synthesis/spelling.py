"""From text to glyphs: which stored form writes each character, and which mark goes on it."""

import re
import unicodedata

import numpy as np

from ownhand.arrays import Ints
from ownhand.characters import letter_index, named
from ownhand.errors import TextError

GLYPH, LETTER, MARK, ANCHOR, TOUCHES = range(5)
"""Columns of a token: its glyph (-1 for white space), its index in `ALPHABET`, its mark's glyph
(or -1) and where that goes, and whether it touches the token before, as the e of æ does."""
ABOVE, BELOW, HOOK, BESIDE, THROUGH, HIGH_STEM, MID_STEM, MIDDLE_RIGHT, BARE = range(9)
"""Anchors. ABOVE and BARE take the dot off an i."""

COMMA_BELOW, COMMA_ABOVE, SLASH, SHORT_SLASH, SHORT_BAR, LONG_BAR = "\u0326\u0312\u0338\u0337\u0335\u0336"
_ANCHORS = {"\u0327": BELOW, COMMA_BELOW: BELOW, "\u0323": BELOW, "\u0328": HOOK}
_MARKED = {
    **{c: (base, "\u0315", BESIDE) for c, base in zip("ďľťĽ", "dltL", strict=True)},
    **{c: (base, COMMA_BELOW, BELOW) for c, base in zip("ĢĶķĻļŅņŖŗ", "GKkLlNnRr", strict=True)},
    "ģ": ("g", COMMA_ABOVE, ABOVE),
    "ø": ("o", SLASH, THROUGH),
    "Ø": ("O", SLASH, THROUGH),
    "ł": ("l", SHORT_SLASH, MID_STEM),
    "Ł": ("L", SHORT_SLASH, MID_STEM),
    "đ": ("d", SHORT_BAR, HIGH_STEM),
    "ħ": ("h", SHORT_BAR, HIGH_STEM),
    "Đ": ("D", SHORT_BAR, MID_STEM),
    "Ð": ("D", SHORT_BAR, MID_STEM),
    "ŧ": ("t", SHORT_BAR, MID_STEM),
    "Ŧ": ("T", SHORT_BAR, MID_STEM),
    "Ħ": ("H", LONG_BAR, HIGH_STEM),
    "ŀ": ("l", "\u0307", MIDDLE_RIGHT),
    "Ŀ": ("L", "\u0307", MIDDLE_RIGHT),
    "ı": ("i", "", BARE),
}
_TOUCHING = {"æ": "ae", "œ": "oe", "Œ": "OE"}
_SPELLED = {
    **dict(zip("‘’‚“”‐‑−", "'',\"\"---", strict=True)),
    **{"„": ",,", "…": "...", "ĳ": "ij", "Ĳ": "IJ", "ŉ": "'n", "ﬁ": "fi", "ﬂ": "fl"},
}
_CLUSTER = re.compile(r".[\u0300-\u036f]*", re.DOTALL)
_SPACE = np.array([-1, 0, -1, 0, 0], np.int32).tobytes()


class Speller:
    """For one style."""

    def __init__(self, glyphs: str, own: str) -> None:
        self._glyphs, self._own = {glyph: index for index, glyph in enumerate(glyphs)}, set(own)
        self._tokens: dict[str, bytes] = {}

    def spell(self, text: str) -> tuple[Ints, Ints]:
        """The tokens, and each one's index in the text. Raises `TextError` for what cannot be written."""
        clusters = text if text.isascii() else _CLUSTER.findall(text)
        try:
            rows = [self._tokens[cluster] for cluster in clusters]
        except KeyError:
            self._learn(clusters)
            rows = [self._tokens[cluster] for cluster in clusters]
        tokens = np.frombuffer(b"".join(rows), np.int32).reshape(-1, 5)
        if clusters is text:
            return tokens, np.arange(len(text), dtype=np.int32)
        starts = np.cumsum([0, *map(len, clusters[:-1])], dtype=np.int32)
        return tokens, np.repeat(starts, [len(row) // len(_SPACE) for row in rows])

    def borrowed(self, text: str) -> str:
        """The characters, once each, that are not wholly from the person's own ink."""
        clusters = list(dict.fromkeys(_CLUSTER.findall(text)))
        self._learn(clusters)
        composed = dict.fromkeys(unicodedata.normalize("NFC", cluster) for cluster in clusters)
        return "".join(c for c in composed if any(not {*base, *mark} <= self._own for base, mark, _ in self._parts(c)))

    def _learn(self, clusters: str | list[str]) -> None:
        unknown = ""
        for cluster in dict.fromkeys(clusters):
            if cluster in self._tokens:
                continue
            character = unicodedata.normalize("NFC", cluster)
            parts = self._parts(character)
            if len(cluster) > 2 or not all(
                base in self._glyphs and (not mark or mark in self._glyphs) for base, mark, _ in parts
            ):
                unknown += character
                continue
            rows = [
                (
                    self._glyphs[base],
                    letter_index(base),
                    self._glyphs.get(mark, -1),
                    anchor,
                    i and character in _TOUCHING,
                )
                for i, (base, mark, anchor) in enumerate(parts)
            ]
            self._tokens[cluster] = _SPACE if character.isspace() else np.array(rows, np.int32).tobytes()
        if unknown:
            raise TextError(f"the style cannot write {named(unknown)}")

    def _parts(self, character: str) -> list[tuple[str, str, int]]:
        """Base glyph, mark and anchor of each token."""
        if character.isspace() or (len(character) == 1 and unicodedata.category(character) == "Cf"):
            return []
        if unicodedata.combining(character[0]):
            return [("", "", BELOW)]  # an accent on nothing
        if character in self._glyphs:
            return [(character, "", BELOW)]
        if character in _MARKED:
            return [_MARKED[character]]
        if letters := _SPELLED.get(character) or _TOUCHING.get(character):
            return [(letter, "", BELOW) for letter in letters]
        decomposed = unicodedata.normalize("NFD", character)
        base, mark = decomposed[0], decomposed[1:]
        anchor = _ANCHORS.get(mark, ABOVE) if mark else BELOW
        return [(base if base.isalpha() else "", mark, anchor)]
