"""Numbers and users' text as they go into a file."""

import re
from html import escape

import orjson

from ownhand.arrays import Floats, Ints

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def numbers(values: Floats | Ints) -> bytes:
    """A contiguous array as nested JSON lists, which is the fastest way to decimal text that we have."""
    return orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY)


def xml_text(text: str) -> str:
    """Text as the content of an element. Characters that XML cannot hold become spaces."""
    return escape(_NOT_IN_XML.sub(" ", text), quote=False).replace("\r", "&#13;")
