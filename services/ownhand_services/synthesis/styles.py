"""Styles by name: from memory, else from Redis, else from the store."""

import hashlib
import threading
from typing import NamedTuple

import grpc
from prometheus_client import Counter, Gauge
from redis import Redis

from ownhand.style import Style, builtin_names, builtin_style
from ownhand.synthesis.repertoire import prepared
from ownhand.v1.training_pb2 import StyleVersion
from ownhand_services.runtime import events, versions
from ownhand_services.runtime.cache import Cache
from ownhand_services.runtime.calls import Call
from ownhand_services.runtime.errors import ApiError, blaming
from ownhand_services.runtime.hands import Hand
from ownhand_services.runtime.process import Runtime

LOADS = Counter("ownhand_style_loads", "Writers' styles, by where each was found.", ["source"])
CACHED_BYTES = Gauge("ownhand_style_cache_bytes", "The size of the styles in memory.")

# If an event is missed, a name is stale for NAME_SECONDS at most, and its style has left memory
# IDLE_SECONDS after that: under a minute in all.
NAME_SECONDS = 25
IDLE_SECONDS = 30
REDIS_SECONDS = 900
MAX_NAMES = 20_000


class _Found(NamedTuple):
    hand: Hand
    version: StyleVersion


class Styles:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._hands = runtime.hands
        self._names: Cache[tuple[str, str], _Found] = Cache(MAX_NAMES, NAME_SECONDS)
        # By the writer's uid and the file's digest, so that an entry can be unwanted but never wrong.
        self._styles: Cache[tuple[str, str], Style] = Cache(
            runtime.settings.style_cache_mb << 20, IDLE_SECONDS, weigh=lambda style: style.nbytes, renew=True
        )
        self._unpacking = threading.Lock()
        CACHED_BYTES.set_function(lambda: self._styles.weight)

    def keep_fresh(self) -> None:
        runtime = self._runtime
        threading.Thread(target=runtime.events.listen, args=(self._hear, runtime.stopping), daemon=True).start()
        runtime.repeat(self._styles.expire, 2)
        runtime.repeat(self._names.expire, 2)

    def get(self, call: Call, name: str) -> tuple[str, Style]:
        """The style that a request names, and its full name."""
        if "/" not in name:
            if call.kiosk_only:
                raise ApiError(
                    grpc.StatusCode.PERMISSION_DENIED, "a kiosk's key writes only in the hand it is enrolling"
                )
            with blaming("style"):
                return name or builtin_names()[0], builtin_style(name or None)
        # A kiosk's preview is rare and must see the version that was trained a moment ago.
        hand, version = (
            self._find(call, name)
            if call.kiosk_only
            else self._names.get((call.tenant, name), lambda: self._find(call, name))
        )
        source = "memory"

        def load() -> Style:
            nonlocal source
            source, data = self._fetch(hand, version)
            # One at a time: each takes many times the style's size for a moment, and the GIL lets none gain by company.
            with self._unpacking:
                style = Style.from_bytes(data)
                prepared(style)
            return style

        style = self._styles.get((hand.uid, version.sha256), load)
        LOADS.labels(source).inc()
        return version.name, style

    def _find(self, call: Call, name: str) -> _Found:
        if name.count("/") == 1:
            hand, _ = self._hands.named(call, name, "style")
            record = versions.get_current(hand)
        else:
            hand, number = self._hands.named(call, name, "style", "styles")
            record = versions.get(hand, number)
        # A copy: a part of a message keeps the whole alive, and this one lists every sample.
        return _Found(hand, StyleVersion(name=record.version.name, sha256=record.version.sha256))

    def _fetch(self, hand: Hand, version: StyleVersion) -> tuple[str, bytes]:
        link = self._hands.redis
        data = link.attempt(lambda redis: redis.hget(hand.cache_key, version.sha256))
        if data and hashlib.sha256(data).hexdigest() == version.sha256:
            return "redis", data
        data = versions.read_file(hand, version)

        def keep(redis: Redis) -> None:
            both = redis.pipeline()
            both.hset(hand.cache_key, version.sha256, data)
            both.expire(hand.cache_key, REDIS_SECONDS)
            both.execute()

        link.attempt(keep)
        hand.confirm()
        return "store", data

    def _hear(self, kind: str, uid: str) -> None:
        self._names.forget(lambda _, found: kind == events.MISSED or found.hand.uid == uid)
        if kind == events.WRITER_DELETED:
            self._styles.forget(lambda key, _: key[0] == uid)
