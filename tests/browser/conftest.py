import shutil
import subprocess
import sys
from urllib.parse import urljoin

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from nn.store.files import home
from tests.browser.preloaded import forked_server
from tests.needs import lacking
from tests.server import key

TIMEOUT_MS = 60_000  # This is only so that a failure ends: no test is about speed.
expect.set_options(timeout=TIMEOUT_MS)
# The headless shell is the same engine without the browser around it, and takes half the time.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
# A message's Undo button goes after ten seconds, and a busy machine may need longer to press it.
KEEP_UNDO = """(() => {
    const wait = window.setTimeout;
    window.setTimeout = (action, ms) => (ms === 10_000 ? 0 : wait(action, ms));
})()"""


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        path = next(filter(None, map(shutil.which, BROWSERS)), None)
        if not path:
            subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=False)
        try:
            chromium = playwright.chromium.launch(executable_path=path)
        except Error:
            lacking("Chromium (none on PATH, and Playwright's did not download or start)")
        yield chromium
        chromium.close()


@pytest.fixture
def server():
    with forked_server() as url:
        yield url


@pytest.fixture
def visit(browser):
    """Opens a page in a new browser, which has the key unless it is told otherwise.

    Any script error, or request to another host, fails the test.
    """
    contexts, faults = [], []

    def open_page(url, width=1280, height=900, as_owner=True, **options):
        size = {"width": width, "height": height}
        contexts.append(browser.new_context(viewport=size, reduced_motion="reduce", **options))
        contexts[-1].set_default_timeout(TIMEOUT_MS)
        contexts[-1].add_init_script(KEEP_UNDO)
        page, own = contexts[-1].new_page(), ("http://127.0.0.1:", "data:", "blob:")
        page.on("pageerror", faults.append)
        page.on(
            "console", lambda note: "Content Security" in note.text and faults.append(note.text)
        )
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        if as_owner and (home() / "key").exists():
            page.request.get(urljoin(url, "/"), params={"key": key()})
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(visit, server):
    return visit(server)
