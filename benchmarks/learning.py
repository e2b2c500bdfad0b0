"""`ownhand learn` as a whole process: how its time and memory grow with the number of words."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from reading_data import DATA

from ownhand import Ink, learn, read_inks, write_many
from ownhand.formats import stream
from ownhand.perception.language import english_words


def words_by_one_hand(count: int) -> list[Ink]:
    """No real hand at our disposal has thousands of words, so one is learned and writes them."""
    real = DATA / "hands" / "h03" / "enrol.jsonl"
    style = learn(read_inks(real)).style if real.exists() else None
    texts = islice(cycle(word for word in english_words()[0] if 4 <= len(word) <= 8), count)
    return [replace(ink, char=None) for ink in write_many(texts, style)]


def seconds_and_megabytes(words: list[Ink], folder: Path) -> tuple[float, float]:
    (folder / "words.jsonl").write_bytes(b"".join(stream(words, "jsonl")))
    command = [Path(sys.executable).with_name("ownhand"), "learn", "words.jsonl", "-o", "me.style"]
    began = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError("ownhand learn failed")
    return time.perf_counter() - began, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


if __name__ == "__main__":
    words = words_by_one_hand(2000)
    with tempfile.TemporaryDirectory() as folder:
        seconds_and_megabytes(words[::50], Path(folder))  # which compiles
        for count in (200, 1000, 2000):
            seconds, megabytes = seconds_and_megabytes(words[:: len(words) // count], Path(folder))
            print(f"{count:>5} words  {seconds:5.1f} s  {1000 * seconds / count:4.1f} ms a word  {megabytes:4.0f} MB")
