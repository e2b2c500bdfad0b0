"""`ownhand capture`"""

import os
import re
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from ownhand.errors import OwnhandError
from ownhand.pen import Box, Mounting
from ownhand_cli.terminal import new_app, say

app = new_app()


def _setting(name: str, help: str, metavar: str, **limits: int) -> typer.models.OptionInfo:
    return typer.Option(envvar=f"OWNHAND_{name}", help=help, metavar=metavar, **limits)  # type: ignore[call-overload]


@app.command()
def capture(
    list_devices: Annotated[bool, typer.Option("--list", help="List the tablets, and stop.")] = False,
    replay: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Play an evemu recording in place of a tablet; - is stdin.")
    ] = None,
    server: Annotated[str, _setting("SERVER", "The gateway's gRPC address.", "ADDRESS")] = "127.0.0.1:50051",
    ca_file: Annotated[Path | None, _setting("CA_FILE", "Trust this certificate authority.", "FILE")] = None,
    rotation: Annotated[int, _setting("CAPTURE_ROTATION", "How far the tablet is turned clockwise.", "DEGREES")] = 0,
    area: Annotated[str, _setting("CAPTURE_AREA", "The active area, in shares of each side.", "L,T,R,B")] = "0,0,1,1",
    size: Annotated[str, _setting("CAPTURE_SIZE", "Millimetres, for a tablet that misreports them.", "WxH")] = "",
    spool: Annotated[
        Path | None, _setting("CAPTURE_SPOOL", "Where strokes wait; ~/.local/state/ownhand by default.", "DIR")
    ] = None,
    spool_mb: Annotated[float, _setting("CAPTURE_SPOOL_MB", "The most that may wait.", "MB", min=0, max=10**6)] = 64,
    grpc_port: Annotated[int, _setting("CAPTURE_GRPC_PORT", "On loopback.", "PORT", min=0, max=65535)] = 50056,
    screen_port: Annotated[
        int, _setting("CAPTURE_SCREEN_PORT", "On loopback, for the studio.", "PORT", min=0, max=65535)
    ] = 8765,
    metrics_port: Annotated[
        int, _setting("METRICS_PORT", "For Prometheus; off by default.", "PORT", min=0, max=65535)
    ] = 0,
    metrics_host: Annotated[str, _setting("METRICS_HOST", "Where the metrics are served.", "HOST")] = "127.0.0.1",
) -> None:
    """Read this kiosk's pen tablet, and send its strokes to the gateway with the key in OWNHAND_API_KEY."""
    sides = _numbers(size, 2, "--size must be a width and a height, such as 224x148") if size else None
    edges = _numbers(area, 4, "--area must be left, top, right and bottom, such as 0,0.25,1,0.75")
    mounting = Mounting(rotation, Box(*edges), (sides[0], sides[1]) if sides else None)
    if (list_devices or not replay) and not find_spec("evdev"):
        raise OwnhandError("reading a tablet needs Linux, and Ownhand installed with its `capture` extra")
    if list_devices:
        _list(mounting)
        return
    key = os.environ.get("OWNHAND_API_KEY", "").strip()
    if not key:
        raise OwnhandError("set OWNHAND_API_KEY to this kiosk's key; `ownhand keys create --scope kiosk` makes one")

    from ownhand_services.capture.main import Kiosk, run

    folder = spool or Path.home() / ".local" / "state" / "ownhand"
    kiosk = Kiosk(
        server, key, ca_file, folder, int(spool_mb * 1e6), mounting, grpc_port, screen_port, metrics_host, metrics_port
    )
    # Never closed, and not sys.stdin: closing a file waits for a thread that is blocked reading it.
    source = replay and open(sys.stdin.fileno() if str(replay) == "-" else replay, "rb")  # noqa: PTH123, SIM115
    run(kiosk, source or None)


def _numbers(text: str, count: int, problem: str) -> list[float]:
    parts = re.split(r"\s*[,x×]\s*", text.strip().lower())
    if len(parts) != count or not all(re.fullmatch(r"\d+\.?\d*|\.\d+", part) for part in parts):
        raise OwnhandError(problem)
    return [float(part) for part in parts]


def _list(mounting: Mounting) -> None:
    from ownhand_services.capture.tablets import survey

    found = list(survey(mounting))
    for tablet, refusal in found:
        if refusal:
            say(f"{tablet.path}  {tablet.name}  is not a pen: {refusal}")
        else:
            guess = " (guessed; --size sets it)" if tablet.size_is_guessed else ""
            size = f"{tablet.width:.0f} x {tablet.height:.0f} mm{guess}"
            print(f"{tablet.path}  {tablet.name}  {tablet.problem or size}")
    if all(refusal for _, refusal in found):
        say("No pen tablet is plugged in.")
