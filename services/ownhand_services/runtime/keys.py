"""API keys. The store holds each one's hash, and keeps a revoked key so that it can never return."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Iterable

from ownhand.errors import OwnhandError
from ownhand.v1.keys_pb2 import Key
from ownhand.v1.records_pb2 import KeyRecord
from ownhand.v1.route_pb2 import Scope
from ownhand_services.runtime.names import check_id
from ownhand_services.runtime.store import Store
from ownhand_services.runtime.store.base import packed

DEFAULT_TENANT = "default"
TRUSTED_SECONDS = 1.0
"""How long a gateway goes on trusting a key without looking at the store again."""


def new_secret() -> str:
    return f"oh_{secrets.token_hex(24)}"


def digest_of(secret: str) -> bytes:
    # Secrets are random, so a slow hash would add nothing but delay.
    return hashlib.sha256(secret.encode(errors="replace")).digest()


class Keys:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, secret: str, tenant: str, scopes: Iterable[str], label: str = "", rate: float = 0) -> Key:
        """Keep a key, whose scopes are named as "admin" is. One that exists, revoked or not, stays as it is."""
        if not re.fullmatch(r"[!-~]{1,512}", secret):
            raise OwnhandError("an API key must be up to 512 printable ASCII characters, with no spaces")
        if not (rate == 0 or 1e-3 <= rate <= 1e6):
            raise OwnhandError("the rate must be from 0.001 to 1,000,000 requests a second")
        digest = digest_of(secret)
        key = Key(id=digest[:8].hex(), tenant=check_id(tenant, "tenant"), label=label, rate=rate)
        key.scopes.extend(sorted({Scope.Value(f"SCOPE_{scope.upper()}") for scope in scopes}))
        key.create_time.GetCurrentTime()
        self._store.create(f"keys/{key.id}", packed(KeyRecord(key=key, sha256=digest)))
        return self._record(key.id).key

    def add_first(self, secret: str) -> Key:
        """The admin key that a system is started with."""
        return self.add(secret, DEFAULT_TENANT, ["admin"], "first key")

    def find(self, digest: bytes) -> Key | None:
        """The key whose secret has that digest, unless it is revoked."""
        record = self._store.read(f"keys/{digest[:8].hex()}", KeyRecord)
        if record is None or not hmac.compare_digest(record.sha256, digest) or record.key.HasField("revoke_time"):
            return None
        return record.key

    def all(self) -> list[Key]:
        records = self._store.each(self._record, self._store.list("keys"))
        return sorted((record.key for record in records), key=lambda key: key.create_time.ToNanoseconds())

    def revoke(self, key_id: str) -> None:
        record = self._record(key_id)
        if not record.key.HasField("revoke_time"):
            record.key.revoke_time.GetCurrentTime()
            self._store.put(f"keys/{key_id}", packed(record))

    def _record(self, key_id: str) -> KeyRecord:
        record = self._store.read(f"keys/{key_id}", KeyRecord) if re.fullmatch("[0-9a-f]{16}", key_id) else None
        if record is None:
            raise OwnhandError("there is no key with that id; `ownhand keys list` shows them")
        return record
