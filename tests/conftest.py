from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_runtest_setup(item):
    if item.get_closest_marker("realdata") and not (SHARED / "data").is_dir():
        pytest.skip("the folder of public data files is absent")


@pytest.fixture(scope="session")
def shared():
    """The folder with `data/` and `scenarios/`, for tests marked `realdata`."""
    return SHARED
