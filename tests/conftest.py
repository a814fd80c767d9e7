"""Where the simulator tests run, and how the two test processes share them, and the browser of the page tests."""

import os
import shutil

import pytest

# The processes have a core each, so more threads would only spin against each other.
os.environ.setdefault("ASSEMBLY_LAB_PHYSX_THREADS", "0")
os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_addoption(parser):
    parser.addoption("--physics", default="ovphysx", help="the backend of the tests in tests/tasks")
    parser.addoption("--device", default="cpu", help="the device of the tests in tests/tasks")
    parser.addoption("--require_chromium", action="store_true", help="fail the page tests, not skip them, without it")


@pytest.fixture
def browser(request):
    """Headless Chromium, as a Playwright browser."""
    if not (program := shutil.which("chromium")):
        stop = pytest.fail if request.config.getoption("--require_chromium") else pytest.skip
        stop("The page tests need `chromium` on the PATH, as from `apt-get install chromium`.")
    from playwright.sync_api import sync_playwright  # A machine that only checks its GPU does not need it.

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, chromium_sandbox=os.geteuid() != 0)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A folder's tests share their rollouts, so they stay in one process."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group(item.path.parent.name))
