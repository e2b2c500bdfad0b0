"""Writers, and the one folder in the store that holds everything of each.

    writers/TENANT/ID             the writer's record, which names their folder
    hands/TENANT/ID.UID/...       samples, jobs, styles, enrolment
    pending/UID/JOB               jobs that have not ended
    kiosks/KEY                    a hash that tells whom a kiosk is enrolling
    deleting/UID                  a deletion that has not finished

Removing the record is what deletes a writer. Every write looks for the record afterwards and
clears up if it has gone, so nothing survives a deletion that overtakes it.
"""

import hashlib
import secrets
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import grpc
from google.protobuf.message import Message

from ownhand.v1.records_pb2 import GrantRecord, HandRecord, RequestRecord, WriterRecord
from ownhand.v1.training_pb2 import Writer
from ownhand_services.runtime.calls import Call
from ownhand_services.runtime.errors import ApiError, invalid, not_found
from ownhand_services.runtime.events import WRITER_DELETED, Events
from ownhand_services.runtime.names import check_id, parse_name
from ownhand_services.runtime.redis_link import RedisLink
from ownhand_services.runtime.store import Store
from ownhand_services.runtime.store.base import M, packed

MAX_REQUEST_ID = 128


@dataclass(frozen=True)
class Hand:
    """One writer's folder. Paths are within it, and values are protobuf records."""

    hands: "Hands" = field(repr=False, compare=False)
    tenant: str
    id: str
    uid: str

    @property
    def name(self) -> str:
        return f"writers/{self.id}"

    @property
    def folder(self) -> str:
        return f"hands/{self.tenant}/{self.id}.{self.uid}"

    @property
    def cache_key(self) -> str:
        """The Redis hash that holds the writer's cached styles."""
        return f"ownhand:styles:{self.uid}"

    @property
    def store(self) -> Store:
        return self.hands.store

    def reference(self) -> HandRecord:
        return HandRecord(tenant=self.tenant, id=self.id, uid=self.uid)

    def writer(self) -> Writer | None:
        """None once they are deleted."""
        record = self.hands.record(self.tenant, self.id)
        return record.writer if record is not None and record.uid == self.uid else None

    def confirm(self) -> None:
        """After a write: if the writer has been deleted, remove what was written and raise NOT_FOUND."""
        if self.writer() is None:
            self.hands.purge(self)
            raise not_found(self.name)

    def get(self, path: str, kind: type[M]) -> M | None:
        return self.store.read(f"{self.folder}/{path}", kind)

    def put(self, path: str, record: Message) -> None:
        self.store.put(f"{self.folder}/{path}", packed(record))
        self.confirm()

    def create(self, path: str, record: Message) -> bool:
        """Write unless it exists; True if it did not."""
        return self.create_all([(path, record)])[0]

    def create_all(self, records: Iterable[tuple[str, Message]]) -> Sequence[bool]:
        fresh = self.store.each(lambda item: self.store.create(f"{self.folder}/{item[0]}", packed(item[1])), records)
        self.confirm()
        return fresh

    def delete(self, path: str) -> None:
        self.store.delete(f"{self.folder}/{path}")

    def list(self, folder: str) -> list[str]:
        return self.store.list(f"{self.folder}/{folder}")

    def new_id(self, request_id: str, *content: bytes) -> str:
        """An id that sorts after earlier ones; the same again for a request that is sent again."""
        request = _request_record(request_id, content)
        request.id = f"{time.time_ns() // 1000:014x}{secrets.token_hex(3)}"
        path = f"requests/{_short_hash(request_id)}"
        if not request_id or self.create(path, request):
            return request.id
        first = self.get(path, RequestRecord)
        if first is None:
            raise not_found(self.name)
        if first.sha256 != request.sha256:
            raise invalid("request_id", "was already used for a different request")
        return first.id

    def grant(self, key_id: str, seconds: float) -> None:
        """Let a kiosk's key act for this writer for so long, and no longer for any other."""
        self.store.put(f"kiosks/{key_id}", packed(self._mark))
        self.renew_grant(key_id, seconds)

    def renew_grant(self, key_id: str, seconds: float) -> None:
        """Leaves the kiosk's mark alone, so it cannot undo an end, or the next person's grant, that overtakes it."""
        record = GrantRecord(key_id=key_id)
        record.expire_time.FromNanoseconds(time.time_ns() + int(seconds * 1e9))
        self.put("grant", record)

    def end_grant(self) -> None:
        grant = self.get("grant", GrantRecord)
        if grant and self.store.read(f"kiosks/{grant.key_id}", HandRecord) == self._mark:
            self.store.delete(f"kiosks/{grant.key_id}")
        self.delete("grant")

    def admit(self, call: Call) -> None:
        """To a kiosk's key, a writer whom it is not now enrolling does not exist."""
        if not call.kiosk_only:
            return
        grant = self.get("grant", GrantRecord) or GrantRecord()
        granted = grant.key_id == call.key_id and grant.expire_time.ToNanoseconds() > time.time_ns()
        if not granted or self.store.read(f"kiosks/{call.key_id}", HandRecord) != self._mark:
            raise not_found(self.name)

    @property
    def _mark(self) -> HandRecord:
        """Tells this writer from any other, and may outlive them."""
        return HandRecord(uid=_short_hash(self.uid))


