"""A visitor wanders through the views with one digit, and must lose nothing on the way."""

import random
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.helpers import PHONE, draw_and_wait, open_view, switch_language
from tests.browser.lab_helpers import follow_link
from tests.server import eventually

DIGIT = "7"
# The control that the walk changes in each of these views, and the values that it chooses from.
CONTROLS = {
    "draw": ("#pen-size", ["10", "20", "30"]),
    "learn": ("#chapter-neuron input[type=range]", ["1", "2", "3"]),
    "code": ("#code-source", ["def as_rows(images):\n    return 1", "def as_rows(x):\n    pass"]),
    "train": ("#recipe [name=epochs]", ["3", "4", "6"]),
    "explore": ("#removed", ["20", "40", "60"]),
}
VIEWS = [*CONTROLS, "race", "teach", "models", "class"]
PLACES = ["?view=learn&chapter=neuron", "?view=explore&part=pruning&model=classic"]
VISIT = "?visit=test#pixels=2x2.gICAgA"  # four grey pixels
INK_CENTRE = """(canvas) => {
    const { width, height } = canvas;
    const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
    let [ink, x, y] = [0, 0, 0];
    for (let at = 0; at < width * height; at++) {
        const opacity = data[4 * at + 3];
        ink += opacity;
        x += opacity * (at % width) / width;
        y += opacity * Math.floor(at / width) / height;
    }
    return ink ? [x / ink, y / ink] : [0, 0];
}"""


class Walk:
    """Takes steps on the page, and remembers what each view showed when it was last seen."""

    def __init__(self, page, seed):
        self.page, self.random = page, random.Random(seed)
        self.addresses, self.values = {}, {}
        draw_and_wait(page, DIGIT)
        self.ink_centre = page.locator("#canvas").evaluate(INK_CENTRE)
        for place in PLACES:
            follow_link(page, place)
            self.check()

    @property
    def address(self):
        return dict(parse_qsl(urlsplit(self.page.evaluate("location.href")).query))

    @property
    def view(self):
        return self.address.get("view", "draw")

    def open_any_view(self):
        open_view(self.page, self.random.choice(VIEWS))

    def change_a_control(self):
        open_view(self.page, view := self.random.choice(list(CONTROLS)))
        self.check()
        selector, values = CONTROLS[view]
        self.values[view] = self.random.choice(values)
        self.page.locator(selector).first.fill(self.values[view])
        self.page.locator(selector).first.blur()
        self.addresses.pop(view)

    def visit_an_image_and_go_back(self):
        follow_link(self.page, VISIT)
        expect(self.page.locator("#view-draw .visit")).to_be_visible()
        self.page.go_back()

    def reload(self):
        self.page.reload()

    def switch_language(self):
        switch_language(self.page)

    def go_back(self):
        if not self.page.evaluate("navigation.canGoBack"):
            return
        self.page.go_back()
        # Back rightly restores what an older address says.
        if not self.addresses.pop(self.view, {}).items() <= self.address.items():
            self.values.pop(self.view, None)

    def check(self):
        """Assert that the view on screen has its address, its control's value and the digit."""
        page, view = self.page, self.view
        expect(page.locator(f"#view-{view}")).to_be_visible()
        assert self.addresses.get(view, {}).items() <= self.address.items()
        if view in self.values:
            expect(page.locator(CONTROLS[view][0]).first).to_have_value(self.values[view])
        if view == "draw":
            expect(page.locator("#answer")).to_have_text(DIGIT)
        if view in ("learn", "code", "explore"):
            expect(page.locator(f"#view-{view} .pad-canvas")).to_be_attached()
        for pad in page.locator(".pad-canvas:visible").all():
            wanted = pytest.approx(self.ink_centre, abs=0.01)
            eventually(lambda pad=pad, wanted=wanted: pad.evaluate(INK_CENTRE) == wanted)
        self.addresses[view] = {key: text for key, text in self.address.items() if key != "lang"}


STEPS = [
    *[Walk.change_a_control] * 7,
    *[Walk.open_any_view] * 7,
    *[Walk.go_back] * 3,
    *[Walk.reload] * 2,
    Walk.switch_language,
    Walk.visit_an_image_and_go_back,
]


@pytest.mark.parametrize(("screen", "seed"), [(PHONE, 1), ({}, 2)], ids=["phone", "wide"])
def test_nothing_is_lost_on_a_random_walk(screen, seed, visit, server):
    walk = Walk(visit(server, **screen), seed)
    for step in walk.random.sample(STEPS, len(STEPS)):
        print(step.__name__, "from", walk.address)  # pytest shows the path if the walk fails.
        step(walk)
        walk.check()
    walk.reload()
    for view in CONTROLS:
        open_view(walk.page, view)
        walk.check()
