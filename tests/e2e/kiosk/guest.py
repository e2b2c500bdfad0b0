"""Runs in the virtual machine: writes three words on a uinput pen, and prints what the capture service made of them."""

import json
import os
import signal
import sys
import tempfile
from pathlib import Path

import evdev

from ownhand.pen import Mounting, codes
from ownhand.v1.capture_pb2 import ListTabletsRequest
from ownhand_services.capture.tablets import survey
from tests.support import pens
from tests.support.kiosks import Capture, Screen, paths_of, wait_for

NOBODY = 65534


class Tablet:
    def __init__(self, screen):
        axes = [
            (code, evdev.AbsInfo(0, low, high, 0, 0, units)) for code, (low, high, units) in pens.TABLET.axes.items()
        ]
        self.device = evdev.UInput({codes.EV_KEY: sorted(pens.TABLET.keys), codes.EV_ABS: axes}, pens.TABLET.name)
        self.pen, self._screen = pens.Pen(), screen
        wait_for(lambda: screen.status.tablets, "the tablet to be found")

    def send(self):
        for _, kind, code, value in self.pen.take():
            self.device.write(kind, code, value)

    def press(self, path):
        """A few points at a time, so that however slow the machine is, its buffer overflows only when meant to."""
        self.pen.report(pen=1, x=path[0][0], y=path[0][1])
        for start in range(0, len(path), 10):
            part = path[start : start + 10]
            expected = self._screen.points + len(part)
            for index, (x, y) in enumerate(part):
                # The kernel drops a report in which nothing has changed.
                self.pen.report(x=x, y=y, touch=1, pressure=500 + index)
            self.send()
            wait_for(lambda: self._screen.points >= expected, "the points to arrive")  # noqa: B023

    def write(self, paths):
        for path in paths:
            expected = len(self._screen.strokes) + 1
            self.press(path)
            self.pen.lift()
            self.send()
            self._screen.wait_for_strokes(expected)


def main():
    first, second, third, cut_by_overflow, cut_by_unplug = json.loads(Path(sys.argv[1]).read_text())
    keyboard = evdev.UInput({codes.EV_KEY: [30, 31]}, "Keyboard")
    with Capture(Path(tempfile.mkdtemp()), "127.0.0.1:1", "key", replay=False, patience=400) as capture, keyboard:
        screen = Screen(capture).open("enrolments/a", "ticket", "words")
        tablet = Tablet(screen)
        listed = capture.stub.ListTablets(ListTabletsRequest(), metadata=capture.metadata).tablets
        os.seteuid(NOBODY)
        forbidden = [(found.name, found.problem) for found, refusal in survey(Mounting()) if not refusal]
        os.seteuid(0)
        tablet.write(first)

        tablet.press(cut_by_overflow)
        capture.process.send_signal(signal.SIGSTOP)
        os.waitpid(capture.process.pid, os.WUNTRACED)
        tablet.pen.lift().drag(pens.line(10, 10, 200, 140, 1000))
        tablet.send()
        capture.process.send_signal(signal.SIGCONT)
        screen.wait_for_strokes(len(first) + 1)
        tablet.write(second)

        tablet.press(cut_by_unplug)
        tablet.device.close()
        wait_for(lambda: not screen.status.tablets, "the tablet to go")
        screen.wait_for_strokes(len(first) + len(second) + 2)
        Tablet(screen).write(third)

        capture.process.terminate()
        result = {
            "listed": [(tablet.name, tablet.width, tablet.height) for tablet in listed],
            "forbidden": forbidden,
            "paths": paths_of(screen.strokes.values()),
            "exit": capture.process.wait(),
            "log": capture.log,
        }
        print("RESULT", json.dumps(result, separators=(",", ":")), flush=True)


if __name__ == "__main__":
    main()
