import numpy as np
import pytest
from playwright.sync_api import expect

from nn import Dense, Network, ReLU
from nn.store import registry
from tests.browser.hands import draw_and_wait, settle, upload
from tests.browser.test_explore import PARTS, calm_down
from tests.drawings import png
from tests.needs import lacking
from tests.server import ROOT, eventually

AXE = ROOT / "node_modules/axe-core/axe.min.js"


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (320, "dark")])
def test_axe_finds_nothing_serious_and_nothing_overflows(width, scheme, visit, server):
    if not AXE.exists():
        lacking("axe (it comes with `npm ci`, which needs Node)")
    page = visit(server, width, color_scheme=scheme)
    page.evaluate(AXE.read_text() + "; 0")

    def check(ready):
        expect(page.locator(ready).first).to_be_visible()
        violations = page.evaluate("axe.run()")["violations"]
        serious = [v for v in violations if v["impact"] in ("serious", "critical")]
        assert [(v["id"], v["nodes"][0]["html"]) for v in serious] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    draw_and_wait(page, "42")
    page.click("#correct [value='4']")
    page.select_option("#rival", "classic")
    for detail, ready in (
        ("neuron", ".term"),
        ("softmax", "#softmax .top"),
        ("why", "#heat"),
        ("preparation", "#strip canvas"),
    ):
        page.click(f"[data-detail={detail}]")
        settle(page)
        check(ready)
    page.click("[data-view=train]")
    expect(page.locator("#parameters")).not_to_be_empty()
    page.click("#more summary")
    page.fill("[name=epochs]", "100")
    for button in ("#start", "#pause", "#step"):
        page.click(button)
    check("#update")
    page.click("[data-view=race]")
    check("#standings")
    for view, ready in (
        ("teach", "#examples figure"),
        ("models", "#shelf polyline"),
    ):
        page.click(f"[data-view={view}]")
        check(ready)
    page.click("[data-view=explore]")
    page.select_option("#explore-model", "classic")
    for part, ready in PARTS.items():
        page.click(f"#parts [value={part}]")
        calm_down(page)
        check(ready)


LONGER_WORDS = """() => {
    const nav = document.querySelector("nav");
    nav.append(...[...nav.children].slice(0, 3).map((tab) => tab.cloneNode(true)));
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        const { currentNode: text } = texts;
        text.data = text.data.replace(/[a-z]{4,}/gi, (word) => word + "ción");
    }
    document.documentElement.style.fontFamily = "monospace";
}"""
STICKING_OUT = """() => [...document.querySelectorAll("body *")]
    .filter((node) => !node.parentElement.closest(".sideways, .scroll"))
    .filter((node) => node.getBoundingClientRect().right > document.documentElement.clientWidth)
    .map((node) => node.outerHTML.slice(0, 80))"""


@pytest.mark.parametrize("detail", ["neuron", "softmax", "why"])
def test_the_layout_holds_with_a_wide_font_longer_words_and_more_tabs(detail, visit, server):
    page = visit(f"{server}/?compare=classic&detail={detail}")
    upload(page, png("258"))
    expect(page.locator(f"#detail-{detail}")).to_be_visible()
    page.evaluate(LONGER_WORDS)
    for width in (320, 560, 710, 960):
        page.set_viewport_size({"width": width, "height": 900})
        settle(page)
        assert not (outside := page.evaluate(STICKING_OUT)), (width, outside)
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_explore_holds_with_a_wide_font_and_long_names_stay_text(visit, server, tmp_path, rng):
    names = [f"<img src=x>{'long' * 12}{index}" for index in range(14)]
    registry.save_new(
        Network([Dense(8), ReLU(), Dense(14)], size=(20, 44), classes=names), "w" * 60
    )
    ink = np.zeros((28, 20, 44), np.uint8)
    ink[:, 4:16, 20:23] = rng.integers(200, 256, (28, 12, 3))
    np.savez(tmp_path / "mine.npz", x=ink, y=names * 2)
    page = visit(f"{server}/?view=explore&model={'w' * 60}")
    expect(page.locator("#own-images")).to_be_visible()
    page.set_input_files("#images-file", tmp_path / "mine.npz")
    for part, ready in PARTS.items():
        page.click(f"#parts [value={part}]")
        expect(page.locator(ready).first).to_be_visible()
        calm_down(page).evaluate(LONGER_WORDS if part == "map" else "0")
        for width in (320, 810):
            page.set_viewport_size({"width": width, "height": 900})
            eventually(lambda: not page.evaluate(STICKING_OUT))  # Charts follow a frame later.
            assert page.evaluate("document.documentElement.scrollWidth") <= width
    expect(page.locator("main img")).to_have_count(0)
