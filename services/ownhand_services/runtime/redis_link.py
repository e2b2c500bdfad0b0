"""Redis, for work that must go on without it."""

import logging
import time
from collections.abc import Callable
from typing import Any

from prometheus_client import Counter
from redis import Redis, RedisError
from redis import TimeoutError as RedisTimeout
from redis.backoff import NoBackoff
from redis.retry import Retry

from ownhand.errors import OwnhandError

FAILURES = Counter("ownhand_redis_failures", "Commands that Redis did not carry out.")
_TIMEOUT = 0.5
_REST = 3.0
"""Seconds for which a Redis that hangs is left alone, so that it slows few calls."""

log = logging.getLogger(__name__)


class RedisLink:
    def __init__(self, url: str, password: str | None = None) -> None:
        self._url, self._password = url, password
        self.client = self.connect(_TIMEOUT)
        self._resting_until = 0.0
        self._working = True

    def connect(self, timeout: float) -> Redis:
        """A client of its own, for commands that block."""
        try:
            return Redis.from_url(
                self._url,
                password=self._password,
                socket_timeout=timeout,
                socket_connect_timeout=_TIMEOUT,
                retry=Retry(NoBackoff(), 0),
                max_connections=4096,
            )
        except ValueError:
            raise OwnhandError("OWNHAND_REDIS_URL must be a redis://, rediss:// or unix:// URL") from None

    def attempt(self, action: Callable[[Redis], Any], otherwise: Any = None, *, insist: bool = False) -> Any:
        """The result of `action`, or `otherwise` if Redis fails. With `insist`, try even one that lately hung."""
        if not insist and time.monotonic() < self._resting_until:
            return otherwise
        try:
            result = action(self.client)
        except RedisError as error:
            FAILURES.inc()
            if isinstance(error, RedisTimeout):
                self._resting_until = time.monotonic() + _REST
            if self._working:
                log.warning("Redis failed (%s); going on without it", type(error).__name__)
            self._working = False
            return otherwise
        self._working = True
        return result
