"""Race, Teach and Models, and what holds for every view of the lab."""

import re

from playwright.sync_api import expect

from tests.browser.helpers import (
    drag,
    draw,
    draw_and_wait,
    open_view,
    switch_language,
    wait_for_answer,
)
from tests.browser.lab_helpers import HURRY_TIMERS, answering_dialog, follow_link, start_and_wait
from tests.drawings import data_url, png
from tests.server import eventually, key, owner
from tests.web.test_teaching import loose_four


def start_paused_run(server, **settings):
    session = owner(server)
    request = {"recipe": "classic", "settings": {"epochs": 100} | settings}
    run_id = session.post(f"{server}/lab/runs", json=request).json()["id"]
    session.post(f"{server}/lab/runs/{run_id}/pause")
    return run_id


def add_example(server, text, label):
    example = {"image": data_url(png(text)), "label": label}
    owner(server).post(f"{server}/lab/examples", json=example)


def example_labels(server):
    examples = owner(server).get(f"{server}/lab/examples").json()["examples"]
    return sorted(example["label"] for example in examples)


def test_a_race_starts_once_has_three_axes_and_outlives_a_refused_one(visit, server):
    page, posts = visit(f"{server}/?view=race"), []
    page.on("request", lambda sent: sent.method == "POST" and posts.append(sent.url))
    page.click("[value=gradient-noise]")
    expect(page.locator("#noise-chart")).to_contain_text("1024")

    page.dblclick("[value=initialisation]")
    expect(page.locator("#standings td:nth-child(3)")).to_have_text(["done", "did not learn"])
    assert sum("experiments/initialisation" in url for url in posts) == 1
    for axis, label in (("seconds", "seconds"), ("images", "images seen"), ("step", "updates")):
        page.select_option("#axis", axis)
        expect(page.locator("#race-accuracy")).to_contain_text(label)
    page.select_option("#axis", "images")

    for _ in range(4):
        start_paused_run(server)
    page.click("[value=batch-size]")
    expect(page.locator("#race-error")).to_contain_text("At most 6 runs")
    open_view(page, "models")
    expect(page.locator("#race-error")).to_be_empty()
    page.reload()
    open_view(page, "race")
    expect(page.locator("#standings tbody th")).to_have_text(["He", "Weights times 0.01"])
    expect(page.locator("#race-accuracy")).to_contain_text("images seen")
    expect(page.locator("#race-accuracy polyline")).to_have_count(2)

    for _ in range(3):
        page.go_back()
    expect(page.locator("#run-race")).to_have_text("Run this race")
    expect(page.locator("#standings")).to_be_hidden()


def test_corrections_are_learned_through_a_reload_and_a_misread_one_is_marked(visit, server):
    page = visit(f"{server}/?model=classic")
    draw_and_wait(page, "7")
    for digit in "51":  # The second label replaces the first.
        page.dblclick(f"#correct [value='{digit}']")
        eventually(lambda digit=digit: example_labels(server) == [int(digit)])

    page.click("#clear")
    box = page.locator("#canvas").bounding_box()
    for stroke in loose_four(gap=45):
        drag(page, [(box["x"] + 100 + 2 * x, box["y"] + 50 + 2 * y) for x, y in stroke])
    expect(page.locator("#answer")).to_have_text(re.compile(r"^\d ?\d$"))
    wait_for_answer(page)
    page.click("#scope [value=whole]")
    page.click("#correct [value='4']")
    eventually(lambda: example_labels(server) == [1, 4])
    add_example(server, ".5", 7)  # The dot stays a point, so this one cannot be learned.

    open_view(page, "teach")
    expect(page.locator("#examples strong")).to_have_text(["1", "4", "7"])
    page.select_option("#teach-model", "classic")
    page.dblclick("#learn")
    eventually(lambda: page.request.get(f"{server}/lab/teach").json()["state"] != "idle")
    page.reload()
    expect(page.locator("#teach-right")).to_have_text("0 before, 2 of 3 now")
    expect(page.locator("#examples figure", has_text="still read as")).to_contain_text("7")

    page.click("#use-taught")
    expect(page.locator("#model")).to_have_value("classic-taught-1")
    expect(page.locator("#model option")).to_have_count(3)
    expect(page.locator("#answer")).to_have_text("4")
    page.click("#clear")
    draw(page, "7")
    expect(page.locator("#answer")).to_have_text("1")

    switch_language(page)
    open_view(page, "teach")
    expect(page.locator("#teach-words")).to_contain_text("classic-taught-1")
    page.press("#teach-model", "c")  # In Draw this key clears the drawing.
    open_view(page, "draw")
    expect(page.locator("#answer")).to_have_text("1")