class Hands:
    def __init__(self, store: Store, redis: RedisLink, events: Events) -> None:
        self.store = store
        self.redis = redis
        self.events = events

    def create(self, tenant: str, writer: Writer, writer_id: str = "", request_id: str = "") -> Hand:
        """Add a writer. Raises ALREADY_EXISTS unless the one with that id came from this same request."""
        _check_writer(writer)
        request = _request_record(request_id, [writer.SerializeToString(deterministic=True)])
        request.id = _short_hash(request_id or secrets.token_hex())
        writer_id = check_id(writer_id, "writer_id") if writer_id else request.id[:20]
        kept = Writer(name=f"writers/{writer_id}", display_name=writer.display_name, consent=writer.consent)
        kept.create_time.GetCurrentTime()
        if not kept.consent.HasField("grant_time"):
            kept.consent.grant_time.CopyFrom(kept.create_time)
        record = WriterRecord(writer=kept, uid=secrets.token_hex(10), request=request)
        if not self.store.create(f"writers/{tenant}/{writer_id}", packed(record)):
            first = self.record(tenant, writer_id)
            if first is None or first.request != request:
                raise ApiError(grpc.StatusCode.ALREADY_EXISTS, f"{kept.name} already exists")
            record = first
        return Hand(self, tenant, writer_id, record.uid)

    def record(self, tenant: str, writer_id: str) -> WriterRecord | None:
        return self.store.read(f"writers/{tenant}/{writer_id}", WriterRecord)

    def ids(self, tenant: str) -> list[str]:
        return self.store.list(f"writers/{tenant}")

    def open(self, tenant: str, writer_id: str) -> Hand:
        record = self.record(tenant, check_id(writer_id, "name"))
        if record is None:
            raise not_found(f"writers/{writer_id}")
        return Hand(self, tenant, writer_id, record.uid)

    def open_for(self, call: Call, writer_id: str) -> Hand:
        """The writer, if this caller may see them."""
        hand = self.open(call.tenant, writer_id)
        hand.admit(call)
        return hand

    def named(self, call: Call, name: str, field: str, collection: str = "") -> tuple[Hand, str]:
        """The writer of "writers/ID", or of "writers/ID/COLLECTION/ID" with that last id."""
        ids = parse_name(name, f"writers/*/{collection}/*" if collection else "writers/*", field)
        return self.open_for(call, ids[0]), ids[-1]

    def referred(self, reference: HandRecord) -> Hand:
        """The folder, whether or not its writer still exists."""
        return Hand(self, reference.tenant, reference.id, reference.uid)

    def delete(self, hand: Hand) -> None:
        self.store.put(f"deleting/{hand.uid}", packed(hand.reference()))
        self._finish_deleting(hand)

    def purge(self, hand: Hand) -> None:
        """Remove all that is left of a writer whose record has gone."""
        self.events.publish(WRITER_DELETED, hand.uid)
        self.store.delete_folder(f"pending/{hand.uid}")
        self.store.delete_folder(hand.folder)
        if self.redis.attempt(lambda redis: redis.delete(hand.cache_key), insist=True) is not None:
            # Again, for a replica that loaded a style after the first event and before the style had gone.
            self.events.publish(WRITER_DELETED, hand.uid)
            self.store.delete(f"deleting/{hand.uid}")

    def finish_deletions(self) -> None:
        """Those that a crash cut short, or that Redis was not there for."""
        for uid in self.store.list("deleting"):
            if reference := self.store.read(f"deleting/{uid}", HandRecord):
                self._finish_deleting(self.referred(reference))

    def purge_orphans(self) -> None:
        """Folders left by a process that died between a late write and its `confirm`."""
        for tenant in self.store.folders("hands"):
            for folder in self.store.folders(f"hands/{tenant}"):
                writer_id, _, uid = folder.partition(".")
                hand = Hand(self, tenant, writer_id, uid)
                if hand.writer() is None:
                    self.purge(hand)

    def _finish_deleting(self, hand: Hand) -> None:
        if hand.writer() is not None:
            self.store.delete(f"writers/{hand.tenant}/{hand.id}")
        self.purge(hand)


def time_of(new_id: str) -> float:
    """When `Hand.new_id` made it, in seconds since 1970."""
    return int(new_id[:14], 16) / 1e6


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _request_record(request_id: str, content: Iterable[bytes]) -> RequestRecord:
    if len(request_id) > MAX_REQUEST_ID:
        raise invalid("request_id", f"is longer than {MAX_REQUEST_ID} characters")
    return RequestRecord(sha256=hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in content)).digest())


def _check_writer(writer: Writer) -> None:
    if not writer.consent.statement.strip():
        raise invalid("writer.consent.statement", "is required: say what the person agreed to")
    if len(writer.consent.statement) > 10_000:
        raise invalid("writer.consent.statement", "is longer than 10,000 characters")
    if len(writer.display_name) > 200:
        raise invalid("writer.display_name", "is longer than 200 characters")
    try:
        writer.consent.grant_time.ToJsonString()
    except ValueError:
        raise invalid("writer.consent.grant_time", "is not a time between the years 1 and 9999") from None
