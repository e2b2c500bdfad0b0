"""Reading and generating through the gateway."""

import json
import sys

import pytest

from ownhand.formats import encode
from ownhand.perception import generate_digits
from ownhand.synthesis import write
from ownhand_cli.main import main

SEVEN = {"strokes": [{"x": [0, 6, 2], "y": [0, 0, 9]}]}


@pytest.fixture(scope="module")
def http(system):
    return system.http()


@pytest.mark.parametrize(
    "command",
    [
        "recognize in.json --best 3",
        "recognize in.json --digits --best 3",
        "recognize in.json --lexicon words.txt",
        "analyze in.json",
        "analyze in.json --format svg",
        "generate -n 12 --seed 5 --curve bezier",
    ],
)
def test_a_command_gives_the_same_with_a_server_as_alone(system, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OWNHAND_API_KEY", system.key)
    (tmp_path / "in.json").write_bytes(encode(write("Room 407"), "json"))
    (tmp_path / "words.txt").write_text("Room 407\nRoom 12\n")
    kind = "svg" if "svg" in command else "jsonl"
    for name, more in (("alone", []), ("served", ["--server", system.grpc_address])):
        monkeypatch.setattr(sys, "argv", ["ownhand", *command.split(), "-o", f"{name}.{kind}", *more])
        with pytest.raises(SystemExit) as exit:
            main()
        assert not exit.value.code
    alone, served = ((tmp_path / f"{name}.{kind}").read_text().splitlines() for name in ("alone", "served"))
    assert alone and (alone == served if kind == "svg" else [*map(json.loads, alone)] == [*map(json.loads, served)])


def test_http_reads_draws_and_generates(http):
    read = http.post("/v1/recognize", json={"ink": SEVEN, "mode": "digits"}).json()
    assert (read["text"], len(read["digits"][0]["probabilities"])) == ("7", 10)
    assert http.post("/v1/analyze", json={"ink": SEVEN}).json()["codes"][0]["code"] == "valley"
    picture = http.post("/v1/analyze:draw", json={"ink": SEVEN})
    assert picture.headers["content-type"].startswith("image/svg+xml") and "1. valley" in picture.text
    made = map(json.loads, http.post("/v1/digits:generate", json={"count": 3, "seed": 2}).text.splitlines())
    assert [one["codes"] for one in made] == [one.details()["codes"] for one in generate_digits(3, 2)]


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("recognize", {}, "ink"),
        ("recognize", {"ink": {"strokes": [{"x": [i], "y": [0]} for i in range(2001)]}}, "ink"),
        ("recognize", {"ink": SEVEN, "mode": "words"}, "mode"),
        ("recognize", {"ink": SEVEN, "best": 21}, "best"),
        ("recognize", {"ink": SEVEN, "lexicon": ["中"]}, "lexicon"),
        ("analyze", {"ink": {"strokes": [{"x": [1, 2], "y": [1]}]}}, "ink"),
        ("analyze:draw", {}, "ink"),
        ("digits:generate", {}, "count"),
        ("digits:generate", {"count": 1, "digits": "x"}, "digits"),
        ("digits:generate", {"count": 1, "curve": "arc"}, "curve"),
    ],
)
def test_a_bad_request_names_its_field(http, path, body, field):
    answer = http.post(f"/v1/{path}", json=body)
    assert (answer.status_code, answer.json()["error"]["field"]) == (400, field)
