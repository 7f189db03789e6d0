"""What the browser tests of the lab's views share."""

from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

from tests.server import owner

CLICK_A_LINK = """(href) => {
    const link = Object.assign(document.createElement("a"), { href });
    document.body.append(link);
    link.click();
    link.remove();
}"""
# The page pauses for one to three seconds between polls and retries. This shortens those pauses.
HURRY_TIMERS = """(() => {
    const wait = window.setTimeout;
    window.setTimeout = (action, ms) => wait(action, ms >= 1000 && ms <= 3000 ? 200 : ms);
})()"""


def follow_link(page, query):
    """Go to an address as a link in the page does, which is far cheaper than loading the page."""
    page.evaluate(CLICK_A_LINK, query)


def address_of(page):
    """Return the parameters of the page's address."""
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).query))


@contextmanager
def answering_dialog(page, *, yes):
    """Answer the question that the page asks within the block, and wait until it has asked."""
    page.once("dialog", lambda dialog: dialog.accept() if yes else dialog.dismiss())
    with page.expect_event("dialog"):
        yield


def set_field(page, name, value):
    page.fill(f"#recipe [name={name}]", value)
    page.locator(f"#recipe [name={name}]").blur()


def start_and_wait(page, state="done"):
    """Start the run in the Train form, and wait until that run is in `state`."""
    with page.expect_response(
        lambda reply: reply.request.method == "POST" and reply.url.endswith("/lab/runs")
    ) as started:
        page.click("#start")
    expect(page.locator("#run-choice")).to_have_value(started.value.json()["id"])
    expect(page.locator("#run-state")).to_have_text(state)


def list_runs(server):
    return owner(server).get(f"{server}/lab/runs").json()["runs"]
