"""Race, Teach and Models, and what holds for every view of the lab."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.hands import drag, draw_and_wait, settle
from tests.drawings import data_url, png
from tests.server import eventually, owner
from tests.web.test_teaching import loose_four


def start_paused(server, **settings):
    asked = {"recipe": "classic", "settings": {"epochs": 100} | settings}
    run = owner(server).post(f"{server}/lab/runs", json=asked).json()["id"]
    owner(server).post(f"{server}/lab/runs/{run}/pause")
    return run


def keep(server, strokes, label):
    owner(server).post(
        f"{server}/lab/examples", json={"image": data_url(png(strokes)), "label": label}
    )


def kept_labels(server):
    examples = owner(server).get(f"{server}/lab/examples").json()["examples"]
    return sorted(example["label"] for example in examples)


def test_a_race_on_each_axis_and_the_gradient_noise(visit, server):
    page = visit(f"{server}/?view=race")
    page.click("[value=learning-rate]")
    expect(page.locator("#standings td", has_text="done")).to_have_count(2)
    for axis, label in (("seconds", "seconds"), ("images", "images seen"), ("step", "updates")):
        page.select_option("#axis", axis)
        expect(page.locator("#race-accuracy")).to_contain_text(label)
    page.reload()
    expect(page.locator("#race-accuracy")).to_contain_text("updates")
    expect(page.locator("#race-accuracy polyline")).to_have_count(2)
    page.click("[value=gradient-noise]")
    expect(page.locator("#noise-chart")).to_contain_text("1024")
    page.go_back()
    expect(page.locator("#run-race")).to_have_text("Run this race")
    expect(page.locator("#standings")).to_be_hidden()


def test_a_race_starts_once_and_a_refused_one_leaves_it_alone(visit, server):
    page, started = visit(f"{server}/?view=race"), []
    page.on("request", lambda sent: sent.method == "POST" and started.append(sent.url))
    page.dblclick("[value=initialisation]")
    expect(page.locator("#standings")).to_contain_text("did not learn")
    assert sum("experiments" in url for url in started) == 1
    for _ in range(4):
        start_paused(server)
    page.click("[value=batch-size]")
    expect(page.locator("#race-error")).to_contain_text("At most 6 runs")
    page.reload()
    expect(page.locator("#standings tbody th")).to_have_text(["He", "Weights times 0.01"])


def test_a_model_that_is_gone_or_has_other_classes_is_explained(visit, server, shapes_model):
    page = visit(f"{server}/?view=models")
    classes = page.get_by_role("region", name="shapes").get_by_role("listitem")
    expect(classes).to_have_text(["circle", "square", "star"])

    keep(server, "7", 7)
    page.goto(f"{server}/?view=teach&model=gone")
    expect(page.locator("#teach-error")).to_contain_text("not here")
    page.select_option("#teach-model", "shapes")
    page.click("#learn")
    expect(page.locator("#teach-error")).to_contain_text("own classes")


def test_a_corrected_label_replaces_the_old_one_and_is_learned(visit, server):
    page = visit(f"{server}/?model=classic")
    draw_and_wait(page, "7")
    for digit in "51":
        page.dblclick(f"#correct [value='{digit}']")
        eventually(lambda digit=digit: kept_labels(server) == [int(digit)])
    page.click("nav [data-view=teach]")
    expect(page.locator("#examples strong")).to_have_text(["1"])
    page.dblclick("#learn")
    expect(page.locator("#teach-right")).to_have_text("0 before, 1 of 1 now")
    page.click("#use-taught")
    expect(page.locator("#model")).to_have_value("classic-taught-1")
    expect(page.locator("#model option")).to_have_count(3)
    expect(page.locator("#answer")).to_have_text("1")


def test_a_four_read_as_two_digits_is_learned_whole_and_what_is_not_is_marked(visit, server):
    keep(server, "-5", 7)
    page = visit(f"{server}/?model=classic")
    box = page.locator("#canvas").bounding_box()
    for stroke in loose_four(gap=45):
        drag(page, [(box["x"] + 100 + 2 * x, box["y"] + 50 + 2 * y) for x, y in stroke])
    expect(page.locator("#answer")).to_have_text(re.compile(r"^\d ?\d$"))
    settle(page)
    page.click("#scope [value=whole]")
    page.click("#correct [value='4']")
    eventually(lambda: kept_labels(server) == [4, 7])
    page.click("nav [data-view=teach]")
    page.click("#learn")
    expect(page.locator("#teach-right")).to_have_text("0 before, 1 of 2 now")
    expect(page.locator("#examples figure", has_text="still read as")).to_contain_text("7")
    page.click("#use-taught")
    expect(page.locator("#answer")).to_have_text("4")


def test_a_double_click_removes_one_example_and_undo_brings_it_back(visit, server):
    for digit in "123":
        keep(server, digit, int(digit))
    page = visit(f"{server}/?view=teach")
    labels = page.locator("#examples strong")
    page.get_by_label("Remove this 1").dblclick(delay=150)
    expect(labels).to_have_text(["2", "3"])
    expect(page.get_by_label("Remove this 2")).to_be_focused()
    page.click("#toast button")
    expect(labels).to_have_text(["1", "2", "3"])


# The page has itself fetched each view's module, and all that those import has arrived too.
HAS_ITS_MODULES = """async () => {
    const links = [...document.querySelectorAll("a[data-module]")];
    const urls = links.map((link) => new URL(link.dataset.module, location).href);
    if (urls.some((url) => !performance.getEntriesByName(url).length)) return false;
    await Promise.all(urls.map((url) => import(url)));
    return true;
}"""


def test_each_view_first_opened_in_an_outage_fills_in_afterwards(visit, server):
    keep(server, "7", 7)
    page = visit(server)
    eventually(lambda: page.evaluate(HAS_ITS_MODULES))
    for view, ready in (
        ("train", "#start:enabled"),
        ("race", "#experiments button"),
        ("explore", "#neighbours button"),
        ("teach", "#examples figure"),
        ("models", "#shelf section"),
    ):
        page.route("**/*", lambda route: route.abort())
        page.click(f"nav [data-view={view}]")
        expect(page.locator("#offline")).to_be_visible()
        page.unroute("**/*")
        expect(page.locator(ready).first).to_be_visible()


# Wider than any real font: every letter gets a little more room.
WIDE_LETTERS = (
    "document.body.style.font = '15px monospace'; document.body.style.letterSpacing = '1px'"
)
OUTSIDE_ITS_CARD = """[...document.querySelectorAll(".view:not([hidden]) .card *")]
  .filter((node) => !node.closest(".scroll, svg, option") && node.getClientRects().length)
  .filter((node) =>
    node.getBoundingClientRect().right > node.closest(".card").getBoundingClientRect().right)
  .map((node) => node.outerHTML.slice(0, 80))"""


@pytest.mark.parametrize("width", [320, 960])
def test_nothing_overflows_in_a_wide_font(width, visit, server, shapes_model):
    shapes_model.rename(shapes_model.with_stem("w" * 60))
    keep(server, "7", 7)
    run = start_paused(server, optimiser="momentum", schedule="cosine", initialisation="small")
    page = visit(f"{server}/?view=train&recipe=cnn&epochs=0&run={run}", width)
    page.evaluate(WIDE_LETTERS)
    page.click("#more summary")
    page.click("#step")
    for view, ready in (
        ("train", "#update"),
        ("race", "#standings"),
        ("explore", "#neighbours button"),
        ("teach", "#examples figure"),
        ("models", "#shelf polyline"),
    ):
        page.click(f"nav [data-view={view}]")
        expect(page.locator(ready).first).to_be_visible()
        assert page.evaluate(OUTSIDE_ITS_CARD) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
