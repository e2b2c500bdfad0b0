"""A recording in place of a tablet."""

import logging
import threading
import time
from typing import BinaryIO

from ownhand.formats import evemu
from ownhand.pen import Event, Mounting, codes
from ownhand_services.capture.desk import Desk
from ownhand_services.capture.feed import Feed

log = logging.getLogger(__name__)


class Replay:
    """Plays an evemu recording once, at its own pace, while a sheet is open. It may come through a pipe."""

    def __init__(self, desk: Desk, mounting: Mounting, file: BinaryIO) -> None:
        device, state, self._events = evemu.parse(file)
        self._feed = Feed(desk, str(file.name), device, mounting, state)
        self._desk = desk
        desk.set_tablets([self._feed.tablet])

    def run(self, stopping: threading.Event) -> None:
        report: list[Event] = []
        lead = None  # Of our clock over the recording's.
        for event in self._events:
            report.append(event)
            if event.type != codes.EV_SYN:
                continue
            while not (self._desk.recording or stopping.wait(0.02)):
                lead = None
            if lead is None:
                lead = time.monotonic() - event.seconds
            if stopping.wait(min(event.seconds + lead - time.monotonic(), 3600)):
                break
            self._feed.push(report)
            report = []
        self._feed.finish()
        log.info("the recording has ended")
