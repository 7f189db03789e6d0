"""Drawing on the page as a person would."""

import numpy as np
from playwright.sync_api import expect

from tests.drawings import write

# What awaits an answer in the view, the chapter or the part of Explore that is shown.
BUSY = (
    ".view:not([hidden]) [aria-busy=true]"
    ":not(.chapter[hidden] *, [hidden][data-part], [hidden][data-part] *)"
)


def on_screen(page, text, canvas="#canvas"):
    """The text's strokes in the window's pixels, in the middle of the canvas."""
    page.locator(canvas).scroll_into_view_if_needed()
    return fitted_to(page.locator(canvas).bounding_box(), text)


def fitted_to(box, strokes):
    """`strokes` may be text."""
    strokes = write(strokes) if isinstance(strokes, str) else list(map(np.array, strokes))
    points = np.concatenate(strokes)
    size, middle = np.ptp(points, axis=0), (points.min(axis=0) + points.max(axis=0)) / 2
    scale = min(0.8 * box["width"] / size[0], 0.6 * box["height"] / size[1])
    centre = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    return [((stroke - middle) * scale + centre).tolist() for stroke in strokes]


def draw(page, text, canvas="#canvas", lift=True):
    strokes = on_screen(page, text, canvas)
    for stroke in strokes:
        drag(page, stroke, lift or stroke is not strokes[-1])


def drag(page, points, lift=True):
    page.mouse.move(*points[0])
    page.mouse.down()
    for point in points[1:]:
        page.mouse.move(*point)
    if lift:
        page.mouse.up()


def draw_and_wait(page, text):
    draw(page, text)
    expect(page.locator("#answer")).to_have_text(text)
    settle(page)


def settle(page):
    """Waits until the Draw view has its newest answer, and has painted it."""
    for part in ("#result", ".details"):
        expect(page.locator(part)).to_have_attribute("aria-busy", "false")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")


def upload(page, data, name="a.png"):
    page.set_input_files("#file", {"name": name, "mimeType": "image/png", "buffer": data})


class HeldRequests(list):
    """A server that hangs."""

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


def hold(page, pattern):
    held = HeldRequests()
    page.route(pattern, lambda route: held.take(route))
    return held


def touch(page, text):
    for stroke in on_screen(page, text):
        swipe(page, stroke)


def swipe(page, points):
    device = page.context.new_cdp_session(page)
    for index, (x, y) in enumerate(points):
        event = {"type": "touchMove" if index else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        device.send("Input.dispatchTouchEvent", event)
    device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def stylus(page, text):
    device = page.context.new_cdp_session(page)
    for stroke in on_screen(page, text):
        kinds = ["mousePressed", *["mouseMoved"] * (len(stroke) - 1), "mouseReleased"]
        for kind, (x, y) in zip(kinds, [*stroke, stroke[-1]], strict=True):
            event = {"type": kind, "x": x, "y": y, "button": "left", "pointerType": "pen"}
            device.send(
                "Input.dispatchMouseEvent", event | {"buttons": int(kind != "mouseReleased")}
            )


def pixels(page, canvas):
    return page.locator(canvas).evaluate("canvas => canvas.toDataURL()")


def numbers(page, selector):
    texts = page.locator(selector).all_text_contents()
    return [float(text.replace("−", "-").rstrip("%")) for text in texts]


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
