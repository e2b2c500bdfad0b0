"""A pen that writes Linux input events, for recordings, for uinput and for the decoder itself."""

from ownhand.pen import Axis, Device, Event, codes

UNITS = 100
"""A millimetre."""
TABLET = Device(
    "Test Pen",
    frozenset({codes.BTN_TOOL_PEN, codes.BTN_TOOL_RUBBER, codes.BTN_TOUCH, codes.BTN_STYLUS}),
    {
        codes.ABS_X: Axis(0, 240 * UNITS, UNITS),
        codes.ABS_Y: Axis(0, 150 * UNITS, UNITS),
        codes.ABS_PRESSURE: Axis(0, 1000),
        codes.ABS_DISTANCE: Axis(0, 60),
    },
)
_AXES = {"x": codes.ABS_X, "y": codes.ABS_Y, "pressure": codes.ABS_PRESSURE, "distance": codes.ABS_DISTANCE}
_KEYS = {
    "pen": codes.BTN_TOOL_PEN,
    "eraser": codes.BTN_TOOL_RUBBER,
    "lens": codes.BTN_TOOL_LENS,
    "touch": codes.BTN_TOUCH,
    "button": codes.BTN_0,
}


class Pen:
    """Reports 200 times a second and, like the kernel, only what has changed."""

    def __init__(self, interval=0.005):
        self._interval = interval
        self.events = []
        self._seconds = 100.0
        self._sent = {}

    def report(self, wait=None, **values):
        self._seconds += wait or self._interval
        for name, value in values.items():
            value = round(value * UNITS) if name in ("x", "y") else int(value)
            if self._sent.get(name, 0 if name in _KEYS else None) != value:
                self._sent[name] = value
                kind, code = (codes.EV_KEY, _KEYS[name]) if name in _KEYS else (codes.EV_ABS, _AXES[name])
                self.events.append(Event(self._seconds, kind, code, value))
        self.events.append(Event(self._seconds, codes.EV_SYN, codes.SYN_REPORT, 0))
        return self

    def drag(self, path, **values):
        for x, y in path:
            self.report(x=x, y=y, **values)
        return self

    def press(self, path, tool="pen"):
        """Come into range, land and follow the path, without lifting."""
        self.report(x=path[0][0], y=path[0][1], **{"pen": 0, "eraser": 0, tool: 1})
        return self.drag(path, touch=1, pressure=500)

    def lift(self):
        return self.report(touch=0, pressure=0)

    def write(self, *paths, tool="pen"):
        for path in paths:
            self.press(path, tool).lift()
        return self

    def take(self):
        """The events since the last call."""
        events, self.events = self.events, []
        return events


def line(x0, y0, x1, y1, points=11):
    return [(x0 + (x1 - x0) * i / (points - 1), y0 + (y1 - y0) * i / (points - 1)) for i in range(points)]


def description(device=TABLET):
    mask = sum(1 << code for code in device.keys).to_bytes(96, "little")
    lines = ["# EVEMU 1.3", f"N: {device.name}", "I: 0003 0001 0001 0000"]
    lines += [f"B: 01 {mask[at : at + 8].hex(' ')}" for at in range(0, 96, 8)]
    lines += [f"A: {code:02x} {low} {high} 0 0 {units}" for code, (low, high, units) in device.axes.items()]
    return "".join(f"{text}\n" for text in lines).encode()


def event_lines(events):
    return "".join(f"E: {at:.6f} {kind:04x} {code:04x} {value:04d}\n" for at, kind, code, value in events).encode()


def recording(events, device=TABLET):
    return description(device) + event_lines(events)
