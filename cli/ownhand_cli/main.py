"""The entry point: finds the command, runs it, and turns bad input into one line."""

import atexit
import gc
import os
import sys
from importlib import import_module

from ownhand.errors import OwnhandError

COMMANDS = {
    "learn": "Learn a style from ink with transcripts.",
    "write": "Write text in a style.",
    "merge": "Write one note for each row of a CSV file.",
    "styles": "List the built-in styles.",
    "convert": "Convert ink from one format to another.",
    "segment": "Give each point of transcribed ink to its character.",
    "recognize": "Read ink: words, characters or digits.",
    "analyze": "Show the strokes and perceptual codes that ink is built from.",
    "generate": "Write a data set of labelled digits.",
    "serve": "Run the whole system, or one service.",
    "keys": "Make, list and revoke API keys.",
    "capture": "Run the kiosk's tablet service.",
    "doctor": "Check an installation and say what to fix.",
    "build-models": "Rebuild the bundled models from a corpus.",
}
"""Each is a module of `ownhand_cli.commands` with a Typer `app`. Only the one that runs is imported."""


def usage() -> str:
    rows = "".join(f"  {name:<14}{summary}\n" for name, summary in COMMANDS.items())
    more = "`ownhand COMMAND --help` says more; `--version` gives the release."
    return f"Usage: ownhand COMMAND [OPTIONS]\n\n{rows}\n{more}"


def main() -> None:
    # The work is many small matrices, for which BLAS threads only spin; they also deadlock a forked job.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    # numba makes a great many objects that are never garbage. Searching them, as it loads and again at exit,
    # would be a third of a short command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    name, *arguments = sys.argv[1:] or ["--help"]
    if name in ("--help", "-h"):
        print(usage())
        return
    if name == "--version":
        from importlib.metadata import version

        print(version("ownhand"))
        return
    if name not in COMMANDS:
        print(f"ownhand: there is no command {name!r}\n\n{usage()}", file=sys.stderr)
        sys.exit(2)
    app = import_module(f"ownhand_cli.commands.{name.replace('-', '_')}").app
    try:
        app(arguments, prog_name=f"ownhand {name}")
    except OwnhandError as error:
        sys.exit(f"ownhand: {error}")
    except OSError as error:
        sys.exit(f"ownhand: {error.filename}: {error.strerror}" if error.filename else f"ownhand: {error}")
