import pytest

from tests.e2e.harness import running_system


@pytest.fixture(scope="session")
def system(tmp_path_factory):
    """One running system, shared by all tests. One that stops a process starts it again, as `system.mend()` does."""
    with running_system(tmp_path_factory.mktemp("system")) as running:
        yield running
