"""Messages to and from protobuf's JSON form, with lists of numbers moved whole.

Protobuf's own converter takes microseconds for each number, and ink is nearly all numbers.
"""

import base64
from collections.abc import Callable
from functools import cache
from typing import Any

from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message

from ownhand_client.inks import MAX_STROKES
from ownhand_services.runtime.errors import invalid

OPEN_MESSAGES = ("ownhand.v1.Ink", "ownhand.v1.Stroke")
"""Ink JSON may have keys of its own. Anywhere else an unknown key is a mistake that would change the result."""

_NUMBERS = (FieldDescriptor.CPPTYPE_DOUBLE, FieldDescriptor.CPPTYPE_FLOAT, FieldDescriptor.CPPTYPE_INT32)


def is_map(field: Any) -> bool:
    return field.message_type is not None and field.message_type.GetOptions().map_entry


def is_well_known(kind: Descriptor) -> bool:
    return kind.full_name.startswith("google.protobuf.")


def fill(message: Message, value: Any, place: str = "") -> None:
    """Set a message's fields from parsed JSON. `place` names it in errors."""
    if not isinstance(value, dict):
        raise invalid(place or "body", "must be a JSON object")
    kind: Any = message.DESCRIPTOR
    for key, item in value.items():
        field = kind.fields_by_name.get(key) or kind.fields_by_camelcase_name.get(key) if "\0" not in key else None
        path = f"{place}.{key}" if place else key
        if field is None:
            if kind.full_name not in OPEN_MESSAGES:
                raise invalid(
                    path[:100] or "body", f"is not a field; there are {', '.join(kind.fields_by_name) or 'none'}"
                )
        elif item is not None:
            _fill_field(message, field, item, path)


def _fill_field(message: Message, field: Any, value: Any, path: str) -> None:
    if field.is_repeated and not is_map(field) and not isinstance(value, list):
        raise invalid(path, "must be a list")
    if field.message_type is not None and not is_map(field) and not is_well_known(field.message_type):
        child = getattr(message, field.name)
        if not field.is_repeated:
            child.SetInParent()
            return fill(child, value, path)
        if len(value) > MAX_STROKES:
            raise invalid(path, f"has more than {MAX_STROKES:,} items")
        for position, item in enumerate(value):
            fill(child.add(), item, f"{path}[{position}]")
        return None
    try:
        if field.is_repeated and field.cpp_type in _NUMBERS:
            return getattr(message, field.name).extend(value)
    except (TypeError, ValueError, OverflowError):
        pass  # perhaps whole numbers written as 1.0, which the slow way takes
    try:
        if field.type == FieldDescriptor.TYPE_BYTES and not field.is_repeated:
            # Protobuf's decoder drops what is not base64 and says nothing.
            return setattr(message, field.name, base64.b64decode(value + "=" * (-len(value) % 4), b"-_", validate=True))
        json_format.ParseDict({field.name: value}, message)
    except (json_format.ParseError, TypeError, ValueError, OverflowError):
        raise invalid(path, f"must be {'a list, each item ' * field.is_repeated}{_expected(field)}") from None
    return None


def _expected(field: Any) -> str:
    if field.enum_type is not None:
        return f"one of {', '.join(field.enum_type.values_by_name)}"
    if field.message_type is not None:
        return "a time such as 2030-01-31T12:00:00Z" if field.message_type.name == "Timestamp" else "an object"
    return {
        FieldDescriptor.CPPTYPE_STRING: "base64" if field.type == FieldDescriptor.TYPE_BYTES else "a string",
        FieldDescriptor.CPPTYPE_BOOL: "true or false",
        FieldDescriptor.CPPTYPE_DOUBLE: "a number",
        FieldDescriptor.CPPTYPE_FLOAT: "a number",
        FieldDescriptor.CPPTYPE_UINT32: "a whole number from 0 to 2^32 - 1",
        FieldDescriptor.CPPTYPE_UINT64: "a whole number from 0 to 2^64 - 1",
    }.get(field.cpp_type, "a whole number of ordinary size")


def plain(message: Message) -> Any:
    """The message as JSON's types. Fields keep their names, and plain ones are there even when zero."""
    kind: Any = message.DESCRIPTOR
    if is_well_known(kind):
        return json_format.MessageToDict(message)
    result = {}
    for name, optional, convert in _plan(kind):
        if optional and not message.HasField(name):
            continue
        value = getattr(message, name)
        if value or kind.full_name != "ownhand.v1.Stroke":
            result[name] = convert(value)
    return result


@cache
def _plan(kind: Descriptor) -> list[tuple[str, bool, Callable[[Any], Any]]]:
    return [(field.name, field.has_presence, _field_converter(field)) for field in kind.fields]


def _field_converter(field: Any) -> Callable[[Any], Any]:
    convert = _converter(field.message_type.fields_by_name["value"] if is_map(field) else field)
    if is_map(field):
        return lambda entries: {str(key): convert(entries[key]) for key in sorted(entries)}
    if not field.is_repeated:
        return convert
    return (lambda values: values[:]) if convert is _same else (lambda values: list(map(convert, values)))


def _converter(field: Any) -> Callable[[Any], Any]:
    if field.message_type is not None:
        return plain
    if field.enum_type is not None:
        names = {value.number: value.name for value in field.enum_type.values}
        return lambda number: names.get(number, number)
    if field.type == FieldDescriptor.TYPE_BYTES:
        return lambda data: base64.b64encode(data).decode()
    if field.type == FieldDescriptor.TYPE_FLOAT:
        return lambda number: float(f"{number:.7g}")
    return str if field.cpp_type in (FieldDescriptor.CPPTYPE_INT64, FieldDescriptor.CPPTYPE_UINT64) else _same


def _same(value: Any) -> Any:
    return value
