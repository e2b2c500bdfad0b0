import json
from urllib.parse import unquote

import pytest
from grpc import StatusCode

from ownhand.formats import OUTPUTS, encode
from ownhand.layout import Page, compose, default_page
from ownhand.render import Pen
from ownhand.style import builtin_names, builtin_style
from ownhand.synthesis import write_many
from ownhand.synthesis.controls import Controls
from ownhand.v1.synthesis_pb2 import WriteBatchRequest
from ownhand_client.inks import from_message
from tests.e2e.system.helpers import refusal, same_ink


@pytest.mark.parametrize("format", OUTPUTS)
def test_every_format_is_the_librarys_own_file(client, http, format):
    expected = encode(compose("Hello <you>", seed=3, page=default_page("Hello <you>", format)), format)
    response = http.post("/v1/write", json={"text": "Hello <you>", "seed": 3, "format": format})
    assert response.content == client.write("Hello <you>", seed=3, format=format).file.data == expected
    assert response.headers["content-type"].startswith(OUTPUTS[format].media_type)


def test_controls_page_and_pen_are_carried_and_borrowing_is_told(http, trained, style):
    controls, page, pen = {"x_height": 4, "slant": 8}, {"align": "center", "margins": (5,)}, {"color": "red"}
    text = "Grüße from the coast, where it rains " * 3
    request = {"text": text, "style": trained, "controls": controls, "page": {"paper": "a6"} | page, "pen": pen}
    response = http.post("/v1/write", json=request)
    document = compose(text, style, 0, Controls(**controls), Page.named("a6", **page))
    assert response.content == encode(document, "svg", Pen(**pen))
    assert unquote(response.headers["ownhand-borrowed"]) == document.borrowed and "ß" in document.borrowed
    assert response.headers["ownhand-style"] == f"{trained}/styles/1"
    refused = http.post("/v1/write", json=request | {"controls": {"borrow": False}})
    assert refused.status_code == 400 and "ß" in refused.json()["error"]["message"]


def test_a_batch_is_the_librarys_however_it_is_split(client, http):
    texts, name = ["same", "same", "", "other words"] * 300, builtin_names()[1]
    expected = list(write_many(texts, builtin_style(name), 9))
    results = client.write_many(texts, style=name, seed=9, format="line")
    assert all(same_ink(from_message(result.pages[0]), ink) for result, ink in zip(results, expected, strict=True))
    assert not same_ink(expected[0], expected[1])
    request = {"texts": ["😀", texts[3]], "style": name, "seed": 9, "format": "line", "first_index": 2}
    bad, good = map(json.loads, http.post("/v1/write:batch", json=request).text.splitlines())
    assert "😀" in bad["problem"] and (bad["index"], good["index"]) == (2, 3)
    assert good["written"]["pages"][0]["strokes"][0]["x"] == expected[3].paths[0][:, 0].tolist()


@pytest.mark.parametrize(
    ("request_", "status", "field"),
    [
        ({}, 400, "text"),
        ({"text": "😀"}, 400, "text"),
        ({"text": "".join(map(chr, range(0x4E00, 0x6E00)))}, 400, "text"),
        ({"text": "a" * 50_001}, 400, "text"),
        ({"text": "a", "format": "doc"}, 400, "format"),
        ({"text": "a", "style": "nobody"}, 400, "style"),
        ({"text": "a", "style": "writers/nobody"}, 404, None),
        ({"text": "a", "controls": {"x_height": "NaN"}}, 400, "controls"),
        ({"text": "a", "page": {"paper": "a99"}}, 400, "page"),
        ({"text": "a", "pen": {"color": '"><script>'}}, 400, "pen"),
    ],
)
def test_a_bad_request_names_its_field(http, request_, status, field):
    error = http.post("/v1/write", json=request_).json()["error"]
    assert (error["code"], error.get("field")) == (status, field)


def test_a_batch_past_the_limit_is_refused_before_any_is_written(client, http):
    error = refusal(client.synthesis.WriteBatch, WriteBatchRequest(texts=["a"] * 10_001))
    assert (error.code, error.field) == (StatusCode.INVALID_ARGUMENT, "texts")
    assert http.post("/v1/write:batch", json={"texts": ["a"], "format": "doc"}).status_code == 400
