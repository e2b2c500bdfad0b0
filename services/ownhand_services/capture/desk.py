"""Where the pen, the screen and the uplink meet. One thread does it all, in the order that it happened."""

import logging
import queue
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from ownhand.pen import Box, Contact, Point, touched
from ownhand.v1.capture_pb2 import AttendRequest, CaptureEvent, CaptureStatus, PenMove, Sheet, SheetChange, Tablet
from ownhand.v1.enrolment_pb2 import StreamStrokesResponse
from ownhand.v1.ink_pb2 import Stroke
from ownhand_services.capture.spool import Spool, SpoolFullError

log = logging.getLogger(__name__)

MAX_BACKLOG = 4096
"""Events that a viewer may fall behind by, about 20 seconds of writing, before it is cut off."""


class Viewer:
    """A screen or a watcher, which reads its events on a thread of its own."""

    def __init__(self) -> None:
        self._events: queue.SimpleQueue[CaptureEvent | None] = queue.SimpleQueue()

    def send(self, event: CaptureEvent | None) -> None:
        """None ends the stream."""
        self._events.put(event)

    @property
    def stalled(self) -> bool:
        return self._events.qsize() > MAX_BACKLOG

    def __iter__(self) -> Iterator[CaptureEvent]:
        while (event := self._events.get()) is not None:
            yield event


