"""The answer is one distribution, belongs to the drawing beside it, and stays in view."""

import re
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from nn import RECIPES
from nn.store import registry
from tests.browser.helpers import (
    draw,
    draw_and_wait,
    hold_requests,
    shown_numbers,
    upload,
    wait_for_answer,
)
from tests.drawings import png
from tests.server import free_port, serving

MEASURE_WITH_TWO_DIGITS = """(labels) => labels.map((label) => {
    label.textContent = "48%";
    return label.getBoundingClientRect().toJSON();
})"""


@pytest.mark.parametrize("model", ["cnn", "classic"])
def test_bars_table_and_headline_are_one_distribution(model, visit, server):
    page = visit(f"{server}/?model={model}&detail=softmax")
    for text in "4☺K":
        page.click("#clear")
        draw(page, text)
        wait_for_answer(page)
        bars = shown_numbers(page, "#bars .percent")
        table = shown_numbers(page, "#softmax tbody tr:not(.total) td:nth-child(4)")
        assert len(bars) == len(table) == registry.open_model(model).outputs
        assert sum(bars) == 100
        assert sum(table) == pytest.approx(100)
        assert bars == pytest.approx(table, abs=1)
        if answer := page.text_content("#answer"):
            headline = re.search(r"([\d.]+)% sure", page.text_content("#verdict"))
            assert float(headline[1]) == pytest.approx(table[int(answer)], abs=0.1)
            assert bars[int(answer)] == pytest.approx(table[int(answer)], abs=0.5)


def test_a_hung_server_dims_the_old_answer_which_cannot_be_copied_but_can_be_cleared(page):
    draw_and_wait(page, "71")
    held = hold_requests(page, "**/inspect?*")
    draw(page, "0")
    for part in (".headline", "#bars", "#outlines", "#network"):
        expect(page.locator(part).first).to_have_css("opacity", "0.2")
    page.click("#copy")
    expect(page.locator("#toast")).to_have_text("Wait for the answer to this drawing first.")
    page.click("#clear")
    expect(page.locator("#answer")).to_have_text("")
    expect(page.locator("#bars .top")).to_have_count(0)
    held.release()
    wait_for_answer(page)
    expect(page.locator("#bars")).to_have_css("opacity", "1")
    expect(page.locator("#verdict")).to_contain_text("Nothing to read")


def test_a_new_picture_never_stands_beside_the_old_answer(page):
    draw_and_wait(page, "42")
    held = hold_requests(page, "**/inspect?*")
    upload(page, png("9"))
    expect(page.locator("#verdict")).to_have_text("Reading…")
    expect(page.locator(".outline, #bars .top")).to_have_count(0)
    held.release()
    expect(page.locator("#answer")).to_have_text("9")


def test_the_page_says_when_the_server_is_gone_and_recovers(visit):
    port = free_port()
    with serving(port=port) as (url, _):
        page = visit(url)
        wait_for_answer(page)
        page.wait_for_load_state("networkidle")
    draw(page, "4")
    expect(page.locator("#offline")).to_be_visible()
    expect(page.locator("#bars")).to_have_css("opacity", "0.2")
    page.click("[data-view=train]")  # This view has never been set up.
    with serving(port=port):
        expect(page.locator("#parameters")).to_contain_text("parameters")
        page.go_back()
        expect(page.locator("#answer")).to_have_text("4")
        expect(page.locator("#offline")).to_be_hidden()


def test_back_reload_and_a_link_keep_the_model_the_comparison_and_the_detail(page, visit):
    page.select_option("#model", "classic")
    page.select_option("#rival", "cnn")
    page.click("[data-detail=why]")

    def check(page):
        expect(page.locator("#model")).to_have_value("classic")
        expect(page.locator("#rival")).to_have_value("cnn")
        expect(page.locator("#comparison")).to_be_visible()
        expect(page.locator("[data-detail=why]")).to_have_attribute("aria-expanded", "true")

    check(visit(page.url))
    page.click("[data-view=models]")
    page.reload()
    page.go_back()
    check(page)
    page.reload()
    check(page)


@pytest.mark.parametrize(
    ("query", "words", "rest"),
    [
        ("model=gone&compare=classic", "no model named “gone”", "?compare=classic"),
        ("model=classic&compare=gone", "no model named “gone”", "?model=classic"),
        ("model=run:0&lang=es", "entrenamiento ya no está", "?lang=es"),
    ],
)
def test_a_link_to_a_removed_model_says_so_and_keeps_the_rest(query, words, rest, visit, server):
    page = visit(f"{server}/?{query}")
    expect(page.locator("#notice")).to_contain_text(words)
    draw(page, "3")
    expect(page.locator("#answer")).to_have_text("3")
    expect(page.locator("#notice")).to_be_empty()
    assert page.url == f"{server}/{rest}"


def test_a_model_that_is_deleted_while_in_use(visit, server):
    path = registry.save_new(RECIPES["classic"].build(), "mine")
    page = visit(f"{server}/?model=mine")
    wait_for_answer(page)
    path.unlink()
    draw_and_wait(page, "3")
    expect(page.locator("#notice")).to_contain_text("This is cnn instead")
    expect(page.locator("#model option")).to_have_text(["cnn", "classic"])


def test_pad_and_answer_are_in_view_together_and_bar_labels_keep_apart(visit, server):
    page = visit(f"{server}/?lang=es")  # Spanish has the longer words.
    draw_and_wait(page, "42")
    for width in (360, 560, 660, 750, 850, 960):
        page.set_viewport_size({"width": width, "height": 900})
        labels = page.locator("#bars .percent").evaluate_all(MEASURE_WITH_TWO_DIGITS)
        assert all(left["right"] <= right["left"] for left, right in pairwise(labels)), width
    page.set_viewport_size({"width": 844, "height": 390})
    expect(page.locator("#clear")).to_be_in_viewport(ratio=0.99)
    assert page.locator(".masthead").bounding_box()["height"] < 50
    for width, height in ((844, 390), (940, 700), (667, 375), (1366, 620), (360, 640), (320, 568)):
        page.set_viewport_size({"width": width, "height": height})
        for part in ("#canvas", "#answer"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def test_on_a_phone_a_chosen_neuron_comes_into_view_with_the_answer(visit, server):
    page = visit(f"{server}/?model=classic", 360, 640, has_touch=True)
    draw_and_wait(page, "3")
    expect(page.locator("#peek")).to_be_hidden()
    page.tap("#network")
    for part in ("#switch", "#neuron-pictures", "#peek"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#peek-text")).to_have_text("3")
    expect(page.locator("#peek-verdict")).to_have_text(page.text_content("#verdict strong"))
