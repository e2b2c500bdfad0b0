"""Runs every kernel once, so that numba compiles it into its cache while the image is being built."""

import tempfile
from contextlib import chdir
from importlib import import_module

from ownhand.formats import encode
from ownhand.layout import Page, compose
from ownhand_cli.commands.serve import MODULES
from ownhand_services.training.enrolment.importing import lines_in

TEXT = "we pack my box with five dozen jugs\nthe quick brown fox jumps over it"
COMMANDS = (
    ["write", "Dear Sam, café at 10?", "-o", "line.json"],
    ["segment", "line.json", "-o", "letters.jsonl"],
    ["learn", "line.json", "-o", "own.style"],
    ["write", "--style", "own.style", "Quite so.", "-o", "own.svg"],
    ["convert", "line.json", "-o", "line.svg"],
    ["recognize", "line.json", "-o", "read.jsonl"],
)


def warm_services() -> None:
    for name in MODULES.values():
        if warm := getattr(import_module(name), "warm", None):
            warm()
    # The training service loads these only when a page is imported.
    lines_in(encode(compose(TEXT, None, 0, page=Page()), "json"), TEXT)


def run_commands() -> None:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, *arguments in COMMANDS:
            import_module(f"ownhand_cli.commands.{name}").app(arguments, standalone_mode=False)


if __name__ == "__main__":
    warm_services()
    run_commands()