class Desk:
    """Any thread may call the public methods; they take effect in `run`."""

    def __init__(self, spool: Spool) -> None:
        self.tablets: list[Tablet] = []
        self._spool = spool
        self._tasks: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._viewers: list[Viewer] = []
        self._screen: Viewer | None = None
        self._enrolment = ""
        """The one on the screen. Nothing of any other is shown to it."""
        self._pad: Box | None = None
        """None while nothing is being recorded."""
        self._unopened: Sheet | None = None
        """One that the disk had no room for. It is tried again at each stroke."""
        self._strokes: dict[int, Stroke] = {}
        self._seen: dict[str, Contact] = {}
        """The latest contact on each tablet, by its path."""
        self._recorded: set[Contact] = set()
        """Those in progress that came down on the sheet that is still open."""
        self._uplink_problem = ""
        self._full = False
        self._last_status = CaptureStatus()

    def run(self) -> None:
        """Until `stop`."""
        while task := self._tasks.get():
            try:
                task()
            except SpoolFullError:
                if not self._full:
                    log.warning("the spool is full; new strokes are turned away")
                self._full = True
                self._publish_status()
        for viewer in self._viewers:
            viewer.send(None)

    def stop(self) -> None:
        self._tasks.put(None)

    @property
    def recording(self) -> bool:
        return self._pad is not None

    def join(self, as_screen: bool) -> Viewer:
        viewer = Viewer()
        self._tasks.put(partial(self._join, viewer, as_screen))
        return viewer

    def leave(self, viewer: Viewer) -> None:
        self._tasks.put(partial(self._leave, viewer))

    def command(self, viewer: Viewer, request: AttendRequest) -> None:
        self._tasks.put(partial(self._command, viewer, request))

    def set_tablets(self, tablets: Sequence[Tablet]) -> None:
        self._tasks.put(partial(self._set_tablets, list(tablets)))

    def pen_moved(self, tablet: Tablet, contact: Contact, points: Sequence[Point], ended: bool) -> None:
        """`points` are those of the contact that are new since the last call."""
        self._tasks.put(partial(self._pen_moved, tablet, contact, points, ended))

    def acknowledged(self, enrolment: str, answer: StreamStrokesResponse) -> None:
        self._tasks.put(partial(self._acknowledged, enrolment, answer))

    def uplink_failed(self, problem: str) -> None:
        self._tasks.put(partial(self._uplink_failed, problem))

    def _join(self, viewer: Viewer, as_screen: bool) -> None:
        if as_screen:
            if self._screen:
                self._screen.send(CaptureEvent(status=CaptureStatus(displaced=True)))
                self._leave(self._screen)
            self._screen = viewer
        self._publish_status()
        self._viewers.append(viewer)
        viewer.send(CaptureEvent(status=self._status(viewer)))

    def _leave(self, viewer: Viewer) -> None:
        if viewer in self._viewers:
            self._viewers.remove(viewer)
            viewer.send(None)
        if viewer is self._screen:
            self._screen = None
            self._forget()

    def _forget(self) -> None:
        self._enrolment, self._strokes = "", {}
        self._pause()

    def _pause(self) -> None:
        self._pad = self._unopened = None
        self._recorded.clear()

    def _command(self, viewer: Viewer, request: AttendRequest) -> None:
        if viewer is not self._screen:
            return
        if request.HasField("open"):
            self._open(request.open)
        elif request.action == AttendRequest.ACTION_PAUSE:
            self._pause()
        elif request.action == AttendRequest.ACTION_LEAVE:
            self._forget()
            self._spool.finish_sheet()
        elif self._spool.sheet and self._spool.sheet.enrolment == self._enrolment:
            if request.action == AttendRequest.ACTION_UNDO:
                self._remove(list(self._strokes)[-1:])
            elif request.action == AttendRequest.ACTION_CLEAR:
                self._remove(list(self._strokes))
            elif request.action == AttendRequest.ACTION_FINISH:
                self._pause()
                self._spool.finish_sheet()
        self._publish_status()

    def _open(self, sheet: Sheet) -> None:
        before, in_progress = self._spool.sheet, set(self._recorded)
        self._pause()
        self._enrolment, self._unopened = sheet.enrolment, sheet
        self._spool.open_sheet(sheet)
        self._unopened = None
        if self._spool.sheet == before:
            self._recorded = in_progress
        pad = sheet.pad
        self._pad = Box(pad.left, pad.top, pad.right, pad.bottom) if sheet.HasField("pad") else Box()
        self._strokes = self._spool.strokes()
        self._show(CaptureEvent(change=SheetChange(reset=True, added=self._strokes)))

    def _remove(self, numbers: list[int]) -> None:
        if numbers:
            self._spool.remove(numbers)
            for number in numbers:
                del self._strokes[number]
            self._show(CaptureEvent(change=SheetChange(removed=numbers)))

    def _set_tablets(self, tablets: list[Tablet]) -> None:
        self.tablets = tablets
        self._publish_status()

    def _pen_moved(self, tablet: Tablet, contact: Contact, points: Sequence[Point], ended: bool) -> None:
        earlier = self._seen.get(tablet.path)
        begins = earlier is not contact
        if begins:
            self._recorded.discard(earlier)
            self._seen[tablet.path] = contact
            self._set_tablets(sorted(self.tablets, key=lambda other: other.path != tablet.path))
            if self._unopened:
                self._open(self._unopened)
            if self._pad and self._pad.holds(points[0].x / tablet.width, points[0].y / tablet.height):
                self._recorded.add(contact)
        recorded = contact in self._recorded
        move = PenMove(points=_stroke(points, contact.has_pressure), begins=begins, ends=ended, erasing=contact.erasing)
        for viewer in list(self._viewers):
            if recorded or viewer is not self._screen:
                self._send(viewer, CaptureEvent(move=move))
        if ended:
            del self._seen[tablet.path]
            self._recorded.discard(contact)
            if recorded:
                self._keep(contact)

    def _keep(self, contact: Contact) -> None:
        if contact.erasing:
            numbers = list(self._strokes)
            paths = [np.column_stack([stroke.x, stroke.y]) for stroke in self._strokes.values()]
            self._remove([numbers[index] for index in touched(paths, contact.path)])
            return
        if self._full and self._spool.waiting:
            # A dot might still fit, and would take the warning off a line that has lost a stroke.
            return
        stroke = _stroke(contact.points, contact.has_pressure)
        number = self._spool.add(stroke)
        self._strokes[number] = stroke
        self._show(CaptureEvent(change=SheetChange(added={number: stroke})))
        self._full = False
        self._publish_status()

    def _acknowledged(self, enrolment: str, answer: StreamStrokesResponse) -> None:
        self._uplink_problem, self._full = "", False
        if answer.HasField("line") and enrolment == self._enrolment:
            self._show(CaptureEvent(line=answer.line))
        self._publish_status()

    def _uplink_failed(self, problem: str) -> None:
        self._uplink_problem = problem
        self._publish_status()

    def _status(self, viewer: Viewer | None) -> CaptureStatus:
        return CaptureStatus(
            tablets=self.tablets,
            uplink_problem=self._uplink_problem,
            spool_full=self._full,
            waiting=self._spool.waiting,
            waiting_lines=self._spool.waiting_lines(self._enrolment) if viewer is self._screen else [],
        )

    def _publish_status(self) -> None:
        if (status := self._status(self._screen)) != self._last_status:
            self._last_status = status
            for viewer in list(self._viewers):
                self._send(viewer, CaptureEvent(status=status if viewer is self._screen else self._status(viewer)))

    def _show(self, event: CaptureEvent) -> None:
        if self._screen:
            self._send(self._screen, event)

    def _send(self, viewer: Viewer, event: CaptureEvent) -> None:
        if viewer.stalled:
            self._leave(viewer)
        else:
            viewer.send(event)


def _stroke(points: Sequence[Point], has_pressure: bool) -> Stroke:
    if not points:
        return Stroke()
    x, y, t, p = zip(*points, strict=True)
    return Stroke(x=x, y=y, t=t, p=p if has_pressure else ())
