"""Helpers that use the page as a person would: they draw, upload, navigate and wait."""

import numpy as np
from playwright.sync_api import expect

from tests.drawings import write
from tests.needs import lacking
from tests.server import ROOT

AXE = ROOT / "node_modules/axe-core/axe.min.js"
PHONE = {"width": 360, "height": 640, "has_touch": True, "is_mobile": True}

# Whatever still awaits an answer in the view, the chapter or the part of Explore on screen.
BUSY = (
    ".view[aria-busy=true]:not([hidden]), .view:not([hidden]) [aria-busy=true]"
    ":not(.chapter[hidden] *, [hidden][data-part], [hidden][data-part] *)"
)
MOVE_MOUSE_THROUGH = """(canvas, points) => {
    for (const [clientX, clientY] of points) {
        const move = { clientX, clientY, pointerId: 1, buttons: 1, bubbles: true };
        canvas.dispatchEvent(new PointerEvent("pointermove", move));
    }
}"""


def strokes_on_screen(page, text, canvas="#canvas"):
    """Return the strokes of `text` in the window's pixels, in the middle of the canvas."""
    page.locator(canvas).scroll_into_view_if_needed()
    return fit_strokes(page.locator(canvas).bounding_box(), text)


def fit_strokes(box, strokes):
    """Return some strokes, or those of a text, scaled to the middle of a box."""
    strokes = write(strokes) if isinstance(strokes, str) else list(map(np.array, strokes))
    points = np.concatenate(strokes)
    size, middle = np.ptp(points, axis=0), (points.min(axis=0) + points.max(axis=0)) / 2
    scale = min(0.8 * box["width"] / size[0], 0.6 * box["height"] / size[1])
    centre = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    return [((stroke - middle) * scale + centre).tolist() for stroke in strokes]


def draw(page, text, canvas="#canvas", lift=True):
    """Write `text` on a pad. Without `lift`, the mouse stays down after the last stroke.

    A real mouse move costs a frame and a reading, so the moves of a stroke are sent from a script,
    all at once. Use `drag` where the moves themselves matter.
    """
    strokes = strokes_on_screen(page, text, canvas)
    for stroke in strokes:
        page.mouse.move(*stroke[0])
        page.mouse.down()
        page.locator(canvas).evaluate(MOVE_MOUSE_THROUGH, stroke[1:])
        if lift or stroke is not strokes[-1]:
            page.mouse.up()


def drag(page, points, lift=True):
    """Drag the real mouse through some points."""
    page.mouse.move(*points[0])
    page.mouse.down()
    for point in points[1:]:
        page.mouse.move(*point)
    if lift:
        page.mouse.up()


def swipe(page, points):
    """Drag a finger through some points."""
    device = page.context.new_cdp_session(page)
    for index, (x, y) in enumerate(points):
        event = {"type": "touchMove" if index else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        device.send("Input.dispatchTouchEvent", event)
    device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def draw_and_wait(page, text):
    """Write `text` in the Draw view, and wait until it has been read."""
    draw(page, text)
    expect(page.locator("#answer")).to_have_text(text)
    wait_for_answer(page)


def wait_for_answer(page):
    """Wait until the Draw view has its newest answer, and has painted it."""
    page.wait_for_function(
        """() => ["#result", ".details"].every(
            (part) => document.querySelector(part).getAttribute("aria-busy") === "false")""",
        timeout=60_000,
    )
    wait_for_paint(page)


def wait_until_idle(page):
    """Wait until no figure on screen awaits the server."""
    expect(page.locator(BUSY)).to_have_count(0)


def wait_for_paint(page):
    """Wait until the browser has painted its next frame."""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")


def upload(page, data, name="a.png"):
    """Open a file in the Draw view."""
    page.set_input_files("#file", {"name": name, "mimeType": "image/png", "buffer": data})


def click_in_header(page, selector):
    """Click a tab or a preference, after opening the menu if a narrow window has folded it away."""
    target = page.locator(f".masthead {selector}")
    if not target.is_visible():
        page.click("#menu-button")
    target.click()


def open_view(page, view):
    """Go to a view by its tab."""
    click_in_header(page, f"[data-view={view}]")
    expect(page.locator(f"#view-{view}")).to_be_visible()


def switch_language(page):
    """Switch to the other language, and wait until the page has loaded again."""
    with page.expect_event("load"):
        click_in_header(page, "[hreflang]")


class HeldRequests(list):
    """The requests that a hanging server has not answered yet."""

    is_released = False

    def take(self, route):
        if self.is_released:
            route.continue_()
        else:
            self.append(route)

    def release(self):
        self.is_released = True
        for route in self:
            route.continue_()


def hold_requests(page, pattern):
    """Make the server seem to hang on every request that matches, until they are released."""
    held = HeldRequests()
    page.route(pattern, lambda route: held.take(route))
    return held


def canvas_content(page, canvas):
    """Return a canvas's content, as a text that can be compared."""
    return page.locator(canvas).evaluate("canvas => canvas.toDataURL()")


def shown_numbers(page, selector):
    """Return the number that each matching element shows."""
    texts = page.locator(selector).all_text_contents()
    return [float(text.replace("−", "-").rstrip("%")) for text in texts]


def check_accessibility(page, part="html"):
    """Assert that axe finds no serious fault in a part of the page, and that nothing overflows."""
    if not AXE.exists():
        lacking("axe (it comes with `npm ci`, which needs Node)")
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text("utf-8") + "; 0")
    run = "async (part) => (await axe.run(part, { resultTypes: ['violations'] })).violations"
    serious = [
        each for each in page.evaluate(run, part) if each["impact"] in ("serious", "critical")
    ]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
