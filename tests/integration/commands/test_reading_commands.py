"""`recognize`, `analyze` and `generate`, run through the command's entry point."""

import json
from pathlib import Path

import pytest

from ownhand.formats import read_inks

SEVEN = {"text": "x", "strokes": [{"x": [0, 6, 2], "y": [0, 0, 9], "t": [0, 80, 200], "p": [0.3, 0.5, 0.4]}]}
CROSS = {"strokes": [{"x": [0, 8], "y": [0, 10]}, {"x": [8, 0], "y": [0, 10]}]}


def save(name, *inks):
    Path(name).write_text("".join((ink if isinstance(ink, str) else json.dumps(ink)) + "\n" for ink in inks))


def lines(name):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


def test_generated_digits_are_read_back_as_the_same_inks_in_order(run):
    assert run("generate", "-n", "25", "--seed", "3", "-o", "made.jsonl") is None
    made = lines("made.jsonl")
    save("bare.jsonl", *({"text": "?", "strokes": ink["strokes"]} for ink in made))
    assert run("recognize", "--digits", "bare.jsonl", "-o", "read.jsonl") is None
    read = lines("read.jsonl")
    assert [(ink["text"], ink["strokes"]) for ink in read] == [(ink["text"], ink["strokes"]) for ink in made]
    assert all(len(ink["digits"][0]["probabilities"]) == 10 for ink in read)


def test_a_blank_ink_and_one_that_is_no_digit_keep_their_places(run, capsys):
    save("in.jsonl", CROSS, {"strokes": []}, SEVEN)
    assert run("recognize", "--digits", "in.jsonl", "-o", "out.jsonl") is None
    assert [(ink["text"], ink.get("problem")) for ink in lines("out.jsonl")] == [
        ("?", "not a digit"),
        ("", "the ink is empty"),
        ("7", None),
    ]
    assert "ink 1: not a digit" in capsys.readouterr().err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_lexicon_from_windows_gives_the_n_best_with_their_boundaries(run, encoding):
    run("write", "garden", "-o", "word.json")
    Path("words.txt").write_bytes("garden\r\nharden\r\n\r\nwarden".encode(encoding))
    assert run("recognize", "word.json", "--lexicon", "words.txt", "--best", "2", "-o", "out.jsonl") is None
    (read,) = lines("out.jsonl")
    assert read["text"] == read["readings"][0]["text"] == "garden"
    assert read["readings"][0]["char"] == [char for stroke in read["strokes"] for char in stroke["char"]]


def test_an_analysis_is_json_or_a_picture(run):
    save("in.jsonl", CROSS, SEVEN)
    assert run("analyze", "in.jsonl", "-o", "out.jsonl") is None
    cross, seven = lines("out.jsonl")
    assert [code["code"] for code in cross["codes"]] == ["right oblique", "left oblique"]
    assert set(seven["strokes"][0]) >= {"t0", "t1", "tc", "p", "q", "a", "b", "x0", "y0", "theta", "code", "direction"}
    assert run("analyze", "in.jsonl", "--item", "2", "-o", "out.svg") is None
    assert "1. valley, right" in Path("out.svg").read_text()


def test_a_data_set_keeps_its_digits_apart_and_a_picture_is_one_sheet(run):
    assert run("generate", "-n", "4", "--digits", "47", "-o", "set.inkml") is None
    assert [ink.text for ink in read_inks("set.inkml")] == list("4747")
    assert run("generate", "-n", "40", "-o", "sheet.svg") is None
    assert Path("sheet.svg").read_text().count("<svg") == 1


@pytest.mark.parametrize("command", ["recognize", "analyze"])
def test_a_bad_ink_is_named_and_spoils_no_earlier_file_or_is_skipped(run, command):
    save("in.jsonl", SEVEN, '{"strokes": [{"x": [1, 2], "y": [1]}]}', SEVEN)
    Path("out.jsonl").write_text("earlier")
    assert "in.jsonl: line 2" in run(command, "in.jsonl", "-o", "out.jsonl")
    assert Path("out.jsonl").read_text() == "earlier"
    assert run(command, "in.jsonl", "--skip-bad", "-o", "out.jsonl") is None
    assert len(lines("out.jsonl")) == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("recognize missing.jsonl", "missing.jsonl"),
        ("recognize in.jsonl -o in.jsonl", "in.jsonl"),
        ("recognize in.jsonl -o out.svg", ".jsonl or .json"),
        ("recognize in.jsonl --digits --letters", "choose one"),
        ("recognize in.jsonl --best 21", "from 1 to 20"),
        ("recognize in.jsonl --lexicon empty.txt", "the lexicon is empty"),
        ("analyze in.jsonl -o out.pdf", "json, jsonl, svg, png"),
        ("analyze in.jsonl --item 2 -o out.svg", "no ink 2"),
        ("generate --digits 1a -o out.jsonl", "0 to 9"),
        ("generate --curve arc -o out.jsonl", "curve"),
        ("generate -n 2001 -o out.svg", "2,000"),
    ],
)
def test_a_bad_request_names_its_cause_and_writes_nothing(run, arguments, cause):
    save("in.jsonl", SEVEN)
    Path("empty.txt").write_text("\n")
    assert cause in run(*arguments.split())
    assert sorted(path.name for path in Path().iterdir()) == ["empty.txt", "in.jsonl"]
    assert lines("in.jsonl") == [SEVEN]
