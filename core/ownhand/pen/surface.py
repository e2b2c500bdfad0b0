"""From a device's units to millimetres on the writing surface, as the writer faces it."""

from dataclasses import dataclass
from math import log
from typing import NamedTuple

from ownhand.errors import OwnhandError
from ownhand.pen import codes
from ownhand.pen.device import Axis, Device

BELIEVABLE_MM = (20.0, 2500.0)
"""A side's length. Outside this, the advertised resolution is taken to be missing."""
USUAL_RESOLUTIONS = (10, 20, 40, 80, 100, 160, 200, 400)
"""Units a millimetre."""
USUAL_SIZE_MM = (250.0, 156.0)
OVERSHOOT = 0.1
"""Share of a side. Sensors reach a little past their advertised range; further out is a glitch."""


class Box(NamedTuple):
    """A rectangle, as shares from 0 to 1 of a surface's width and height."""

    left: float = 0.0
    top: float = 0.0
    right: float = 1.0
    bottom: float = 1.0

    def holds(self, x: float, y: float) -> bool:
        """An edge that lies on the surface's own edge also takes in what overshoots it."""
        return (
            (x >= self.left or self.left <= 0)
            and (x <= self.right or self.right >= 1)
            and (y >= self.top or self.top <= 0)
            and (y <= self.bottom or self.bottom >= 1)
        )


@dataclass(frozen=True, slots=True)
class Mounting:
    """How a tablet lies and which part of it is used."""

    rotation: int = 0
    """Degrees that the tablet is turned clockwise; a left-hander's is 180."""
    area: Box = Box()  # noqa: RUF009
    """The active area, as the writer sees it. A stroke that starts outside it is ignored."""
    size: tuple[float, float] | None = None
    """The unturned tablet's width and height in millimetres, for one that misreports them."""

    def __post_init__(self) -> None:
        if self.rotation not in (0, 90, 180, 270):
            raise OwnhandError("the rotation must be 0, 90, 180 or 270")
        if not (0 <= self.area.left < self.area.right <= 1 and 0 <= self.area.top < self.area.bottom <= 1):
            raise OwnhandError("the area must be left, top, right and bottom, in that order, each from 0 to 1")
        if self.size and not all(BELIEVABLE_MM[0] <= side <= BELIEVABLE_MM[1] for side in self.size):
            raise OwnhandError(f"each side must be {BELIEVABLE_MM[0]:g} to {BELIEVABLE_MM[1]:g} mm")


class Surface:
    """The active area of one tablet. Its top left corner is the origin."""

    def __init__(self, device: Device, mounting: Mounting) -> None:
        self._x, self._y = device.axes[codes.ABS_X], device.axes[codes.ABS_Y]
        self._rotation, self._area = mounting.rotation, mounting.area
        sides = _side(self._x), _side(self._y)
        self.size_is_guessed = mounting.size is None and not all(sides)
        width, height = mounting.size or _completed(self._x, self._y, *sides)
        self._whole = (height, width) if mounting.rotation % 180 else (width, height)
        self.width = self._whole[0] * (self._area.right - self._area.left)
        self.height = self._whole[1] * (self._area.bottom - self._area.top)

    def place(self, x: int, y: int) -> tuple[float, float] | None:
        """Millimetres, or None for a position that no pen can have had."""
        u, v = (x - self._x.minimum) / self._x.span, (y - self._y.minimum) / self._y.span
        if max(abs(u - 0.5), abs(v - 0.5)) > 0.5 + OVERSHOOT:
            return None
        for _ in range(self._rotation // 90):
            u, v = 1 - v, u
        return round((u - self._area.left) * self._whole[0], 4), round((v - self._area.top) * self._whole[1], 4)

    def holds(self, x: float, y: float) -> bool:
        return self._area.holds(x / self._whole[0] + self._area.left, y / self._whole[1] + self._area.top)


def _side(axis: Axis) -> float | None:
    length = axis.span / axis.resolution if axis.resolution > 0 else 0.0
    return length if BELIEVABLE_MM[0] <= length <= BELIEVABLE_MM[1] else None


def _completed(x: Axis, y: Axis, width: float | None, height: float | None) -> tuple[float, float]:
    """Both sides, with a guess for any that is unknown. The shape matters; the size hardly does."""
    # Equal ranges mean that the device stretches each axis to fill its integers; otherwise units are square.
    stretched = x.span == y.span
    aspect = USUAL_SIZE_MM[0] / USUAL_SIZE_MM[1] if stretched else x.span / y.span
    if width or height:
        return width or (height or 0.0) * aspect, height or (width or 0.0) / aspect
    if stretched:
        return USUAL_SIZE_MM
    resolution = min(USUAL_RESOLUTIONS, key=lambda units: abs(log(max(x.span, y.span) / units / USUAL_SIZE_MM[0])))
    return x.span / resolution, y.span / resolution
