import pytest
from playwright.sync_api import expect

from tests.browser.hands import draw_and_wait
from tests.needs import lacking
from tests.server import ROOT

AXE = ROOT / "node_modules/axe-core/axe.min.js"


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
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
        ("softmax", "#softmax td"),
        ("why", "#heat"),
        ("preparation", "#strip canvas"),
    ):
        page.click(f"[data-detail={detail}]")
        check(ready)
    page.click("[data-view=train]")
    expect(page.locator("#parameters")).not_to_be_empty()
    page.fill("[name=epochs]", "100")
    for button in ("#start", "#pause", "#step"):
        page.click(button)
    check("#update")
    page.click("[data-view=race]")
    check("#standings")
    for view, ready in (
        ("mistakes", "#mistakes button"),
        ("teach", "#examples figure"),
        ("models", "#shelf polyline"),
    ):
        page.click(f"[data-view={view}]")
        check(ready)
