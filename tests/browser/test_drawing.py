import pytest
from playwright.sync_api import expect

from tests.browser.hands import (
    drag,
    draw,
    draw_and_wait,
    hold,
    numbers,
    on_screen,
    settle,
    stylus,
    swipe,
    touch,
)
from tests.server import eventually, serving

OPACITY_AT = """(canvas, [x, y]) => canvas.getContext("2d")
    .getImageData(x * canvas.width, y * canvas.height, 1, 1).data[3]"""


def test_every_digit_with_the_mouse(page):
    for digit in "0123456789":
        draw_and_wait(page, digit)
        eventually(lambda d=int(digit): numbers(page, "#bars .percent")[d] > 90)
        page.click("#clear")
        expect(page.locator("#answer")).to_have_text("")


def test_touch_on_a_phone_draws_and_does_not_scroll(visit, server):
    page = visit(server, 360, 640, has_touch=True, is_mobile=True, device_scale_factor=3)
    touch(page, "28")
    expect(page.locator("#answer")).to_have_text("28")
    assert page.evaluate("scrollY") == 0


def test_a_stylus(page):
    stylus(page, "5")
    expect(page.locator("#answer")).to_have_text("5")


@pytest.mark.parametrize("ratio", [1, 1.5, 3])
def test_ink_lands_under_the_pointer_and_survives_a_resize(ratio, visit, server):
    page = visit(server, device_scale_factor=ratio)
    box = page.locator("#canvas").bounding_box()
    page.mouse.click(box["x"] + 0.8 * box["width"], box["y"] + 0.3 * box["height"])
    for width in (1280, 500):
        page.set_viewport_size({"width": width, "height": 800})
        page.wait_for_timeout(100)
        found = [
            page.locator("#canvas").evaluate(OPACITY_AT, at) for at in ([0.8, 0.3], [0.77, 0.3])
        ]
        assert found == [255, 0]


def test_one_request_is_in_flight_and_the_last_stroke_is_never_dropped(page):
    expect(page.locator("#model option")).to_have_count(2)
    settle(page)
    held = hold(page, "**/inspect*")
    draw(page, "42")
    assert len(held) == 1
    held[0].continue_()
    eventually(lambda: page.wait_for_timeout(20) or len(held) == 2)
    assert held[1].request.post_data_json["image"].startswith("data:image/png")
    held[1].continue_()
    expect(page.locator("#answer")).to_have_text("42")


def test_undo_eraser_clear_and_their_keys(page):
    answer = page.locator("#answer")
    draw_and_wait(page, "71")
    page.keyboard.press("Control+z")
    expect(answer).to_have_text("7")
    page.keyboard.press("c")
    expect(answer).to_have_text("")
    page.click("#undo")
    expect(answer).to_have_text("7")
    page.keyboard.press("e")
    page.keyboard.press("]")
    expect(page.locator("#pen-size")).to_have_value("18")
    draw(page, "71")
    expect(page.locator("#verdict")).to_contain_text("Nothing to read")


def test_redo_by_button_and_keys_until_a_new_stroke(page):
    answer = page.locator("#answer")
    draw_and_wait(page, "71")
    for redo in ("Control+Shift+Z", "Control+y", "y", None):
        page.keyboard.press("Control+z")
        expect(answer).to_have_text("7")
        page.keyboard.press(redo) if redo else page.click("#redo")
        expect(answer).to_have_text("71")
    page.keyboard.press("c")
    page.keyboard.press("z")
    expect(page.locator("#redo")).to_be_enabled()
    draw(page, "-")
    expect(page.locator("#redo")).to_be_disabled()


def test_the_keys_still_work_after_the_model_list_was_used(page):
    draw_and_wait(page, "71")
    page.focus("#model")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#model")).to_have_value("classic")
    page.keyboard.press("z")
    expect(page.locator("#answer")).to_have_text("7")
    page.keyboard.press("c")
    expect(page.locator("#answer")).to_have_text("")
    expect(page.locator("#model")).to_have_value("classic")


@pytest.mark.parametrize("by", ["mouse", "finger"])
def test_a_stroke_may_start_on_a_tag(by, visit, server):
    page = visit(server, has_touch=True)
    draw_and_wait(page, "258")
    tag, pad = (page.locator(part).last.bounding_box() for part in (".outline button", "#canvas"))
    x, y = tag["x"] + tag["width"] / 2, tag["y"] + tag["height"] / 2
    stroke = [(x + step, y) for step in range(0, 40, 4)]
    drag(page, stroke) if by == "mouse" else swipe(page, stroke)
    settle(page)
    for at, _ in (stroke[0], stroke[-1]):
        share = [(at - pad["x"]) / pad["width"], (y - pad["y"]) / pad["height"]]
        assert page.locator("#canvas").evaluate(OPACITY_AT, share) == 255


def test_the_examples_read_as_they_should(page):
    for text in ("3", "7", "42", "8", "3.14"):
        page.click("#example")
        expect(page.locator("#answer")).to_have_text(text)
    page.keyboard.press("x")
    expect(page.locator("#verdict")).to_contain_text("not a digit")


def test_no_refusal_shows_while_the_pen_is_down(page):
    draw(page, "★", lift=False)
    page.wait_for_timeout(700)
    expect(page.locator("#verdict")).to_have_text("Reading…")
    page.mouse.up()
    expect(page.locator("#verdict")).to_contain_text("not a digit")
    assert numbers(page, "#bars .percent")[10] > 50


def test_each_digit_is_outlined_and_choosing_one_shows_its_bars(page):
    draw_and_wait(page, "258")
    outline = page.locator(".outline").nth(2).bounding_box()
    for x, y in on_screen(page, "258")[-1]:
        assert 0 < x - outline["x"] < outline["width"]
        assert 0 < y - outline["y"] < outline["height"]
    page.get_by_label("Shape 3: 8").click()
    expect(page.locator("#bars .top .label")).to_have_text("8")


def test_with_the_lab_off_there_is_only_drawing_the_inside_view_and_the_lesson(visit):
    with serving(DIGITLAB_LAB="0") as (url, _):
        page = visit(f"{url}/?view=train")
        draw_and_wait(page, "2")
        expect(page.locator("#network")).to_be_visible()
        expect(page.locator(".tabs a")).to_have_text(["Draw", "Learn"])
        expect(page.locator("#correct")).to_have_count(0)
