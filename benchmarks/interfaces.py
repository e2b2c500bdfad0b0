"""Every operation on a small and a large input, through the library, the command line, gRPC and HTTP.

Times are by the wall clock and include the caller's own encoding and decoding. A command is a whole
process. The ink is a real hand's from OWNHAND_DATA if that is there, and else a built-in style's.
"""

import argparse
import base64
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
sys.path.insert(0, str(Path(__file__).parents[1]))

import orjson
from baseline import rnn_chars_per_second
from made_pages import Habits, make_page
from motion import x_height
from pages import LINE, a4_text, prose
from reading_data import DATA

import ownhand
from ownhand import Ink, Page, compose, encode, perception
from ownhand.formats import OUTPUTS, inkjson, parse, stream
from ownhand.layout import default_page, split_pages
from ownhand.layout.merge import fill, merge
from ownhand.v1 import enrolment_pb2, merge_pb2, synthesis_pb2
from ownhand.v1.enrolment_pb2_grpc import EnrolmentServiceStub
from ownhand.v1.merge_pb2_grpc import MergeServiceStub
from ownhand_client.inks import to_message
from tests.e2e.harness import System, running_system

Work = Callable[[], object]
WAYS = ("library", "command", "gRPC", "HTTP")
CONSENT = {"consent": {"statement": "benchmark"}}


class Operation(NamedTuple):
    name: str
    library: Work
    command: list[str] | None
    grpc: Work
    http: Work
    characters: int = 0
    """Written, for the comparison with the RNN."""


class Callers:
    """The operations, against one running system. Commands find their inputs in the current folder."""

    def __init__(self, system: System) -> None:
        self.client, self.http = system.client(), system.http()

    def post(self, path: str, **body: Any) -> bytes:
        content = orjson.dumps(body, _base64, orjson.OPT_SERIALIZE_NUMPY)
        return self.http.post(f"/v1/{path}", content=content).raise_for_status().content

    def ask(self, path: str, **body: Any) -> Any:
        return orjson.loads(self.post(path, **body))

    def ask_stream(self, path: str, **body: Any) -> list[Any]:
        answers = [orjson.loads(line) for line in self.post(path, **body).splitlines()]
        if failed := [answer for answer in answers if answer.get("error") or answer.get("problem")]:
            raise RuntimeError(failed[0])
        return answers

    def write(self, size: str, text: str, format: str, paper: str | None) -> Operation:
        page, fields = (Page.named(paper), {"page": {"paper": paper}}) if paper else (default_page(text, format), {})
        return Operation(
            f"write {size} as {format}",
            lambda: encode(compose(text, page=page), format),
            ["write", text, "--format", format, "-o", "out", *(["--paper", paper] if paper else [])],
            lambda: self.client.write(text, format=format, **fields),
            lambda: self.post("write", text=text, format=format, **fields),
            len(text),
        )

    def batch(self, count: int) -> Operation:
        texts = [prose(40, seed).replace("\n", " ") for seed in range(count)]
        return Operation(
            f"write {count:,} lines as strokes",
            lambda: list(ownhand.write_many(texts)),
            ["write", "--batch", _saved("\n".join(texts).encode()), "-o", "out.jsonl"],
            lambda: list(self.client.write_many(texts, format="line")),
            lambda: self.ask_stream("write:batch", texts=texts, format="line"),
            40 * count,
        )

    def merge(self, count: int) -> Operation:
        template, table = "Dear {name},\n" + prose(200), b"name" + b"\nMargaret" * count
        fields = {"template": template, "table": table, "page": {"paper": "card", "fit": True}}
        card, merging = Page.named("card", fit=True), self.client.stub(MergeServiceStub)
        return Operation(
            f"merge {count} cards as pdf",
            lambda: b"".join(stream(merge(fill(template, table.decode()), page=card), "pdf")),
            ["merge", _saved(template.encode()), _saved(table), "--paper", "card", "--fit", "-o", "out.pdf"],
            lambda: list(merging.Merge(merge_pb2.MergeRequest(**fields))),
            lambda: self.ask_stream("merge", **fields),
            count * len(fill(template, table.decode())[0].text),
        )

    def convert(self, size: str, ink: Ink, source: str) -> Operation:
        data = encode(ink, source)
        return Operation(
            f"convert {size} from {source} to svg",
            lambda: b"".join(stream(parse(data), "svg")),
            ["convert", _saved(data), "-o", "out.svg"],
            lambda: self.client.synthesis.Convert(synthesis_pb2.ConvertRequest(data=data)),
            lambda: self.post("convert", data=data),
        )

    def each_word(self, command: str, words: list[Ink]) -> Operation:
        """One call a word."""
        reading = self.client.reading
        local, remote = {
            "segment": (ownhand.segment, self.client.segment),
            "recognize": (perception.recognize, reading.recognize),
            "analyze": (lambda ink: perception.analyze(ink).to_object(), reading.analyze),
        }[command]
        return Operation(
            f"{command} {len(words)} {'word' if len(words) == 1 else 'words'}",
            lambda: list(map(local, words)),
            [command, _saved(b"".join(stream(words, "jsonl"))), "-o", "out.jsonl"],
            lambda: list(map(remote, words)),
            lambda: [self.ask(command, ink=inkjson.to_object(ink)) for ink in words],
        )

    def generate(self, count: int) -> Operation:
        return Operation(
            f"generate {count} digits",
            lambda: list(perception.generate_digits(count)),
            ["generate", "--count", str(count), "-o", "out.jsonl"],
            lambda: list(self.client.reading.generate_digits(count)),
            lambda: self.ask_stream("digits:generate", count=count),
        )

    def learn(self, words: list[Ink]) -> Operation:
        """On a server, from making the writer to the published style."""

        def by_grpc() -> None:
            writer = self.client.create_writer("benchmark").name
            self.client.add_samples(writer, words)
            self.client.train(writer)

        def by_http() -> None:
            writer = self.ask("writers", writer=CONSENT)["name"]
            self.post(f"{writer}/samples:batchCreate", inks=list(map(inkjson.to_object, words)))
            job = self.ask(f"{writer}/jobs")["name"]
            if "SUCCEEDED" not in (last := self.http.get(f"/v1/{job}:watch").text.splitlines()[-1]):
                raise RuntimeError(last)

        command = ["learn", _saved(b"".join(stream(words, "jsonl"))), "-o", "out.style"]
        return Operation(
            f"learn {len(words)} words", lambda: ownhand.learn(words).style.to_bytes(), command, by_grpc, by_http
        )

    def enrol(self, words: list[Ink], whole_page: bool) -> Operation:
        """A new enrolment takes one written line, or a notebook's page and its transcript."""
        page = make_page(words, statistics.median(map(x_height, words)), Habits(width=70 if whole_page else 1e3))[0]
        ink = Ink(page.xy, page.bounds, " ".join(word.text for word in words))
        notebook, enrolments = encode(ink, "xopp"), self.client.stub(EnrolmentServiceStub)

        def by_grpc() -> None:
            name = enrolments.CreateEnrolment(enrolment_pb2.CreateEnrolmentRequest(**CONSENT)).name
            if whole_page:
                enrolments.ImportInk(enrolment_pb2.ImportInkRequest(name=name, data=notebook, transcript=ink.text))
            elif not enrolments.FinishLine(enrolment_pb2.FinishLineRequest(name=name, ink=to_message(ink))).sample:
                raise RuntimeError("the line was refused")

        def by_http() -> None:
            name = self.ask("enrolments", **CONSENT)["name"]
            if whole_page:
                self.ask(f"{name}:importInk", data=notebook, transcript=ink.text)
            else:
                self.ask_stream(f"{name}:finishLine", ink=inkjson.to_object(ink))

        def locally() -> object:
            return list(map(ownhand.segment, split_pages(list(parse(notebook)), ink.text) if whole_page else [ink]))

        size = "page" if whole_page else "line"
        return Operation(f"enrol a {size} of {len(words)} words", locally, None, by_grpc, by_http)

    def all(self, words: list[Ink]) -> Iterator[Operation]:
        page = a4_text()
        yield from (self.write("a line", LINE, format, None) for format in OUTPUTS)
        yield from (self.write("an A4 page", page, format, "a4") for format in OUTPUTS)
        yield from map(self.batch, (10, 1000))
        yield from map(self.merge, (2, 50))
        yield self.convert("a word", words[0], "json")
        written = compose(page, page=Page()).pages[0]
        yield from (self.convert("a page", written, source) for source in ("json", "inkml", "xopp"))
        for command in ("segment", "recognize", "analyze"):
            yield from (self.each_word(command, words[:count]) for count in (1, 50))
        yield from map(self.generate, (10, 200))
        yield from (self.learn(words[:count]) for count in (30, 200))
        yield from (self.enrol(words[:6], whole_page=False), self.enrol(words, whole_page=True))


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _saved(data: bytes) -> str:
    with tempfile.NamedTemporaryFile(dir=".", delete=False) as file:
        file.write(data)
    return file.name


