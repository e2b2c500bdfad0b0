"""What every command shares: its Typer settings, and messages on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer


def new_app() -> typer.Typer:
    # Plain help and tracebacks: rich takes long to import, and its tracebacks would print users' text.
    return typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def progress(title: str) -> Iterator[Callable[[float], None]]:
    """A function that shows the share done, from 0 to 1, as a bar; silent unless on a terminal."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=1.0)
        yield lambda done: bar.update(task, completed=done)
