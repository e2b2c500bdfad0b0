"""From a tablet's Linux input events to pen strokes. No I/O: live devices and recordings share it."""

from ownhand.pen.decoder import Contact, Decoder, Point
from ownhand.pen.device import Axis, Device, Event, State
from ownhand.pen.eraser import touched
from ownhand.pen.surface import Box, Mounting, Surface

__all__ = ["Axis", "Box", "Contact", "Decoder", "Device", "Event", "Mounting", "Point", "State", "Surface", "touched"]
