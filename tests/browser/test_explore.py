"""The Explore view. `classic` stands in for any model of digits, since it is the quickest."""

import csv
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

import nn
from nn.explore.pruning import prune
from nn.explore.robustness import CHANGES
from nn.explore.sample import sample_for
from tests.browser.helpers import (
    BUSY,
    canvas_content,
    drag,
    draw,
    draw_and_wait,
    fit_strokes,
    hold_requests,
    open_view,
)
from tests.browser.preloaded import forked_server
from tests.drawings import SHAPES
from tests.server import key
from tests.web.test_explore import save_shapes

PARTS = {
    "map": "#neighbours button",
    "robustness": "#robustness-chart [role=slider]",
    "pruning": "#pruning-chart [role=slider]",
    "fool": "#trick-before .reading",
    "mistakes": "#mistakes button",
}
CLASSIC = "view=explore&model=classic"


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    """Give a server's address and key. Tests share it so that each map is computed only once."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("DIGITLAB_MNIST", raising=False)
        patch.setenv("DIGITLAB_HOME", str(tmp_path_factory.mktemp("home")))
        with forked_server() as url:
            yield url, key()


@pytest.fixture
def open_page(visit, shared_server):
    """Return a function that opens the page at a query, as the server's owner."""
    url, owner_key = shared_server
    return lambda query, **options: visit(f"{url}/?key={owner_key}&{query}", **options)


def calm_down(page):
    """Wait until the part that is shown has all of its answers."""
    expect(page.locator("#experiment:not(.stale)")).to_be_visible()
    expect(page.locator(BUSY)).to_have_count(0)
    return page


def download(page, holder, kind):
    """Save a figure as PNG, SVG or CSV, and return the file's bytes."""
    if not page.locator(f"{holder} .saving[open]").count():
        page.click(f"{holder} summary")
    with page.expect_download() as saved:
        page.press(f"{holder} .saving button:text('{kind}')", "Enter")
    return saved.value.path().read_bytes()


def download_rows(page, holder):
    return list(csv.reader(download(page, holder, "CSV").decode("utf-8-sig").splitlines()))


def test_the_drawing_moves_on_the_map_while_the_pen_is_down(open_page):
    page = calm_down(open_page(f"{CLASSIC}&layer=2"))
    before = canvas_content(page, "#map")
    draw(page, "0", "#explore-canvas", lift=False)
    expect(page.locator("#neighbours button")).to_have_text(["0"] * 6)
    assert canvas_content(page, "#map") != before
    page.mouse.up()
    page.click("#explore-clear")
    expect(page.locator("#neighbours button")).to_have_count(0)


def test_the_layers_play_and_a_reload_keeps_the_last(open_page, starter_test):
    page = calm_down(open_page(CLASSIC))
    words, first = page.text_content("#map-words"), canvas_content(page, "#map")
    page.click("#map-play")
    expect(page.locator("#map-layer")).to_have_value("2")
    expect(page.locator("#map-play")).to_have_text("Play the layers")
    expect(page.locator("#map-words")).not_to_have_text(words)
    assert canvas_content(calm_down(page), "#map") != first
    page.reload()
    expect(page.locator("#map-layer")).to_have_attribute("aria-valuetext", "2. Output")
    _, *points = download_rows(calm_down(page), "#map-foot")
    labels = sample_for(nn.load("classic"), starter_test).labels
    assert [int(point[0]) for point in points] == labels.tolist()
    picture = ElementTree.fromstring(download(page, "#map-foot", "SVG"))
    assert len(picture.findall(".//{*}circle")) == len(labels) + 10


def test_a_point_opens_by_keyboard_mouse_and_two_taps(open_page):
    page = calm_down(open_page(f"{CLASSIC}&layer=2", has_touch=True))
    x, y = map(float, download_rows(page, "#map-foot")[1][1:])
    box = page.locator("#map").bounding_box()
    margin = min(box["width"], box["height"]) / 18
    half = box["width"] / 2, box["height"] / 2
    place = {"x": half[0] + x * (half[0] - margin), "y": half[1] - y * (half[1] - margin)}

    def check_opened():
        expect(page.locator("#model")).to_have_value("classic")
        expect(page.locator("#paper.picture")).to_be_visible()
        page.go_back()
        expect(page.locator("#map-layer")).to_have_value("2")
        calm_down(page)

    page.press("#map", "ArrowLeft")
    expect(page.locator("#map-tip")).to_have_text(re.compile(r"\d Look inside"))
    page.press("#map", "Enter")
    check_opened()
    page.tap("#map", position=place)
    expect(page.locator("#map-tip")).to_be_visible()
    page.tap("#map", position=place)
    check_opened()
    page.click("#map", position=place)
    check_opened()


