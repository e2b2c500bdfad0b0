import secrets
import time
from collections.abc import Iterator
from pathlib import Path

from ownhand.errors import OwnhandError
from ownhand_cli.diagnosis import Finding, Patient
from ownhand_services.runtime.hands import time_of
from ownhand_services.runtime.keys import Keys
from ownhand_services.runtime.store import Store, StoreError, open_store

STUCK_MINUTES = 35
"""Longer than any one job may run."""


def check(patient: Patient) -> Iterator[Finding]:
    settings = patient.settings
    place = settings.store_url or str(settings.data_dir / "store")
    bucket = "://" in place.removeprefix("file://")
    # Opening a folder would make it, and hide a mistyped path.
    if not bucket and not Path(place.removeprefix("file://")).exists():
        fix = "`ownhand serve` makes it; if it should exist, correct --data or OWNHAND_STORE_URL."
        yield Finding("FAIL" if settings.store_url else "absent", "store", f"there is none at {place}", fix)
        return
    try:
        store = open_store(settings)
        yield _round_trip(store, place)
        yield from _contents(store)
    except (StoreError, OwnhandError) as error:
        fix = (
            "Check that the bucket exists, that AWS_ENDPOINT and AWS_REGION are its own, "
            "and that the credentials may get, put, list and delete in it."
            if bucket
            else "Let this user read and write the folder, and check that its disk has room."
        )
        yield Finding("FAIL", "store", f"{place}: {error}", fix)


def _round_trip(store: Store, place: str) -> Finding:
    name = secrets.token_hex(8)
    path, started = f"doctor/{name}", time.perf_counter()
    store.create(path, b"first")
    milliseconds = 1000 * (time.perf_counter() - started)
    try:
        overwritten, listed = store.create(path, b"second") or store.get(path) != b"first", name in store.list("doctor")
    finally:
        store.delete(path)
    if overwritten:
        fix = "Use a server that honours If-None-Match on PUT; without it, two replicas can overwrite each other."
        return Finding("FAIL", "store", f"{place} ignores conditional writes", fix)
    if not listed:
        fix = "Use a server whose listings are strongly consistent."
        return Finding("FAIL", "store", f"{place} does not list what was just written", fix)
    return Finding("ok", "store", f"{place} writes ({milliseconds:.0f} ms), reads, lists and deletes")


def _contents(store: Store) -> Iterator[Finding]:
    if active := sum(not key.HasField("revoke_time") for key in Keys(store).all()):
        yield Finding("ok", "keys", f"{active} active")
    else:
        fix = "Check that this is the server's store; `ownhand keys create --scope admin` makes a key."
        yield Finding("FAIL", "keys", "the store has no active key, so every call is refused", fix)
    minutes = max((time.time() - time_of(path.rpartition("/")[2]) for path in store.list("pending")), default=0) / 60
    if minutes > STUCK_MINUTES:
        fix = "Start a worker, or more of them, with this store and the training service's Redis."
        yield Finding("FAIL", "jobs", f"one has been waiting for {minutes:.0f} minutes", fix)
