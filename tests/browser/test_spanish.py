"""On a narrow, dark screen in Spanish, every view is translated, fits and passes axe's checks."""

import re
from functools import cache

import pytest
from playwright.sync_api import expect

from nn import languages, load
from tests.browser.helpers import check_accessibility, open_view, wait_until_idle
from tests.browser.preloaded import forked_server
from tests.browser.tour import tour_draw, tour_explore, tour_lab, wait_for
from tests.server import ROOT

UNTRANSLATED_NAMES = """
    digitlab cnn classic quick English Softmax ReLU Tanh SGD AdamW Momentum Conv Max pool
    Dropout min mil
"""
NOT_PROSE = r"\{.*?\}|```.*|\]\(.*?\)"  # placeholders, kinds of block and links
ENGLISH_NUMBER = r"(?<![\d.])0\.\d|\d%"
# Words on a canvas leave no trace in the page, so they are recorded as they are painted.
RECORD_CANVAS_TEXT = """
    window.painted = new Set();
    const { fillText } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
        painted.add(String(text));
        fillText.call(this, text, ...rest);
    };
"""
ALL_TEXT = """() => {
    const texts = [...painted, document.querySelector("[name=description]").content];
    const verbatim = `script, noscript, .listing *, code, #join-link, #join-link *,
        [translate=no], [translate=no] *`;
    for (const node of document.querySelectorAll(`body *:not(${verbatim})`)) {
        texts.push(...[...node.childNodes].map((child) => child.nodeType === 3 && child.data));
        for (const name of ["aria-label", "aria-valuetext", "title", "placeholder", "alt"]) {
            texts.push(node.getAttribute(name));
        }
    }
    return texts.filter(Boolean);
}"""


def words_in(text):
    return set(re.findall(r"[a-záéíóúüñ]{3,}", text.lower()))


@cache
def spanish_words():
    """Return the words of all Spanish texts. Any other word on the page was never translated."""
    translations = languages.get_language("es").translations.values()
    texts = [text if isinstance(text, str) else " ".join(text) for text in translations]
    files = [*ROOT.glob("nn/lesson/es/*.md"), ROOT / "nn/exercises/es.md"]
    texts += [path.read_text("utf-8") for path in files]
    texts.append(load("cnn").about["data"])  # This holds the names of files.
    return words_in(re.sub(NOT_PROSE, " ", "\n".join([UNTRANSLATED_NAMES, *texts])))


def check(page, part):
    """Assert that all of the page's text is Spanish, and that `part` is accessible."""
    texts = page.evaluate(ALL_TEXT)
    assert {text: unknown for text in texts if (unknown := words_in(text) - spanish_words())} == {}
    assert [text for text in texts if re.search(ENGLISH_NUMBER, text)] == []
    check_accessibility(page, part)
    page.evaluate("painted.clear()")  # axe paints some of the page's text, to look at its font.


@pytest.fixture
def spanish_phone(visit):
    """Give a function that opens a page on a narrow screen, in a browser that prefers Spanish."""

    def open_page(url, **options):
        page = visit(url, 320, locale="es-MX", color_scheme="dark", **options)
        page.evaluate(f"{RECORD_CANVAS_TEXT}; 0")
        return page

    return open_page


def test_drawing_the_lab_and_explore_are_all_spanish(spanish_phone, server):
    page = spanish_phone(server)
    for tour in (tour_draw, tour_lab, tour_explore):
        for part in tour(page):
            check(page, part)
    page.click("#menu-button")
    check(page, ".masthead")


def test_the_lesson_and_the_exercises_are_all_spanish(spanish_phone, server):
    page = spanish_phone(f"{server}/?view=learn")
    for link in page.locator(".contents a").all():
        link.click()
        expect(link).to_have_attribute("aria-current", "page")
        wait_until_idle(page)
        check(page, "#view-learn")
    open_view(page, "code")
    wait_for(page, "#view-code article:visible")
    check(page, "#view-code")


def test_a_class_is_all_spanish(spanish_phone):
    def check_when_shown(page, selector):
        wait_for(page, selector)
        check(page, "html")

    with forked_server("--class", "--host", "127.0.0.1") as url:
        teacher = spanish_phone(f"{url}/?view=class")
        check_when_shown(teacher, "#join-link:has-text('join=')")
        link = teacher.text_content("#join-link")
        student = spanish_phone(f"{link}&view=train&epochs=1", as_owner=False)
        student.click("#start")
        check_when_shown(student, "#run-state[data-state=done]")
        teacher.click("#hide-link")
        check_when_shown(teacher, "#ranking [data-state=done]")
        check_when_shown(spanish_phone(f"{url}/?join=wrong", as_owner=False), "#turned-away")


def test_a_rate_may_be_typed_with_a_decimal_comma(visit, server):
    page = visit(f"{server}/?view=train&lang=es")
    expect(page.locator("#parameters")).not_to_be_empty()
    page.locator("[name=learning_rate]").select_text()
    page.keyboard.type("0,05")
    page.keyboard.press("Tab")
    expect(page).to_have_url(re.compile(r"learning_rate=0\.05"))
