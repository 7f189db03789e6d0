"""A teacher and two students, each in a browser of their own."""

import re
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.browser.hands import draw
from tests.browser.test_accessibility import AXE
from tests.server import SERVE, free_port, key, serving

CLASS = (*SERVE, "--class", "--host", "127.0.0.1")
MARKUP = "<b>heron</b>"


@contextmanager
def answering(page, *, yes):
    """Ends once the page has asked its question."""
    page.once("dialog", lambda dialog: dialog.accept() if yes else dialog.dismiss())
    with page.expect_event("dialog"):
        yield


def open_class(visit, url):
    teacher = visit(f"{url}/?key={key()}&view=class", as_owner=False)
    expect(teacher.locator("#join-link")).to_contain_text("?join=")
    assert teacher.url == f"{url}/?view=class"
    return teacher, teacher.text_content("#join-link")


def join(visit, link, nickname, width=375):
    student = visit(link, width, as_owner=False)
    expect(student.locator("#teacher-sees")).to_be_visible()
    student.fill("#nickname", nickname)
    student.press("#nickname", "Enter")
    expect(student.locator("#rename")).to_have_text(nickname)
    assert "join" not in student.url
    return student


def train(student, url, **settings):
    query = "&".join(f"{name}={value}" for name, value in ({"epochs": 1} | settings).items())
    student.goto(f"{url}/?view=train&batch_size=256&{query}")
    student.click("#start")
    expect(student.locator("#run-state")).not_to_be_empty()


def shelf(page):
    page.click("a[data-view=models]")
    return page.locator("#shelf h3")


def test_privacy_the_board_and_a_restart(visit):
    port = free_port()
    with serving(CLASS, port) as (url, _):
        teacher, link = open_class(visit, url)
        otter, heron = join(visit, link, "otter"), join(visit, link, MARKUP)
        expect(teacher.locator("#arrivals li")).to_have_text(["otter", MARKUP])
        train(heron, url, learning_rate=0.00001)
        train(otter, url, learning_rate=0.5)
        for student in (heron, otter):
            expect(student.locator("#remove-run")).to_be_visible()
        otter.fill("#save-name", "otters-own")
        otter.press("#save-name", "Enter")
        expect(otter.locator("#saved")).to_contain_text("otters-own")
        score = otter.text_content("#run-facts dd")

        heron.goto(otter.url)
        expect(heron.locator("#gone-run")).to_be_visible()
        expect(heron.locator("a[data-view=class]")).to_have_count(0)
        for other in (heron, teacher):
            expect(shelf(other)).to_have_text(["cnn", "classic"])

        teacher.click("a[data-view=class]")
        expect(teacher.locator("#ranking tbody th")).to_have_text(["otter", MARKUP])
        expect(teacher.locator("#ranking .held-back").first).to_have_text(score)
        expect(teacher.locator("#class-accuracy polyline")).to_have_count(2)
        teacher.locator("#ranking input").first.click()
        expect(teacher.locator("#class-legend bdi")).to_have_text([MARKUP])
        with teacher.expect_download() as download:
            teacher.click("#export")
        assert download.value.path().read_text("utf-8").splitlines()[1].startswith("1,otter,")
        if AXE.exists():
            for page in (teacher, heron):
                page.evaluate(AXE.read_text() + "; 0")
                found = page.evaluate("axe.run()")["violations"]
                assert [v["id"] for v in found if v["impact"] in ("serious", "critical")] == []

    with serving(CLASS, port):
        teacher.reload()
        expect(teacher.locator("#join-link")).to_have_text(link)
        expect(teacher.locator("#students h3")).to_have_text(["otter", MARKUP])
        otter.goto(f"{url}/?model=otters-own")
        draw(otter, "1")
        expect(otter.locator("#answer")).to_have_text(re.compile(r"\d"))
        expect(otter.locator("#model")).to_have_value("otters-own")
        expect(shelf(otter)).to_have_text(["cnn", "classic", "otters-own"])
        expect(shelf(heron)).to_have_text(["cnn", "classic"])


def test_the_teacher_sends_a_recipe_stops_a_run_and_ends_the_class(visit, home):
    with serving(CLASS) as (url, _):
        teacher, link = open_class(visit, url)
        otter = join(visit, link, "otter")
        train(otter, url, epochs=100)
        otter.click("#pause")

        teacher.goto(f"{url}/?view=train&learning_rate=0.37")
        teacher.click("#send-form")
        rate = otter.locator("[name=learning_rate]")
        expect(rate).to_have_value("0.37")
        otter.go_back()
        otter.reload()
        expect(otter.locator("#teachers-recipe")).to_be_visible()
        expect(rate).to_have_value("0.1")
        otter.click("#teachers-recipe")
        expect(rate).to_have_value("0.37")

        teacher.click("a[data-view=class]")
        teacher.click("#students .stop")
        expect(otter.locator("#run-state")).to_have_text("stopped")
        teacher.dblclick("#change-code")
        expect(teacher.locator("#join-link")).not_to_have_text(link)
        expect(visit(link, as_owner=False).locator("#turned-away")).to_be_visible()

        with answering(teacher, yes=False):
            teacher.click("#end-class")
        assert "otter" in (home / "class/class.json").read_text()
        with answering(teacher, yes=True):
            teacher.click("#end-class")
        expect(otter.locator("#left-class")).to_be_visible()
        teacher.click("#new-class")
        expect(teacher.locator("#roll-title")).to_have_text("0 students")


def test_a_guest_is_told_of_the_key_until_they_use_it(visit, server):
    page = visit(server, as_owner=False)
    expect(page.locator("#guest")).to_be_visible()
    page.goto(f"{server}/?key={key()}&view=class")
    expect(page.locator("#view-class")).to_contain_text("--class")
    expect(page.locator("#guest")).to_have_count(0)
