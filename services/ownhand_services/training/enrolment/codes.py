"""Resume codes. A writer's id is a hash of their code, so there is no index of codes to keep or to leak."""

import hashlib
import re

_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
"""Crockford's base 32, which has no letters that are taken for digits."""
_LENGTH = 12
"""60 bits."""
_LOOKALIKES = str.maketrans("OIL", "011")


def code_from(secret: str) -> str:
    """As a person is shown it: three groups of four."""
    code = "".join(_ALPHABET[byte % 32] for byte in hashlib.sha256(secret.encode()).digest()[:_LENGTH])
    return "-".join(code[at : at + 4] for at in range(0, _LENGTH, 4))


def writer_id(code: str) -> str:
    """The same however the code is typed."""
    plain = re.sub(r"[\W_]", "", code).upper().translate(_LOOKALIKES)
    return hashlib.sha256(f"enrolment:{plain}".encode()).hexdigest()[:20]
