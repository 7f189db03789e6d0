"""The page's features at their usual size and at ten times that: a table of page.py."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import requests
from playwright.sync_api import Page

from benchmarks.report import duration, row, table, timed
from benchmarks.servers import OURS, drawings, started
from nn.exercises.program import EXERCISES
from nn.exercises.texts import SOLUTION
from tests.browser.helpers import upload, wait_for_answer, wait_for_paint
from tests.drawings import encode
from tests.sheets import ROW_HEIGHT, a4_sheet, pdf, sheet, stock_list

Waits = Iterator[tuple[str, float]]  # what is waited for, and the seconds
# The browser's own work for a key, up to the layout. The wait for the next frame is left out.
TIME_A_KEY = """() => {
    const start = performance.now();
    document.execCommand("insertText", false, "1");
    document.body.getBoundingClientRect();
    return (performance.now() - start) / 1000;
}"""


def until(page: Page, act: Callable[[], object], selector: str) -> float:
    """Return the seconds from an action until something that matches has been painted."""
    is_there = "(selector) => document.querySelector(selector)"
    return timed(
        lambda: (act(), page.wait_for_function(is_there, arg=selector), wait_for_paint(page))
    )


def key_press(page: Page, field: str) -> float:
    page.focus(field)
    return median(page.evaluate(TIME_A_KEY) for _ in range(7))


def tables(page: Page, url: str, times: int) -> Waits:
    shape = (12, 5) if times == 1 else (40, 15)
    rows = np.random.default_rng(0).integers(100, size=shape).astype(str).tolist()
    file = encode(
        sheet(rows, [150] * shape[1], (150 * shape[1] + 200, ROW_HEIGHT * shape[0] + 300))
    )
    yield "a table of 60 cells: open it", until(page, partial(upload, page, file), "#grids input")
    yield "type in a cell", key_press(page, "#grids input >> nth=7")


def pdfs(page: Page, url: str, times: int) -> Waits:
    file = pdf(*[a4_sheet(stock_list())] * 2 * times)
    yield "a PDF of 2 sheets: open it", until(page, partial(upload, page, file), "#grids input")
    yield "turn the page", timed(lambda: (page.click("#next-page"), wait_for_answer(page)))

    def download() -> None:
        with page.expect_download():
            page.click("#download-table")

    yield "download the CSV of all pages", timed(download)


def code(page: Page, url: str, times: int) -> Waits:
    page.goto(f"{url}/?view=code&exercise=network")
    page.wait_for_selector("[data-python=ready]")
    file = {"name": "mine.py", "mimeType": "text/plain", "buffer": SOLUTION.read_bytes() * times}
    page.set_input_files("#code-file", file)
    page.wait_for_selector("#toast button")
    check = partial(page.click, "#code-check")
    yield "the solution's file in Code: check all", until(page, check, "#code-feedback .passed")
    page.press("#code-source", "Control+End")
    yield "type in it", key_press(page, "#code-source")


def drawing_set(page: Page, url: str, times: int) -> Waits:
    names, own = list("abcde"), f"{url}/lab/sets/own"
    page.request.post(f"{own}/classes", data={"classes": [{"name": name} for name in names]})
    for index, image in enumerate(drawings(50 * times)):
        page.request.post(f"{own}/drawings", data={"image": image, "label": names[index % 5]})
    visit = partial(page.goto, f"{url}/?view=teach&part=own")
    yield "a set of 50 drawings: open it", until(page, visit, ".drawn")
    yield "choose one", until(page, partial(page.click, ".drawn"), ".selection select")


def classroom(page: Page, url: str, times: int) -> Waits:
    for _ in range(12 * times):
        with requests.Session() as student:
            student.get(url, params={"join": page.request.get(f"{url}/lab/class").json()["code"]})
            solved = {"chapters": [], "exercises": dict.fromkeys(EXERCISES, True)}
            student.post(f"{url}/lab/class/me/progress", json=solved).raise_for_status()
    visit = partial(page.goto, f"{url}/?view=class&part=progress")
    yield "a class of 12: open its progress", until(page, visit, "#progress tbody tr")


def two_sizes(page: Page, _: str) -> None:
    table("The page at two sizes", "wait, at the usual size", "usual", "ten times")
    for feature in (tables, pdfs, code, drawing_set, classroom):
        results = []
        for times in (1, 10):
            with (
                started((*OURS, "--class", "--host", "127.0.0.1")) as server,
                page.context.browser.new_page(viewport=page.viewport_size) as fresh,
            ):
                url = f"http://127.0.0.1:{server.port}"
                key = Path(server.process.environ()["DIGITLAB_HOME"], "key").read_text()
                fresh.set_default_timeout(300_000)
                fresh.goto(f"{url}/?key={key}")
                results.append(dict(feature(fresh, url, times)))
        for name in results[0]:
            row(name, *(duration(result[name]) for result in results))
