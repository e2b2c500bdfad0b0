"""What each kind of work costs each process in CPU time, and so how much of it one core does.

The store is a real S3 server and every call is logged, as in production. Calls come one at a time, and
what a process uses when idle is taken off. CPU time holds on a busy machine, where wall time does not.
"""

import itertools
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
from traffic import NOTE, PROMPTS, Traffic, running_system

from tests.support.servers import s3_server


class Meter:
    def __init__(self, traffic: Traffic) -> None:
        self._processes = traffic.processes.values()
        self.starting, before, began = self._used(), self._used(), time.monotonic()
        time.sleep(5)
        self.idle = (self._used() - before) / (time.monotonic() - began)

    def _used(self) -> np.ndarray:
        return np.array([sum(process.cpu_times()[:2]) for process in self._processes])

    def show(self, name: str, count: int, work: Callable[[], object]) -> None:
        before, began = self._used(), time.monotonic()
        for _ in range(count):
            work()
        costs = np.maximum(self._used() - before - self.idle * (time.monotonic() - began), 0) / count
        row(name, 1000 * costs, f"{1 / costs.sum():10.1f}")


def row(name: str, values, last: str = "") -> None:
    print(f"{name:<34}" + "".join(f"{value:13.1f}" for value in values) + last, flush=True)


def measure(traffic: Traffic) -> None:
    client, meter, enrolment = traffic.client, Meter(traffic), traffic.begin()
    writer, prompts, inks = enrolment.writer, iter(PROMPTS), itertools.cycle(traffic.inks.values())
    strokes = np.mean([len(line) for line in traffic.strokes.values()])
    seconds = np.mean([line[-1].t[-1] for line in traffic.strokes.values()]) / 1000
    print(f"A note has {len(NOTE)} characters")
    print(f"An enrolment has {len(PROMPTS)} lines of {strokes:.0f} strokes, each line written in {seconds:.0f} s")
    print(f"{'CPU milliseconds':<34}" + "".join(f"{name:>13}" for name in traffic.processes) + "  a core/s")
    meter.show("a kiosk's line", len(PROMPTS), lambda: traffic.line(enrolment, next(prompts)))
    meter.show("training on an enrolment", 5, lambda: client.train(writer))
    meter.show("a note as SVG, by gRPC", 600, lambda: traffic.note(writer))
    meter.show("a note as SVG, by HTTP", 600, lambda: traffic.note_by_http(writer))
    meter.show("a note as PDF", 300, lambda: traffic.note(writer, "pdf"))
    meter.show("a note as PNG", 30, lambda: traffic.note(writer, "png"))
    style, others = client.export_style(f"{writer}/styles/1"), []
    for _ in range(100):
        others.append(client.import_style(client.create_writer("benchmark").name, style).name.partition("/styles")[0])
    meter.show("a note, its style from the store", len(others), lambda: traffic.note(others.pop()))
    meter.show("reading a line", len(PROMPTS), lambda: client.reading.recognize(next(inks)))
    row("an idle second", 1000 * meter.idle)
    row("starting", 1000 * meter.starting)
    row("memory afterwards, MiB", [process.memory_info().rss / 2**20 for process in traffic.processes.values()])
    print(f"The style is {len(style) / 1000:.0f} kB")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "s3").mkdir()
        try:
            with s3_server(Path(folder, "s3")) as variables:
                for name in [name for name in os.environ if name.startswith("AWS_")]:
                    del os.environ[name]
                os.environ.update(variables)
                with running_system(folder, store_url="s3://ownhand/capacity", rate_limit=1e6) as system:
                    measure(Traffic(system))
        except pytest.skip.Exception as reason:
            print(f"skipped: {reason}", file=sys.stderr)


if __name__ == "__main__":
    main()
