"""Writing and training through the gateway, beside the library's own speed and the RNN's.

Every process and this load generator share the machine. The hand is real ink from OWNHAND_DATA if
that is there, and else a built-in style's writing.
"""

import http.client
import itertools
import json
import os
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

import numpy as np  # noqa: E402
import psutil  # noqa: E402
from baseline import rnn_chars_per_second  # noqa: E402

from ownhand.formats import encode, read_inks  # noqa: E402
from ownhand.layout import compose  # noqa: E402
from ownhand.style import Style, learn  # noqa: E402
from ownhand.synthesis import write_many  # noqa: E402
from ownhand.v1.training_pb2 import PinStyleVersionRequest, Writer  # noqa: E402
from ownhand_services.runtime import versions  # noqa: E402
from tests.e2e.harness import running_system  # noqa: E402

WORDS = "we shall visit your quiet garden by the lake in june and bring six dozen fresh peaches from market".split()  # noqa: SIM905
LINES = [" ".join(np.random.default_rng(seed).choice(WORDS, 14))[:39].rstrip().ljust(40, "s") for seed in range(500)]
CLIENTS = 32
LOAD_SECONDS = 4
STYLES = 1000


def samples():
    path = Path(os.environ.get("OWNHAND_DATA", ROOT.parent / "shared" / "data"), "hands", "h05", "enrol.jsonl")
    if path.exists():
        return list(read_inks(path))
    return [ink.take(range(ink.stroke_count), ink.text) for ink in write_many((WORDS * 11)[:200], None, 1)]


def timed(action, *arguments):
    started = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - started


def one_at_a_time(name, write):
    times = 1000 * np.array([timed(write, seed) for seed in range(len(LINES))][50:])
    print(f"  {name:<9} median {np.median(times):5.2f} ms   p99 {np.quantile(times, 0.99):6.2f} ms")
    return 1000 / times.mean()


def under_load(name, write, library_rate):
    seeds, deadline = itertools.count(), time.perf_counter() + LOAD_SECONDS

    def client(_):
        times = []
        while time.perf_counter() < deadline:
            times.append(timed(write, next(seeds)))
        return times

    with ThreadPoolExecutor(CLIENTS) as threads:
        times = 1000 * np.concatenate(list(threads.map(client, range(CLIENTS))))
    rate = len(times) / (time.perf_counter() - deadline + LOAD_SECONDS)
    print(
        f"  {name:<9} {rate:5.0f} lines/s ({rate / library_rate:.2f} of the library's on one core)"
        f"   median {np.median(times):4.0f} ms   p99 {np.quantile(times, 0.99):4.0f} ms"
    )


def http_writer(system, style):
    """http.client, which costs the shared cores far less than httpx does."""
    local, headers = threading.local(), {"Authorization": f"Bearer {system.key}"}

    def write(seed):
        if not hasattr(local, "connection"):
            local.connection = http.client.HTTPConnection(system.http_url.removeprefix("http://"))
        body = json.dumps({"text": LINES[seed % len(LINES)], "style": style, "seed": seed}).encode()
        local.connection.request("POST", "/v1/write", body, headers)
        response = local.connection.getresponse()
        if b"<svg" not in response.read():
            raise RuntimeError(f"HTTP {response.status}")

    return write


def batches(client, writer, style, rnn):
    texts = LINES * 4
    runs = {
        "library, strokes": lambda: list(write_many(texts, style, 0)),
        "gRPC, strokes": lambda: sum(1 for _ in client.write_many(texts, style=writer, format="line")),
        "gRPC, SVG": lambda: sum(1 for _ in client.write_many(texts, style=writer)),
    }
    print(f"A batch of {len(texts):,} lines; the RNN writes {rnn:.0f} characters/s")
    for name, run in runs.items():
        rate = sum(map(len, texts)) / timed(run)
        print(f"  {name:<17} {rate:9,.0f} characters/s   {rate / rnn:5.0f} times the RNN")


def news(client, style):
    """From the answer to a pin until a replica that had cached the name writes with that version."""
    writer, delays = client.create_writer("benchmark").name, []
    both = [client.import_style(writer, style.to_bytes()).name for _ in range(2)]
    client.write("a", style=writer)

    def wait_for(version):
        while client.write("a", style=writer).style != version:
            pass

    for version in both * 10:
        client.training.PinStyleVersion(PinStyleVersionRequest(name=version))
        delays.append(timed(wait_for, version))
    print(
        f"A replica writes in a newly pinned version after {1000 * max(delays):.0f} ms at most, in {len(delays)} tries"
    )


def many_styles(system, client, style):
    """Each writer has their own copy of the style, and they take turns, which is the worst case for a cache."""
    replica, names = psutil.Process(system.pid("synthesis")), []
    for _ in range(STYLES):
        hand = system.hands.create("default", Writer(consent={"statement": "benchmark"}))
        names.append(versions.publish(hand, style, "benchmark").name)

    def write(name):
        return timed(lambda: client.write(LINES[0], style=name)), replica.memory_info().rss / 1e6

    before = replica.memory_info().rss / 1e6
    times, _ = zip(*map(write, names), strict=True)
    with ThreadPoolExecutor(CLIENTS) as threads:
        _, sizes = zip(*threads.map(write, names), strict=True)
    print(f"A synthesis replica with {STYLES:,} styles of {len(style.to_bytes()) / 1000:.0f} kB in use")
    print(f"  a line in a style that is not in memory   median {1000 * np.median(times):.1f} ms")
    print(f"  memory under {CLIENTS} clients                   {max(sizes):.0f} MB at most, from {before:.0f} MB")


def main():
    inks, rnn = samples(), rnn_chars_per_second()
    learn(inks[:30])
    with tempfile.TemporaryDirectory() as folder, running_system(folder, rate_limit=1e6) as system:
        client = system.client()
        writer = client.create_writer("benchmark").name
        adding, training = timed(client.add_samples, writer, inks), timed(client.train, writer)
        print(
            f"{len(inks)} words: added in {adding:.2f} s, trained in {training:.2f} s;"
            f" the library takes {timed(learn, inks):.2f} s"
        )
        style = Style.from_bytes(client.export_style(f"{writer}/styles/1"))
        ways = {
            "gRPC": lambda seed: client.write(LINES[seed % len(LINES)], style=writer, seed=seed),
            "HTTP": http_writer(system, writer),
        }
        print("A 40-character line as SVG, one call at a time")
        library_rate = one_at_a_time("library", lambda seed: encode(compose(LINES[seed], style, seed), "svg"))
        for name, write in ways.items():
            one_at_a_time(name, write)
        print(f"The same under {CLIENTS} clients")
        for name, write in ways.items():
            under_load(name, write, library_rate)
        batches(client, writer, style, rnn)
        news(client, style)
        many_styles(system, client, style)


if __name__ == "__main__":
    main()
