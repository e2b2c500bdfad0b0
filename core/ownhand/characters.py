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

_LOOKS_LIKE = dict(
    pair.split(":", 1)
    for pair in ["ß:B", "æ:ae", "Æ:AE", "œ:oe", "Œ:OE", "ø:o", "Ø:O", "ł:l", "Ł:L", "đ:d", "Đ:D", "ð:d", "Ð:D", "þ:p", "Þ:P", "ħ:h", "Ħ:H", "ı:i", "ĸ:k", "ŋ:n", "Ŋ:N", "ŧ:t", "Ŧ:T", "ŀ:l", "Ŀ:L", "ŉ:'n", "ſ:f", "‘:'", "’:'", "‚:,", '“:"', '”:"', "„:,,", "«:<<", "»:>>", "‹:<", "›:>", "–:-", "—:-", "‐:-", "‑:-", "−:-", "€:E", "£:L", "¥:Y", "¢:c", "¿:?", "¡:!", "×:x", "÷:+", "·:.", "•:.", "°:o", "µ:u", "§:S", "´:'"]
)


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


def named(characters: str, most: int = 20) -> str:
    """Distinct characters for a message, each with its code point, and none able to upset a terminal."""
    distinct = list(dict.fromkeys(characters))
    shown = ", ".join(f"{c!r} (U+{ord(c):04X})" for c in distinct[:most])
    return shown + (f" and {len(distinct) - most} more" if len(distinct) > most else "")
