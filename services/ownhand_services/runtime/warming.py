"""A process runs its kernels before it says that it is ready, so that no caller waits for one to load."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from numba.core import event

from ownhand.formats import inkjson
from ownhand.ink import Ink
from ownhand_client.inks import from_message, to_message

TEXT = "The quick brown fox, at 10, jumps over the lazy dog’s café."


def practice_lines() -> list[Ink]:
    """What a built-in style once wrote, so that a process which only reads ink need not load the writer.

    It goes through its message, since kernels are compiled for the layout of the arrays that they are given.
    """
    inks = inkjson.read(Path(__file__).with_name("practice.json").read_bytes())
    return [from_message(to_message(ink)) for ink in inks if isinstance(ink, Ink)]


def warm_without_waiting(warm: Callable[[], None]) -> None:
    """For a module's function whose kernels few callers need: load them now, unless they have yet to be compiled.

    That happens once after installing. A child then does it at the lowest priority, while this process serves.
    """
    try:
        with event.install_listener("numba:compile", _Refusal()):
            warm()
    except _NotCompiled:
        threading.Thread(target=_compile_then_load, args=(warm,), daemon=True).start()


class _NotCompiled(BaseException):
    """Not an `Exception`, which the code in between might catch."""


class _Refusal(event.Listener):
    def on_start(self, started: event.Event) -> None:
        raise _NotCompiled

    def on_end(self, ended: event.Event) -> None:
        pass


def _compile_then_load(warm: Callable[[], None]) -> None:
    command = [sys.executable, "-P", "-m", __name__, warm.__module__, warm.__name__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        if child.wait() == 0:
            warm()


def _end_with_parent() -> None:
    os.read(0, 1)  # returns when the pipe closes, however the parent went
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.nice(19)
    getattr(import_module(sys.argv[1]), sys.argv[2])()
