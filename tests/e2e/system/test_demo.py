import subprocess
import sys
from pathlib import Path

from ownhand.style import Style
from tests.e2e.system.helpers import CLEAN

DEMO = Path(__file__).parents[3] / "examples" / "demo.py"


def demo(folder, *files, **environment):
    command = [sys.executable, DEMO, *files]
    return subprocess.run(command, cwd=folder, env=CLEAN | environment, capture_output=True, text=True)


def test_the_demo_writes_a_letter_and_leaves_a_real_store_alone(tmp_path):
    result = demo(tmp_path, OWNHAND_STORE_URL=str(tmp_path / "real"), OWNHAND_API_KEY="another")
    assert result.returncode == 0, result.stderr
    assert "synthetic" in result.stdout and "writers/demo/styles/1" in result.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert (tmp_path / "out" / "demo.png").read_bytes().startswith(b"\x89PNG")
    assert set("fox") <= set(Style.from_bytes((tmp_path / "out" / "demo.style").read_bytes()).characters)


def test_a_file_that_is_not_ink_is_told_in_one_line_before_anything_starts(tmp_path):
    (tmp_path / "my notes.txt").write_text("no ink")
    result = demo(tmp_path, "my notes.txt")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("demo: my notes.txt: ") and result.stderr.count("\n") == 1
