"""Kernels that come from the cache on disk."""

import subprocess
import sys

KERNEL = """
from ownhand.arrays import kernel
from parts import START, grown

@kernel
def total():
    return grown(START)

print(total(), len(total.stats.cache_hits))
"""
PARTS = """
from ownhand.arrays import step

START = {start}

@step
def grown(x):
    return x * {factor}
"""


def test_a_kernel_is_compiled_again_only_when_something_that_it_uses_has_changed(tmp_path):
    def run(start, factor):
        (tmp_path / "parts.py").write_text(PARTS.format(start=start, factor=factor))
        done = subprocess.run([sys.executable, "-B", tmp_path / "main.py"], capture_output=True, check=True, text=True)
        return done.stdout.split()

    (tmp_path / "main.py").write_text(KERNEL)
    assert [run(2, 3), run(2, 3), run(5, 3), run(5, 7)] == [["6", "0"], ["6", "1"], ["15", "0"], ["35", "0"]]
