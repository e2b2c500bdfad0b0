"""An operation's HTTP form: its path, and how a request and a response are carried."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, quote

import orjson
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from ownhand_client.contract import Operation
from ownhand_gateway.json_messages import fill, plain
from ownhand_services.runtime.errors import invalid

JSON = "application/json"
JSON_LINES = "application/x-ndjson"
_VARIABLE = re.compile(r"\{(\w+)(?:=([^}]+))?\}")


class Route:
    """From a template such as "POST /v1/{name=writers/*/jobs/*}:cancel"."""

    def __init__(self, operation: Operation) -> None:
        self.operation = operation
        self.verb, template = operation.http.split(" ")
        self.pattern = re.compile(
            _VARIABLE.sub(lambda v: f"(?P<{v[1]}>{(v[2] or '*').replace('*', '[^/:]+')})", template)
        )
        self.path = _VARIABLE.sub(_documented, template)
        """As OpenAPI has it: "/v1/writers/{writer}/jobs/{job}:cancel"."""
        self.has_body = self.verb not in ("GET", "DELETE")
        file = operation.method.output_type.fields_by_name.get("file")
        self.gives_file = not operation.streams_out and file is not None and file.type == FieldDescriptor.TYPE_MESSAGE

    def request(self, in_path: dict[str, str], query: bytes, body: bytes) -> bytes | Iterator[bytes]:
        """What gRPC would have been sent."""
        given = self._query(query) | in_path
        body = body.removeprefix(b"\xef\xbb\xbf")
        if not self.operation.streams_in:
            return self._message(body if body.strip() else b"{}", given, "body")
        # A first line that is not a whole object begins one message, laid out over several lines.
        whole = not body.lstrip().partition(b"\n")[0].rstrip().endswith(b"}")
        lines = enumerate([body] if whole else body.splitlines(), 1)
        return (self._message(line, given, f"line {number}") for number, line in lines if line.strip())

    def response(self, data: bytes) -> tuple[bytes, str, dict[str, str]]:
        """The body, its media type, and more headers."""
        message: Any = self.operation.response.FromString(data)
        if not (self.gives_file and message.HasField("file")):
            return orjson.dumps(plain(message)), JSON, {}
        headers = {header_for(name): quote(str(getattr(message, name))) for name in self.header_fields}
        return message.file.data, message.file.media_type, headers

    def line(self, data: bytes) -> bytes:
        return orjson.dumps(plain(self.operation.response.FromString(data)), option=orjson.OPT_APPEND_NEWLINE)

    @property
    def header_fields(self) -> list[str]:
        fields: Any = self.operation.method.output_type.fields
        return [field.name for field in fields if field.message_type is None and not field.is_repeated]

    def _query(self, query: bytes) -> dict[str, Any]:
        try:
            given: dict[str, Any] = dict(parse_qsl(query.decode(), keep_blank_values=True, errors="strict"))
        except ValueError:
            raise invalid("query", "is not UTF-8") from None
        for field in self.operation.method.input_type.fields if given else ():
            if field.type == FieldDescriptor.TYPE_BOOL and given.get(field.name) in ("true", "false"):
                given[field.name] = given[field.name] == "true"
        return given

    def _message(self, data: bytes, given: dict[str, Any], place: str) -> bytes:
        try:
            value = orjson.loads(data)
        except orjson.JSONDecodeError as error:
            raise invalid(place, f"is not JSON: {error}") from None
        message: Message = self.operation.request()
        fill(message, value)
        fill(message, given)
        return message.SerializeToString()


def header_for(field: str) -> str:
    return "Ownhand-" + field.title().replace("_", "-")


def _documented(variable: re.Match[str]) -> str:
    if variable[2] is None:
        return variable[0]
    return re.sub(r"(\w+?)s?/\*", lambda part: part[0].replace("*", f"{{{part[1]}}}"), variable[2])
