import os
from collections.abc import Iterator
from importlib.util import find_spec

from ownhand.pen import Mounting
from ownhand_cli.diagnosis import Finding, Patient


def check(_: Patient) -> Iterator[Finding]:
    if not find_spec("evdev"):
        fix = "A kiosk needs Linux, and Ownhand installed with its `capture` extra."
        yield Finding("absent", "tablet", "evdev is not installed", fix)
        return
    from ownhand_services.capture.tablets import survey

    found = list(survey(Mounting()))
    pens = [tablet for tablet, refusal in found if not refusal]
    for pen in pens:
        name = f"{pen.name} at {pen.path}"
        if pen.problem:
            yield Finding("FAIL", "tablet", f"{name} cannot be used", f"{pen.problem[0].upper()}{pen.problem[1:]}.")
        elif pen.size_is_guessed and not os.environ.get("OWNHAND_CAPTURE_SIZE"):
            yield Finding("ok", "tablet", f"{name} does not give its size; OWNHAND_CAPTURE_SIZE replaces the guess")
        else:
            yield Finding("ok", "tablet", f"{name} can be read")
    if not pens:
        fix = "Plug one in; `ownhand capture --list` says why each other device is not a pen."
        yield Finding("absent", "tablet", "no pen tablet is plugged in", fix)
