"""Whether the pen's tip is on the surface, from a touch key and a pressure that often disagree."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Thresholds:
    """Pressures are shares of the axis."""

    press: float = 0.03
    """Above the resting pressure, to start a stroke by pressure alone."""
    release: float = 0.015
    """Above the resting pressure, to go on with one."""
    most_wear: float = 0.25
    """The highest pressure that is believed to be a worn spring's and not a hand's."""
    steady: float = 0.01
    """How little a pressure in the air varies."""
    steady_ms: float = 50.0
    """No hand holds a pressure steady for this long as it lands."""
    far: float = 0.5
    """Share of the distance axis beyond which the tip is surely in the air."""


LIMITS = Thresholds()


class Tip:
    """Trusts the touch key, except where it has never been sent or a worn spring holds it down."""

    def __init__(self) -> None:
        self.rest: float | None = None
        """The pressure in the air."""
        self.key_works = False
        self.worn = False
        """The touch key is down in the air."""
        self._down = False
        self._pressed = False
        self._arrival: tuple[float, float] | None = None

    def arrive(self, ms: float, key: bool, pressure: float, distance: float) -> None:
        """The first report of a pen that has come into range; it may be another pen."""
        light = pressure <= LIMITS.most_wear
        self._down = self._pressed = False
        if light and (not key or distance >= LIMITS.far or self.worn):
            self.rest, self.worn = pressure, key and pressure > 0
        # With no distance to tell by, a pen that arrives lightly pressed is worn or merely quick.
        self._arrival = (ms, pressure) if key and light and pressure > 0 and not self.worn else None

    def proves_worn(self, ms: float, pressure: float) -> bool:
        """True once, when a steady pressure since arrival gives way to a real press: all before was air."""
        if self._arrival is None or abs(pressure - self._arrival[1]) <= LIMITS.steady:
            return False
        (since, first), self._arrival = self._arrival, None
        if pressure > first and ms - since >= LIMITS.steady_ms:
            self.rest, self.worn, self._down = first, True, False
        return self.worn

    def is_down(self, key: bool, pressure: float) -> bool:
        self.key_works |= key
        if not key:
            self.worn, self._arrival = False, None
        rest = self.rest = min(self.rest or 0.0, pressure)
        if self.worn or not self.key_works:
            self._down = pressure > rest + (LIMITS.release if self._down else LIMITS.press)
        else:
            # Some pens send the key before any pressure; none writes on once its pressure has gone.
            self._down = key and (pressure > 0 or not self._pressed)
            self._pressed = key and (self._pressed or pressure > 0)
        return self._down

    def force(self, pressure: float) -> float:
        """What the hand adds to a worn spring's pressure, from 0 to 1."""
        rest = (self.rest or 0.0) if self.worn else 0.0
        return round((pressure - rest) / (1 - rest), 4)
