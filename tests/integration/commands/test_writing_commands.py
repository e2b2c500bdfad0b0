"""`write`, `convert` and `merge`, run through the command's entry point."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from ownhand.formats import OUTPUTS, read_inks

WORD = {"text": "a", "strokes": [{"x": [0, 1.5], "y": [2, 0], "t": [0, 8], "p": [0.3, 0.5], "char": [0, 0]}]}


def files():
    return sorted(path.name for path in Path().iterdir())


def test_the_installed_command_writes_to_a_pipe():
    command = [Path(sys.executable).with_name("ownhand"), "write", "-", "-o", "-", "--format", "json"]
    done = subprocess.run(command, input=b"hello\n", capture_output=True, check=True)
    assert json.loads(done.stdout)["text"] == "hello"


@pytest.mark.parametrize("output", OUTPUTS.values(), ids=OUTPUTS)
def test_the_same_seed_gives_the_same_file_in_every_format(run, output):
    names = [name + output.extension for name in "abc"]
    for name, seed in zip(names, "112", strict=True):
        assert run("write", "Hello, 42", "--seed", seed, "-o", name) is None
    a, b, c = (Path(name).read_bytes() for name in names)
    assert a == b != c


def test_text_from_windows_gives_the_same_ink(run):
    run("write", "-", "-o", "a.json", stdin="\ufeffDear Zoë,\r\n\r\nthanks\r\n".encode())
    run("write", "Dear Zoë,\n\nthanks", "-o", "b.json")
    assert Path("a.json").read_bytes() == Path("b.json").read_bytes()


def test_a_batch_has_one_unwrapped_ink_for_each_line(run):
    lines = ["same", "", " same ", "same", "long " * 40]
    Path("in.txt").write_bytes("\r\n".join([*lines, ""]).encode("utf-8-sig"))
    assert run("write", "--batch", "in.txt", "-o", "out.jsonl") is None
    inks = list(read_inks("out.jsonl"))
    assert [ink.text for ink in inks] == lines and inks[1].stroke_count == 0
    assert inks[0].xy.tolist() != inks[3].xy.tolist()
    assert abs(inks[4].xy[:, 1]).max() < 15


def test_several_pages_of_pictures_go_to_numbered_files(run):
    for name in ("a.ink.svg", "a.pdf"):
        assert run("write", "one\ftwo", "--paper", "a6", "-o", name) is None
    assert files() == ["a-1.ink.svg", "a-2.ink.svg", "a.pdf"]
    assert b'width="105.0mm" height="148.0mm"' in Path("a-2.ink.svg").read_bytes()


def test_convert_keeps_every_value(run):
    Path("a.json").write_text(json.dumps(WORD))
    assert run("convert", "a.json", "-o", "b.jsonl") is None
    assert json.loads(Path("b.jsonl").read_text()) == WORD


def test_convert_goes_past_a_bad_ink_only_when_told_to(run, capsys):
    Path("a.jsonl").write_text("\n".join(map(json.dumps, [WORD, {"strokes": [{"x": [1], "y": [1, 2]}]}, WORD])))
    assert (
        run("convert", "a.jsonl", "-o", "b.inkml") == "ownhand: a.jsonl: line 2: stroke 1: x has 1 values but y has 2"
    )
    assert files() == ["a.jsonl"]
    assert run("convert", "a.jsonl", "-o", "b.inkml", "--skip-bad") is None
    assert len(list(read_inks("b.inkml"))) == 2 and "line 2" in capsys.readouterr().err


def test_merge_gives_one_file_or_a_safely_named_one_for_each_row(run):
    Path("t.txt").write_text("Dear {name},\nthank you\n")
    Path("t.csv").write_text("Name\nAda Lee\n../Bo\n")
    assert run("merge", "t.txt", "t.csv", "-o", "all.jsonl") is None
    assert [ink.text for ink in read_inks("all.jsonl")] == ["Dear Ada Lee,\nthank you", "Dear ../Bo,\nthank you"]
    assert run("merge", "t.txt", "t.csv", "-o", "n.svg") is None
    assert run("merge", "t.txt", "t.csv", "-o", "n.pdf", "--name-by", "name") is None
    assert files() == ["all.jsonl", "n-1-Ada-Lee.pdf", "n-1.svg", "n-2-Bo.pdf", "n-2.svg", "t.csv", "t.txt"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("write hi😀 -o old.svg", "😀"),
        ("write -o old.svg", "give either"),
        ("write hi -o a.docx", "must end in"),
        ("write hi -o nowhere/a.svg", "no folder nowhere"),
        ("write hi --style lost -o old.svg", "lost"),
        ("write hi --style t.txt -o old.svg", "t.txt"),
        ("write hi --paper a99 -o old.svg", "no paper 'a99'"),
        ("write hi --margin wide -o old.svg", "--margin"),
        ("write hi --size nan -o old.svg", "x_height"),
        ("write --batch bad.txt -o a.jsonl", "bad.txt: line 2: "),
        ("write --batch lost.txt -o a.jsonl", "lost.txt"),
        ("write --batch t.txt --paper a4 -o a.jsonl", "no page options"),
        ("convert empty.json -o old.svg", "empty.json: the ink is empty"),
        ("convert empty.json -o empty.json", "also an input"),
        ("merge t.txt bad.txt -o a.pdf", "bad.txt: row 2: "),
        ("merge t.txt long.csv --paper 30x15 --fit -o a.svg", "long.csv: row 3: the text does not fit"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(run, arguments, cause):
    given = {
        "old.svg": "old",
        "t.txt": "{a}",
        "bad.txt": "a\n李",
        "long.csv": "a\nb\n" + "word " * 200,
        "empty.json": '{"strokes": []}',
    }
    for name, text in given.items():
        Path(name).write_text(text, "utf-8")
    message = run(*arguments.split())
    assert cause in message and "\n" not in message
    assert {name: Path(name).read_text("utf-8") for name in files()} == given


def test_a_link_and_a_named_pipe_are_written_through_and_stay_what_they_are(run):
    Path("a.json").write_text(json.dumps(WORD))
    Path("link.json").symlink_to("b.json")
    os.mkfifo("pipe.json")
    with os.fdopen(os.open("pipe.json", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        assert run("convert", "a.json", "-o", "link.json") is run("convert", "a.json", "-o", "pipe.json") is None
        assert json.load(pipe) == json.loads(Path("b.json").read_text()) == WORD
    assert Path("link.json").is_symlink() and Path("pipe.json").is_fifo()


def test_a_command_that_finds_its_kernels_compiled_loads_no_compiler(run):
    assert run("write", "hello", "-o", "a.png") is None
    command = [sys.executable, "-X", "importtime", Path(sys.executable).with_name("ownhand")]
    done = subprocess.run([*command, "write", "hello", "-o", "b.png"], capture_output=True, check=True, text=True)
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()
    assert "Compiling" not in done.stderr and "scipy.linalg" not in done.stderr


def test_a_recording_in_which_all_was_rubbed_out_converts_with_a_warning(run, data, capsys):
    assert run("convert", str(data / "tablets" / "wacom-cintiq-12wx.evemu"), "-o", "a.json") is None
    assert json.loads(Path("a.json").read_text())["strokes"] == [] and "no pen strokes" in capsys.readouterr().err
