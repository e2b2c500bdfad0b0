"""Resource names and pages of them. Every id is checked here before it becomes part of a path."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import Protocol

from ownhand_services.runtime.errors import invalid

ID = re.compile(r"[a-z0-9][a-z0-9-]{0,62}")
DEFAULT_PAGE = 50
MAX_PAGE = 500


class Paged(Protocol):
    page_size: int
    page_token: str


def check_id(value: str, field: str) -> str:
    if not ID.fullmatch(value):
        raise invalid(field, "must be 1 to 63 small letters, digits and hyphens, and not start with a hyphen")
    return value


def parse_name(name: str, pattern: str, field: str) -> tuple[str, ...]:
    """The ids in a name.

    >>> parse_name("writers/ada/styles/2", "writers/*/styles/*", "name")
    ('ada', '2')
    """
    match = re.fullmatch(pattern.replace("*", f"({ID.pattern})"), name)
    if not match:
        shape = pattern.replace("*", "ID")
        raise invalid(field, f"must be {shape}, where an ID is up to 63 small letters, digits and hyphens")
    return match.groups()


def page_of(ids: Sequence[str], request: Paged) -> tuple[Sequence[str], str]:
    """The requested page of sorted ids, and the next page's token, which is this page's last id."""
    if request.page_size < 0:
        raise invalid("page_size", "must not be negative")
    if request.page_token and not ID.fullmatch(request.page_token):
        raise invalid("page_token", "must be the next_page_token of an earlier answer")
    start = bisect_right(ids, request.page_token)
    end = start + min(request.page_size or DEFAULT_PAGE, MAX_PAGE)
    return ids[start:end], ids[end - 1] if end < len(ids) else ""
