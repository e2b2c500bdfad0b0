import secrets

import pytest

from ownhand.v1.training_pb2 import Consent, Writer
from ownhand_services.runtime.events import Events
from ownhand_services.runtime.hands import Hands
from ownhand_services.runtime.redis_link import RedisLink
from ownhand_services.runtime.store import FolderStore
from tests.support.servers import bucket_store, redis_server, s3_server


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("s3")) as variables:
        yield variables


@pytest.fixture(params=["folder", "s3"])
def store(request, tmp_path):
    if request.param == "folder":
        return FolderStore(tmp_path / "store")
    return bucket_store(request.getfixturevalue("s3"), secrets.token_hex(4))


@pytest.fixture(scope="session")
def redis_url():
    with redis_server() as url:
        yield url


@pytest.fixture
def redis(redis_url):
    link = RedisLink(redis_url)
    link.client.flushall()
    return link


@pytest.fixture
def no_redis(tmp_path):
    return RedisLink(f"unix://{tmp_path}/absent")


@pytest.fixture
def hands(store, redis):
    return Hands(store, redis, Events(redis))


@pytest.fixture
def hand(hands):
    return hands.create("acme", Writer(consent=Consent(statement="agreed")), "ada")
