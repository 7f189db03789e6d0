"""The page has one drawing, and remembers it and the visitor's place."""

import re

from playwright.sync_api import expect

from tests.browser.helpers import (
    PHONE,
    canvas_content,
    click_in_header,
    drag,
    draw,
    draw_and_wait,
    hold_requests,
    open_view,
    strokes_on_screen,
    switch_language,
    upload,
    wait_for_answer,
    wait_until_idle,
)
from tests.drawings import png

FORBID_STORAGE = """for (const name of ["localStorage", "sessionStorage", "indexedDB"]) {
    Object.defineProperty(window, name, { get() { throw new DOMException("", "SecurityError"); } });
}"""
REFUSE_ADDRESS_WRITES = """() => {
    history.replaceState = history.pushState = () => { throw new Error("Too many writes."); };
}"""
COUNT_WRITES_IN_A_BURST = """() => {
    let count = 0;
    const { replaceState } = history;
    history.replaceState = (...values) => (count++, replaceState.apply(history, values));
    for (let click = 0; click < 301; click++) document.querySelector("[data-detail=why]").click();
    document.querySelector("[data-detail=softmax]").click();
    return count;
}"""


def switch_a_neuron_off(page):
    page.press("#network", "ArrowDown")
    page.press("#network", "Enter")
    expect(page.locator("#restore")).to_be_visible()


def test_draw_outlasts_a_new_language_back_and_reload_and_another_tab_has_its_own(visit, server):
    page = visit(f"{server}/?lang=en")
    draw_and_wait(page, "42")
    page.keyboard.press("]")
    switch_a_neuron_off(page)
    open_view(page, "models")
    switch_language(page)
    expect(page.locator("#shelf")).to_contain_text("Descargar")
    page.go_back()
    expect(page.locator("#answer")).to_have_text("42")
    expect(page.locator("#verdict")).to_contain_text("Certeza")

    other_tab = page.context.new_page()
    other_tab.goto(server)
    expect(other_tab.locator("#clear")).to_have_text("Borrar")
    expect(other_tab.locator("#hint")).to_be_visible()
    draw(other_tab, "7")
    expect(other_tab.locator("#answer")).to_have_text("7")
    other_tab.close()

    page.click("#clear")
    page.reload()
    expect(page.locator("#clear")).to_have_text("Borrar")
    expect(page.locator("#nothing")).to_have_text("Primero dibuja algo.")
    expect(page.locator("#pen-size")).to_have_value("18")
    expect(page.locator("#restore")).to_be_visible()
    page.click("#undo")
    expect(page.locator("#answer")).to_have_text("42")


def test_a_picture_and_what_was_erased_from_it_outlast_a_new_language(page):
    # Padding makes the file larger than the tab's own storage, as a phone's photo is.
    upload(page, png("42") + bytes(5_000_000))
    expect(page.locator("#answer")).to_have_text("42")
    page.click("#eraser")
    drag(page, strokes_on_screen(page, "1")[0])
    wait_for_answer(page)
    before = page.text_content("#answer"), canvas_content(page, "#seen")
    switch_language(page)
    expect(page.locator("#paper")).to_have_class(re.compile("picture"))
    wait_for_answer(page)
    assert (page.text_content("#answer"), canvas_content(page, "#seen")) == before

    page.evaluate("new Promise((done) => (indexedDB.deleteDatabase('digitlab').onsuccess = done))")
    page.reload()
    expect(page.locator("#toast")).to_contain_text("no ha conservado")
    expect(page.locator("#hint")).to_be_visible()


