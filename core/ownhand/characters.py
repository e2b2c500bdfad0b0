"""What the models know of characters before they see any ink."""

import string
import unicodedata
from functools import lru_cache

ALPHABET = string.ascii_lowercase + string.ascii_uppercase + string.digits + string.punctuation
"""The characters that have models of their own: printable ASCII."""

SHORT = "acemnorsuvwxz"
"""Letters that lie between the baseline and the x-height."""
TALL = "bdhkl"
DEEP = "gpqy"
DOTTED = "ij"
BARRED = "tfx"
RAISED = "'\"`"
"""Marks that people add after the word, as they do dots."""

_LOOKS_LIKE: dict[str, str] = {
    **dict(zip("ßøØłŁđĐðÐþÞħĦıĸŋŊŧŦŀĿſ€£¥¢µ§", "BoOlLdDdDpPhHiknNtTlLfELYcuS", strict=True)),
    **dict(zip("‘’´‚“”‹›–—‐‑−¿¡×÷·•°", "''',\"\"<>-----?!x+..o", strict=True)),
    **{"æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "ŉ": "'n", "„": ",,", "«": "<<", "»": ">>"},
}

EXTENTS = {
    character: extent
    for characters, extent in {
        SHORT + "i": (0.0, 1.0),
        TALL: (0.0, 2.0),
        DEEP + "j": (-1.1, 1.0),
        "t": (0.0, 1.8),
        "f": (-0.4, 2.0),
        string.ascii_uppercase + "!?&": (0.0, 2.0),
        string.digits + "#%": (0.0, 1.75),
        "()[]{}|$": (-0.3, 2.1),
        "/\\": (-0.15, 2.0),
        "@": (-0.15, 1.55),
        "+<>": (0.25, 1.25),
        "=": (0.5, 1.0),
        "~": (0.65, 0.95),
        "-": (0.62, 0.68),
        "_": (-0.2, -0.15),
        "*": (0.8, 1.8),
        "^": (1.25, 1.95),
        "'\"`": (1.5, 2.1),
        ".": (0.0, 0.12),
        ",": (-0.4, 0.2),
        ":": (0.05, 0.95),
        ";": (-0.4, 0.95),
    }.items()
    for character in characters
}
"""Where each character usually ends below and above, in x-heights over the baseline; i and j without their dots."""


@lru_cache(maxsize=4096)
def stand_in(character: str) -> str | None:
    """The characters of `ALPHABET` whose pen movement is most like this one's, or None.

    White space is " ". A combining or invisible character has no movement of its own and is "".
    """
    if character.isspace():
        return " "
    if character in ALPHABET:
        return character
    if character in _LOOKS_LIKE:
        return _LOOKS_LIKE[character]
    if unicodedata.category(character) in ("Mn", "Cf"):
        return ""
    plain = "".join(c for c in unicodedata.normalize("NFKD", character) if not unicodedata.combining(c))
    return plain if plain and all(c in ALPHABET for c in plain) else None


@lru_cache(maxsize=4096)
def letter_index(character: str) -> int:
    """The index in `ALPHABET` of the character's stand-in, by which habits are kept; `&` if it has none."""
    return ALPHABET.index((stand_in(character) or "").strip()[:1] or "&")


def named(characters: str, most: int = 20) -> str:
    """Distinct characters for a message, each with its code point, and none able to upset a terminal."""
    distinct = list(dict.fromkeys(characters))
    shown = ", ".join(f"{c!r} (U+{ord(c):04X})" for c in distinct[:most])
    return shown + (f" and {len(distinct) - most} more" if len(distinct) > most else "")
