"""What an input device says about itself, and whether that makes it a pen."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ownhand.pen import codes

MIN_STEPS = 100
"""Along each axis of a writing surface. A tablet's buttons advertise a dummy position of 0 to 1."""


class Event(NamedTuple):
    """The kernel's `input_event`."""

    seconds: float
    type: int
    code: int
    value: int


class Axis(NamedTuple):
    """The range of an absolute axis."""

    minimum: int
    maximum: int
    resolution: int = 0
    """Units a millimetre; 0 when the device does not say."""

    @property
    def span(self) -> int:
        return self.maximum - self.minimum

    def share(self, value: int) -> float:
        """From 0 at the minimum to 1 at the maximum, and no further."""
        return min(max((value - self.minimum) / self.span, 0.0), 1.0)


@dataclass(slots=True)
class State:
    """The keys that are down and the value of each axis, as far as they are known."""

    keys: set[int] = field(default_factory=set)
    axes: dict[int, int] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Device:
    """One input node's name and capabilities. A tablet has separate nodes for pen, buttons and touch."""

    name: str
    keys: frozenset[int]
    axes: Mapping[int, Axis]

    def axis(self, code: int) -> Axis | None:
        """That axis, unless it is absent or has no range."""
        axis = self.axes.get(code)
        return axis if axis and axis.span > 0 else None

    @property
    def senses_fingers(self) -> bool:
        return codes.ABS_MT_POSITION_X in self.axes or codes.BTN_TOOL_FINGER in self.keys

    @property
    def refusal(self) -> str:
        """Why this is no pen; empty when it is one."""
        placed = all((axis := self.axis(code)) and axis.span >= MIN_STEPS for code in (codes.ABS_X, codes.ABS_Y))
        presses = self.axis(codes.ABS_PRESSURE) is not None
        has_tip = presses or codes.BTN_TOUCH in self.keys
        if placed and has_tip and self.keys & codes.PEN_TOOLS:
            return ""
        if codes.BTN_0 in self.keys and not (placed and has_tip):
            return "it is a pad of buttons, with no pen tip"
        if self.senses_fingers:
            return "it senses fingers, not a pen"
        if not placed:
            return "it reports no position on a surface"
        # Cheap tablets name no tool, but have a barrel button or send the tip as a mouse button.
        if (has_tip and codes.BTN_STYLUS in self.keys) or (presses and codes.BTN_LEFT in self.keys):
            return ""
        return "it is a touch screen, with no pen tool" if has_tip else "it is a mouse or a lens, with no pen tip"
