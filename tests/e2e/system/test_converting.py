import base64
import gzip

import pytest

from ownhand import Ink, Pen, Stroke, encode
from ownhand.formats import OUTPUTS, parse
from ownhand.v1.synthesis_pb2 import ConvertRequest

NOTEBOOK = encode(Ink.from_strokes([Stroke([0, 5, 9], [4, 0, 4], p=[0.2, 0.6, 0.4])]), "xopp")
DOT = b'{"strokes": [{"x": [1], "y": [1]}]}\n'


def post(system, data, **fields):
    return system.http().post("/v1/convert", json={"data": base64.b64encode(data).decode(), **fields})


@pytest.mark.parametrize("format", OUTPUTS)
def test_a_conversion_gives_the_librarys_file(system, format):
    expected, fields = encode(next(parse(NOTEBOOK)), format, Pen("red")), {"format": format, "pen": {"color": "red"}}
    assert system.client().synthesis.Convert(ConvertRequest(data=NOTEBOOK, **fields)).file.data == expected
    answer = post(system, NOTEBOOK, **fields)
    assert answer.content == expected and answer.headers["content-type"].startswith(OUTPUTS[format].media_type)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (NOTEBOOK[:-20], "cut off"),
        (DOT + b'{"strokes": 5}', "line 2"),
        (b'{"strokes": []}', "no pen strokes"),
        (DOT * 1001, "1,000 inks"),
        (gzip.compress(DOT + b" " * (16 << 20)), "16 MiB"),
    ],
    ids=["cut off", "bad ink", "empty", "many", "large"],
)
def test_a_file_that_cannot_be_converted_is_refused_with_the_cause(system, data, cause):
    error = post(system, data).json()["error"]
    assert error["field"] == "data" and cause in error["message"]
