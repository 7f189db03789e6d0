"""Tours of the page, for checks that apply to every view.

Each tour stops whenever something new is on screen, and yields the selector of that part.
"""

from playwright.sync_api import expect

from tests.browser.helpers import draw_and_wait, open_view, upload, wait_for_answer, wait_until_idle
from tests.browser.lab_helpers import follow_link

# Each name maps to something that appears once that part has its content.
DETAILS = {
    "neuron": "#detail-neuron .term",
    "softmax": "#softmax .top",
    "why": "#heat",
    "preparation": "#strip canvas",
}
EXPLORE_PARTS = {
    "map": "#neighbours button",
    "robustness": "#robustness-chart [role=slider]",
    "pruning": "#pruning-chart [role=slider]",
    "fool": "#trick-before .reading",
    "mistakes": "#mistakes button",
}
LAB_VIEWS = {"race": "#standings td", "teach": "#examples figure", "models": "#shelf polyline"}


def wait_for(page, selector):
    """Wait until something that matches is visible."""
    expect(page.locator(selector).first).to_be_visible()


def tour_draw(page):
    """Draw and keep an example, compare two models, open each closer look, and cause an error."""
    draw_and_wait(page, "42")
    page.click("#correct [value='4']")
    page.select_option("#rival", "classic")
    for detail, content in DETAILS.items():
        page.click(f"[data-detail={detail}]")
        wait_for_answer(page)
        wait_for(page, content)
        yield ".details"
    upload(page, b"junk")
    wait_for(page, "#notice:not(:empty)")
    yield "html"


def tour_lab(page):
    """Step through a run and fail to save it, and open the other views. Teach needs an example."""
    open_view(page, "train")
    expect(page.locator("#parameters")).not_to_be_empty()
    page.fill("#recipe [name=epochs]", "100")
    for button in ("#more summary", "#start", "#pause", "#step"):
        page.click(button)
    wait_for(page, "#update")
    page.fill("#save-name", "?")
    page.press("#save-name", "Enter")
    wait_for(page, "#save-error:not(:empty)")
    yield "#view-train"
    for view, content in LAB_VIEWS.items():
        open_view(page, view)
        wait_for(page, content)
        yield f"#view-{view}"


def tour_explore(page):
    """Open each part of Explore, and then visit a mistake."""
    follow_link(page, "?view=explore&model=classic&second=&third=")  # The twins are slow to train.
    for part, content in EXPLORE_PARTS.items():
        page.click(f"#parts [value={part}]")
        wait_for(page, content)
        wait_until_idle(page)
        yield "#view-explore"
    page.locator("#mistakes button").first.click()
    wait_for(page, "#view-draw .visit")
    yield "#view-draw .visit"
