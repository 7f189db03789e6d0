"""The Learn view, on a server whose lab is off."""

import re

import pytest
from playwright.sync_api import expect

from nn.lesson import text
from tests.browser.helpers import (
    canvas_content,
    check_accessibility,
    drag,
    draw,
    draw_and_wait,
    fit_strokes,
    open_view,
    shown_numbers,
    swipe,
    switch_language,
)
from tests.drawings import SHAPES
from tests.server import eventually, serving

CHAPTERS = [chapter.name for chapter in text.chapters("en")]


@pytest.fixture(scope="module")
def public_server(tmp_path_factory):
    with serving(DIGITLAB_LAB="0", DIGITLAB_HOME=str(tmp_path_factory.mktemp("home"))) as (url, _):
        yield url


@pytest.fixture
def open_chapter(visit, public_server):
    return lambda chapter, **options: calm(
        visit(f"{public_server}/?view=learn&chapter={chapter}", **options)
    )


def calm(page):
    """Wait until every figure of the chapter has its numbers."""
    expect(page.locator(".chapter:visible")).to_have_count(1)
    expect(page.locator(".chapter:visible [aria-busy=true]")).to_have_count(0)
    return page


def turn_to(page, chapter):
    page.click(f".contents [data-chapter={chapter}]")
    calm(page)


def statistics(page, figure):
    """Return the texts of the labelled numbers under a figure."""
    return calm(page).locator(f"[data-figure={figure}] dd").all_text_contents()


def start_x(page):
    """Return how far across the map of the loss the ball starts."""
    return float(calm(page).locator(".loss-map .start").get_attribute("cx"))


def test_draw_offers_the_lesson_which_takes_the_digit_along(visit, public_server):
    page = visit(public_server)
    draw_and_wait(page, "7")
    page.click(".offer a")
    expect(page.locator("#view-learn h2:visible")).to_have_text("A drawing is 784 numbers")
    expect(page.locator("#digit-label")).to_have_value("7")

    page.click("#digit-example")  # A borrowed digit does not replace the drawing.
    expect(page.locator("#digit-label")).to_have_value("8")
    turn_to(page, "layers")
    expect(page.locator(".scores .top th")).to_have_text("8")
    page.click("#your-digit .visit button")
    expect(page.locator(".scores .top th")).to_have_text("7")

    page.click("#chapter-layers .exercises a:has-text('softmax')")
    expect(page).to_have_url(re.compile("view=code&exercise=softmax"))


def test_what_is_not_one_digit_is_not_taught_as_one(open_chapter):
    page = open_chapter("layers")
    words, label = page.locator("#digit-words"), page.locator("#digit-label")
    expect(words).to_have_text("A borrowed digit. Draw over it!")
    drag(page, *fit_strokes(page.locator("#digit-canvas").bounding_box(), SHAPES["star"]))
    expect(words).to_contain_text("That is not one digit")
    expect(label).to_have_value("")
    expect(page.locator(".scores .top th")).to_have_text("3")  # This is the borrowed digit.

    label.select_option("4")  # The reader may insist.
    expect(words).to_have_text("The figures use your digit.")
    page.click("#digit-clear")
    expect(words).to_contain_text("The pad is empty")
    expect(label).to_have_value("3")


def test_a_false_label_ends_with_its_chapter_and_a_correction_stays(open_chapter):
    page = open_chapter("loss")
    label = page.locator("#digit-label")
    label.select_option("9")
    assert statistics(page, "loss")[0] == "9"
    turn_to(page, "backpropagation")
    expect(page.locator(".blame .top th")).to_have_text("3")
    expect(label).to_have_value("3")
    label.select_option("5")
    turn_to(page, "loss")
    assert statistics(page, "loss")[0] == "5"


def test_guesses_sliders_the_kernel_and_the_place_are_remembered(open_chapter):
    page = open_chapter("layers")
    page.press("[name=offset]", "End")
    turn_to(page, "convolution")
    page.locator(".cells input").first.fill("4.5")
    page.locator("#chapter-convolution .guess input").last.check()
    page.click("#chapter-convolution summary")
    expect(page.locator("#chapter-convolution .marking")).to_be_visible()

    open_view(page, "draw")
    open_view(page, "learn")
    switch_language(page)
    expect(page).to_have_title(re.compile("^Convolución"))
    expect(page.locator(".cells input").first).to_have_value("4.5")
    expect(page.locator("#chapter-convolution .guess input").last).to_be_checked()
    expect(page.locator("#chapter-convolution .marking")).to_be_in_viewport()
    turn_to(page, "layers")
    expect(page.locator("[name=offset]")).to_have_attribute("aria-valuetext", "+5,0")


def test_a_chapter_has_an_address_and_the_digit_outlives_a_reload(open_chapter):
    page = open_chapter("no-such-chapter")
    draw(page, "2", "#digit-canvas")
    expect(page.locator("#digit-label")).to_have_value("2")
    page.click("#chapter-pixels [rel=next]")
    expect(page.locator("#chapter-neuron h2")).to_be_focused()
    expect(page).to_have_title(re.compile("^One neuron"))
    turn_to(page, "layers")
    expect(page).to_have_url(re.compile(r"view=learn&chapter=layers$"))
    page.reload()
    expect(page.locator(".scores .top th")).to_have_text("2")
    page.go_back()
    expect(page.locator("#chapter-neuron")).to_be_visible()


