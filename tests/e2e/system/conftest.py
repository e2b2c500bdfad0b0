import pytest

from ownhand.style import builtin_names, builtin_style, learn
from ownhand.synthesis import write_many

WORDS = "the quick brown fox jumps over a lazy dog and then we pack my box with five dozen liquor jugs for summer"


@pytest.fixture(scope="session")
def words():
    """A stand-in for a person: words in a built-in style, with their boundaries taken off."""
    written = write_many(WORDS.split(), builtin_style(builtin_names()[-1]), 7)
    return [ink.take(range(ink.stroke_count), ink.text) for ink in written]


@pytest.fixture(scope="session")
def style(words):
    return learn(words).style


@pytest.fixture(scope="session")
def client(system):
    return system.client()


@pytest.fixture(scope="session")
def http(system):
    return system.http()


@pytest.fixture
def writer(client, words):
    """The name of a new writer who has samples and no style."""
    name = client.create_writer("agreed in a test").name
    client.add_samples(name, words)
    return name


@pytest.fixture
def trained(client, style):
    """The name of a new writer who has `style`."""
    name = client.create_writer("agreed in a test").name
    client.import_style(name, style.to_bytes())
    return name


@pytest.fixture
def fragile(system):
    """The system, for a test that breaks it."""
    yield system
    system.mend()
