from collections.abc import Iterator
from datetime import UTC, datetime
from urllib.parse import urlsplit

from redis import AuthenticationError, Redis, RedisError, ResponseError
from rq import Queue, Worker

from ownhand.errors import OwnhandError
from ownhand_cli.diagnosis import PATIENCE_SECONDS, Finding, Patient
from ownhand_cli.supervisor import redis_program
from ownhand_services.runtime.redis_link import RedisLink
from ownhand_services.training.queue import QUEUE

SILENT_SECONDS = 15
"""An idle worker reports every second; one that was killed stays on RQ's list for minutes."""


def check(patient: Patient) -> Iterator[Finding]:
    settings = patient.settings
    if "redis_url" not in settings.model_fields_set:
        yield _private()
        return
    url = settings.redis_url.get_secret_value()
    password = settings.redis_password and settings.redis_password.get_secret_value()
    try:
        redis = RedisLink(url, password or None).connect(PATIENCE_SECONDS)
    except OwnhandError as error:
        yield Finding("FAIL", "redis", str(error), "Correct it, and put any password in OWNHAND_REDIS_PASSWORD.")
        return
    parts = urlsplit(url)
    place = parts.netloc.rpartition("@")[2] or parts.path
    try:
        redis.set("ownhand:doctor", 1, ex=1)
        redis.eval("return 1", 0)
        yield Finding("ok", "redis", f"{place} takes writes and scripts")
        yield _workers(redis)
    except AuthenticationError:
        yield Finding("FAIL", "redis", f"{place} refuses the password", "Set OWNHAND_REDIS_PASSWORD to the server's.")
    except ResponseError as error:
        fix = "Use a primary that is not in cluster mode, has memory free, and lets this user run every data command."
        yield Finding("FAIL", "redis", f"{place} refuses a command: {error}", fix)
    except RedisError:
        fix = "Start Redis, or correct OWNHAND_REDIS_URL; a server with TLS needs rediss://."
        yield Finding("FAIL", "redis", f"{place} does not answer", fix)


def _private() -> Finding:
    try:
        return Finding("ok", "redis", f"`ownhand serve` runs its own, with {redis_program()}")
    except OwnhandError:
        fix = "Install it (`make setup` does), or set OWNHAND_REDIS_URL."
        return Finding("FAIL", "redis", "redis-server is not installed", fix)


def _workers(redis: Redis) -> Finding:
    def alive(worker: Worker) -> bool:
        heard = worker.last_heartbeat
        lately = heard is not None and (datetime.now(UTC) - heard).total_seconds() < SILENT_SECONDS
        return lately or worker.get_state() == "busy"

    queue = Queue(QUEUE, redis)
    if count := sum(map(alive, Worker.all(queue=queue))):  # type: ignore[arg-type]
        return Finding("ok", "workers", f"{count} on the queue, where {queue.count} jobs wait")
    fix = "Start `ownhand serve worker` with this OWNHAND_REDIS_URL, or read its log."
    return Finding("FAIL", "workers", "none is on the queue, so no training job will run", fix)
