"""News for every replica, on a Redis stream. An event only hastens what expiry would do anyway."""

import threading
from collections.abc import Callable
from typing import Any

from redis import RedisError

from ownhand_services.runtime.redis_link import RedisLink

STREAM = "ownhand:events"
STYLE_CHANGED = "style-changed"
WRITER_DELETED = "writer-deleted"
MISSED = "missed"
"""Never sent: a listener is told this when it may have lost an event, and twice a second while it cannot hear."""


class Events:
    def __init__(self, redis: RedisLink) -> None:
        self._redis = redis

    def publish(self, kind: str, subject: str) -> None:
        """`subject` outlives a deleted writer in the stream, so it is their random uid and never their name."""
        fields: Any = {"kind": kind, "subject": subject}
        self._redis.attempt(lambda redis: redis.xadd(STREAM, fields, maxlen=1000), insist=True)

    def listen(self, hear: Callable[[str, str], None], stopping: threading.Event) -> None:
        """Call `hear(kind, subject)` for each event until `stopping`."""
        redis: Any = self._redis.connect(timeout=1.0)
        last = None  # the entry last heard, in a list that is empty at the stream's start
        while not stopping.is_set():
            try:
                if last is None:
                    last = redis.xrevrange(STREAM, count=1)
                    hear(MISSED, "")
                elif last and redis.xrange(STREAM, last[0][0], count=1) != last:
                    # Flushed. A new stream's ids come from Redis's clock, and need not follow the old one's.
                    last = []
                    hear(MISSED, "")
                for _, entries in redis.xread({STREAM: last[0][0] if last else 0}, block=500):
                    for _, fields in entries:
                        hear(fields[b"kind"].decode(), fields[b"subject"].decode())
                    last = entries[-1:]
            except RedisError:
                last = None
                hear(MISSED, "")
                stopping.wait(0.5)
