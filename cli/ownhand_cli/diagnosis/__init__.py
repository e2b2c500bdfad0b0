"""The checks of `ownhand doctor`. Each module has a `check(patient)` that yields findings."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from ownhand_services.runtime.settings import Settings

PATIENCE_SECONDS = 5


@dataclass(frozen=True)
class Patient:
    settings: "Settings"
    server: str | None
    """A gateway's gRPC address, if this machine is only its client."""
    ca_file: Path | None


class Finding(NamedTuple):
    state: Literal["ok", "absent", "FAIL"]
    """What is absent is a failure only if its check was asked for by name."""
    subject: str
    fact: str
    fix: str = ""
