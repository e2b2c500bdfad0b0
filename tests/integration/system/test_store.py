"""Each runs on a folder and on a real S3 server."""

import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from ownhand.v1.records_pb2 import PinRecord
from ownhand_services.runtime.store import FolderStore, StoreError
from ownhand_services.runtime.store.base import packed
from tests.support.servers import bucket_store


def test_what_is_put_is_got_and_what_is_deleted_is_gone(store):
    assert store.get("a/b") is None
    store.put("a/b", b"one")
    store.put("a/b", b"two")
    store.put("a/empty", b"")
    assert (store.get("a/b"), store.get("a/empty")) == (b"two", b"")
    store.delete("a/b")
    store.delete("a/b")
    assert store.get("a/b") is None


def test_of_many_who_create_at_once_exactly_one_wins(store):
    for trial in range(3):
        with ThreadPoolExecutor(4) as threads:
            won = list(threads.map(store.create, [f"race/{trial}"] * 4, [bytes([n]) * 2000 for n in range(4)]))
        assert won.count(True) == 1
        assert store.get(f"race/{trial}") == bytes([won.index(True)]) * 2000


def test_a_folder_is_listed_and_deleted_apart_from_one_whose_name_it_begins(store):
    for path in ("t/ada/z", "t/ada/a/1", "t/adam/x"):
        store.put(path, b".")
    assert store.list("t/ada") == ["a/1", "z"]
    assert store.folders("t") == ["ada", "adam"]
    store.delete_folder("t/ada")
    store.delete_folder("t/nobody")
    assert store.list("t") == ["adam/x"]
    assert store.list("t/nobody") == store.folders("nothing") == []


@pytest.mark.parametrize("path", ["../x", "a/../../x", "/etc/passwd", "a//b", "", "a/.hidden", "a\\b", "a\n", "A"])
def test_a_path_that_is_not_plain_reaches_nothing(store, path):
    for action in (store.get, store.delete, store.list, store.delete_folder, lambda path: store.put(path, b".")):
        with pytest.raises(RuntimeError, match="not a path"):
            action(path)


def test_a_newer_or_damaged_record_is_refused_by_name(store):
    good = packed(PinRecord(version=3))
    store.put("r/good", good)
    assert store.read("r/good", PinRecord).version == 3
    for data, cause in ((b"OHR\x02" + good[4:], "newer release"), (good[:-1], "damaged"), (b"", "damaged")):
        store.put("r/bad", data)
        with pytest.raises(StoreError, match=f"r/bad .*{cause}"):
            store.read("r/bad", PinRecord)


def test_a_folder_store_is_private_synced_and_leaves_no_names_behind(tmp_path, monkeypatch):
    synced, fsync = [], os.fsync
    monkeypatch.setattr(os, "fsync", lambda file: (synced.append(os.fstat(file).st_ino), fsync(file)))
    store = FolderStore(tmp_path / "store")
    store.create("a/b/c", b".")
    chain = [store.root, *store.root.rglob("*")]
    assert [stat.S_IMODE(path.stat().st_mode) for path in chain] == [0o700, 0o700, 0o700, 0o600]
    assert {path.stat().st_ino for path in chain} <= set(synced)
    store.delete("a/b/c")
    assert not list(store.root.iterdir())


def test_writes_survive_a_neighbour_that_keeps_emptying_their_folder(tmp_path):
    store = FolderStore(tmp_path)

    def churn(name):
        for _ in range(60):
            assert store.create(f"a/b/{name}", b".") and store.get(f"a/b/{name}") == b"."
            store.delete(f"a/b/{name}")

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(churn, "xyz"))


def test_wrong_credentials_are_an_error_and_never_an_absence(s3):
    store = bucket_store(s3 | {"AWS_SECRET_ACCESS_KEY": "wrong"}, "ready")
    with pytest.raises(StoreError):
        store.get("ready")
