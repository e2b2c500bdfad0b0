"""The OpenAPI document, from the protos and their comments."""

import re
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from google.protobuf.descriptor import FieldDescriptor as Field
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from ownhand_client.contract import scope_name
from ownhand_gateway.json_messages import OPEN_MESSAGES, is_map, is_well_known
from ownhand_gateway.routes import JSON, JSON_LINES, Route, header_for
from ownhand_services.runtime.names import ID

Schema = dict[str, Any]

_SCALARS: dict[int, Schema] = {
    Field.CPPTYPE_STRING: {"type": "string"},
    Field.CPPTYPE_BOOL: {"type": "boolean"},
    Field.CPPTYPE_DOUBLE: {"type": "number"},
    Field.CPPTYPE_FLOAT: {"type": "number"},
    Field.CPPTYPE_INT32: {"type": "integer", "minimum": -(2**31), "maximum": 2**31 - 1},
    Field.CPPTYPE_UINT32: {"type": "integer", "minimum": 0, "maximum": 2**32 - 1},
    Field.CPPTYPE_INT64: {"type": ["integer", "string"], "pattern": r"^-?[0-9]{1,19}$"},
    Field.CPPTYPE_UINT64: {"type": ["integer", "string"], "minimum": 0, "pattern": r"^[0-9]{1,20}$"},
}
_ERROR: Schema = {
    "type": "object",
    "required": ["error"],
    "properties": {
        "error": {
            "type": "object",
            "required": ["code", "status", "message"],
            "properties": {
                "code": {"type": "integer", "description": "The HTTP status."},
                "status": {"type": "string", "description": "The gRPC status, such as INVALID_ARGUMENT."},
                "message": {"type": "string"},
                "field": {"type": "string", "description": "The part of the request that is at fault."},
            },
        }
    },
}


def document(routes: Sequence[Route]) -> Schema:
    describer = _Describer()
    paths: dict[str, Schema] = {}
    for route in routes:
        paths.setdefault(route.path, {})[route.verb.lower()] = describer.operation(route)
    for path, summary in (("/readyz", "Whether every service is up."), ("/healthz", "Whether this gateway is up.")):
        responses = {"200": {"description": "Yes."}, "503": {"description": "No."}}
        paths[path] = {"get": {"operationId": path[1:], "summary": summary, "security": [], "responses": responses}}
    services = sorted({route.operation.service for route in routes})
    return {
        "openapi": "3.1.0",
        "info": {"title": "Ownhand", "version": version("ownhand"), "description": "Write in a person's own hand."},
        "security": [{"key": []}],
        "tags": [{"name": _tag(service), "description": describer.comments.get(service, "")} for service in services],
        "paths": paths,
        "components": {
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
            "schemas": dict(sorted(describer.schemas.items())),
        },
    }


class _Describer:
    def __init__(self) -> None:
        self.comments = _comments()
        self.schemas: dict[str, Schema] = {"Error": _ERROR}

    def operation(self, route: Route) -> Schema:
        operation = route.operation
        comment = self.comments.get(operation.method.full_name, "")
        fields = [field for field in operation.method.input_type.fields if field.name not in route.pattern.groupindex]
        parameters = [
            {"name": name, "in": "path", "required": True, "schema": {"type": "string", "pattern": f"^{ID.pattern}$"}}
            for name in re.findall(r"\{(\w+)\}", route.path)
        ]
        described = {
            "operationId": operation.name,
            "tags": [_tag(operation.service)],
            "summary": re.split(r"(?<=\.)\s", comment)[0],
            "description": f"{comment}\n\nScopes: {', '.join(sorted(map(scope_name, operation.scopes)))}.",
            "parameters": parameters,
            "responses": {
                "200": self._success(route),
                "default": {"description": "An error.", **_content(JSON, "Error")},
            },
        }
        if route.has_body:
            media_types = [JSON, JSON_LINES] if operation.streams_in else [JSON]
            described["requestBody"] = {"content": {kind: {"schema": self._object(fields)} for kind in media_types}}
        else:
            parameters += [{"name": field.name, "in": "query", "schema": self._field(field)} for field in fields]
        return described

    def _success(self, route: Route) -> Schema:
        schema = self._message(route.operation.method.output_type)
        if route.operation.streams_out:
            return {
                "description": "One on each line; a failure is a last line.",
                "content": {JSON_LINES: {"schema": schema}},
            }
        if not route.gives_file:
            return {"description": "Success.", "content": {JSON: {"schema": schema}}}
        return {
            "description": "The file itself, if there is one.",
            "headers": {header_for(name): {"schema": {"type": "string"}} for name in route.header_fields},
            "content": {"*/*": {}, JSON: {"schema": {"anyOf": [schema, {"description": "A JSON file."}]}}},
        }

    def _message(self, kind: Any) -> Schema:
        if is_well_known(kind):
            return {"type": "string", "format": "date-time"} if kind.name == "Timestamp" else {"type": "object"}
        name = kind.full_name.removeprefix("ownhand.v1.")
        if name not in self.schemas:
            self.schemas[name] = {}  # a message may hold itself
            self.schemas[name] = self._object(kind.fields, kind.full_name in OPEN_MESSAGES) | self._note(kind)
        return {"$ref": f"#/components/schemas/{name}"}

    def _object(self, fields: Iterable[Any], open_ended: bool = False) -> Schema:
        properties = {field.name: self._field(field) for field in fields}
        return {"type": "object", "properties": properties, "additionalProperties": open_ended}

    def _field(self, field: Any) -> Schema:
        if is_map(field):
            schema: Schema = {"type": "object", "additionalProperties": self._value(field.message_type.fields[1])}
        else:
            schema = {"type": "array", "items": self._value(field)} if field.is_repeated else self._value(field)
        return schema | self._note(field)

    def _value(self, field: Any) -> Schema:
        if field.message_type is not None:
            return self._message(field.message_type)
        if field.enum_type is not None:
            return {"type": "string", "enum": [value.name for value in field.enum_type.values]}
        return _SCALARS[field.cpp_type] | ({"contentEncoding": "base64"} if field.type == Field.TYPE_BYTES else {})

    def _note(self, described: Any) -> Schema:
        comment = self.comments.get(described.full_name)
        return {"description": comment} if comment else {}


def _content(media_type: str, schema: str) -> Schema:
    return {"content": {media_type: {"schema": {"$ref": f"#/components/schemas/{schema}"}}}}


def _tag(service: str) -> str:
    return service.rpartition(".")[2].removesuffix("Service")


def _comments() -> dict[str, str]:
    """Each comment in the protos, by the full name of what it stands above."""
    comments = {}
    for file in FileDescriptorSet.FromString(files("ownhand.v1").joinpath("contract.binpb").read_bytes()).file:
        for place in file.source_code_info.location:
            # A path alternates the number of a repeated field with an index into it.
            element: Any = file
            names = [file.package]
            for number, index in zip(place.path[::2], place.path[1::2], strict=False):
                items = getattr(element, element.DESCRIPTOR.fields_by_number[number].name)
                element = items[index] if hasattr(items, "__getitem__") else items
                names.append(getattr(element, "name", ""))
            paragraphs = place.leading_comments.strip().split("\n\n")
            comments[".".join(names)] = "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)
    return comments