def test_examples_are_removed_and_a_model_that_cannot_learn_is_explained(
    visit, server, home, shapes_model
):
    for digit in "123":
        add_example(server, digit, int(digit))
    damaged = home / "examples/3/17.png"
    damaged.write_bytes(b"no picture")
    page = visit(f"{server}/?view=teach&model=gone")
    labels, error = page.locator("#examples strong"), page.locator("#teach-error")

    page.get_by_label("Remove this 1").dblclick(delay=150)
    expect(labels).to_have_text(["2", "3"])
    expect(page.get_by_label("Remove this 2")).to_be_focused()
    page.click("#toast button")
    expect(labels).to_have_text(["1", "2", "3"])
    with answering_dialog(page, yes=True):
        page.get_by_label("Delete 3/17.png").click()
    expect(page.locator("#unreadable")).to_be_empty()
    assert not damaged.exists()

    expect(error).to_contain_text("not here")
    page.select_option("#teach-model", "shapes")
    page.click("#learn")
    expect(error).to_contain_text("own classes")
    open_view(page, "models")
    expect(error).to_be_empty()
    classes = page.get_by_role("region", name="shapes").get_by_role("listitem")
    expect(classes).to_have_text(["circle", "square", "star"])


def test_a_guests_model_is_saved_renamed_downloaded_uploaded_and_deleted(
    visit, server, shapes_model
):
    shapes_model.rename(shapes_model.with_stem("my net"))
    page = visit(f"{server}/?view=train&epochs=2&batch_size=128", as_owner=False)
    expect(page.locator("#guest")).to_be_visible()
    start_and_wait(page)
    for name, reply in (("<b>x</b>", "A model's name"), ("my net", "Saved as my net.")):
        page.fill("#save-name", name)
        expect(page.locator("#save-error")).to_be_empty()
        page.press("#save-name", "Enter")
        expect(page.locator("#save")).to_contain_text(reply)

    # Loopback counts as secure, but a class reaches the server over plain http.
    page.add_init_script("Object.defineProperty(window, 'isSecureContext', { value: false })")
    page.goto(f"{server}/?key={key()}&view=train")
    expect(page.locator("#saved")).to_have_text("Saved as my net-1.")
    expect(page.locator("#guest")).to_have_count(0)
    open_view(page, "class")
    expect(page.locator("#view-class")).to_contain_text("--class")

    open_view(page, "models")
    card = page.get_by_role("region", name="my net-1")
    expect(card.locator("polyline")).to_have_count(1)
    expect(card).to_contain_text("Chrome may warn")
    expect(page.get_by_role("button", name="Delete")).to_have_count(2)
    with page.expect_download() as download:
        card.get_by_role("link", name="Download").click()

    assert page.get_attribute("#model-file", "accept") is None  # It would stop an iPhone.
    upload = {"name": "copy.npz", "mimeType": "application/zip"}
    page.set_input_files("#model-file", upload | {"buffer": b"no model"})
    expect(page.locator("#upload-error")).not_to_be_empty()
    page.set_input_files("#model-file", upload | {"buffer": download.value.path().read_bytes()})
    copy = page.get_by_role("region", name="copy")
    expect(copy).to_be_visible()  # The upload redraws all the cards, which could swallow a click.
    expect(page.locator("#upload-error")).to_be_empty()
    for yes, cards_left in ((False, 1), (True, 0)):
        with answering_dialog(page, yes=yes):
            card.get_by_text("Delete").click()
        expect(card).to_have_count(cards_left)
    copy.get_by_role("button", name="Use").click()
    expect(page.locator("#model")).to_have_value("copy")


# This font is wider than any real one.
USE_WIDE_FONT = (
    "document.body.style.font = '15px monospace'; document.body.style.letterSpacing = '1px'"
)
OUTSIDE_THEIR_CARDS = """[...document.querySelectorAll(".view:not([hidden]) .card *")]
  .filter((node) => !node.closest(".scroll, svg, option") && node.getClientRects().length)
  .filter((node) =>
    node.getBoundingClientRect().right > node.closest(".card").getBoundingClientRect().right)
  .map((node) => node.outerHTML.slice(0, 80))"""
INPUT_FONT_SIZES = """[...document.querySelectorAll("#view-train :is(input, select)")]
  .map((input) => parseFloat(getComputedStyle(input).fontSize))"""


def test_each_view_fills_in_after_an_outage_and_fits_a_wide_font(visit, server, shapes_model):
    shapes_model.rename(shapes_model.with_stem("w" * 60))
    add_example(server, "7", 7)
    run = start_paused_run(server, optimiser="momentum", schedule="cosine", initialisation="small")
    page = visit(server, has_touch=True)
    page.evaluate(USE_WIDE_FONT)
    page.evaluate(HURRY_TIMERS)

    for view, query, ready in (
        ("train", f"&recipe=cnn&epochs=0&seed=1&run={run}", "#start:enabled"),
        ("race", "", "#standings td"),
        ("explore", "&model=classic", "#neighbours button"),
        ("teach", "", "#examples figure"),
        ("models", "", "#shelf polyline"),
    ):
        page.route("**/*", lambda route: route.abort())
        follow_link(page, f"?view={view}{query}")
        expect(page.locator("#offline")).to_be_visible()
        page.unroute("**/*")
        expect(page.locator(ready).first).to_be_visible()
        if view == "train":
            page.click("#step")
            expect(page.locator("#update")).to_be_visible()
        for width in (320, 960):
            page.set_viewport_size({"width": width, "height": 900})
            assert page.evaluate(OUTSIDE_THEIR_CARDS) == []
            assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert min(page.evaluate(INPUT_FONT_SIZES)) >= 16  # An iPhone zooms in on anything smaller.
