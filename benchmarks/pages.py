"""Writing to files, on one core: lines, batches, A4 pages in each format, long documents and the whole command."""

import random
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

from baseline import rnn_chars_per_second

from ownhand.formats import OUTPUTS, encode, parse, stream
from ownhand.layout import Page, compose
from ownhand.layout.merge import fill, merge
from ownhand.synthesis import write_many

VOCABULARY = (
    "the of and to a in is it you that he was for on are with as I his they be at one have this from 1987 "
    "garden evening promised Margaret kitchen remember beautiful, quickly journey. wonderful thank Tuesday"
)
WORDS = VOCABULARY.split()
LINE = "Thank you for the lovely flowers, Agnes."


def prose(characters: int, seed: int = 0) -> str:
    """Words at random, in paragraphs."""
    rng = random.Random(seed)
    return "".join(rng.choice(WORDS) + ("\n" if rng.random() < 0.015 else " ") for _ in range(characters))[:characters]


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


def command_seconds(*arguments: str) -> float:
    command = [str(Path(sys.executable).with_name("ownhand")), *arguments]
    times = []
    for _ in range(5):
        began = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def main() -> None:
    rnn = rnn_chars_per_second()
    print(f"RNN baseline: {rnn:.0f} characters a second")
    lines = [prose(40, seed).replace("\n", " ") for seed in range(500)]
    rate = 40 * len(lines) / seconds(lambda: sum(map(len, stream(write_many(lines), "jsonl"))))
    print(f"batch to JSON: {rate:,.0f} characters a second, {rate / rnn:.0f} times the RNN")
    print(f"40 characters to SVG: {1000 * seconds(lambda: encode(compose(LINE), 'svg'), 200):.2f} ms")

    full = compose(prose(5000), page=Page()).pages[0].text
    print(f"A4 page of {len(full):,} characters, from text; and read back:")
    for name in OUTPUTS:
        data = encode(compose(full, page=Page()), name)
        taken = seconds(lambda name=name: encode(compose(full, page=Page()), name))  # type: ignore[misc]
        read = ""
        if name in ("json", "inkml", "xopp"):
            read = f"{1000 * seconds(lambda data=data: list(parse(data))):6.0f} ms"  # type: ignore[misc]
        print(f"  {name:<13}{1000 * taken:5.0f} ms {len(data) / 1000:6.0f} kB {read}")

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
        print(f"`ownhand write` of one line: {command_seconds('write', LINE, '-o', f'{folder}/a.svg'):.2f} s")
    print(f"`ownhand write --help`: {command_seconds('write', '--help'):.2f} s")


if __name__ == "__main__":
    main()
