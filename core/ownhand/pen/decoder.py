"""The state machine that turns one device's input events into contacts with the surface."""

from dataclasses import dataclass, field
from math import hypot
from typing import NamedTuple

import numpy as np

from ownhand.arrays import Floats
from ownhand.errors import InkError
from ownhand.ink import Stroke
from ownhand.pen import codes
from ownhand.pen.device import Device, Event, State
from ownhand.pen.surface import Mounting, Surface
from ownhand.pen.tip import Tip

MAX_STROKE_POINTS = 4096
"""Twenty seconds of writing. A longer contact goes on as a new stroke, which bounds every message."""
DROPOUT_MS = 25.0
"""Pressure that is back within this time, with the touch key held, was never gone."""
SILENCE_MS = 150.0
"""A pen that says nothing for this long is held still, or has left without saying so."""
JUMP_MM = 3.0
"""After silence or lost events, a pen that is further away than this did not draw its way there."""
FALL_MM = 10.0
"""An axis that reaches zero from further away than this was cleared as the pen left."""


class Point(NamedTuple):
    x: float
    y: float
    t: float
    """Milliseconds on the events' clock."""
    p: float


@dataclass(slots=True, eq=False)
class Contact:
    """One stay of the tip or the eraser on the surface. It grows until the decoder returns it."""

    erasing: bool
    has_pressure: bool
    points: list[Point] = field(default_factory=list)

    @property
    def path(self) -> Floats:
        return np.array(self.points)[:, :2]

    def stroke(self, epoch_ms: float = 0.0) -> Stroke:
        x, y, t, p = np.array(self.points).T
        return Stroke(x, y, (t - epoch_ms).round(3), p if self.has_pressure else None)


class Decoder:
    """Feed it every event in order. `contact` is the one in progress, for drawing it live."""

    def __init__(self, device: Device, mounting: Mounting | None = None, state: State | None = None) -> None:
        if device.refusal:
            raise InkError(f"{device.name!r} is not a pen: {device.refusal}")
        self.surface = Surface(device, mounting or Mounting())
        self.contact: Contact | None = None
        self._device = device
        self._pressure, self._distance = device.axis(codes.ABS_PRESSURE), device.axis(codes.ABS_DISTANCE)
        self._state = state or State()
        self._tip = Tip()
        self._ms = -np.inf
        self._had_tool = self._had_key = self._left = False
        self._discarding = self._lost_events = self._outside = False

    def feed(self, event: Event) -> Contact | None:
        """Returns the contact that this event ends, if it ends one."""
        seconds, kind, code, value = event
        if kind == codes.EV_SYN:
            if code == codes.SYN_DROPPED:
                self._forget()
            elif code == codes.SYN_REPORT:
                if not self._discarding:
                    return self._report(seconds * 1000)
                self._discarding = False
        elif self._discarding:
            pass
        elif kind == codes.EV_ABS:
            self._state.axes[code] = value
        elif kind == codes.EV_KEY:
            (self._state.keys.add if value else self._state.keys.discard)(code)
        return None

    def resume(self, seconds: float, state: State) -> Contact | None:
        """After `SYN_DROPPED`, go on from what the device says now. A recording has nobody to ask."""
        self._state, self._discarding, self._lost_events = state, False, True
        return self._report(seconds * 1000)

    def finish(self) -> Contact | None:
        """End the contact in progress, as when the tablet is unplugged."""
        contact, self.contact, self._outside = self.contact, None, False
        return contact

    def _forget(self) -> None:
        self._discarding = self._lost_events = True
        if self._pressure:
            # A press or a release may be among the lost events, so only fresh pressure shows a contact.
            self._state.axes.pop(codes.ABS_PRESSURE, None)
            self._state.keys.discard(codes.BTN_TOUCH)
            self._tip.key_works = False

    def _report(self, ms: float) -> Contact | None:
        silent = ms - self._ms > SILENCE_MS
        self._ms = ms = max(ms, self._ms)
        keys, axes = self._state.keys, self._state.axes
        tool, erasing = not keys.isdisjoint(codes.PEN_TOOLS), codes.BTN_TOOL_RUBBER in keys
        # The generic HID driver sends an eraser's touch as button 0.
        key = codes.BTN_TOUCH in keys or (erasing and codes.BTN_0 in keys)
        arrived = not self._had_tool if tool else silent and not (key and self._had_key)
        # Only a pen that has named its tool can be known to have left; a new press brings it back.
        self._left = not tool and (self._had_tool or (self._left and (self._had_key or not key)))
        self._had_tool, self._had_key = tool, key
        if self._left or (not tool and (self._device.senses_fingers or keys & codes.OTHER_TOOLS)):
            return self.finish()

        pressure = self._pressure.share(axes.get(codes.ABS_PRESSURE, self._pressure.minimum)) if self._pressure else 0.0
        if arrived and not self.contact:
            distance = self._distance.share(axes.get(codes.ABS_DISTANCE, 0)) if self._distance else 0.0
            self._tip.arrive(ms, key, pressure, distance)
        if self._tip.proves_worn(ms, pressure):
            self.finish()
        if self._tip.is_down(key, pressure):
            return self._draw(ms, self._tip.force(pressure), erasing, silent)
        dropout = key and pressure == 0 and self.contact and ms - self.contact.points[-1].t <= DROPOUT_MS
        return None if dropout else self.finish()

    def _draw(self, ms: float, force: float, erasing: bool, silent: bool) -> Contact | None:
        x, y = self._state.axes.get(codes.ABS_X), self._state.axes.get(codes.ABS_Y)
        place = None if x is None or y is None else self.surface.place(x, y)
        if place is None or self._outside:
            return None
        ended, points = None, []
        if self.contact:
            last = self.contact.points[-1]
            step = hypot(place[0] - last.x, place[1] - last.y)
            if (x == 0 or y == 0) and step > FALL_MM:
                return None
            if erasing != self.contact.erasing or ((silent or self._lost_events) and step > JUMP_MM):
                ended = self.finish()
            elif len(self.contact.points) == MAX_STROKE_POINTS:
                ended, points = self.finish(), [last]
        elif x == 0 and y == 0:
            return None
        self._lost_events = False
        if not self.contact:
            self._outside = not points and not self.surface.holds(*place)
            if self._outside:
                return ended
            self.contact = Contact(erasing, self._pressure is not None, points)
        self.contact.points.append(Point(*place, ms, force))
        return ended
