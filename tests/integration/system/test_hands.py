from concurrent.futures import ThreadPoolExecutor

import pytest
from grpc import StatusCode

from ownhand.style import builtin_style
from ownhand.v1.records_pb2 import PinRecord
from ownhand.v1.route_pb2 import SCOPE_KIOSK
from ownhand.v1.training_pb2 import Consent, Writer
from ownhand_client import ApiError
from ownhand_services.runtime import versions
from ownhand_services.runtime.calls import Call
from ownhand_services.runtime.events import Events
from ownhand_services.runtime.hands import Hands

ADA = Writer(consent=Consent(statement="agreed"))


def everything(store):
    return [path for top in ("writers", "hands", "pending", "deleting") for path in store.list(top)]


def test_a_write_that_a_deletion_overtakes_leaves_nothing(hands, hand):
    hands.delete(hand)
    with pytest.raises(ApiError, match="writers/ada does not exist"):
        hand.put("late", PinRecord())
    assert everything(hands.store) == []


def test_a_new_writer_with_an_old_id_gets_nothing_of_the_old_and_loses_nothing_to_them(hands, hand):
    hands.delete(hand)
    second = hands.create("acme", ADA, "ada")
    second.put("own", PinRecord(version=1))
    with pytest.raises(ApiError):
        hand.put("late", PinRecord())
    hands.delete(hand)
    hands.purge_orphans()
    assert second.writer() and hands.store.list(second.folder) == ["own"]


def test_a_deletion_that_redis_missed_is_finished_when_redis_is_back(hands, hand, redis, no_redis):
    redis.client.hset(hand.cache_key, "digest", b"style")
    Hands(hands.store, no_redis, Events(no_redis)).delete(hand)
    assert redis.client.exists(hand.cache_key)
    hands.finish_deletions()
    assert not redis.client.exists(hand.cache_key) and everything(hands.store) == []


def test_what_a_process_wrote_as_it_died_is_swept_up(hands, hand):
    hands.delete(hand)
    hands.store.put(f"{hand.folder}/late", b".")
    hands.purge_orphans()
    assert everything(hands.store) == []


def test_a_request_sent_again_gets_its_first_id_and_another_under_its_name_is_refused(hand):
    first = hand.new_id("../any text", b"ink")
    assert hand.new_id("../any text", b"ink") == first < hand.new_id("second", b"ink")
    with pytest.raises(ApiError, match="already used for a different request"):
        hand.new_id("../any text", b"other ink")


def test_a_writer_is_made_once(hands):
    made = hands.create("acme", ADA, request_id="one")
    assert hands.create("acme", ADA, request_id="one") == made
    with pytest.raises(ApiError) as refusal:
        hands.create("acme", ADA, made.id, request_id="two")
    assert refusal.value.code == StatusCode.ALREADY_EXISTS


def test_racing_publishers_give_one_version_for_each_origin(hand):
    origins = ["a", "b", "c"] * 2
    with ThreadPoolExecutor(6) as threads:
        names = list(threads.map(lambda origin: versions.publish(hand, builtin_style(), origin).name, origins))
    assert names == names[:3] * 2
    assert sorted(names[:3]) == [f"writers/ada/styles/{number}" for number in (1, 2, 3)]
    assert len(versions.numbers(hand)) == 3


def test_a_kiosk_reaches_one_writer_at_a_time_and_only_for_a_while(hands, hand):
    def seen(key_id):
        call, ids = Call("acme", key_id, frozenset([SCOPE_KIOSK])), []
        for writer_id in hands.ids("acme"):
            try:
                ids.append(hands.open_for(call, writer_id).id)
            except ApiError as error:
                assert error.code == StatusCode.NOT_FOUND
        return ids

    bob = hands.create("acme", ADA, "bob")
    assert seen("k1") == []
    hand.grant("k1", 60)
    assert (seen("k1"), seen("k2")) == (["ada"], [])
    bob.grant("k1", 60)
    assert seen("k1") == ["bob"]
    bob.grant("k1", -1)
    assert seen("k1") == []
    bob.grant("k1", 60)
    bob.end_grant()
    assert seen("k1") == []
