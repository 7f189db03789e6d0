"""Drawing on the pad with a mouse, a finger or a stylus, and the tools under it."""

import pytest
from playwright.sync_api import expect

from tests.browser.helpers import (
    PHONE,
    drag,
    draw,
    draw_and_wait,
    hold_requests,
    shown_numbers,
    strokes_on_screen,
    swipe,
    wait_for_answer,
    wait_for_paint,
)
from tests.server import eventually, serving

OPACITY_AT = """(canvas, [x, y]) => {
    const box = canvas.getBoundingClientRect();
    const left = (x - box.x) * canvas.width / box.width;
    const top = (y - box.y) * canvas.height / box.height;
    return canvas.getContext("2d").getImageData(left, top, 1, 1).data[3];
}"""


def opacity_at(page, point):
    """Return how opaque the pad is at a point of the window: 255 is ink, and 0 is none."""
    wait_for_paint(page)
    return page.locator("#canvas").evaluate(OPACITY_AT, point)


def point_in(locator, across=0.5, down=0.5):
    box = locator.bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def test_every_digit_is_read(page):
    for digit in "0123456789":
        draw(page, digit)
        expect(page.locator("#answer")).to_have_text(digit)
        eventually(lambda d=int(digit): shown_numbers(page, "#bars .percent")[d] > 90)
        page.keyboard.press("c")
        expect(page.locator("#answer")).to_have_text("")


def test_a_mouse_and_a_stylus_draw(page):
    drag(page, *strokes_on_screen(page, "7"))
    expect(page.locator("#answer")).to_have_text("7")
    page.click("#clear")
    device = page.context.new_cdp_session(page)
    for stroke in strokes_on_screen(page, "4"):
        kinds = ["mousePressed", *["mouseMoved"] * (len(stroke) - 1), "mouseReleased"]
        for kind, (x, y) in zip(kinds, [*stroke, stroke[-1]], strict=True):
            event = {"type": kind, "x": x, "y": y, "button": "left", "pointerType": "pen"}
            buttons = int(kind != "mouseReleased")
            device.send("Input.dispatchMouseEvent", event | {"buttons": buttons})
    expect(page.locator("#answer")).to_have_text("4")


def test_a_finger_draws_and_does_not_scroll(visit, server):
    page = visit(server, **PHONE, device_scale_factor=3)
    for stroke in strokes_on_screen(page, "74"):
        swipe(page, stroke)
    expect(page.locator("#answer")).to_have_text("74")
    assert page.evaluate("scrollY") == 0


@pytest.mark.parametrize("ratio", [1, 1.5, 3])
def test_ink_lands_under_the_pointer_and_survives_a_resize(ratio, visit, server):
    page = visit(server, device_scale_factor=ratio)
    canvas = page.locator("#canvas")
    page.mouse.click(*point_in(canvas, 0.8, 0.3))
    for width in (1280, 500):
        page.set_viewport_size({"width": width, "height": 800})
        wait_for_paint(page)
        assert [opacity_at(page, point_in(canvas, x, 0.3)) for x in (0.8, 0.77)] == [255, 0]


def test_one_request_is_in_flight_and_the_last_stroke_is_never_dropped(page):
    expect(page.locator("#model option")).to_have_count(2)
    wait_for_answer(page)
    held = hold_requests(page, "**/inspect*")
    draw(page, "42")
    assert len(held) == 1
    held[0].continue_()
    eventually(lambda: page.wait_for_timeout(20) or len(held) == 2)
    assert held[1].request.post_data_json["image"].startswith("data:image/png")
    held[1].continue_()
    expect(page.locator("#answer")).to_have_text("42")


