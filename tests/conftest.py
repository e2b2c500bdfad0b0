import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# No deadline: a first call compiles its kernels.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """When tests run side by side, each folder stays on one worker, so that its servers start once."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group(f"{item.path.parent.parent.name}-{item.path.parent.name}"))


@pytest.fixture(scope="session")
def data():
    """The folder of real ink, which is not part of the project."""
    folder = Path(os.environ.get("OWNHAND_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("needs real ink: set OWNHAND_DATA to its folder")
    return folder
