"""Ownhand as a user gets it: built, then installed outside the checkout with only what it declares."""

import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from ownhand.formats import encode
from ownhand.layout import compose
from tests.e2e.system.helpers import CLEAN
from tests.support.servers import program

ROOT = Path(__file__).parents[3]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PACKAGES = [ROOT / path for path in PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]]
IMPORT_ALL = """
import importlib, pkgutil, sys
for package in map(importlib.import_module, sys.argv[1:]):
    assert package.__file__.startswith(sys.prefix)
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        if module.name != "ownhand_services.capture.tablets":  # which needs the `capture` extra
            importlib.import_module(module.name)
"""


def run(*command, cwd):
    environment = {name: value for name, value in CLEAN.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")}
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds the wheel, which is built from the source distribution, and `bin` of the environment that it is in."""
    folder, uv = tmp_path_factory.mktemp("installed"), program("uv")
    run(uv, "venv", "--no-project", "--python", sys.executable, folder, cwd=folder)
    run(uv, "build", "--out-dir", folder, cwd=ROOT)
    run(uv, "export", "--locked", "--no-emit-project", "--no-hashes", "-o", folder / "versions.txt", cwd=ROOT)
    run(uv, "pip", "install", "--python", folder, "-c", "versions.txt", *folder.glob("*.whl"), cwd=folder)
    return folder


def test_the_wheel_has_every_file_of_the_packages_and_their_licences(folder):
    with zipfile.ZipFile(*folder.glob("*.whl")) as wheel:
        packed = set(wheel.namelist())
    files = {path.relative_to(top.parent) for top in PACKAGES for path in top.rglob("[!.]*") if path.is_file()}
    assert {str(path) for path in files if "__pycache__" not in path.parts} - packed == set()
    assert {"LICENSE", "NOTICE"} <= {name.rpartition("/")[2] for name in packed}


def test_every_module_imports_with_the_declared_dependencies(folder):
    run(folder / "bin/python", "-c", IMPORT_ALL, *(package.name for package in PACKAGES), cwd=folder)


def test_learn_and_write_give_what_the_checkout_gives(folder, words, style, tmp_path):
    (tmp_path / "words.jsonl").write_bytes(b"".join(encode(ink, "jsonl") for ink in words))
    run(folder / "bin/ownhand", "learn", "words.jsonl", "-o", "my.style", cwd=tmp_path)
    run(folder / "bin/ownhand", "write", "--style", "my.style", "Dear Zoë", "-o", "note.svg", cwd=tmp_path)
    assert (tmp_path / "my.style").read_bytes() == style.to_bytes()
    assert (tmp_path / "note.svg").read_bytes() == encode(compose("Dear Zoë", style), "svg")