def test_robustness_charts_each_model_and_the_sample_follows(open_page, starter_test):
    page = calm_down(open_page(f"{CLASSIC}&part=robustness&second=&third="))
    page.click("#changes [value=shift]")
    page.select_option("#second-model", "classic")
    expect(page.locator("#changed-answers li")).to_have_count(2)
    network = nn.load("classic")
    sample = sample_for(network, starter_test)
    _, first, *_ = download_rows(calm_down(page), "#robustness-chart")
    expected = network.accuracy(CHANGES["shift"].apply(sample.images, -6), sample.labels)
    assert np.allclose(list(map(float, first)), [-6, expected, expected], atol=1e-4)

    before = canvas_content(page, "#changed")
    page.hover("#robustness-chart", position={"x": 45, "y": 100})
    expect(page.locator("#amount")).to_have_attribute("aria-valuetext", "−6")
    assert canvas_content(page, "#changed") != before
    page.go_back()
    expect(page.locator("#changed-answers li")).to_have_count(1)
    page.reload()
    expect(page.locator("#changes [aria-pressed=true]")).to_have_text("Shift")
    expect(page.locator("#amount")).to_have_attribute("aria-valuetext", "−6")


def test_on_a_phone_robustness_has_its_legend_nearby_and_can_try_again(open_page):
    page = calm_down(open_page(f"{CLASSIC}&part=fool&second=&third=", width=360))
    page.route("**/robustness?*", lambda route: route.fulfill(status=503, json={"error": "Busy."}))
    page.click("#parts [value=robustness]")
    expect(page.locator("#contenders")).to_contain_text("Busy.")
    page.unroute("**/robustness?*")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(PARTS["robustness"])).to_be_visible()
    expect(page.locator("#changed-answers li")).to_have_count(1)
    expect(page.locator("#contenders")).not_to_contain_text("Busy.")
    legend, chart = (
        page.locator(part).bounding_box() for part in ("#contenders", "#robustness-chart")
    )
    assert 0 <= chart["y"] - (legend["y"] + legend["height"]) < 40


def test_a_curve_does_not_wait_for_a_slower_one(open_page):
    page = calm_down(open_page(f"{CLASSIC}&part=fool&second=cnn&third="))
    hold_requests(page, "**/robustness?model=cnn*")
    page.click("#parts [value=robustness]")
    expect(page.locator(PARTS["robustness"])).to_be_visible()
    expect(page.locator("#robustness-words")).to_have_text("Testing…")


def test_the_slider_prunes_and_what_is_left_reads_the_drawing(open_page, starter_test):
    page = open_page(f"{CLASSIC}&part=pruning&removed=3000")
    expect(page.locator("#removed")).to_have_attribute("aria-valuetext", "95%")
    expect(page.locator("#removed")).to_be_visible()  # A key, unlike a click, does not wait.
    page.press("#removed", "ArrowLeft")
    network = prune(nn.load("classic"), 0.9)
    sample = sample_for(network, starter_test)
    accuracy = network.accuracy(sample.images, sample.labels)
    expect(page.locator("#pruning-words")).to_contain_text(f"{accuracy:.1%} right with 90%")
    expect(page.locator("#weights-left .total")).to_contain_text("10%")
    sure = network.predict(sample.images[0]).max()  # The pad starts with this image.
    expect(page.locator("#pruned-answer")).to_contain_text(f"{min(sure, 0.999):.1%} sure")
    page.press("#removed", "Home")
    draw(page, "7", "#explore-canvas")
    expect(page.locator("#pruned-answer b")).to_have_text("7")


def test_the_digit_from_draw_is_fooled_and_draw_agrees(open_page):
    page = open_page("model=classic")
    draw_and_wait(page, "7")
    open_view(page, "explore")
    page.click("#parts [value=fool]")
    expect(page.locator("#trick-before b")).to_have_text("7")
    page.click("#targets [value='7']")
    expect(page.locator("#fool-words")).to_contain_text("It reads 7 already")
    page.click("#targets [value='3']")
    expect(page.locator("#trick-after b")).to_have_text("3")
    expect(page).to_have_url(re.compile("target=3"))
    calm_down(page).click("#trick-after button")
    expect(page.locator("#answer")).to_have_text("3")

    page.go_back()  # The visit to the fooled image has cost neither the 7 nor the experiment.
    expect(page.locator("#view-explore")).to_be_visible()
    expect(calm_down(page).locator("#trick b")).to_have_text(["7", "3"])


def test_the_pad_shares_its_drawing_with_draw_and_a_reload_keeps_it(open_page):
    page = open_page("model=classic")
    draw_and_wait(page, "7")
    open_view(page, "explore")
    page.click("#parts [value=fool]")

    def check(digit):
        expect(page.locator("#trick-before b")).to_have_text(digit)
        before = canvas_content(calm_down(page), "#trick-before canvas")
        page.reload()
        expect(page.locator("#trick-before b")).to_have_text(digit)
        assert canvas_content(calm_down(page), "#trick-before canvas") == before

    check("7")
    page.click("#explore-clear")
    draw(page, "4", "#explore-canvas")
    check("4")
    page.click("#explore-borrow")
    expect(page.locator("#explore-side .visit")).to_contain_text("A test image.")
    open_view(page, "draw")
    expect(page.locator("#answer")).to_have_text("4")


