import re

import pytest
from playwright.sync_api import expect

from nn.lesson import text
from tests.browser.hands import draw, draw_and_wait, numbers, pixels
from tests.browser.test_accessibility import AXE
from tests.needs import lacking
from tests.server import serving

CHAPTERS = [chapter.name for chapter in text.chapters("en")]


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    with serving(DIGITLAB_LAB="0", DIGITLAB_HOME=str(tmp_path_factory.mktemp("home"))) as (url, _):
        yield url


@pytest.fixture
def read(visit, public):
    return lambda chapter, **options: calm(
        visit(f"{public}/?view=learn&chapter={chapter}", **options)
    )


def calm(page):
    expect(page.locator(".chapter:visible")).to_have_count(1)
    expect(page.locator(".chapter:visible [aria-busy=true]")).to_have_count(0)
    return page


def turn_to(page, chapter):
    page.click(f".contents [data-chapter={chapter}]")
    calm(page)


def tallied(page, figure):
    return calm(page).locator(f"[data-figure={figure}] dd").all_text_contents()


def test_draw_offers_the_lesson_which_takes_the_digit_along(visit, public):
    page = visit(public)
    draw_and_wait(page, "7")
    page.click(".offer a")
    expect(page.locator("#view-learn h2:visible")).to_have_text("A drawing is 784 numbers")
    expect(page.locator("#digit-label")).to_have_value("7")


def test_a_chapter_has_an_address_and_the_digit_outlives_a_reload(read):
    page = read("no-such-chapter")
    draw(page, "2", "#digit-canvas")
    expect(page.locator("#digit-label")).to_have_value("2")
    page.click("#chapter-pixels [rel=next]")
    expect(page.locator("#chapter-neuron h2")).to_be_focused()
    turn_to(page, "layers")
    expect(page).to_have_url(re.compile(r"view=learn&chapter=layers$"))
    page.reload()
    expect(page.locator(".scores .top th")).to_have_text("2")
    page.go_back()
    expect(page.locator("#chapter-neuron")).to_be_visible()


def test_a_guess_is_marked_only_under_the_figure(read):
    page = read("loss")
    page.get_by_label("Ten times as large").check()
    marking = page.locator("#chapter-loss .marking")
    expect(marking).to_be_hidden()
    page.click("#chapter-loss summary")
    expect(marking).to_contain_text("Not what you guessed")
    page.get_by_label("Twice as large").check()
    expect(marking).to_have_text("You guessed it.")


def test_the_figures_work_by_keyboard(read):
    page = read("pixels")
    before = numbers(page, "#chapter-pixels .cells span")
    page.press("#chapter-pixels .pointable", "ArrowDown")
    assert numbers(page, "#chapter-pixels .cells span")[:20] == before[5:]

    turn_to(page, "loss")
    page.press("[name=share]", "Home")
    assert tallied(page, "loss") == ["3", "1.0%", "4.61"]
    page.press("#chapter-loss .chart [role=slider]", "End")
    expect(page.locator("#chapter-loss .tip")).to_contain_text("100.0%")

    turn_to(page, "downhill")
    words, start = page.locator("#chapter-downhill .readout"), page.locator(".valley .start")
    expect(words).to_contain_text("It crawls")
    page.press("#chapter-downhill .valley", "ArrowRight")
    assert float(calm(page) and start.get_attribute("cx")) == pytest.approx(-2.3)
    page.press("#chapter-downhill [name=rate]", "End")
    expect(words).to_contain_text("flies off")

    turn_to(page, "convolution")
    patch = numbers(page, ".weighing .cells span")
    for weight, field in zip("000000002", page.locator(".cells input").all(), strict=True):
        field.fill(weight)
    assert numbers(calm(page), ".weighing .sum") == [pytest.approx(2 * patch[-1], abs=0.02)]


def test_blame_flows_back_and_a_step_moves_the_bars(read):
    page, pictures = read("backpropagation"), set()
    for stage in page.get_by_role("group", name="Stage of").get_by_role("button").all():
        stage.click()
        pictures.add(pixels(calm(page), "#chapter-backpropagation .network"))
    assert len(pictures) == 4
    right = "#chapter-backpropagation .bars .top .percent"
    before = numbers(page, right)
    page.get_by_role("button", name="Take a step").click()
    assert numbers(calm(page), right) > before
    assert [bias > 0 for bias in numbers(page, ".blame tbody td:last-child")].count(True) == 1
    page.click("#digit-example")  # Another digit starts again.
    expect(page.locator(".blame .top th")).to_have_text("8")
    assert tallied(page, "backpropagation")[0] == "0"


def test_growing_the_batch_changes_the_shapes_and_the_updates(read):
    page = read("batches")
    assert tallied(page, "product") == ["60,000"]
    page.fill("[data-figure=product] [name=size]", "5")
    assert tallied(page, "product") == ["1,875"]
    expect(page.locator(".matrix span")).to_have_text(["784 × 32", "32 × 256", "784 × 256"])
    expect(page.locator(".arrow.single, .arrow.yours")).to_have_count(32)


def test_on_a_phone_the_pad_is_a_drawer_and_a_tap_drops_the_ball(read):
    page = read("downhill", width=360, height=740, has_touch=True)
    valley = page.locator("#chapter-downhill .valley")
    box = valley.bounding_box()
    valley.tap(position={"x": 0.75 * box["width"], "y": box["height"] / 2})
    start = calm(page).locator(".valley .start")
    assert float(start.get_attribute("cx")) == pytest.approx(1.5, abs=0.05)
    expect(page.locator("#digit-canvas")).to_be_hidden()
    page.tap("#digit-toggle")
    draw(page, "4", "#digit-canvas")
    expect(page.locator("#digit-label")).to_have_value("4")


@pytest.mark.parametrize(("width", "scheme", "code"), [(1280, "light", "en"), (360, "dark", "es")])
def test_every_chapter_comes_alive_fits_and_passes_axe(width, scheme, code, read):
    if not AXE.exists():
        lacking("axe (it comes with `npm ci`, which needs Node)")
    page = read(f"pixels&lang={code}", width=width, color_scheme=scheme)
    page.evaluate(AXE.read_text() + "; 0")
    for chapter in CHAPTERS:
        turn_to(page, chapter)
        assert not re.search(r"NaN|undefined|\{\w+\}", page.inner_text(".chapter:visible"))
        violations = page.evaluate("axe.run()")["violations"]
        serious = [v for v in violations if v["impact"] in ("serious", "critical")]
        assert [(chapter, v["id"], v["nodes"][0]["html"]) for v in serious] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
