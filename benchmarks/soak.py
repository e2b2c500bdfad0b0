"""Ten minutes of mixed, paced work, with writers who come and go: does any process grow?

It fails if a request does, or if a process holds more in the last fifth of the run than in the second,
by which time the caches are full. An argument gives another number of minutes.
"""

import itertools
import random
import sys
import tempfile
import threading
import time
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

import numpy as np
from traffic import NOTE, PROMPTS, Traffic, running_system

LINES = 8
"""For each person."""
WRITERS = 6
"""At a time. The oldest is deleted as each new one is trained."""
ALLOWED = {"MiB": 4, "threads": 8, "files": 8}
"""Growth that is not a leak: a heap and a thread pool keep the most that they have needed."""


class Soak:
    def __init__(self, traffic: Traffic) -> None:
        self._traffic = traffic
        self._writers: deque[str] = deque()
        self._prompts, self._inks = itertools.cycle(PROMPTS), itertools.cycle(traffic.inks.values())
        self._formats = itertools.cycle(["pdf", "png", "gcode", "svg-animated", "ink"])
        self.done: Counter[str] = Counter()
        self.over = threading.Event()
        self._enrol()

    def tasks(self) -> dict[str, tuple[float, Callable[[], object]]]:
        """Each with the seconds from one start to the next."""
        traffic, client = self._traffic, self._traffic.client
        return {
            "notes by gRPC": (0.1, lambda: traffic.note(self._someone())),
            "notes by HTTP": (0.2, lambda: traffic.note_by_http(self._someone())),
            "notes in other formats": (1, lambda: traffic.note(self._someone(), next(self._formats))),
            "batches": (2, lambda: list(client.write_many(NOTE.split(), style=self._someone()))),
            "refusals": (0.5, self._refused),
            "lines segmented": (0.5, lambda: client.segment(next(self._inks))),
            "lines read": (5, lambda: client.reading.recognize(next(self._inks))),
            "people enrolled and trained": (8, self._enrol),
        }

    def repeat(self, name: str, period: float, task: Callable[[], object]) -> None:
        due = time.monotonic()
        while not self.over.wait(max(0, due - time.monotonic())):
            task()
            self.done[name] += 1
            due = max(due + period, time.monotonic())

    def _someone(self) -> str:
        """Never the next to be deleted."""
        return random.choice(list(self._writers)[1 - WRITERS :])

    def _refused(self) -> None:
        answer = self._traffic.http.post("/v1/write", json={"text": "a", "style": f"writers/w{random.getrandbits(60)}"})
        if answer.status_code != 404:
            raise RuntimeError(f"an unknown writer got {answer.status_code}")

    def _enrol(self) -> None:
        enrolment = self._traffic.begin()
        for _ in range(LINES):
            self._traffic.line(enrolment, next(self._prompts))
        self._traffic.client.train(enrolment.writer)
        if len(self._writers) == WRITERS:
            self._traffic.client.delete_writer(self._writers.popleft())
        self._writers.append(enrolment.writer)


def main(minutes: float) -> None:
    with tempfile.TemporaryDirectory() as folder, running_system(folder) as system:
        traffic = Traffic(system)
        soak, processes, samples = Soak(traffic), traffic.processes.values(), []
        used, began = sum(sum(process.cpu_times()[:2]) for process in processes), time.monotonic()
        with ThreadPoolExecutor(len(soak.tasks())) as threads:
            running = [threads.submit(soak.repeat, name, *task) for name, task in soak.tasks().items()]
            try:
                while time.monotonic() - began < 60 * minutes and not wait(running, 2, FIRST_EXCEPTION).done:
                    samples.append([(it.memory_info().rss / 2**20, it.num_threads(), it.num_fds()) for it in processes])
            finally:
                soak.over.set()
        for task in running:
            task.result()
        cores = (sum(sum(process.cpu_times()[:2]) for process in processes) - used) / (time.monotonic() - began)

    fifths = np.array([np.median(part, axis=0) for part in np.array_split(np.array(samples), 5)])
    growth = fifths[-1] - fifths[1]
    print(f"{minutes:g} minutes on {cores:.2f} cores, with no failure:")
    print(", ".join(f"{count:,} {name}" for name, count in soak.done.most_common()))
    print(f"{'':<14}{'median MiB in each fifth':>35}   growth:" + "".join(f"{unit:>9}" for unit in ALLOWED))
    for index, name in enumerate(traffic.processes):
        memory = "".join(f"{value:7.1f}" for value in fifths[:, index, 0])
        print(f"{name:<14}{memory}{'':10}" + "".join(f"{value:+9.1f}" for value in growth[index]))
    if (growth > list(ALLOWED.values())).any():
        sys.exit(f"a process grew by more than {ALLOWED}")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 10)