def test_undo_redo_clear_and_the_eraser_by_button_and_by_key(page):
    answer = page.locator("#answer")
    draw_and_wait(page, "71")
    for redo in ("Control+Shift+Z", "Control+y", "y", None):
        page.keyboard.press("Control+z")
        expect(answer).to_have_text("7")
        page.keyboard.press(redo) if redo else page.click("#redo")
        expect(answer).to_have_text("71")
    page.keyboard.press("c")
    expect(answer).to_have_text("")
    page.click("#undo")
    expect(answer).to_have_text("71")
    page.keyboard.press("z")
    expect(answer).to_have_text("7")
    expect(page.locator("#redo")).to_be_enabled()

    page.keyboard.press("e")
    page.keyboard.press("]")
    expect(page.locator("#pen-size")).to_have_value("18")
    draw(page, "71")
    expect(page.locator("#verdict")).to_contain_text("Nothing to read")
    expect(page.locator("#redo")).to_be_disabled()


def test_a_letter_typed_in_a_list_belongs_to_the_list(page):
    draw_and_wait(page, "71")
    page.focus("#model")
    page.keyboard.press("c")
    expect(page.locator("#model")).to_have_value("classic")
    wait_for_answer(page)
    expect(page.locator("#answer")).to_have_text("71")
    page.keyboard.press("Control+z")
    expect(page.locator("#answer")).to_have_text("7")
    draw(page, "1")  # Drawing takes the focus from the list, so the letters are shortcuts again.
    page.keyboard.press("c")
    expect(page.locator("#hint")).to_be_visible()
    expect(page.locator("#model")).to_have_value("classic")


def test_each_digit_is_outlined_and_its_tag_chooses_it_or_starts_a_stroke(visit, server):
    page = visit(server, has_touch=True)
    draw_and_wait(page, "258")
    outline = page.locator(".outline").nth(2).bounding_box()
    for x, y in strokes_on_screen(page, "258")[-1]:
        assert 0 < x - outline["x"] < outline["width"]
        assert 0 < y - outline["y"] < outline["height"]
    page.get_by_label("Shape 3: 8").click()
    expect(page.locator("#bars .top .label")).to_have_text("8")

    x, y = point_in(page.get_by_label("Shape 3: 8"))
    stroke = [(x + step, y) for step in range(0, 40, 12)]
    for move in (drag, swipe):
        move(page, stroke)
        assert [opacity_at(page, point) for point in (stroke[0], stroke[-1])] == [255, 255]
        page.click("#undo")
        wait_for_answer(page)


def test_a_click_on_a_character_of_a_crowded_drawing_adds_or_erases_ink(page):
    draw_and_wait(page, "20\n30")
    middle = point_in(page.locator(".outline").last)
    page.get_by_label("Shape 3: 3").click()
    expect(page.locator("#bars .top .label")).to_have_text("3")
    page.mouse.click(*middle)
    assert opacity_at(page, middle) == 255
    wait_for_answer(page)
    page.keyboard.press("e")
    page.mouse.click(*middle)
    assert opacity_at(page, middle) == 0


def test_the_examples_read_as_they_should_and_one_undo_takes_each_back(page):
    draw_and_wait(page, "4")
    for text in ("3", "7", "42", "8", "3.14"):
        page.click("#example")
        expect(page.locator("#answer")).to_have_text(text)
    page.keyboard.press("x")
    expect(page.locator("#verdict")).to_contain_text("not a digit")
    page.click("#undo")
    expect(page.locator("#answer")).to_have_text("3.14")
    page.click("#toast button")
    expect(page.locator("#answer")).to_have_text("4")


def test_no_refusal_shows_while_the_pen_is_down(page):
    draw(page, "★", lift=False)
    page.wait_for_timeout(700)
    expect(page.locator("#verdict")).to_have_text("Reading…")
    page.mouse.up()
    expect(page.locator("#verdict")).to_contain_text("not a digit")
    assert shown_numbers(page, "#bars .percent")[10] > 50


def test_with_the_lab_off_only_the_views_for_everybody_remain(visit):
    with serving(DIGITLAB_LAB="0") as (url, _):
        page = visit(f"{url}/?view=train")
        draw_and_wait(page, "2")
        expect(page.locator("#network")).to_be_visible()
        expect(page.locator(".tabs a")).to_have_text(["Draw", "Learn", "Code"])
        expect(page.locator("#correct, #menu-button")).to_have_count(0)
