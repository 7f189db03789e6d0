"""Uploaded photos and pages on the pad."""

import re

import pytest
from PIL import ExifTags, Image
from playwright.sync_api import expect

from tests.browser.helpers import (
    PHONE,
    canvas_content,
    drag,
    draw,
    draw_and_wait,
    swipe,
    upload,
    wait_for_answer,
)
from tests.drawings import encode, on_white, photo, png

LINES = "2847\n3510\n9926\n4056\n7273\n6830"
GREY_AT = """(canvas, [x, y]) => {
    const box = canvas.getBoundingClientRect();
    return canvas.getContext("2d").getImageData(x - box.x, y - box.y, 1, 1).data[0];
}"""
DELIVER = """([type, files]) => {
    const data = new DataTransfer();
    if (!files.length) data.setData("text/uri-list", "http://127.0.0.1/digit.png");
    for (const file of files) data.items.add(new File([Uint8Array.from(file)], "a.png"));
    dispatchEvent(type === "drop" ? new DragEvent(type, { dataTransfer: data })
                                  : new ClipboardEvent(type, { clipboardData: data }));
}"""


def test_one_image_opens_by_upload_drop_or_paste_but_two_or_a_link_get_a_message(page):
    upload(page, png("90"))
    expect(page.locator("#answer")).to_have_text("90")
    for files, message in (([list(png("1"))] * 2, "one picture at a time"), ([], "a link")):
        page.evaluate(DELIVER, ["drop", files])
        expect(page.locator("#notice")).to_contain_text(message)
        expect(page.locator("#answer")).to_have_text("90")
    for way, digit in (("drop", "3"), ("paste", "6")):
        page.evaluate(DELIVER, [way, [list(png(digit))]])
        expect(page.locator("#answer")).to_have_text(digit)
        expect(page.locator("#notice")).to_be_empty()


def test_a_file_that_cannot_be_read_leaves_the_drawing_and_its_answer(page):
    draw_and_wait(page, "42")
    drawn = canvas_content(page, "#canvas")
    upload(page, b"<svg/>", "<b>sums.svg")
    expect(page.locator("#notice")).to_contain_text("<b>sums.svg was not opened")
    expect(page.locator("#notice")).to_contain_text("PNG, JPEG")
    expect(page.locator("#answer")).to_have_text("42")
    assert canvas_content(page, "#canvas") == drawn

    page.route("**/inspect?*", lambda r: r.fulfill(status=413, json={"error": "Busy."}), times=1)
    upload(page, png("9"))  # This one is decoded, and then refused.
    expect(page.locator("#notice")).to_contain_text("Busy.")
    expect(page.locator("#answer")).to_have_text("42")


@pytest.mark.parametrize("kind", ["TIFF", "WEBP"])
def test_a_picture_is_shown_as_the_server_read_it(kind, page):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    sideways = on_white("107").transpose(Image.Transpose.ROTATE_90)
    upload(page, encode(sideways, kind, exif=exif, lossless=True))
    expect(page.locator("#answer")).to_have_text("107")
    wait_for_answer(page)
    zero = page.locator(".outline").nth(1).bounding_box()
    y = zero["y"] + zero["height"] / 2
    rim, hole = ([zero["x"] + part * zero["width"], y] for part in (0.05, 0.5))
    assert page.locator("#canvas").evaluate(GREY_AT, rim) < 60
    assert page.locator("#canvas").evaluate(GREY_AT, hole) > 200


def test_a_page_of_numbers_is_zoomed_marked_and_copied_whole(visit, server):
    page = visit(server, permissions=["clipboard-read"])
    upload(page, encode(photo(LINES, size=(1200, 2000)), "JPEG"))
    expect(page.locator("#answer")).to_have_text(LINES)
    wait_for_answer(page)
    assert page.locator("#answer").evaluate("text => text.scrollHeight - text.clientHeight") < 3
    assert set(page.locator(".outline button").all_text_contents()) == {""}
    page.click("#copy")
    assert page.evaluate("navigator.clipboard.readText()") == LINES

    def height_of_the_writing():
        first, last = (page.locator(".outline").nth(at).bounding_box() for at in (0, -1))
        pad = page.locator("#canvas").bounding_box()
        return (last["y"] + last["height"] - first["y"]) / pad["height"]

    assert 0.85 < height_of_the_writing() < 1
    page.click("#zoom")
    wait_for_answer(page)
    assert height_of_the_writing() < 0.7

    page.get_by_label("Shape 6: 5").click()
    expect(page.locator("#bars .top .label")).to_have_text("5")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#bars .top .label")).to_have_text("1")
    expect(page.get_by_label("Shape 7: 1")).to_be_focused()


def test_the_eraser_erases_only_what_it_touches_of_a_photo(page):
    upload(page, encode(photo("2837", light=lambda x, y: 1 - 0.4 * x), "JPEG"))
    expect(page.locator("#answer")).to_have_text("2837")
    wait_for_answer(page)
    three = page.locator(".outline").nth(2).bounding_box()
    page.keyboard.press("e")
    drag(
        page,
        [
            (three["x"] + across * three["width"], three["y"] + down * three["height"])
            for across in (0, 0.25, 0.5, 0.75, 1)
            for down in (0, 1)
        ],
    )
    expect(page.locator("#answer")).to_have_text(re.compile("^28 ?7$"))
    page.click("#undo")
    expect(page.locator("#answer")).to_have_text("2837")


def test_a_tap_leaves_a_picture_and_the_pen_starts_a_new_drawing(page):
    upload(page, png("90"))
    expect(page.locator("#answer")).to_have_text("90")
    page.click("#canvas", position={"x": 20, "y": 20})
    wait_for_answer(page)
    expect(page.locator("#answer")).to_have_text("90")
    draw(page, "7")
    expect(page.locator("#answer")).to_have_text("7")
    page.click("#undo")
    expect(page.locator("#answer")).to_have_text("90")


def test_on_a_phone_a_swipe_over_a_picture_scrolls_the_page(visit, server):
    page = visit(server, **PHONE)
    upload(page, png("90"))
    expect(page.locator("#answer")).to_have_text("90")
    swipe(page, [(100, y) for y in range(250, 100, -30)])
    page.wait_for_function("scrollY > 0")
    wait_for_answer(page)
    expect(page.locator("#answer")).to_have_text("90")
