"""`ownhand serve`: the whole system, or one of its processes."""

import os
import shlex
import signal
import time
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ownhand.errors import OwnhandError
from ownhand_cli.remote import DataFolder
from ownhand_cli.terminal import new_app, say

if TYPE_CHECKING:
    from ownhand_cli.supervisor import Supervisor
    from ownhand_services.runtime.settings import Settings

MODULES = {
    "gateway": "ownhand_gateway.main",
    "segmentation": "ownhand_services.segmentation.main",
    "training": "ownhand_services.training.main",
    "worker": "ownhand_services.training.worker",
    "synthesis": "ownhand_services.synthesis.main",
}
"""Each has a `run(runtime)`; those with kernels also have a `warm()`."""

Name = StrEnum("Name", list(MODULES))  # type: ignore[misc]

app = new_app()


@app.command()
def serve(
    name: Annotated[Name | None, Argument(help="Run only this process.")] = None,
    data: DataFolder = None,
    host: Annotated[str | None, Option(help="The address to listen on. [default: 127.0.0.1]")] = None,
    http_port: Annotated[int | None, Option(min=0, max=65535, help="[default: 8080]")] = None,
    grpc_port: Annotated[int | None, Option(min=0, max=65535, help="[default: 50051 for the gateway]")] = None,
    tls_cert: Annotated[Path | None, Option(exists=True, help="The gateway's certificate chain, as PEM.")] = None,
    tls_key: Annotated[Path | None, Option(exists=True, help="Its private key.")] = None,
) -> None:
    """Run the whole system on this machine, or one of its processes.

    Every setting is also an OWNHAND_* environment variable; docs/api.md lists them.
    """
    # gRPC's own lines would break up the JSON log.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    from ownhand_services.runtime.process import Runtime
    from ownhand_services.runtime.settings import Settings

    settings = Settings.load(
        data_dir=data, host=host, http_port=http_port, grpc_port=grpc_port, tls_cert=tls_cert, tls_key=tls_key
    )
    if name is None:
        _serve_all(settings)
    else:
        runtime = Runtime.for_process(str(name), settings)
        import_module(MODULES[name]).run(runtime)


def _serve_all(settings: "Settings") -> None:
    from ownhand_cli.supervisor import Supervisor

    signals: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda number, _: signals.append(number))
    with Supervisor(settings) as system:
        key = _first_key(settings)
        say("Starting. The first start after installing compiles code, and takes a minute or two.")
        system.start_all(keep_waiting=lambda: not signals)
        if not signals:
            print(_greeting(system, key), flush=True)
        while not signals:
            for name in system.fallen():
                say(f"{name} stopped; starting it again")
                system.stop(name)
                system.start(name)
            time.sleep(0.25)


def _first_key(settings: "Settings") -> str | None:
    """Make sure that there is an admin key. Gives how to name it in a shell, or None if it is revoked."""
    from ownhand_services.runtime.keys import Keys, new_secret
    from ownhand_services.runtime.store import FolderStore, open_store

    if settings.api_key:
        secret, shown = settings.api_key.get_secret_value(), "$OWNHAND_API_KEY"
    else:
        folder = FolderStore(settings.data_dir)
        folder.create("api-key", f"{new_secret()}\n".encode())
        secret = shown = (folder.get("api-key") or b"").decode(errors="replace").strip()
    try:
        key = Keys(open_store(settings)).add_first(secret)
    except OwnhandError as error:
        source = "OWNHAND_API_KEY" if settings.api_key else settings.data_dir / "api-key"
        raise OwnhandError(f"{source}: {error}") from None
    return None if key.HasField("revoke_time") else shown


def _greeting(system: "Supervisor", key: str | None) -> str:
    settings = system.settings
    trust = f" --cacert {shlex.quote(str(settings.tls_cert))}" if settings.tls_cert else ""
    return f"""Ownhand is ready.

  Studio  {system.http_url}/studio/
  HTTP    {system.http_url}
  gRPC    {system.grpc_address}
  Data    {settings.data_dir}
  Key     {key or "the first key is revoked; `ownhand keys create` makes another"}

  curl{trust} {system.http_url}/v1/write -H "Authorization: Bearer {key or "KEY"}" -d '{{"text": "Hello"}}' -o hello.svg
"""
