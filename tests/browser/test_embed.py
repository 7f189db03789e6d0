"""The example page with <digit-pad>, served from another origin than digitlab's."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from tests.browser.helpers import draw, hold_requests
from tests.server import ROOT, serving

FIRST, SECOND = (f"section:nth-of-type({number})" for number in (1, 2))
NOTE_READINGS = "window.readings = []; addEventListener('reading', (e) => readings.push(e.detail))"


@pytest.fixture
def other_site(tmp_path):
    """Serve an empty folder on another port, and give its origin and the folder."""
    folder = tmp_path / "site"
    folder.mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        Thread(target=site.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{site.server_port}", folder
        site.shutdown()


def test_two_pads_on_another_site_read_apart_and_report_errors(visit, other_site):
    origin, folder = other_site
    example = (ROOT / "examples/embed.html").read_text("utf-8")
    with serving(DIGITLAB_ORIGINS=origin) as (url, _):
        (folder / "index.html").write_text(example.replace("http://127.0.0.1:5000", url), "utf-8")
        page = visit(origin, as_owner=False)
        page.evaluate(NOTE_READINGS)
        draw(page, "42", f"{FIRST} canvas")
        draw(page, "7", f"{SECOND} canvas")
        expect(page.locator("[part=answer]")).to_have_text(["42", "7"])
        expect(page.locator("output")).to_have_text(["✓", ""])
        reply = page.evaluate("readings.find(({ text }) => text === '7')")
        assert (reply["status"], reply["prediction"], reply["model"]) == ("ok", 7, "cnn")

        page.click(f"{FIRST} button")
        expect(page.locator("output")).to_have_text(["", ""])
        expect(page.locator("[part=answer]")).to_have_text(["", "7"])
        assert page.evaluate("readings.at(-1).status") == "empty"

        # A reply that comes after Clear belongs to an older drawing, and must not be announced.
        page.evaluate("readings.length = 0")
        held = hold_requests(page, "**/predict*")
        draw(page, "1", f"{FIRST} canvas")
        page.click(f"{FIRST} button")
        held.release()
        page.wait_for_function("readings.length")
        second = page.locator(f"{SECOND} digit-pad")
        second.evaluate("pad => pad.setAttribute('model', 'missing')")
        expect(second.locator("[part=note]")).to_contain_text("missing")
        assert page.evaluate("readings.map(({ text }) => text)") == [""]
        assert second.evaluate("pad => pad.reading") is None

    second.evaluate("pad => pad.removeAttribute('model')")
    expect(second.locator("[part=note]")).to_have_text("The server is not answering.")
