"""`learn`, `segment`, `styles` and `build-models`, run through the command's entry point."""

import json
from pathlib import Path

import pytest

from ownhand import load_style
from ownhand.formats.inkjson import dumps
from ownhand.style import builtin_names
from tests.support.hands import WORDS, bare, learned, written

BAD = {
    '{"text": "no", "strokes": []}': "the ink is empty",
    '{"text": "no", "strokes": [{"x": [0, NaN], "y": [0, 1]}]}': "NaN",
    '{"text": "no", "strokes": [{"x": [0, 1], "y": [0]}]}': "x has 2 values but y has 1",
    '{"strokes": [{"x": [0, 1], "y": [0, 1]}]}': "no transcript",
}


@pytest.fixture
def lines():
    return [dumps(bare(ink)).decode() for ink in written(WORDS)]


@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff", "\r\n\r\n")], ids=["clean", "from Windows"])
def test_learn_writes_the_style_that_the_library_learns(run, lines, capsys, start, end):
    Path("me.jsonl").write_bytes((start + end.join(lines)).encode())
    assert run("learn", "me.jsonl", "-o", "me.style") is None
    assert Path("me.style").read_bytes() == learned().style.to_bytes()
    out, report = capsys.readouterr()
    assert not out
    assert f"Learned from {len(WORDS)} words; skipped 0." in report
    assert all(title in report for title in ("Covered:", "Thin:", "Borrowed:"))


@pytest.mark.parametrize(("line", "cause"), BAD.items())
def test_one_bad_word_is_skipped_and_reported(run, lines, capsys, line, cause):
    Path("me.jsonl").write_text("\n".join([*lines[:4], line, *lines[4:]]))
    assert run("learn", "me.jsonl", "-o", "me.style") is None
    (note,) = (row for row in capsys.readouterr().err.splitlines() if "me.jsonl" in row)
    assert " 5: " in note
    assert cause in note
    assert load_style("me.style").characters == learned().style.characters


@pytest.mark.parametrize("command", ["learn", "segment"])
@pytest.mark.parametrize(("line", "cause"), BAD.items())
def test_bad_ink_alone_is_one_line_and_spoils_no_output(run, command, line, cause):
    Path("bad.jsonl").write_text(line)
    Path("out.jsonl").write_text("before")
    error = run(command, "bad.jsonl", "-o", "out.jsonl")
    assert error.startswith("ownhand: bad.jsonl: ")
    assert cause in error
    assert "\n" not in error
    assert sorted(path.name for path in Path().iterdir()) == ["bad.jsonl", "out.jsonl"]
    assert Path("out.jsonl").read_text() == "before"


def test_segment_keeps_the_points_and_flags_a_wrong_transcript(run, lines, capsys):
    inks = [json.loads(line) for line in lines[:3]]
    inks[1]["text"] = "window"
    Path("in.jsonl").write_text("\n".join(map(json.dumps, inks)))
    assert run("segment", "in.jsonl", "-o", "out.jsonl") is None
    results = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    assert [result["matches"] for result in results] == [True, False, True]
    assert "item 2" in capsys.readouterr().err
    for ink, result in zip(inks, results, strict=True):
        assert [s["x"] for s in result["strokes"]] == [s["x"] for s in ink["strokes"]]
        assert all(len(s["char"]) == len(s["x"]) for s in result["strokes"])


def test_a_cut_off_style_is_named(run):
    Path("me.style").write_bytes(load_style().to_bytes()[:5000])
    assert run("write", "--style", "me.style", "hi", "-o", "hi.svg") == (
        "ownhand: me.style: the style is cut off or damaged"
    )
    assert not Path("hi.svg").exists()


def test_styles_lists_the_names(run, capsys):
    assert run("styles", "--names") is None
    assert capsys.readouterr().out.splitlines() == builtin_names()


def test_build_models_names_a_folder_with_no_ink(run):
    Path("corpus").mkdir()
    assert "corpus: no labelled ink" in run("build-models", "corpus", "-o", "models")
