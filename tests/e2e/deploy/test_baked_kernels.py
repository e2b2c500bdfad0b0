import subprocess
import sys

from tests.e2e.deploy.chart import ROOT
from tests.e2e.system.helpers import CLEAN

MODULE = "from ownhand.arrays import kernel\n\n@kernel\ndef twice(x):\n    return 2 * x\n"


def test_the_images_cache_is_read_and_never_written_and_a_kernel_that_it_lacks_still_runs(tmp_path):
    def run(code, **environment):
        command = [sys.executable, "-B", "-c", f"from doubling import twice; {code}"]
        return subprocess.run(
            command, cwd=tmp_path, env=CLEAN | environment, capture_output=True, text=True, check=True
        )

    (tmp_path / "doubling.py").write_text(MODULE)
    run("twice(1)")
    (tmp_path / "doubling.py").touch()
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    in_image = {"PYTHONPATH": str(ROOT / "deploy" / "image"), "NUMBA_CACHE_LOCATOR_CLASSES": "baked_kernels.Locator"}
    result = run("print(twice(1), twice(1.5), len(twice.stats.cache_hits))", **in_image)
    assert result.stdout.split() == ["2", "3.0", "1"]
    assert result.stderr == "compiled twice(float64,), which is not in the image\n"
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before
