"""Writing to files, on one core: lines, batches, A4 pages in each format, long documents and the whole command."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import numpy as np
from baseline import rnn_chars_per_second

from ownhand.formats import OUTPUTS, encode, parse, stream
from ownhand.layout import Page, compose
from ownhand.layout.merge import fill, merge
from ownhand.synthesis import Controls, write_many

VOCABULARY = (
    "the of and to a in is it you that he was for on are with as I his they be at one have this from 1987 "
    "garden evening promised Margaret kitchen remember beautiful, quickly journey. wonderful thank Tuesday"
)
WORDS = VOCABULARY.split()
LINE = "Thank you for the lovely flowers, Agnes."
SMALL = Controls(x_height=1.8)


def prose(characters: int, seed: int = 0) -> str:
    """Words at random, in paragraphs."""
    rng = random.Random(seed)
    return "".join(rng.choice(WORDS) + ("\n" if rng.random() < 0.015 else " ") for _ in range(characters))[:characters]


def a4_text() -> str:
    """As much as fills one page."""
    return compose(prose(5000), page=Page()).pages[0].text.rsplit(maxsplit=8)[0]


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median processor time, after a first run that compiles and loads."""
    work()
    times = []
    for _ in range(repeats):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return statistics.median(times)


def peak_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def command_seconds(*arguments: str, repeats: int = 5, **environment: str) -> str:
    """The median time of the whole process, by the clock and on the processor."""
    command = [str(Path(sys.executable).with_name("ownhand")), *arguments]
    times = []
    for _ in range(repeats):
        before = os.times()
        subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
        *_, user, system, clock = np.subtract(os.times(), before)
        times.append((clock, user + system))
    return "{:.2f} s ({:.2f} s of processor)".format(*np.median(times, axis=0))


def main() -> None:
    rnn = rnn_chars_per_second()
    print(f"RNN baseline: {rnn:.0f} characters a second")
    lines = [prose(40, seed).replace("\n", " ") for seed in range(500)]
    rate = 40 * len(lines) / seconds(lambda: sum(map(len, stream(write_many(lines), "jsonl"))))
    print(f"batch to JSON: {rate:,.0f} characters a second, {rate / rnn:.0f} times the RNN")
    print(f"40 characters to SVG: {1000 * seconds(lambda: encode(compose(LINE), 'svg'), 200):.2f} ms")

    full = a4_text()
    print(f"A4 page of {len(full):,} characters, from text; and read back:")
    for name in OUTPUTS:
        data = encode(compose(full, page=Page()), name)
        taken = seconds(lambda name=name: encode(compose(full, page=Page()), name))  # type: ignore[misc]
        read = ""
        if name in ("json", "inkml", "xopp"):
            read = f"{1000 * seconds(lambda data=data: list(parse(data))):6.0f} ms"  # type: ignore[misc]
        print(f"  {name:<13}{1000 * taken:5.0f} ms {len(data) / 1000:6.0f} kB {read}")

    dense = compose(prose(20_000), controls=SMALL, page=Page(margins=(10,))).pages[0].text.rsplit(maxsplit=20)[0]
    times = [
        seconds(lambda name=name: encode(compose(dense, controls=SMALL, page=Page(margins=(10,))), name), 3)
        for name in ("svg", "pdf", "png")
    ]
    print(f"A4 page of {len(dense):,} small characters to SVG, PDF, PNG:", *(f"{1000 * t:.0f} ms" for t in times))

    for count in (10, 100):
        text = prose(count * len(full))
        pages = len(compose(text, page=Page()).pages)

        def to_pdf(text: str = text) -> bytes:
            return encode(compose(text, page=Page()), "pdf")

        taken, peak = seconds(to_pdf, 1), peak_megabytes(to_pdf)
        print(f"{pages} pages to PDF: {1000 * taken / pages:.0f} ms and {peak / pages:.1f} MB a page")

    letters = fill("Dear {name},\n" + prose(200), "name\n" + "\n".join(WORDS[-8:] * 25))
    taken = seconds(lambda: b"".join(stream(merge(letters, page=Page.named("card", fit=True)), "pdf")), 1)
    print(f"mail merge of 200-character cards to PDF: {len(letters) / taken:.0f} a second")
    with tempfile.TemporaryDirectory() as folder:
        line = ("write", LINE, "-o", f"{folder}/a.svg")
        print(f"`ownhand write` of one line: {command_seconds(*line)}")
        print(f"the same with nothing compiled yet: {command_seconds(*line, repeats=1, NUMBA_CACHE_DIR=folder)}")
    print(f"`ownhand --help`: {command_seconds('--help')}")
    print(f"`ownhand write --help`: {command_seconds('write', '--help')}")


if __name__ == "__main__":
    main()
