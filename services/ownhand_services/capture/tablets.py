"""Real tablets, through evdev: finding them by what they can do, and reading them as they come and go."""

import errno
import fcntl
import logging
import select
import struct
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import NamedTuple

import evdev

from ownhand.pen import Axis, Device, Event, Mounting, State, codes
from ownhand.v1.capture_pb2 import Tablet
from ownhand_services.capture.desk import Desk
from ownhand_services.capture.feed import Feed, describe

log = logging.getLogger(__name__)

NODES, SYSFS = Path("/dev/input"), Path("/sys/class/input")
SCAN_SECONDS = 0.25
CATCH_UP_TRIES = 10
_EVIOCSCLOCKID = 0x400445A0
NO_PERMISSION = (
    "this user may not read it; install deploy/kiosk/70-ownhand-pen.rules and join the group ownhand-pen, "
    "or run `sudo usermod -aG input $USER`, then log in again"
)


class Found(NamedTuple):
    tablet: Tablet
    refusal: str
    """Why the device is no pen; empty when it is one."""


def survey(mounting: Mounting) -> Iterator[Found]:
    """Every input device that is plugged in."""
    for node in _nodes():
        if found := _examine(node, mounting):
            yield found


class Tablets:
    """Reads every pen that is plugged in, each on a thread of its own."""

    def __init__(self, desk: Desk, mounting: Mounting) -> None:
        self._desk, self._mounting = desk, mounting
        self._readers: dict[Path, threading.Thread] = {}
        self._listed: dict[Path, Tablet] = {}
        self._examined: dict[Path, tuple[int, int]] = {}

    def run(self, stopping: threading.Event) -> None:
        while True:
            self._scan(stopping)
            if stopping.wait(SCAN_SECONDS):
                break
        for reader in self._readers.values():
            reader.join()

    def _scan(self, stopping: threading.Event) -> None:
        before, nodes = dict(self._listed), _nodes()
        for node in list(self._examined):
            reader = self._readers.get(node)
            if (not reader.is_alive()) if reader else node not in nodes:
                self._readers.pop(node, None)
                del self._examined[node]
                if gone := self._listed.pop(node, None):
                    log.info("%s was unplugged", gone.name)
        for node in nodes:
            if node not in self._readers:
                with suppress(OSError):  # Unplugged meanwhile.
                    self._consider(node, stopping)
        if self._listed != before:
            self._desk.set_tablets(sorted(self._listed.values(), key=lambda tablet: bool(tablet.problem)))

    def _consider(self, node: Path, stopping: threading.Event) -> None:
        # udev sets a node's permissions a moment after it appears, which changes its ctime.
        status = node.stat()
        if self._examined.get(node) == (identity := (status.st_ino, status.st_ctime_ns)):
            return
        self._listed.pop(node, None)
        found = _examine(node, self._mounting)
        if found and not found.refusal:
            if found.tablet.problem:
                log.warning("%s at %s: %s", found.tablet.name, node, found.tablet.problem)
            else:
                self._readers[node] = self._start_reading(node, stopping)
                log.info("reading %s at %s", found.tablet.name, node)
            self._listed[node] = found.tablet
        self._examined[node] = identity

    def _start_reading(self, node: Path, stopping: threading.Event) -> threading.Thread:
        """Every event after this returns is read, so a tablet is listed only once it can be written on."""
        with ExitStack() as on_failure:
            device = on_failure.enter_context(closing(evdev.InputDevice(str(node))))
            # The wall clock can be set back in the middle of a stroke.
            fcntl.ioctl(device.fd, _EVIOCSCLOCKID, struct.pack("i", time.CLOCK_MONOTONIC))
            feed = Feed(self._desk, str(node), _capabilities(device), self._mounting, _catch_up(device))
            on_failure.pop_all()
        reader = threading.Thread(target=_read, args=(device, feed, stopping), daemon=True)
        reader.start()
        return reader


def _read(device: evdev.InputDevice, feed: Feed, stopping: threading.Event) -> None:
    with closing(device), suppress(OSError):  # ENODEV: it was unplugged.
        try:
            while not stopping.is_set():
                if select.select([device], [], [], SCAN_SECONDS)[0]:
                    _pump(device, feed)
        finally:
            feed.finish()


def _pump(device: evdev.InputDevice, feed: Feed) -> None:
    events = _batch(device)
    for index, event in enumerate(events):
        if event[1:3] == (codes.EV_SYN, codes.SYN_DROPPED):
            log.warning("the kernel dropped events from %s", device.name)
            feed.push(events[:index])
            state = _catch_up(device)
            feed.resume(time.monotonic(), state)
            return
    feed.push(events)


def _batch(device: evdev.InputDevice) -> list[Event]:
    try:
        return [Event(event.timestamp(), event.type, event.code, event.value) for event in device.read()]
    except BlockingIOError:
        return []


def _catch_up(device: evdev.InputDevice) -> State:
    """The device's state, with no older event left to read: a hover replayed after a touch would be drawn."""
    for _ in range(CATCH_UP_TRIES):
        while _batch(device):
            pass
        state = _state(device)
        if not select.select([device], [], [], 0)[0]:
            break
    return state


def _nodes() -> list[Path]:
    return sorted(NODES.glob("event*"), key=lambda node: (len(node.name), node.name))


def _examine(node: Path, mounting: Mounting) -> Found | None:
    try:
        with closing(evdev.InputDevice(str(node))) as opened:
            device = _capabilities(opened)
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM) or not (advertised := _advertised(node)):
            return None
        return Found(Tablet(name=advertised.name, path=str(node), problem=NO_PERMISSION), advertised.refusal)
    if device.refusal:
        return Found(Tablet(name=device.name, path=str(node)), device.refusal)
    return Found(describe(str(node), device, mounting), "")


def _capabilities(device: evdev.InputDevice) -> Device:
    able = device.capabilities(absinfo=False)
    infos = {code: device.absinfo(code) for code in able.get(codes.EV_ABS, [])}
    axes = {code: Axis(info.min, info.max, info.resolution) for code, info in infos.items()}
    return Device(device.name, frozenset(able.get(codes.EV_KEY, [])), axes)


def _state(device: evdev.InputDevice) -> State:
    axes = device.capabilities(absinfo=False).get(codes.EV_ABS, [])
    return State(set(device.active_keys()), {code: device.absinfo(code).value for code in axes})


def _advertised(node: Path) -> Device | None:
    """From sysfs, which anyone may read, so that only a pen's permissions are complained of. It has no ranges."""
    folder = SYSFS / node.name / "device"
    try:
        name = (folder / "name").read_text(errors="replace").strip()
        keys, axes = (_bits((folder / "capabilities" / kind).read_text()) for kind in ("key", "abs"))
    except OSError:
        return None
    return Device(name, keys, dict.fromkeys(axes, Axis(0, 1000)))


def _bits(mask: str) -> frozenset[int]:
    """The kernel prints a mask as longs in hexadecimal, the highest first."""
    width = 8 * struct.calcsize("l")
    words = [int(word, 16) for word in reversed(mask.split())]
    return frozenset(width * at + bit for at, word in enumerate(words) for bit in range(width) if word >> bit & 1)
