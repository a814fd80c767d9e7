"""The pages that ``replay`` and ``drive`` serve, from their command lines, in headless Chromium."""

import contextlib
import functools
import re
import signal
import subprocess
import sys

from playwright.sync_api import expect

PATIENCE_MS = 120_000
"""Only so that a broken page fails and does not hang."""
LAPTOP = {"width": 1280, "height": 620}
"""What a browser leaves of a small laptop's screen."""
DRAW_NOTHING = """for (const call of ["drawElements", "drawElementsInstanced", "drawArrays"]) {
    WebGL2RenderingContext.prototype[call] = () => {};
}"""
"""Without a GPU, drawing the scene starves the page. These tests read only its panels."""


@contextlib.contextmanager
def served(browser, *words, cwd=None):
    """The page of a running command, which must then end cleanly on Ctrl-C."""
    line = [sys.executable, "-m", "assembly_lab.cli", *map(str, words), "--port", "0"]
    # A shell starts its background jobs with Ctrl-C ignored, and the server would inherit that.
    heed = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(line, cwd=cwd, stdout=subprocess.PIPE, text=True, preexec_fn=heed) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            page = browser.new_page(viewport=LAPTOP)
            page.set_default_timeout(PATIENCE_MS)
            errors = []
            page.on("pageerror", lambda error: errors.append(error))
            page.add_init_script(DRAW_NOTHING)
            page.goto(f"{address}/?fixedDpr=0.05")
            yield page
            assert errors == []
            page.close()
            server.send_signal(signal.SIGINT)
            assert server.wait(PATIENCE_MS / 1000) == 0
        finally:
            server.kill()


def shows(page, pattern):
    """Wait for the readings to match. A row's cells follow each other with no space."""
    expect(page.locator("#readings")).to_contain_text(re.compile(pattern, re.S), timeout=PATIENCE_MS)


def assert_all_in_view(page):
    """The readings are drawn anew on each frame, so they are measured within the page."""
    shows(page, "all terms")
    assert page.evaluate("document.querySelector('#readings').getBoundingClientRect().bottom") <= LAPTOP["height"]
    expect(page.get_by_role("button", name="Reset", exact=True)).to_be_in_viewport(ratio=1, timeout=PATIENCE_MS)
