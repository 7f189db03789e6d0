"""Whole numbers in the page: signs, the vote, and the line that was read."""

import pytest
from playwright.sync_api import expect

from tests.browser.helpers import draw_and_wait, shown_numbers, wait_for_answer


def test_signs_and_spaces_read_as_written_and_the_bars_open_on_the_first_digit(page):
    for text in ("17/20", "12 34", "-52"):
        page.click("#clear")
        draw_and_wait(page, text)
    expect(page.locator("#bars .top .label")).to_have_text("5")


def test_each_digit_has_its_bars_and_a_sign_has_none(page):
    draw_and_wait(page, "3.14")
    page.click("[data-detail=softmax]")
    for index, character in enumerate("3.14"):
        page.locator(".outline button").nth(index).click()
        wait_for_answer(page)
        if character == ".":
            expect(page.locator("#bars")).to_be_hidden()
            expect(page.locator("#bars-note")).to_contain_text("has no bars")
            expect(page.locator("#nothing")).to_contain_text("line network")
        else:
            expect(page.locator("#bars .top .label")).to_have_text(character)
            bars = shown_numbers(page, "#bars .percent")
            table = shown_numbers(page, "#softmax tbody tr:not(.total) td:nth-last-child(2)")
            assert bars[int(character)] == max(bars)
            assert bars == pytest.approx(table, abs=1)


def test_drawing_to_input_shows_the_chosen_line_and_what_was_found_along_it(page):
    draw_and_wait(page, "258\n30")
    page.click("[data-detail=preparation]")
    found = page.locator("#line-found button")
    expect(found).to_have_text(list("258"))
    strip = page.locator("#line-strip").bounding_box()
    middles = [(tag.bounding_box()["x"] + 11 - strip["x"]) / strip["width"] for tag in found.all()]
    assert [int(3 * middle) for middle in middles] == [0, 1, 2]
    found.last.click()
    expect(page.locator("#bars .top .label")).to_have_text("8")
    expect(found.last).to_be_focused()
    page.get_by_label("Shape 5: 0").click()
    expect(found).to_have_text(list("30"))


def test_the_page_says_when_the_line_network_tipped_a_digit(page):
    def as_if_the_model_had_said_7(route):
        reply = route.fetch().json()
        outputs = [0.6 * (at == 7) + 0.4 * (at == 2) for at in range(12)]
        route.fulfill(json=reply | {"outputs": outputs, "voted": True, "tipped": True})

    draw_and_wait(page, "25")
    page.route("**/inspect?*", as_if_the_model_had_said_7)
    page.get_by_label("Shape 1: 2").click()
    page.click("[data-detail=softmax]")
    expect(page.locator("#bars-note")).to_contain_text("digit to 2. Alone, the model leans to 7")
    expect(page.locator("#bars .top .label")).to_have_text("2")
    expect(page.locator("#softmax thead")).to_contain_text("after the vote")
