"""Each key's rate limit, shared by all gateways through Redis.

This is the generic cell rate algorithm: one number for each key, the time up to which its
allowance is spent. A key may run one second's worth of requests ahead.
"""

import threading
import time

from ownhand_services.runtime.redis_link import RedisLink

# Redis's clock, since the gateways' own may differ. Times are in seconds.
_SPEND = """
local clock = redis.call('TIME')
local now = clock[1] + clock[2] / 1e6
local cost = tonumber(ARGV[1])
local spent = math.max(tonumber(redis.call('GET', KEYS[1]) or 0), now) + cost
local wait = spent - now - math.max(cost, 1)
if wait > 1e-5 then return tostring(wait) end
redis.call('SET', KEYS[1], string.format('%.6f', spent), 'PX', math.ceil((spent - now) * 1000) + 1)
return '0'
"""


class Rates:
    def __init__(self, redis: RedisLink) -> None:
        self._redis = redis
        self._spend = redis.client.register_script(_SPEND)
        self._spent: dict[str, float] = {}
        self._lock = threading.Lock()

    def wait(self, key_id: str, rate: float) -> float:
        """Count one request and give 0, or give the seconds until one will be allowed."""
        wait = self._redis.attempt(lambda _: self._spend([f"ownhand:rate:{key_id}"], [1 / rate]))
        return self._wait_alone(key_id, 1 / rate) if wait is None else float(wait)

    def _wait_alone(self, key_id: str, cost: float) -> float:
        """Without Redis, each gateway allows the whole rate by itself."""
        with self._lock:
            now = time.monotonic()
            spent = max(self._spent.get(key_id, 0), now) + cost
            wait = spent - now - max(cost, 1)
            if wait > 1e-5:
                return wait
            self._spent[key_id] = spent
            return 0.0
