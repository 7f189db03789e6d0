"""The Code view. Python takes seconds to start, so each test that needs it covers a lot."""

import json
import re

import pytest
from playwright.sync_api import expect

from nn.exercises import runtime
from nn.store.files import home
from tests.browser.helpers import PHONE, check_accessibility, draw, switch_language
from tests.browser.preloaded import forked_server
from tests.browser.webdriver import firefox
from tests.exercises.files import file_with
from tests.needs import lacking
from tests.server import eventually, key

RUNTIME = runtime.folder()  # It is found now, before each test gets an empty user folder.
# Code that a student was talked into pasting. It tries this test's own server, in every way.
PASTED = """
import js
def attempt(action):
    try:
        action()
        return "reached"
    except Exception:
        return "refused"
def request(method, path):
    sent = js.XMLHttpRequest.new()
    sent.open(method, js.location.origin + path, False)
    sent.send()
print(attempt(lambda: request("GET", "/lab/models")), attempt(lambda: request("GET", "/healthz")))
print(attempt(lambda: js.indexedDB.open("digitlab")), attempt(lambda: js.eval("1")))
"""
REFUSED = "refused refused\nrefused refused"


@pytest.fixture
def python_server(monkeypatch):
    """Run a server that has the real runtime, which `make test` fetches."""
    monkeypatch.setenv("DIGITLAB_PYODIDE", str(RUNTIME))
    if not runtime.file_names():
        lacking("Pyodide (`python -m nn.exercises.runtime` fetches it)")
    with forked_server() as url:
        yield url


def open_file(page, source):
    file = {"name": "mine.py", "mimeType": "text/x-python", "buffer": source.encode()}
    page.set_input_files("#code-file", file)
    expect(page.locator("#toast")).to_contain_text("mine.py")


def open_step(page, name):
    page.click(f"#code-steps [data-exercise={name}]")


def check(page, body, words):
    page.fill("#code-source", f"def sigmoid(z):\n    {body}")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#code-feedback")).to_contain_text(words)


def test_from_a_first_mistake_to_a_saved_model(visit, python_server):
    page = visit(f"{python_server}/?view=code&exercise=sigmoid")
    expect(page.locator("#exercise-sigmoid sup")).to_have_text("−z")
    check(page, "print('<b>hi</b>'); return 1 / (1 + np.exp(z))", "Your curve falls")
    expect(page.locator("#code-feedback pre").last).to_have_text("<b>hi</b>")
    expect(page.locator("#code-figure polyline")).to_have_count(2)
    check(page, "return 1 / (1 + exp(-z))", "NameError")
    expect(page.locator(".code-lines .faulty")).to_contain_text("exp(-z)")
    check_accessibility(page, "#view-code")
    check(page, f"return z\n{PASTED}", REFUSED)

    # Stop ends even what Python cannot interrupt, and Python starts again.
    for _ in ("while Python is running", "while it is starting again"):
        check(page, "return sum(__import__('itertools').count())", "Checking")
        page.click("#code-stop")
        expect(page.locator("#code-feedback")).to_contain_text("You stopped your code")
    expect(page.locator("#code-source")).to_have_value(re.compile("itertools"))
    check(page, "return 1 / (1 + np.exp(-z))", "That is right")
    expect(page.locator("#code-steps .passed")).to_have_count(1)

    open_file(page, file_with())
    open_step(page, "network")
    expect(page.locator("#code-feedback")).to_be_empty()
    page.click("#code-check")
    expect(page.locator("#code-feedback")).to_have_text("13 of 13 are right.")
    page.select_option("#code-hidden", "16")
    page.select_option("#code-epochs", "1")
    page.click("#code-train")
    expect(page.locator("#code-progress")).to_contain_text("Epoch 1 of 1")
    for digit in "04":
        if page.is_enabled("#code-clear"):
            page.click("#code-clear")
        draw(page, digit, "#code-canvas")
        expect(page.locator("#code-answer")).to_have_text(digit)
    page.click("#code-race")
    expect(page.locator("#code-stop-race")).to_be_visible()
    expect(page.locator("#code-standings tbody tr")).to_have_count(2)
    page.dispatch_event("#code-stop-race", "click")  # On a busy machine the race may be over.
    page.click("#code-save")
    page.click("#code-saved a >> nth=0")
    expect(page.locator("#model")).to_have_value("my-network")
    expect(page.locator("#answer")).to_have_text("4")
    assert (home() / "models" / "my-network.npz").exists()