def hand() -> list[Ink]:
    if (path := DATA / "hands" / "h08" / "enrol.jsonl").exists():
        return list(ownhand.read_inks(path))
    print("no real ink in OWNHAND_DATA, so a built-in style's stands in")
    return [replace(ink, char=None) for ink in ownhand.write_many(prose(2000).split()[:200], None, 1)]


def milliseconds(work: Work, patience: float) -> float:
    """The median of the runs that start within `patience` seconds."""
    times: list[float] = []
    while not times or sum(times) < patience:
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return 1000 * statistics.median(times)


def measured(operation: Operation, patience: float) -> list[float | None]:
    def command() -> None:
        program = Path(sys.executable).with_name("ownhand")
        subprocess.run([program, *operation.command], check=True, capture_output=True)

    # The first call compiles what the command will load, and the server loads what it had put off.
    operation.library(), operation.grpc()
    works = (operation.library, operation.command and command, operation.grpc, operation.http)
    return [work and milliseconds(work, patience) for work in works]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="time just the operations whose names hold this")
    parser.add_argument("--seconds", type=float, default=0.1, help="to spend on repeating each figure")
    options = parser.parse_args()
    words, rnn = hand(), rnn_chars_per_second()
    print(f"Milliseconds; in brackets, times the speed of the RNN, which writes {rnn:.0f} characters a second")
    print(" " * 36 + "".join(f"{way:>9}{'':8}" for way in WAYS))
    with tempfile.TemporaryDirectory() as folder, running_system(folder, rate_limit=1e6) as system, chdir(folder):
        for operation in Callers(system).all(words):
            if options.only in operation.name:
                cells = (_cell(ms, 1000 * operation.characters / rnn) for ms in measured(operation, options.seconds))
                print(f"{operation.name:<36}{''.join(cells)}".rstrip(), flush=True)


def _cell(ms: float | None, rnn_ms: float) -> str:
    if ms is None:
        return f"{'-':>9}{'':8}"
    ratio = f" ({rnn_ms / ms:,.{int(rnn_ms < 10 * ms)}f})" if rnn_ms else ""
    return f"{ms:9,.{int(ms < 100)}f}{ratio:<8}"


if __name__ == "__main__":
    main()
