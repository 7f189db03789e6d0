import re

import pytest
from playwright.sync_api import expect

from nn import languages, load
from tests.browser.hands import drag, draw_and_wait, on_screen, pixels, settle, upload
from tests.browser.test_accessibility import AXE
from tests.browser.test_class import CLASS
from tests.browser.test_explore import PARTS, calm_down
from tests.browser.test_learn import calm
from tests.drawings import png
from tests.needs import lacking
from tests.server import ROOT, serving

NAMES = """
    digitlab cnn classic quick English Softmax ReLU Tanh SGD AdamW Momentum Conv Max pool
    Dropout min mil
"""
NOT_PROSE = r"\{.*?\}|```.*|\]\(.*?\)"  # placeholders, kinds of block and links
ENGLISH_NUMBER = r"(?<![\d.])0\.\d|\d%"
# Words on a canvas leave no trace in the page, so they are noted as they are painted.
NOTE_PAINTED = """
    window.painted = new Set();
    const { fillText } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
        painted.add(String(text));
        fillText.call(this, text, ...rest);
    };
"""
ALL_TEXT = """() => {
    const texts = [...painted, document.querySelector("[name=description]").content];
    const verbatim = "script, noscript, .listing *, code, #join-link, #join-link *";
    for (const node of document.querySelectorAll(`body *:not(${verbatim})`)) {
        texts.push(...[...node.childNodes].map((child) => child.nodeType === 3 && child.data));
        for (const name of ["aria-label", "aria-valuetext", "title", "placeholder", "alt"]) {
            texts.push(node.getAttribute(name));
        }
    }
    return texts.filter(Boolean);
}"""


def words(text):
    return set(re.findall(r"[a-záéíóúüñ]{3,}", text.lower()))


def spanish_words():
    """Those of the catalogue and of the lesson. Any other word on the page was never marked."""
    translations = languages.named("es").translations.values()
    texts = [text if isinstance(text, str) else " ".join(text) for text in translations]
    texts += [path.read_text("utf-8") for path in ROOT.glob("nn/lesson/es/*.md")]
    texts.append(load("cnn").about["data"])  # the names of files
    return words(re.sub(NOT_PROSE, " ", "\n".join([NAMES, *texts])))


def check(page, sight):
    texts, known = page.evaluate(ALL_TEXT), spanish_words()
    assert [text for text in texts if words(text) - known] == [], sight
    assert [text for text in texts if re.search(ENGLISH_NUMBER, text)] == [], sight
    assert page.evaluate("document.documentElement.scrollWidth") <= 320, sight
    violations = page.evaluate("axe.run()")["violations"]
    page.evaluate("painted.clear()")  # axe paints some of the page's text, to look at its font.
    assert [v["id"] for v in violations if v["impact"] in ("serious", "critical")] == [], sight


@pytest.fixture
def phone(visit):
    """Opens a page on a narrow screen, in a browser that prefers Spanish."""
    if not AXE.exists():
        lacking("axe (it comes with `npm ci`, which needs Node)")

    def open_page(url, **options):
        page = visit(url, 320, locale="es-MX", **options)
        page.evaluate(f"{AXE.read_text()}; {NOTE_PAINTED}; 0")
        return page

    return open_page


def look(page, sight):
    expect(page.locator(sight).first).to_be_visible()
    check(page, sight)


def test_drawing_and_the_lab_are_all_spanish(phone, server):
    page = phone(server)
    draw_and_wait(page, "42")
    page.click("#correct [value='4']")
    page.select_option("#rival", "classic")
    details = {
        "neuron": ".term",
        "softmax": "#softmax .top",
        "why": "#heat",
        "preparation": "#strip",
    }
    for detail, sight in details.items():
        page.click(f"[data-detail={detail}]")
        settle(page)
        look(page, sight)
    upload(page, b"junk")
    look(page, "#notice:text('No es una imagen')")

    page.click("nav [data-view=train]")
    expect(page.locator("#parameters")).not_to_be_empty()
    page.fill("[name=epochs]", "100")
    for button in ("#more summary", "#start", "#pause", "#step"):
        page.click(button)
    expect(page.locator("#update")).to_be_visible()
    page.fill("#save-name", "?")
    page.press("#save-name", "Enter")
    look(page, "#save-error:text('El nombre')")
    for view, sight in (
        ("race", "#standings td"),
        ("teach", "#examples figure"),
        ("models", "#shelf polyline"),
    ):
        page.click(f"nav [data-view={view}]")
        look(page, sight)


def test_explore_is_all_spanish(phone, server):
    page = phone(f"{server}/?view=explore&model=classic")
    for part, sight in PARTS.items():
        page.click(f"#parts [value={part}]")
        look(calm_down(page), sight)


def test_the_lesson_is_all_spanish(phone, server):
    page = calm(phone(f"{server}/?view=learn"))
    for link in page.locator(".contents a").all():
        link.click()
        look(calm(page), f"#chapter-{link.get_attribute('data-chapter')}")


def test_a_class_is_all_spanish(phone):
    with serving(CLASS) as (url, _):
        teacher = phone(f"{url}/?view=class")
        look(teacher, "#join-link:has-text('join=')")
        student = phone(f"{teacher.text_content('#join-link')}&view=train&epochs=1", as_owner=False)
        student.click("#start")
        look(student, "#run-state[data-state=done]")
        teacher.click("#hide-link")
        look(teacher, "#ranking [data-state=done]")
        look(phone(f"{url}/?join=wrong", as_owner=False), "#turned-away")


def switch(page, language):
    page.click(f"a[hreflang={language}]")
    expect(page.locator("html")).to_have_attribute("lang", language)


def test_the_switch_keeps_the_drawing_and_outlasts_back_reload_and_a_new_tab(visit, server):
    page = visit(f"{server}/?lang=en&detail=softmax")
    draw_and_wait(page, "42")
    page.click("nav [data-view=models]")
    switch(page, "es")
    expect(page.locator("#shelf")).to_contain_text("Descargar")
    page.go_back()
    expect(page.locator("#answer")).to_have_text("42")
    expect(page.locator("#verdict")).to_contain_text("Certeza")
    page.reload()
    expect(page.locator("#clear")).to_have_text("Borrar")
    expect(page.locator("#nothing")).to_have_text("Primero dibuja algo.")
    other = page.context.new_page()
    other.goto(server)
    expect(other.locator("#clear")).to_have_text("Borrar")


def test_the_switch_keeps_a_picture_and_what_was_rubbed_out_of_it(page):
    upload(page, png("42"))
    expect(page.locator("#answer")).to_have_text("42")
    page.click("#eraser")
    drag(page, on_screen(page, "1")[0])
    settle(page)
    before = page.locator("#answer").text_content(), pixels(page, "#seen")
    switch(page, "es")
    expect(page.locator("#paper")).to_have_class(re.compile("picture"))
    settle(page)
    assert (page.locator("#answer").text_content(), pixels(page, "#seen")) == before


def test_a_rate_may_be_typed_with_a_decimal_comma(visit, server):
    page = visit(f"{server}/?view=train&lang=es")
    expect(page.locator("#parameters")).not_to_be_empty()
    page.locator("[name=learning_rate]").select_text()
    page.keyboard.type("0,05")
    page.keyboard.press("Tab")
    expect(page).to_have_url(re.compile(r"learning_rate=0\.05"))
