import json
import re
import sys

import pytest

from tests.e2e.kiosk import vm
from tests.support.kiosks import written


@pytest.mark.skipif(not vm.available(), reason="needs QEMU and a kernel: run tests/e2e/kiosk/setup.sh")
def test_words_on_a_uinput_pen_come_through_an_overflow_and_an_unplug(tmp_path):
    first, second, third = (written(word, left=left) for word, left in [("ink", 20), ("pen", 60), ("hand", 100)])
    cut_by_overflow, cut_by_unplug = [[40, 70 + step] for step in range(5)], [[80 + step, 70] for step in range(5)]
    words = tmp_path / "words.json"
    words.write_text(json.dumps([first, second, third, cut_by_overflow, cut_by_unplug]))

    output = vm.run([sys.executable, "-m", "tests.e2e.kiosk.guest", str(words)], tmp_path, timeout=560)

    assert "VM_EXIT=0" in output, output
    result = json.loads(re.search(r"RESULT (.*)", output)[1])
    assert result["paths"] == [*first, cut_by_overflow, *second, cut_by_unplug, *third]
    assert "the kernel dropped events" in result["log"]
    assert result["listed"] == [["Test Pen", 240, 150]]
    ((name, advice),) = result["forbidden"]
    assert name == "Test Pen" and "70-ownhand-pen.rules" in advice
    assert result["exit"] == 0
