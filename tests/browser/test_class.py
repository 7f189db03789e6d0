"""Two lessons with a teacher and two students, each in a browser of their own."""

import re
import zipfile

from playwright.sync_api import expect

from tests.browser.helpers import check_accessibility, draw, open_view
from tests.browser.lab_helpers import HURRY_TIMERS, answering_dialog, follow_link, start_and_wait
from tests.browser.preloaded import forked_server
from tests.server import free_port, key

OPTIONS = ("--class", "--host", "127.0.0.1")
MARKUP = "<b>heron</b>"


def hurry(page):
    """Shorten the pauses between the page's polls, now and after each reload."""
    page.evaluate(HURRY_TIMERS)
    page.add_init_script(HURRY_TIMERS)
    return page


def join(visit, link, nickname):
    student = hurry(visit(link, 375, as_owner=False))
    expect(student.locator("#teacher-sees")).to_be_visible()
    student.fill("#nickname", nickname)
    student.press("#nickname", "Enter")
    expect(student.locator("#rename")).to_have_text(nickname)
    assert "join" not in student.url
    return student


def model_names(page):
    open_view(page, "models")
    return page.locator("#shelf h3")


def test_a_course_from_joining_through_a_restart_to_the_end(visit, home):
    port = free_port()
    with forked_server(*OPTIONS, port=port) as url:
        teacher = hurry(visit(f"{url}/?key={key()}&view=class", as_owner=False))
        expect(teacher.locator("#join-link")).to_contain_text("?join=")
        assert teacher.url == f"{url}/?view=class"
        link = teacher.text_content("#join-link")
        otter, heron = join(visit, link, "otter"), join(visit, link, MARKUP)
        expect(teacher.locator("#arrivals li")).to_have_text(["otter", MARKUP])

        teacher.click("#new-round")
        teacher.click("#round-form .primary")
        expect(teacher.locator("#round-rules")).to_contain_text("at most 1 epoch")
        train_and_save(otter, heron)
        best_score = otter.text_content("#run-facts dd")
        check_the_board(teacher, best_score)
        check_that_runs_and_models_are_private(teacher, otter, heron)
        check_that_a_recipe_is_sent_and_a_run_stopped(teacher, otter)

    with forked_server(*OPTIONS, port=port):
        check_homework(visit, teacher, otter)  # No page is reloaded, and each carries on.
        expect(teacher.locator("#join-link")).to_have_text(link)
        expect(teacher.locator("#students h3")).to_have_text(["otter", MARKUP])
        expect(teacher.locator("#ranking .held-back").first).to_have_text(best_score)
        follow_link(otter, "?model=otters-own")
        draw(otter, "1")
        expect(otter.locator("#answer")).to_have_text(re.compile(r"\d"))
        expect(otter.locator("#model")).to_have_value("otters-own")
        expect(model_names(otter)).to_have_text(["cnn", "classic", "otters-own"])
        heron.reload()
        expect(model_names(heron)).to_have_text(["cnn", "classic"])

        teacher.click("#hide-link")
        teacher.dblclick("#change-code")
        teacher.click("#show-link")
        expect(teacher.locator("#join-link")).not_to_have_text(link)
        # Only a visitor from another computer is asked for the code.
        latecomer = visit(link, as_owner=False, extra_http_headers={"X-Forwarded-For": "192.0.2.9"})
        expect(latecomer.locator("#turned-away")).to_be_visible()
        latecomer.fill("#typed-code", teacher.text_content("#join-link strong"))
        latecomer.press("#typed-code", "Enter")
        expect(latecomer.locator("#nickname")).to_be_visible()
        check_that_the_class_ends(teacher, otter, register=home / "class/class.sqlite")
        check_that_each_network_is_named(teacher)


def train_and_save(otter, heron):
    for student in (otter, heron):
        open_view(student, "train")
        expect(student.locator("#recipe [name=epochs]")).to_have_value("1")  # the round's recipe
    follow_link(heron, "?view=train&epochs=1&batch_size=256&learning_rate=0.00001")
    start_and_wait(heron, "did not learn")
    follow_link(otter, "?view=train&epochs=1&batch_size=64&learning_rate=0.5")
    start_and_wait(otter)
    otter.fill("#save-name", "otters-own")
    otter.press("#save-name", "Enter")
    expect(otter.locator("#saved")).to_contain_text("otters-own")


def check_the_board(teacher, best_score):
    expect(teacher.locator("#ranking tbody th")).to_have_text(["otter", MARKUP])
    expect(teacher.locator("#ranking .held-back").first).to_have_text(best_score)
    expect(teacher.locator("#ranking .label").first).to_have_text("rate 0.5, batch 64")
    expect(teacher.locator("#class-accuracy polyline")).to_have_count(2)
    teacher.locator("#ranking input:checked").nth(1).wait_for()
    chosen = teacher.select_option(
        "#recipe-to-send", label="otter's classic, rate 0.5, batch 64, 1 epoch"
    )
    teacher.locator("#ranking input").first.click()
    expect(teacher.locator("#class-legend bdi")).to_have_text([MARKUP])
    expect(teacher.locator("#recipe-to-send")).to_have_value(*chosen)
    with teacher.expect_download() as download:
        teacher.click("#export")
    assert download.value.path().read_text("utf-8").splitlines()[1].startswith("1,otter,")
    check_accessibility(teacher)