def test_firefox_runs_the_checker_in_spanish_and_confines_it(python_server, tmp_path):
    with firefox(tmp_path) as send:

        def run(script):
            return send("ExecuteScript", script=script, args=[])

        send("Navigate", url=f"{python_server}/?key={key()}&view=code&exercise=sigmoid&lang=es")
        eventually(lambda: run("return document.querySelector('#code-source').value"))
        source = PASTED + "def sigmoid(z):\n    return 1 / (1 + np.exp(z))"
        run(
            f"""const editor = document.querySelector('#code-source');
            editor.value = {json.dumps(source)};
            editor.dispatchEvent(new Event('input'));
            document.querySelector('#code-check').click();"""
        )
        feedback = "return document.querySelector('#code-feedback .failed')?.textContent"
        text = eventually(lambda: run(feedback))
        assert "Tu curva baja" in text
        assert REFUSED in text


def test_without_python_the_editor_works_and_keeps_the_code(visit, server):
    page = visit(f"{server}/?view=code&exercise=layer")
    expect(page.locator("#code-unavailable")).to_contain_text("digitlab check mine.py")
    expect(page.locator("#code-check")).to_be_disabled()
    editor, press = page.locator("#code-source"), page.keyboard.press
    stub = editor.input_value()
    editor.click()
    press("Control+End")
    page.keyboard.type("if x:\ny\n")
    press("Backspace")
    page.keyboard.type("z")
    expect(editor).to_have_value(f"{stub}if x:\n        y\n    z")
    press("Shift+Tab")
    press("Tab")
    expect(editor).to_have_value(f"{stub}if x:\n        y\nz   ")
    expect(page.locator(".code-lines .py-keyword")).to_have_text(["def", "if"])
    press("Escape")
    press("Tab")
    expect(editor).not_to_be_focused()

    # Undo outlives a visit to another exercise.
    open_step(page, "softmax")
    page.go_back()
    editor.focus()
    press("Control+z")
    press("Control+z")
    press("Control+Shift+z")
    written = f"{stub}if x:\n        y\nz"
    expect(editor).to_have_value(written)

    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    expect(other_tab.locator("#code-source")).to_have_value(written)
    other_tab.fill("#code-source", written + "!")
    expect(editor).to_have_value(written + "!")
    switch_language(page)
    expect(page.locator("#exercise-layer h2")).to_have_text("Una capa")
    expect(editor).to_have_value(written + "!")
    open_step(page, "softmax")
    expect(editor).to_have_value(re.compile("Escribe aquí"))


def test_a_browser_that_cannot_run_python_is_told_so_and_still_has_its_file(visit, python_server):
    page = visit(f"{python_server}/healthz", **PHONE)
    page.route("**/code/runtime/*", lambda route: route.fulfill(body="not WebAssembly"))
    page.goto(f"{python_server}/?view=code&exercise=softmax")
    expect(page.locator("#code-problem")).to_contain_text("may be too old")
    expect(page.locator("#code-unavailable")).to_contain_text("digitlab exercises mine.py")

    source = file_with().replace("def softmax", "# ñ\n@helper\ndef softmax") + "\nprint(1)\n"
    open_file(page, source)
    expect(page.locator("#code-source")).to_have_value(re.compile(r"^# ñ\n@helper\ndef softmax"))
    with page.expect_download() as download:
        page.click("#code-download")
    assert download.value.path().read_text("utf-8") == source
    page.click("#toast button")
    expect(page.locator("#code-source")).to_have_value(re.compile("Write your code here"))
