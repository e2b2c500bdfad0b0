"""One tablet's events on their way to the desk."""

from collections.abc import Iterable

from ownhand.pen import Contact, Decoder, Device, Event, Mounting, State, Surface
from ownhand.v1.capture_pb2 import Tablet
from ownhand_services.capture.desk import Desk


def describe(path: str, device: Device, mounting: Mounting) -> Tablet:
    surface = Surface(device, mounting)
    return Tablet(
        name=device.name, path=path, width=surface.width, height=surface.height, size_is_guessed=surface.size_is_guessed
    )


class Feed:
    """Decodes on the reader's thread, so that a slow disk never lets the kernel's small buffer overflow."""

    def __init__(self, desk: Desk, path: str, device: Device, mounting: Mounting, state: State) -> None:
        self._decoder = Decoder(device, mounting, state)
        self.tablet = describe(path, device, mounting)
        self._desk = desk
        self._contact: Contact | None = None
        self._told = 0

    def push(self, events: Iterable[Event]) -> None:
        for event in events:
            self._tell(self._decoder.feed(event), ended=True)
        self._tell(self._decoder.contact, ended=False)

    def resume(self, seconds: float, state: State) -> None:
        self._tell(self._decoder.resume(seconds, state), ended=True)
        self._tell(self._decoder.contact, ended=False)

    def finish(self) -> None:
        self._tell(self._decoder.finish(), ended=True)

    def _tell(self, contact: Contact | None, ended: bool) -> None:
        if contact is None:
            return
        points = contact.points[self._told if contact is self._contact else 0 :]
        self._contact, self._told = contact, len(contact.points)
        if points or ended:
            self._desk.pen_moved(self.tablet, contact, points, ended)
