"""Builds the image with buildah on a stand-in base, and runs it. `make test-image` runs this; it needs root.

The stand-in is a minimal Debian with Python, so no registry is needed. It is kept in .tools between runs.
"""

import json
import os
import shutil
import ssl
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from tests.e2e.deploy.chart import ROOT
from tests.e2e.deploy.cluster import from_chart, running_cluster
from tests.e2e.deploy.work import use_every_feature
from tests.support.servers import program

pytestmark = pytest.mark.timeout(3600)
CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"
MISSING_KERNEL = "not in the image"
READ_ONLY = """
mount --bind "$0" "$0"; mount -o remount,bind,ro "$0"
mount -t proc proc "$0/proc"; mount --rbind /dev "$0/dev"
exec chroot --userspec "$USER_SPEC" "$0" "$@"
"""


def output_of(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


def stand_in():
    folder = ROOT / ".tools" / "stand-in-base"
    if not (folder / "made").exists():
        shutil.rmtree(folder, ignore_errors=True)
        packages = "--include=python3,python3-venv,python3-dev,ca-certificates"
        output_of("unshare", "--mount", program("debootstrap"), "--variant=minbase", packages, "bookworm", folder)
        output_of("chroot", folder, "apt-get", "clean")
        (folder / "made").touch()
    return folder


class Image:
    def __init__(self, folder):
        self._options = ["--storage-driver=vfs", f"--root={folder}/root", f"--runroot={folder}/run"]
        base = self.buildah("from", "scratch")
        self.buildah("add", base, stand_in(), "/")
        # This machine's authorities, so that the build works behind a company's proxy.
        self.buildah("add", base, ssl.get_default_verify_paths().cafile or CERTIFICATES, "/etc/authorities.pem")
        trust = [f"--env={name}=/etc/authorities.pem" for name in ("SSL_CERT_FILE", "PIP_CERT")]
        self.buildah("config", "--env=PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", *trust, base)
        self.buildah("commit", "--rm", base, "stand-in")
        self.buildah("build", "--isolation=chroot", "--pull-never", "--build-arg=BASE=stand-in", "--tag=ownhand", ROOT)
        self.container = self.buildah("from", "--pull-never", "ownhand")
        self.config = json.loads(self.buildah("inspect", "--type=image", "ownhand"))["OCIv1"]["config"]
        self.files = Path(self.buildah("mount", self.container))

    def buildah(self, *arguments):
        return output_of(program("buildah"), *self._options, *arguments)

    def launch(self, command, environment):
        """As its own user, with all of its files read-only: /tmp too."""
        own = dict(variable.split("=", 1) for variable in self.config["Env"]) | {"USER_SPEC": self.config["User"]}
        return [
            shutil.which("unshare"),
            "--mount",
            "/bin/sh",
            "-ec",
            READ_ONLY,
            self.files,
            *command,
        ], own | environment

    def run(self, *command):
        command, environment = self.launch(command, {})
        return subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    assert os.geteuid() == 0, "buildah's chroot isolation and debootstrap need root"
    folder = tmp_path_factory.mktemp("image")
    try:
        yield Image(folder)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def test_it_writes_a_line_as_a_user_who_is_not_root(image):
    run = ["run", "--isolation=chroot", image.container, "--"]
    assert image.buildah(*run, "id", "-u") == "10001"
    image.buildah(*run, *image.config["Entrypoint"], "write", "Hello from the image", "-o", "line.svg")
    line = image.files / "data" / "line.svg"
    assert line.stat().st_uid == 10001
    assert "<path" in line.read_text()


def test_it_has_no_compiler_and_no_setuid_program_and_can_read_tablets(image):
    assert not (image.files / "opt" / "uv").exists()
    assert (
        output_of("find", image.files, "-type", "f", "(", "-perm", "/6000", "-o", "-name", "*-gcc*", ")", "-executable")
        == ""
    )
    assert image.run("ownhand", "capture", "--list").returncode == 0
    print("size:", output_of("du", "-sh", image.files / "opt" / "ownhand"))


def test_its_kernels_serve_on_an_old_processor(image):
    emulator = program("qemu-x86_64-static")
    shutil.copy(emulator, image.files / "qemu")
    code = "import llvmlite.binding as b, ownhand; print(b.get_host_cpu_name(), len(ownhand.write('Hello').xy))"
    result = image.run("/qemu", "-cpu", "Nehalem", "/opt/ownhand/bin/python", "-c", code)
    assert result.stdout.startswith("nehalem "), result.stderr
    assert MISSING_KERNEL not in result.stderr


def test_the_charts_processes_run_in_it_read_only_and_compile_nothing(image, s3, tmp_path):
    assert "Read-only file system" in image.run("touch", "/tmp/file").stderr
    workloads, started = from_chart({"store": "s3://ownhand/image"}, s3), time.monotonic()
    with running_cluster(workloads, tmp_path, image.launch) as cluster:
        print(f"all five ready in {time.monotonic() - started:.1f} s")
        pods = [pod for pod in cluster.pods if pod.name != "redis"]
        for pod in pods:
            process = psutil.Process(pod.process.pid)
            assert process.uids().effective == 10001
            print(f"{pod.name}: {sum(process.cpu_times()[:2]):.1f} s of CPU to start")
        use_every_feature(cluster.client, cluster.http)
        command, environment = image.launch(["ownhand", "doctor"], cluster.named("gateway")[0].environment)
        subprocess.run(command, env=environment, check=True)
    lines = [line for pod in pods for line in pod.log.read_text().splitlines()]
    assert [line for line in lines if MISSING_KERNEL in line or not line.startswith("{")] == []
