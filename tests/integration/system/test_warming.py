import subprocess
import sys

KERNELS = """
import os
from ownhand.arrays import kernel

@kernel
def double(number):
    return 2 * number

def warm():
    double(1)
    print("loaded" if double.stats.cache_hits else f"compiled at niceness {os.nice(0)}", flush=True)
"""
SERVICE = """
import threading, rare
from ownhand_services.runtime.warming import warm_without_waiting

warm_without_waiting(rare.warm)
print("serving", flush=True)
for thread in threading.enumerate()[1:]:
    thread.join()
"""


def test_rare_kernels_compile_in_a_child_while_the_process_serves_and_later_load_before_it_does(tmp_path, monkeypatch):
    (tmp_path / "rare.py").write_text(KERNELS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    first, second = (subprocess.check_output([sys.executable, "-c", SERVICE], text=True) for _ in range(2))
    assert first.splitlines() == ["serving", "compiled at niceness 19", "loaded"]
    assert second.splitlines() == ["loaded", "serving"]
