"""The buttons under the answer that keep an example."""

from playwright.sync_api import expect

from tests.browser.helpers import draw_and_wait, wait_for_answer
from tests.server import eventually, owner


def kept_labels(server):
    return [
        each["label"] for each in owner(server).get(f"{server}/lab/examples").json()["examples"]
    ]


def test_a_double_click_keeps_one_a_new_label_replaces_it_and_undo_removes_it(page, server):
    draw_and_wait(page, "7")
    sent = []
    page.on("request", lambda request: "lab/examples" in request.url and sent.append(request))
    page.dblclick("#correct [value='1']", delay=80)
    expect(page.locator("#toast")).to_contain_text("Kept as an example of 1")
    assert (len(sent), kept_labels(server)) == (1, [1])
    page.click("#correct [value='7']")
    expect(page.locator("#toast")).to_contain_text("in place of 1")
    assert kept_labels(server) == [7]
    page.click("#correct [value='7']")
    expect(page.locator("#toast")).to_have_text("That is already kept as an example of 7.")
    expect(page.locator("#toast button")).to_have_count(0)  # Undo would delete the first one.

    page.click("#clear")
    draw_and_wait(page, "3")
    page.click("#correct [value='3']")
    page.click("#toast button")
    eventually(lambda: kept_labels(server) == [7])


def test_the_whole_drawing_or_the_marked_character_is_kept(page):
    def keep_and_return_shape():
        with page.expect_response("**/lab/examples*") as reply:
            page.click("#correct [value='4']")
        assert reply.value.ok
        return reply.value.request.post_data_json["shape"]

    draw_and_wait(page, "258")
    page.get_by_label("Shape 2: 5").click()
    wait_for_answer(page)
    expect(page.locator("#scope [aria-pressed=true]")).to_have_text("the marked “5”")
    assert keep_and_return_shape() == 1
    page.click("#scope [value=whole]")
    assert keep_and_return_shape() is None

    page.click("#clear")
    draw_and_wait(page, "61")  # as narrow as a 4 in two strokes
    expect(page.locator("#scope [aria-pressed=true]")).to_have_text("the whole drawing")
    assert keep_and_return_shape() is None
