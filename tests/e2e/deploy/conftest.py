import subprocess
import sys

import pytest

from tests.e2e.deploy.chart import ROOT
from tests.e2e.deploy.cluster import from_chart, installed, running_cluster
from tests.e2e.system.helpers import CLEAN
from tests.support.servers import s3_server


@pytest.fixture(scope="package")
def s3(tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("s3")) as variables:
        yield variables


@pytest.fixture(scope="package")
def compiled():
    """What numba says of its cache in the image's build step. After it, no process has to compile for itself."""
    script = [sys.executable, ROOT / "deploy" / "image" / "compile_kernels.py"]
    build = subprocess.run(script, env=CLEAN | {"NUMBA_DEBUG_CACHE": "1"}, capture_output=True, text=True)
    assert build.returncode == 0, build.stderr
    return build.stdout


@pytest.fixture(scope="package")
def cluster(s3, compiled, tmp_path_factory):
    """The chart's processes, with two synthesis replicas and two workers. Each prints the kernels that it loads."""
    two = {"replicas": {"min": 2, "max": 2}}
    values = {"worker": two, "synthesis": two | {"env": {"OWNHAND_CONNECTION_AGE_SECONDS": 2}}}
    workloads = from_chart(values | {"store": "s3://ownhand/chart"}, s3)
    for workload in workloads.values():
        if key := workload.environment.get("OWNHAND_INTERNAL_KEY"):
            workload.environment["OWNHAND_INTERNAL_KEY"] = f"{key},the-next-key"

    def telling(command, environment):
        return installed(command, environment | {"NUMBA_DEBUG_CACHE": "1", "PYTHONUNBUFFERED": "1"})

    with running_cluster(workloads, tmp_path_factory.mktemp("cluster"), telling) as running:
        yield running
