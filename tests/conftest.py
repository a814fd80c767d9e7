"""Where the simulator tests run, and how the two test processes share them."""

import os

import pytest

# The processes have a core each, so more threads would only spin against each other.
os.environ.setdefault("ASSEMBLY_LAB_PHYSX_THREADS", "0")
os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_addoption(parser):
    parser.addoption("--physics", default="ovphysx", help="the backend of the tests in tests/tasks")
    parser.addoption("--device", default="cpu", help="the device of the tests in tests/tasks")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A folder's tests share their rollouts, so they stay in one process."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group(item.path.parent.name))
