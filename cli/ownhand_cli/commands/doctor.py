"""`ownhand doctor`"""

import os
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ownhand_cli.diagnosis import Patient
from ownhand_cli.remote import DataFolder
from ownhand_cli.terminal import new_app

app = new_app()


class Part(StrEnum):
    """Each is a module of `ownhand_cli.diagnosis`."""

    redis = "redis"
    store = "store"
    services = "services"
    tablet = "tablet"


@app.command()
def doctor(
    parts: Annotated[list[Part] | None, Argument(help="Check only these, and fail if one is absent.")] = None,
    data: DataFolder = None,
    server: Annotated[
        str | None,
        Option(envvar="OWNHAND_SERVER", metavar="HOST:PORT", help="Check as this gateway's client, as a kiosk is."),
    ] = None,
    ca_file: Annotated[
        Path | None, Option(envvar="OWNHAND_CA_FILE", metavar="FILE", help="Trust this certificate authority.")
    ] = None,
) -> None:
    """Check Redis, the store, the services and the tablet, and say what to fix.

    Run it with the same OWNHAND_* variables as the server or the kiosk. It exits with 1 if anything fails.
    """
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    from ownhand_services.runtime.settings import Settings

    patient, failed = Patient(Settings.load(data_dir=data), server, ca_file), False
    for part in parts or ([Part.services, Part.tablet] if server else Part):
        for state, subject, fact, fix in import_module(f"ownhand_cli.diagnosis.{part}").check(patient):
            failing = state == "FAIL" or (state == "absent" and bool(parts))
            print(f"{'FAIL' if failing else state:<7}{subject:<14}{fact}", flush=True)
            if failing:
                print(f"{'':<21}{fix}", flush=True)
            failed |= failing
    raise Exit(failed)