def test_a_visit_has_an_address_and_leaves_the_drawing_and_its_neurons_alone(visit, server):
    page = visit(f"{server}/?model=classic")
    way_back = page.locator("#view-draw .visit button")
    draw_and_wait(page, "7")
    own_image = canvas_content(page, "#seen")
    switch_a_neuron_off(page)
    page.goto(f"{server}/?view=explore&part=mistakes&model=classic")
    page.locator("#mistakes button").first.click()
    expect(way_back).to_have_text("Back to your drawing")
    wait_for_answer(page)
    link, visited_image = page.url, canvas_content(page, "#seen")
    assert visited_image != own_image

    def check(page, image, has_neuron_off):
        wait_for_answer(page)
        assert canvas_content(page, "#seen") == image
        assert page.is_visible("#restore") == has_neuron_off

    page.reload()
    check(page, visited_image, has_neuron_off=False)
    way_back.click()
    check(page, own_image, has_neuron_off=True)
    page.go_back()
    check(page, visited_image, has_neuron_off=False)
    page.click("#clear")
    check(page, own_image, has_neuron_off=True)

    recipient = visit(link)
    check(recipient, visited_image, has_neuron_off=False)
    recipient.goto(link[:-40])
    expect(recipient.locator("#toast")).to_have_text("The image in that link is incomplete.")


def test_links_do_not_reload_and_a_view_opens_at_the_place_where_it_was_left(visit, server):
    page = visit(f"{server}/?view=learn&chapter=downhill", **PHONE)
    page.evaluate("window.isFirstLoad = true")
    expect(page).to_have_title(re.compile(r".+ · Learn · digitlab"))
    link = page.locator("#chapter-downhill a[href*='view=train']")
    wait_until_idle(page)
    link.evaluate("link => link.scrollIntoView({ block: 'center' })")
    link.click()
    rate = re.search(r"learning_rate=(\d+)", link.get_attribute("href"))[1]
    expect(page.locator("[name=learning_rate]")).to_have_value(rate)
    expect(page).to_have_title("Train · digitlab")
    expect(page.locator("#menu-button")).to_have_text("Train")
    assert page.evaluate("scrollY") == 0

    open_view(page, "learn")
    expect(link).to_be_in_viewport()
    assert page.evaluate("window.isFirstLoad")
    switch_language(page)
    wait_until_idle(page)
    expect(link).to_be_in_viewport()
    open_view(page, "train")
    expect(page.locator("[name=learning_rate]")).to_have_value(rate)
    expect(page.locator("#menu")).to_be_hidden()


def test_the_address_is_written_sparingly_and_a_refusal_loses_nothing(page):
    assert page.evaluate(COUNT_WRITES_IN_A_BURST) <= 30
    expect(page).to_have_url(re.compile("detail=softmax"))
    page.evaluate(REFUSE_ADDRESS_WRITES)
    page.select_option("#model", "classic")
    open_view(page, "models")
    page.reload()
    expect(page.locator("#view-models")).to_be_visible()
    open_view(page, "draw")
    expect(page.locator("#model")).to_have_value("classic")


def test_the_page_works_where_storage_is_forbidden(page):
    page.add_init_script(FORBID_STORAGE)
    page.reload()
    page.click("#theme")
    upload(page, png("9"))
    expect(page.locator("#answer")).to_have_text("9")
    draw(page, "1")
    page.select_option("#model", "classic")
    open_view(page, "learn")
    open_view(page, "draw")
    expect(page.locator("#model")).to_have_value("classic")
    expect(page.locator("#answer")).to_have_text("1")


def test_a_view_on_its_way_takes_no_clicks_and_one_from_an_older_version_reloads(page):
    draw_and_wait(page, "7")
    held = hold_requests(page, "**/js/train/*")
    click_in_header(page, "[data-view=train]")
    expect(page.locator("#loading")).to_have_text("Loading…")
    expect(page.locator("#start")).to_be_hidden()
    page.go_back()
    expect(page.locator("#answer")).to_be_visible()
    expect(page.locator("#loading")).to_be_empty()
    page.go_forward()
    held.release()
    page.click("#as-python")  # This is the first moment at which a person could click.
    expect(page.locator("#script-code")).to_contain_text("import nn")
    page.keyboard.press("Escape")

    page.route("**/js/models/*", lambda r: r.fulfill(status=404, json={"error": "Gone."}), times=1)
    with page.expect_event("load"):
        click_in_header(page, "[data-view=models]")
    expect(page.locator("#shelf")).to_contain_text("cnn")
    open_view(page, "draw")
    expect(page.locator("#answer")).to_have_text("7")