def test_a_guess_is_marked_only_under_the_figure(open_chapter):
    page = open_chapter("loss")
    page.get_by_label("Ten times as large").check()
    marking = page.locator("#chapter-loss .marking")
    expect(marking).to_be_hidden()
    page.click("#chapter-loss summary")
    expect(marking).to_contain_text("Not what you guessed")
    page.get_by_label("Twice as large").check()
    expect(marking).to_have_text("You guessed it.")


def test_the_figures_work_by_keyboard(open_chapter):
    page = open_chapter("pixels")
    before = shown_numbers(page, "#chapter-pixels .cells span")
    page.press("#chapter-pixels .pointable", "ArrowDown")
    assert shown_numbers(page, "#chapter-pixels .cells span")[:20] == before[5:]

    turn_to(page, "loss")
    page.press("[name=probability]", "Home")
    assert statistics(page, "loss") == ["3", "1.0%", "4.61"]
    page.press("#chapter-loss .chart [role=slider]", "End")
    expect(page.locator("#chapter-loss .tip")).to_contain_text("100.0%")

    turn_to(page, "downhill")
    words = page.locator("#chapter-downhill .status-line")
    expect(words).to_contain_text("It crawls")
    page.press("#chapter-downhill .loss-map", "ArrowRight")
    assert start_x(page) == pytest.approx(-2.3)
    page.press("#chapter-downhill [name=rate]", "End")
    expect(words).to_contain_text("flies off")

    turn_to(page, "convolution")
    patch = shown_numbers(page, ".patch-sum .cells span")
    for weight, field in zip("000000002", page.locator(".cells input").all(), strict=True):
        field.fill(weight)
    assert shown_numbers(calm(page), ".patch-sum .sum") == [pytest.approx(2 * patch[-1], abs=0.02)]


def test_blame_flows_back_and_a_step_moves_the_bars(open_chapter):
    page, pictures = open_chapter("backpropagation"), set()
    for stage in page.get_by_role("group", name="Stage of").get_by_role("button").all():
        stage.click()
        pictures.add(canvas_content(calm(page), "#chapter-backpropagation .network"))
    assert len(pictures) == 4
    right = "#chapter-backpropagation .bars .top .percent"
    before = shown_numbers(page, right)
    page.get_by_role("button", name="Take a step").click()
    assert shown_numbers(calm(page), right) > before
    assert [bias > 0 for bias in shown_numbers(page, ".blame tbody td:last-child")].count(True) == 1
    page.click("#digit-example")  # Another digit starts again.
    expect(page.locator(".blame .top th")).to_have_text("8")
    assert statistics(page, "backpropagation")[0] == "0"


def test_growing_the_batch_changes_the_shapes_and_the_updates(open_chapter):
    page = open_chapter("batches")
    assert statistics(page, "product") == ["60,000"]
    page.fill("[data-figure=product] [name=size]", "5")
    assert statistics(page, "product") == ["1,875"]
    expect(page.locator(".matrix span")).to_have_text(["256 × 32", "32 × 784", "256 × 784"])
    expect(page.locator(".arrow.single, .arrow.yours")).to_have_count(32)

    def with_a_tiny_gradient(route):  # A digit has one if the network already reads it well.
        reply = route.fetch().json()
        route.fulfill(json=reply | {"singles": [[1e-4, 0], *reply["singles"][1:]]})

    page.route("**/learn/arrows", with_a_tiny_gradient)
    page.click("[data-figure=arrows] .loss-map")
    expect(page.locator("[data-figure=arrows] .key .yours")).to_contain_text("magnified 3,000")
    arrow = calm(page).locator(".arrow.yours").bounding_box()
    dot = page.locator("[data-figure=arrows] .footprint").bounding_box()
    assert max(arrow["width"], arrow["height"]) > 2 * dot["width"]


def test_on_a_phone_the_pad_is_a_drawer_a_tap_drops_the_ball_and_a_swipe_scrolls(open_chapter):
    page = open_chapter("downhill", width=360, height=740, has_touch=True)
    expect(page.locator("#digit-canvas")).to_be_hidden()
    page.tap("#digit-toggle")
    draw(page, "4", "#digit-canvas")
    expect(page.locator("#digit-label")).to_have_value("4")
    page.tap("#digit-toggle")

    loss_map = page.locator("#chapter-downhill .loss-map")
    box = loss_map.bounding_box()
    loss_map.tap(position={"x": 0.75 * box["width"], "y": box["height"] / 2})
    assert start_x(page) == pytest.approx(1.5, abs=0.05)

    box, scrolled = loss_map.bounding_box(), page.evaluate("scrollY")
    swipe(page, [(box["x"] + 40, box["y"] + 150 - 10 * step) for step in range(10)])
    eventually(lambda: page.evaluate("scrollY") > scrolled)
    assert start_x(page) == pytest.approx(1.5, abs=0.05)


@pytest.mark.parametrize(("width", "scheme", "code"), [(1280, "light", "en"), (360, "dark", "es")])
def test_every_chapter_comes_alive_fits_and_passes_axe(width, scheme, code, open_chapter):
    page = open_chapter(f"pixels&lang={code}", width=width, color_scheme=scheme)
    for chapter in CHAPTERS:
        turn_to(page, chapter)
        assert not re.search(r"NaN|undefined|\{\w+\}", page.inner_text(".chapter:visible"))
        # The rest of the page is the same in every chapter, so axe looks at it only once.
        check_accessibility(page, "html" if chapter == CHAPTERS[0] else f"#chapter-{chapter}")
