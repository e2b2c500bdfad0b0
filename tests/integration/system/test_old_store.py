"""store-1 was written by the first release, and must open in every later one. Never write it again."""

import shutil
from pathlib import Path

from ownhand.v1.ink_pb2 import Ink
from ownhand.v1.training_pb2 import Job
from ownhand_services.runtime import versions
from ownhand_services.runtime.events import Events
from ownhand_services.runtime.hands import Hands
from ownhand_services.runtime.keys import Keys, digest_of
from ownhand_services.runtime.store import FolderStore
from ownhand_services.training import samples
from ownhand_services.training.jobs import Jobs, ticket_of


def test_a_copy_of_an_old_store_with_an_empty_redis_has_everything(tmp_path, redis):
    store = FolderStore(shutil.copytree(Path(__file__).with_name("store-1"), tmp_path / "store"))
    keys, hands = Keys(store), Hands(store, redis, Events(redis))
    assert keys.find(digest_of("example-live")).rate == 5 and keys.find(digest_of("example-revoked")) is None

    hand = hands.open("acme", "ada")
    assert hand.writer().consent.statement == "agreed"
    sent = Ink(text="hi", strokes=[{"x": [0, 1, 2], "y": [0, 1, 0]}])
    (sample,) = samples.load(hand, samples.add(hand, [sent], "first"))
    assert (sample.ink.strokes[0].char, sample.struck_letters) == ([0, 0, 1], [1])
    assert versions.read_file(hand, versions.get_current(hand).version) == b"style 1"

    jobs = Jobs(hands)
    cancelled, waiting = jobs.ids(hand)
    assert jobs.get(hand, cancelled).state == Job.STATE_CANCELLED
    jobs.requeue_lost()
    assert redis.client.lrange("rq:queue:training", 0, -1) == [ticket_of(hand, waiting).encode()]
    assert jobs.take(ticket_of(hand, waiting))[2].samples == samples.ids(hand)
