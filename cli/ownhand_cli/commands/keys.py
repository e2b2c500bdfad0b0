"""`ownhand keys`: API keys. These commands work on the store itself, whether or not the system is running."""

import time
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ownhand.errors import OwnhandError
from ownhand_cli.remote import DataFolder
from ownhand_cli.terminal import new_app, say

if TYPE_CHECKING:
    from ownhand_services.runtime.keys import Keys

app = new_app()


class Scope(StrEnum):
    admin = "admin"
    enrol = "enrol"
    write = "write"
    kiosk = "kiosk"


@app.callback()
def keys() -> None:
    """Make, list and revoke API keys. Give the same --data or OWNHAND_STORE_URL as the server has."""


@app.command()
def create(
    scope: Annotated[list[Scope], Option(help="What the key may do. Repeat it for more than one.")],
    tenant: Annotated[str, Option(help="Whose writers the key sees.")] = "default",
    label: Annotated[str, Option(help="What the key is for.")] = "",
    rate: Annotated[float, Option(help="Requests a second; 0 is the server's default.")] = 0,
    data: DataFolder = None,
) -> None:
    """Make a key and print it. Only its hash is kept, so it cannot be shown again."""
    from ownhand_services.runtime.keys import new_secret

    if not label.isprintable():
        raise OwnhandError("the label must be one line of text")
    secret = new_secret()
    key = _keys(data).add(secret, tenant, scope, label, rate)
    print(secret)
    say(f"made key {key.id} for tenant {key.tenant}")


@app.command("list")
def list_keys(data: DataFolder = None) -> None:
    """List every key, oldest first."""
    from ownhand_client.contract import scope_name

    rows = [("ID", "TENANT", "SCOPES", "RATE", "MADE", "STATE", "LABEL")]
    for key in _keys(data).all():
        scopes, made = ",".join(map(scope_name, key.scopes)), key.create_time.ToJsonString()[:10]
        state = "revoked" if key.HasField("revoke_time") else "active"
        rows.append((key.id, key.tenant, scopes, f"{key.rate:g}" if key.rate else "default", made, state, key.label))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


@app.command()
def revoke(
    key: Annotated[str, Argument(help="The key's id, or the key itself.")],
    data: DataFolder = None,
) -> None:
    """Revoke a key for good. Once this returns, no gateway takes it."""
    from ownhand_services.runtime.keys import TRUSTED_SECONDS, digest_of

    store = _keys(data)
    found = store.find(digest_of(key))
    key_id = key if found is None else found.id
    store.revoke(key_id)
    time.sleep(TRUSTED_SECONDS + 0.1)
    say(f"revoked key {key_id}")


def _keys(data: Path | None) -> "Keys":
    from ownhand_services.runtime.keys import Keys
    from ownhand_services.runtime.settings import Settings
    from ownhand_services.runtime.store import open_store

    settings = Settings.load(data_dir=data)
    if not settings.store_url:
        say(f"keys in {settings.data_dir}")
    return Keys(open_store(settings))
