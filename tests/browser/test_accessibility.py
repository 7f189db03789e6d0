"""Every view passes axe's checks, and no font, language or name makes the page too wide."""

import numpy as np
from playwright.sync_api import expect

from nn import Dense, Network, ReLU
from nn.store import registry
from tests.browser.helpers import (
    check_accessibility,
    upload,
    wait_for_answer,
    wait_for_paint,
    wait_until_idle,
)
from tests.browser.tour import DETAILS, EXPLORE_PARTS, tour_draw, tour_explore, tour_lab
from tests.drawings import png
from tests.server import eventually

LENGTHEN_WORDS = """() => {
    const nav = document.querySelector("nav");
    nav.append(...[...nav.children].slice(0, 3).map((tab) => tab.cloneNode(true)));
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        const { currentNode: text } = texts;
        text.data = text.data.replace(/[a-z]{4,}/gi, (word) => word + "ción");
    }
    document.documentElement.style.fontFamily = "monospace";
}"""
FIND_OVERFLOW = """() => [...document.querySelectorAll("body *")]
    .filter((node) => !node.parentElement.closest(".sideways, .scroll"))
    .filter((node) => node.getBoundingClientRect().right > document.documentElement.clientWidth)
    .map((node) => node.outerHTML.slice(0, 80))"""


def test_axe_finds_nothing_serious_on_a_wide_light_screen(page):
    """test_spanish.py takes the same tour on a narrow, dark screen."""
    for tour in (tour_draw, tour_lab, tour_explore):
        for part in tour(page):
            check_accessibility(page, part)


def test_the_layout_holds_with_a_wide_font_longer_words_and_more_tabs(visit, server):
    page = visit(server)
    upload(page, png("258"))
    expect(page.locator("#answer")).to_have_text("258")
    for detail in ("neuron", "softmax", "why"):
        page.goto(f"{server}/?compare=classic&detail={detail}")
        expect(page.locator(DETAILS[detail]).first).to_be_visible()
        wait_for_answer(page)
        page.evaluate(LENGTHEN_WORDS)
        for width in (320, 560, 710, 960):
            page.set_viewport_size({"width": width, "height": 900})
            wait_for_paint(page)
            assert page.evaluate(FIND_OVERFLOW) == [], width
            assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_explore_holds_with_a_wide_font_and_long_names_stay_text(visit, server, tmp_path, rng):
    names = [f"<img src=x>{'long' * 12}{index}" for index in range(14)]
    registry.save_new(
        Network([Dense(8), ReLU(), Dense(14)], size=(20, 44), classes=names), "w" * 60
    )
    ink = np.zeros((28, 20, 44), np.uint8)
    ink[:, 4:16, 20:23] = rng.integers(200, 256, (28, 12, 3))
    np.savez(tmp_path / "mine.npz", x=ink, y=names * 2)
    page = visit(f"{server}/?view=explore&model={'w' * 60}")
    expect(page.locator("#own-images")).to_be_visible()
    page.set_input_files("#images-file", tmp_path / "mine.npz")
    for part, content in EXPLORE_PARTS.items():
        page.click(f"#parts [value={part}]")
        expect(page.locator(content).first).to_be_visible()
        wait_until_idle(page)
        if part == "map":
            page.evaluate(LENGTHEN_WORDS)
        for width in (320, 810):
            page.set_viewport_size({"width": width, "height": 900})
            eventually(lambda: not page.evaluate(FIND_OVERFLOW))  # Charts follow a frame later.
            assert page.evaluate("document.documentElement.scrollWidth") <= width
    expect(page.locator("main img")).to_have_count(0)
