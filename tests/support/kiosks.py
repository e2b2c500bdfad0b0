"""A real capture process, and a screen that attends it over gRPC."""

import os
import queue
import re
import secrets
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import grpc
import numpy as np

from ownhand.v1.capture_pb2 import AttendRequest, CaptureStatus, Sheet
from ownhand.v1.capture_pb2_grpc import CaptureServiceStub
from tests.support import pens


def wait_for(condition, what, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return result


@contextmanager
def closed_port():
    """The address of a port of ours on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


class Capture:
    """With `replay`, its tablet is whatever `play` is given."""

    def __init__(self, folder, server, key, *options, replay=True, screen_port=0, patience=60):
        self.key, self.metadata = key, [("authorization", f"Bearer {key}")]
        self._log = folder / f"capture-{time.monotonic_ns()}.log"
        command = [Path(sys.executable).with_name("ownhand"), "capture", "--server", server, *options]
        command += ["--spool", folder / "spool", "--grpc-port", "0", "--screen-port", str(screen_port)]
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*command, *(["--replay", "-"] if replay else [])],
                stdin=subprocess.PIPE,
                stderr=log,
                env={**os.environ, "OWNHAND_API_KEY": key},
            )
        if replay:
            self.process.stdin.write(pens.description())
            self.play(pens.Pen().report(wait=-1).events)
        address, port = wait_for(self._ports, "the capture service to start", patience).groups()
        self.screen_port = int(port)
        self._channel = grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)])
        self.stub = CaptureServiceStub(self._channel)

    def _ports(self):
        assert self.process.poll() is None, self.log
        return re.search(r"gRPC on (\S+), the screen on \S+:(\d+)", self.log)

    @property
    def log(self):
        return self._log.read_text()

    def play(self, events):
        self.process.stdin.write(pens.event_lines(events))
        self.process.stdin.flush()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        with suppress(BrokenPipeError):
            self.process.stdin.close()
        self._channel.close()


class Screen:
    """Keeps what a page would show."""

    def __init__(self, capture):
        self.status, self.strokes, self.lines = CaptureStatus(), {}, []
        self.points = self.resets = 0
        self._commands = queue.SimpleQueue()
        self._call = capture.stub.Attend(iter(self._commands.get, None), metadata=capture.metadata)
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self):
        with suppress(grpc.RpcError):
            for event in self._call:
                if event.HasField("status"):
                    self.status = event.status
                elif event.HasField("line"):
                    self.lines.append(event.line)
                elif event.HasField("move"):
                    self.points += len(event.move.points.x)
                else:
                    kept = {} if event.change.reset else self.strokes
                    both = sorted({**kept, **event.change.added}.items())
                    self.strokes = {number: stroke for number, stroke in both if number not in event.change.removed}
                    self.resets += event.change.reset
        self._commands.put(None)

    def open(self, enrolment, ticket, text, **more):
        before = self.resets
        self._commands.put(AttendRequest(open=Sheet(enrolment=enrolment, ticket=ticket, text=text, **more)))
        wait_for(lambda: self.resets > before, "the sheet to open")
        return self

    def act(self, action):
        self._commands.put(AttendRequest(action=f"ACTION_{action.upper()}"))

    def wait_for_strokes(self, count):
        wait_for(lambda: len(self.strokes) == count, f"{count} strokes on the screen")

    def close(self):
        self._call.cancel()


def paths_of(strokes):
    return [[[round(x, 2), round(y, 2)] for x, y in zip(stroke.x, stroke.y, strict=True)] for stroke in strokes]


def written(text, seed=0, left=10, baseline=80):
    """The text in a built-in hand, as paths that a tablet of `pens.UNITS` can report exactly."""
    from ownhand.synthesis import write

    return [np.add(path, (left, baseline)).round(2).tolist() for path in write(text, seed=seed).paths]


def begin_enrolment(http, **more):
    return http.post("/v1/enrolments", json={"consent": {"statement": "I agree."}, **more}).raise_for_status().json()


def line_request(prompt, instead=None):
    """For FinishLine: the prompt in a built-in hand, or something else written under it."""
    strokes = [dict(zip("xy", np.transpose(path).tolist(), strict=True)) for path in written(instead or prompt)]
    return {"ink": {"text": prompt, "strokes": strokes}, "request_id": secrets.token_hex()}
