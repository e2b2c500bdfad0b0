"""The work that the soak and the capacity benchmark give a running system. A built-in hand stands in for people."""

import itertools
import os
import queue
import secrets
import sys
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
sys.path.insert(0, str(Path(__file__).parents[1]))

import numpy as np
import psutil

from ownhand.ink import Ink
from ownhand.synthesis import write
from ownhand.v1 import enrolment_pb2 as pb
from ownhand.v1.enrolment_pb2_grpc import EnrolmentServiceStub
from ownhand.v1.ink_pb2 import Stroke
from ownhand_services.training.enrolment.prompts import PROMPTS
from tests.e2e.harness import running_system as running_system

NOTE = (
    "Dear Sam, thank you so much for your order. We packed it this morning, and it should be with you by Friday. "
    "If anything is not quite right, just write back and we will sort it out. Best wishes, Ada"
)
POINTS_A_SECOND = 200


def as_a_tablet_gives(ink: Ink) -> list[Stroke]:
    strokes = []
    for span in ink.spans:
        times = np.arange(ink.t[span][0], ink.t[span][-1] + 1e-6, 1000 / POINTS_A_SECOND)
        x, y = (np.interp(times, ink.t[span], column).tolist() for column in ink.xy[span].T)
        strokes.append(Stroke(x=x, y=y, t=times.tolist(), p=[0.5] * len(x)))
    return strokes


class Traffic:
    def __init__(self, system) -> None:
        self.client, self.http = system.client(), system.http()
        self.processes = {name: psutil.Process(system.pid(name)) for name in system.supervisor.names}
        self.inks = {prompt: write(prompt, seed=1) for prompt in PROMPTS}
        self.strokes = {prompt: as_a_tablet_gives(ink) for prompt, ink in self.inks.items()}
        self._kiosk = system.client(system.new_key("kiosk")).stub(EnrolmentServiceStub)
        self._count = itertools.count(1)

    def begin(self) -> pb.Enrolment:
        return self._kiosk.CreateEnrolment(pb.CreateEnrolmentRequest(consent={"statement": "benchmark"}))

    def line(self, enrolment: pb.Enrolment, prompt: str) -> None:
        """A second's strokes to a message, each after the last one's answer, as a kiosk sends them."""
        sheet = {"enrolment": enrolment.name, "ticket": enrolment.ticket, "sheet": secrets.token_hex(8)}
        messages, numbers = [], []
        for _, strokes in itertools.groupby(self.strokes[prompt], lambda stroke: stroke.t[-1] // 1000):
            numbered = {next(self._count): stroke for stroke in strokes}
            messages.append(pb.StreamStrokesRequest(number=max(numbered), strokes=numbered, **sheet))
            numbers += numbered
        end = pb.LineEnd(text=prompt, strokes=numbers)
        messages.append(pb.StreamStrokesRequest(number=next(self._count), line_end=end, **sheet))
        waiting: queue.SimpleQueue = queue.SimpleQueue()
        answers = self._kiosk.StreamStrokes(iter(waiting.get, None))
        for message in messages:
            waiting.put(message)
            answer = next(answers)
        waiting.put(None)
        if list(answers) or not answer.line.sample:
            raise RuntimeError(f"a line was not kept: {answer.line.problem}")

    def note(self, style: str, format: str = "svg") -> None:
        self.client.write(NOTE, style=style, seed=next(self._count), format=format, page={"paper": "a6"})

    def note_by_http(self, style: str) -> None:
        request = {"text": NOTE, "style": style, "seed": next(self._count), "page": {"paper": "a6"}}
        self.http.post("/v1/write", json=request).raise_for_status()