def test_a_mistake_opens_in_the_inside_view_and_back_and_reload_keep_its_cell(open_page):
    page = open_page("view=mistakes")
    page.select_option("#explore-model", "classic")
    calm_down(page)
    cell = page.locator("#matrix:not(.stale) .hot").first
    count, label, answer = re.findall(r"\d+", cell.get_attribute("aria-label"))

    def check():
        expect(page.locator("#gallery-title")).to_contain_text(f"{label} read as {answer}")
        expect(page.locator("#mistakes button")).to_have_count(int(count))
        expect(page.locator("#explore-model")).to_have_value("classic")
        expect(cell).to_have_attribute("aria-pressed", "true")

    cell.press("Enter")
    check()
    expect(cell).to_be_focused()
    page.locator("#mistakes button").first.click()
    expect(page.locator("#answer")).to_have_text(answer)
    for move in (page.go_back, page.reload):
        move()
        check()
    page.go_back()
    expect(page.locator("#mistakes button")).to_have_count(48)
    page.click("#more-mistakes")
    expect(page.locator("#mistakes button").nth(48)).to_be_visible()
    page.go_back()
    expect(page.locator("#explore-model")).to_have_value("cnn")


def test_the_matrix_tells_its_values_and_saves(open_page, starter_test):
    page = calm_down(open_page("view=mistakes&model=classic&label=4&answer=4"))
    expect(page.locator("#gallery-title")).to_contain_text("4 read as 4")
    confusion = nn.evaluate(nn.load("classic"), starter_test).confusion
    page.hover("[data-key='4 as 4']")
    share = confusion[4, 4] / confusion[4].sum()
    words = f"{confusion[4, 4]} times, 4 was read as 4: {share:.1%} of that row"
    expect(page.locator("#matrix-tip")).to_have_text(words)
    _, *rows = download_rows(page, "#matrix-foot")
    assert np.array(rows, int)[:, 1:].tolist() == confusion.tolist()
    assert (
        str(confusion[4, 4])
        in ElementTree.fromstring(download(page, "#matrix-foot", "SVG")).itertext()
    )
    assert download(page, "#matrix-foot", "PNG").startswith(b"\x89PNG")


def test_four_digit_counts_fit_the_matrix_on_a_phone(open_page):
    def with_large_counts(route):
        reply = route.fetch().json()
        route.fulfill(json=reply | {"confusion": (6 * np.array(reply["confusion"])).tolist()})

    page = calm_down(open_page("view=explore&part=fool", width=320))
    page.route("**/lab/mistakes?*", with_large_counts)
    page.click("#parts [value=mistakes]")
    cell = page.locator("[data-key='0 as 0']")
    expect(cell).to_have_text(re.compile(r"^\d{4}$"))
    (line,) = cell.evaluate("""(cell) => {
        const range = new Range();
        range.selectNodeContents(cell);
        return [...range.getClientRects()].map(({ width }) => width);
    }""")
    assert line <= cell.bounding_box()["width"]


def test_a_model_that_is_gone_is_explained(open_page):
    for model, words in (("gone", "no model named 'gone'"), ("run:0123", "no such run")):
        page = open_page(f"view=mistakes&model={model}")
        expect(page.locator("#explore-error")).to_contain_text(words)
        expect(page.locator("#explore-model")).to_have_value(model)
        expect(page.locator("#confusion")).to_be_hidden()
    page.select_option("#explore-model", "classic")
    expect(page.locator("#confusion")).to_be_visible()


def test_a_model_of_own_classes_and_size_in_every_part(visit, server, tmp_path):
    images = save_shapes(tmp_path)
    page = visit(f"{server}/?view=explore&model=shapes&part=fool&target=2")
    expect(page.locator("#fool-words")).to_have_text("Draw something first.")
    drag(page, *fit_strokes(page.locator("#explore-canvas").bounding_box(), SHAPES["circle"]))
    expect(page.locator("#trick b")).to_have_text(["circle", "star"])

    page.click("#parts [value=map]")
    expect(page.locator("#own-images")).to_contain_text("a model file holds no images")
    page.set_input_files("#images-file", {"name": "a.zip", "mimeType": "", "buffer": b"junk"})
    expect(page.locator("#images-error")).to_contain_text("damaged")
    page.set_input_files("#images-file", images)
    expect(page.locator("#map-key li")).to_have_text(list(SHAPES))
    expect(page.locator("#neighbours button")).to_have_text(["circle"] * 6)
    for part, answer in (("robustness", "#changed-answers b"), ("pruning", "#pruned-answer b")):
        page.click(f"#parts [value={part}]")
        expect(page.locator(PARTS[part])).to_be_visible()
        expect(page.locator(answer)).to_have_text("circle")
    page.click("#parts [value=mistakes]")
    page.click("[data-key='2 as 2']")
    expect(page.locator("#gallery-title")).to_contain_text("“star” read as “star”")
    page.locator("#mistakes button").first.click()
    expect(page.locator("#answer")).to_have_text("star")
