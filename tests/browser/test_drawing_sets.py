"""Drawing one's own classes in Teach, and drawing for a class."""

import numpy as np
from playwright.sync_api import expect

from tests.browser.helpers import PHONE, draw, open_view, strokes_on_screen, swipe
from tests.browser.lab_helpers import HURRY_TIMERS, answering_dialog
from tests.browser.preloaded import forked_server
from tests.drawings import write
from tests.server import owner

SHAPES = {"ring": "0", "<b>hook": "7", "star": "0", "moon": "7", "house": "1"}


def slanted(text, variant):
    return [stroke @ np.array([[1, 0], [0.06 * variant - 0.3, 1]]) for stroke in write(text)]


def draw_prompted(page, variants):
    for variant in variants:
        draw(page, slanted(SHAPES[page.text_content("#prompted")], variant), "#set-canvas")
        page.keyboard.press("Enter")


def test_a_newcomer_draws_two_classes_and_uses_their_model(visit, server):
    page = visit(f"{server}/?view=teach&part=own")
    inputs, counts = page.locator("#drawing-set .naming input"), page.locator("#class-chips b")
    for index, name in enumerate(["ring", "<b>hook"]):
        inputs.nth(index).fill(name)
    page.click("#drawing-set .naming .primary")
    expect(page.locator("#set-clear")).to_be_visible()  # A forced click does not wait.
    expect(page.locator("#set-train")).to_be_disabled()
    page.click("#set-clear", force=True)  # Enter must keep the next drawing, and not clear it.
    draw_prompted(page, range(8))
    expect(page.locator(".drawn")).to_have_count(8)

    page.locator(".drawn").first.click()
    for name, expected in (("<b>hook", ["3", "5"]), ("ring", ["4", "4"])):
        page.select_option(".selection select", name)
        expect(counts).to_have_text(expected)
    page.click("#set-train")
    expect(page.locator("#set-results")).to_contain_text("Trained on 6 drawings. Tested on 2")
    page.reload()
    page.click("#set-results >> text=Curves")
    expect(page.locator("[name=data]")).to_have_value("own")
    expect(page.locator("#layers")).to_contain_text("Output: 2 neurons")
    expect(page.locator("#run-state")).to_have_text("done")
    expect(page.locator("#form-differs")).to_be_hidden()
    page.select_option("[name=data]", "starter")
    expect(page.locator("[name=epochs]")).to_have_value("2")

    open_view(page, "teach")
    page.click("#set-results >> text=Save")
    expect(page.locator("#set-results")).to_contain_text("Saved as my-classes-1.")
    page.click("#set-results >> text=Draw with it")
    draw(page, "7")
    expect(page.locator("#answer")).to_have_text("<b>hook")


def test_a_student_on_a_phone_draws_for_the_class_and_takes_a_drawing_back(visit):
    with forked_server("--class", "--host", "127.0.0.1") as server:
        teacher = visit(f"{server}/?view=teach&part=pool")
        teacher.evaluate(HURRY_TIMERS)
        teacher.click("#drawing-set .naming .primary")
        expect(teacher.locator("#prompted")).to_have_text("star")
        code = owner(server).get(f"{server}/lab/class").json()["code"]
        student = visit(f"{server}/?join={code}&view=teach&part=pool", as_owner=False, **PHONE)
        expect(student.locator("#view-teach")).to_contain_text("These drawings are shared.")
        expect(student.locator("#prompted")).to_have_text("star")
        for count, text in enumerate("17", 1):  # A tap straight after a flick must not be lost.
            swipe(student, strokes_on_screen(student, text, "#set-canvas")[0])
            student.tap("#keep")
            expect(student.locator(".drawn")).to_have_count(count)

        student.locator(".drawn").first.tap()
        student.tap("text=Take it back")
        expect(student.locator(".drawn")).to_have_count(1)
        expect(teacher.locator("#whose option")).to_have_text(["Everyone", "Student 1 (1)"])
        teacher.select_option("#whose", index=1)
        expect(teacher.locator("#remove-all")).to_have_text("Remove 1 drawing")
        with answering_dialog(teacher, yes=True):
            teacher.click("#remove-all")
        expect(teacher.locator("#drawings-title")).to_have_text("0 drawings by 0 people")
