import re
import socket
import subprocess
from contextlib import contextmanager

import httpx
import psutil
import pytest

from ownhand.formats import encode
from ownhand.style import builtin_names
from tests.e2e.harness import eventually
from tests.e2e.system.helpers import CLEAN, OWNHAND, ownhand
from tests.support.servers import program


@contextmanager
def serving(folder, **environment):
    """The process, what it printed, and its descendants."""
    command = [OWNHAND, "serve", "--data", folder / "data", "--http-port", "0", "--grpc-port", "0"]
    with subprocess.Popen(command, env=CLEAN | environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            printed = ""
            while "curl" not in printed:
                printed += process.stdout.readline() or pytest.fail("serve stopped")
            yield process, printed, psutil.Process(process.pid).children(recursive=True)
        finally:
            process.terminate()


def alive(processes):
    def running(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(running, processes))


def test_serve_prints_a_line_that_works_keeps_its_key_and_leaves_nothing_running(tmp_path):
    program("curl")
    with serving(tmp_path) as (process, printed, children):
        key = (tmp_path / "data" / "api-key").read_text().strip()
        assert (tmp_path / "data" / "api-key").stat().st_mode & 0o077 == 0 and key in printed
        line = re.search(r"curl .*", printed)[0]
        subprocess.run(line, shell=True, cwd=tmp_path, check=True, env=CLEAN | {"no_proxy": "127.0.0.1"})
        assert b"<svg" in (tmp_path / "hello.svg").read_bytes()
        listening = {link.laddr.ip for child in children for link in child.net_connections() if link.status == "LISTEN"}
        assert listening <= {"127.0.0.1", "::ffff:127.0.0.1"}
        process.terminate()
        assert process.wait(60) == 0
        eventually(lambda: not alive(children), 5)

    with serving(tmp_path, OWNHAND_API_KEY="chosen-key") as (process, printed, children):
        assert "chosen-key" not in printed
        url = re.search(r"HTTP +(\S+)", printed)[1]

        def writes(key):
            headers = {"authorization": f"Bearer {key}"}
            return httpx.post(
                f"{url}/v1/write", json={"text": "a"}, headers=headers, trust_env=False, timeout=60
            ).is_success

        next(child for child in children if child.cmdline()[-1] == "synthesis" and "python" in child.name()).kill()
        eventually(lambda: writes("chosen-key") and writes(key))
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        eventually(lambda: not alive(children), 30)


def test_serve_says_in_one_line_why_it_cannot_start(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = ownhand("serve", "--data", tmp_path, "--http-port", taken.getsockname()[1], "--grpc-port", 0)
    assert result.returncode == 1 and re.fullmatch(r"ownhand: cannot listen on .*in use\n", result.stderr)
    result = ownhand("serve", "training", "--data", tmp_path, "--grpc-port", 0)
    assert result.returncode == 1 and re.fullmatch(r"ownhand: set OWNHAND_INTERNAL_KEY.*\n", result.stderr)


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        (["write", "A card for Zoë, set in the middle", "--seed", "4", "--paper", "a7", "--align", "center"], "x.svg"),
        (["write", "--batch", "{}/texts.txt", "--style", builtin_names()[1]], "x.jsonl"),
        (["segment", "{}/words.jsonl"], "x.jsonl"),
        (["learn", "{}/words.jsonl"], "x.style"),
    ],
    ids=["write", "batch", "segment", "learn"],
)
def test_a_command_gives_the_same_file_with_a_server_as_without(system, words, tmp_path, arguments, name):
    (tmp_path / "words.jsonl").write_bytes(b"".join(encode(ink, "jsonl") for ink in words))
    (tmp_path / "texts.txt").write_text("one line\n\none line\n")
    arguments = [argument.format(tmp_path) for argument in arguments]
    remote = ["--server", system.grpc_address] + ["--writer", "by-command", "--consent", "agreed"] * (
        "learn" in arguments
    )
    for way, options in (("alone", []), ("served", remote)):
        result = ownhand(*arguments, *options, "-o", tmp_path / f"{way}-{name}", OWNHAND_API_KEY=system.key)
        assert result.returncode == 0, result.stderr
    assert (tmp_path / f"served-{name}").read_bytes() == (tmp_path / f"alone-{name}").read_bytes()


def test_styles_lists_a_servers_writers_and_a_wrong_key_is_one_line(system, trained):
    arguments = ("styles", "--names", "--server", system.grpc_address)
    assert {trained, *builtin_names()} <= set(ownhand(*arguments, OWNHAND_API_KEY=system.key).stdout.split())
    assert ownhand(*arguments, OWNHAND_API_KEY="wrong").stderr == "ownhand: the API key is unknown or revoked\n"