def check_that_runs_and_models_are_private(teacher, otter, heron):
    follow_link(heron, otter.evaluate("location.search"))
    expect(heron.locator("#gone-run")).to_contain_text("not among yours")
    expect(heron.locator("#recipe [name=learning_rate]")).to_have_value("0.5")
    expect(heron.locator("a[data-view=class]")).to_have_count(0)
    for other in (heron, teacher):
        expect(model_names(other)).to_have_text(["cnn", "classic"])
    check_accessibility(heron)


def check_that_a_recipe_is_sent_and_a_run_stopped(teacher, otter):
    rate = otter.locator("#recipe [name=learning_rate]")
    follow_link(otter, "?view=train&epochs=100")
    start_and_wait(otter, "running")
    otter.click("#pause")
    expect(otter.locator("#my-broken")).to_contain_text("epochs")
    idle_tab = hurry(otter.context.new_page())
    idle_tab.goto(otter.url.partition("?")[0])
    expect(idle_tab.locator("#rename")).to_have_text("otter")

    follow_link(teacher, "?view=train&learning_rate=0.37")
    teacher.click("#send-form")
    expect(rate).to_have_value("0.37")
    with idle_tab.expect_response(lambda reply: reply.url.endswith("/me")):
        otter.go_back()
    idle_tab.close()
    otter.reload()
    expect(otter.locator("#teachers-recipe")).to_be_visible()
    expect(rate).to_have_value("0.1")
    otter.click("#teachers-recipe")
    expect(rate).to_have_value("0.37")

    open_view(teacher, "class")
    teacher.click("#students .stop:visible")
    expect(otter.locator("#run-state")).to_have_text("stopped")


def check_homework(visit, teacher, otter):
    otter.click("#open-hand-in")
    otter.click("#hand-in-model button")
    expect(otter.locator("#handed-in bdi")).to_have_text("otters-own.npz")
    otter.click("#hand-in a")
    expect(otter.locator("#code-source")).to_be_enabled()
    with otter.expect_response(lambda reply: "by otter" in (reply.request.post_data or "")):
        otter.fill("#code-source", "def as_rows(images):  # by otter")

    teacher.click("#students [aria-label='Link for otter']")
    expect(teacher.locator("#personal-link")).to_have_value(re.compile(r"\?me="))
    at_home = visit(teacher.input_value("#personal-link") + "&view=code", as_owner=False)
    teacher.keyboard.press("Escape")
    expect(at_home.locator("#code-source")).to_have_value(re.compile("by otter"))
    at_home.click("#code-hand-in")
    follow_link(at_home, "?view=learn&chapter=loss")
    at_home.request.post(
        at_home.url.partition("?")[0] + "lab/class/me/progress",
        data={"exercises": {"softmax": False}},
    )
    teacher.click("#class-parts [value=progress]")
    expect(teacher.locator("#stuck")).to_have_text("1 student is stuck on exercise 5: Softmax")
    expect(teacher.locator("#progress [data-status=done]")).to_have_count(1)
    expect(teacher.locator(".handed-in").first).to_contain_text("code.py")
    at_home.close()
    teacher.go_back()
    with teacher.expect_download() as download:
        teacher.click("#export-work")
    with zipfile.ZipFile(download.value.path()) as archive:
        assert b"by otter" in archive.read("otter/code.py")


def check_that_the_class_ends(teacher, student, register):
    with answering_dialog(teacher, yes=False):
        teacher.click("#end-class")
    assert b"otter" in register.read_bytes()
    with answering_dialog(teacher, yes=True):
        teacher.click("#end-class")
    expect(student.locator("#left-class")).to_be_in_viewport()
    expect(student.locator("#shelf h3", has_text="otters-own")).to_have_count(0)
    teacher.click("#new-class")
    expect(teacher.locator("#roll-title")).to_have_text("0 students")


def check_that_each_network_is_named(teacher):
    """The server listens on loopback alone, so its reply is given two made-up networks."""
    adapters = {"http://192.0.2.7/?join=abc": "Wi-Fi", "http://192.0.2.1/?join=abc": "<i>VPN"}
    board = {
        "code": "abc",
        "links": [*adapters],
        "adapters": adapters,
        "students": [],
        "rounds": [],
        "ranking": [],
    }
    teacher.route("**/lab/class?*", lambda route: route.fulfill(json=board))
    options = teacher.locator("#join-address option")
    expect(options).to_have_text(["Wi-Fi: 192.0.2.7", "<i>VPN: 192.0.2.1"])
    expect(teacher.locator("#join-link")).to_have_text("http://192.0.2.7/?join=abc")
    teacher.select_option("#join-address", index=1)
    expect(teacher.locator("#join-link")).to_have_text("http://192.0.2.1/?join=abc")
