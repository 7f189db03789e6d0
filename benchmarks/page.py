"""The page in Chromium. Name the tables that you want, or get them all."""

import json
import os
import shutil
import sys
from collections.abc import Callable
from time import perf_counter, sleep

import numpy as np
from playwright.sync_api import CDPSession, Page, sync_playwright

from benchmarks import waits
from benchmarks.report import duration, row, table, timed
from benchmarks.servers import Client, drawings, started
from benchmarks.sizes import two_sizes
from nn import RECIPES, train
from nn.data import load
from nn.exercises import runtime
from nn.exercises.program import EXERCISES
from nn.exercises.texts import SOLUTION
from nn.lab.experiments import EXPERIMENTS
from tests.browser.helpers import draw_and_wait, strokes_on_screen

SCHOOL_WIFI = {
    "offline": False,
    "latency": 100,
    "downloadThroughput": 2_000_000 / 8,
    "uploadThroughput": 2_000_000 / 8,
}
# Draws a 1 in the first frame in which the pad works, and waits until it has been read.
DRAW_AT_ONCE = """window.answered = (async () => {
    const until = async (test) => {
        while (!test()) await new Promise(requestAnimationFrame);
        return performance.now();
    };
    sessionStorage.clear();
    const ready = await until(() => document.querySelector("#canvas.pad-canvas"));
    const canvas = document.querySelector("#canvas");
    const { x, y, width, height } = canvas.getBoundingClientRect();
    for (const [type, down] of [["down", 0.2], ["move", 0.5], ["move", 0.8], ["up", 0.8]]) {
        const at = { clientX: x + width / 2, clientY: y + down * height, pointerId: 1 };
        const options = { ...at, buttons: Number(type !== "up"), isPrimary: true, bubbles: true };
        canvas.dispatchEvent(new PointerEvent(`pointer${type}`, options));
    }
    return [ready, await until(() => document.querySelector("#answer").textContent === "1")];
})().catch(String)"""
PYTHON_IS_READY = "() => document.querySelector('[data-python=ready]') && performance.now()"
TIME_CHECKS = """addEventListener("click", ({ target, timeStamp }) => {
    if (target.id !== "code-check") return;
    window.checked = (async () => {
        do await new Promise(requestAnimationFrame);
        while (document.querySelector("#code-stop"));
        return performance.now() - timeStamp;
    })();
}, true)"""
# Each move is timed to the painting of the first reply that includes it, and to the next frame.
# The heat map is asked for with the input of the reply last painted, so it includes those moves.
STOPWATCH = """() => {
    Object.assign(window, { painted: [], framed: [], explained: [], sizes: [] });
    const since = (times, list) => () => list.push(...times.map((t) => performance.now() - t));
    const [network, heat] = [0, 1].map(() => ({ waiting: [], asked: [], answered: [] }));
    const note = (event) => event.buttons && network.waiting.push(event.timeStamp);
    addEventListener("pointerrawupdate", note, true);
    const { fetch } = window;
    window.fetch = async (address, options) => {
        const { waiting, asked, answered } = address.includes("closer") ? heat : network;
        asked.push(...waiting.splice(0));
        const response = await fetch(address, options);
        answered.push(...asked.splice(0));
        sizes.push(Number(response.headers.get("Content-Length")));
        return response;
    };
    function after(canvas, method, react) {
        const context = document.querySelector(canvas).getContext("2d");
        const usual = context[method].bind(context);
        context[method] = (...given) => (usual(...given), react());
    }
    after("#network", "clearRect", () => {
        const shown = network.answered.splice(0);
        heat.waiting.push(...shown);
        queueMicrotask(since(shown, painted));
        requestAnimationFrame(since(shown, framed));
    });
    after("#heat", "putImageData", () => queueMicrotask(since(heat.answered.splice(0), explained)));
}"""


def first_page(page: Page, url: str) -> None:
    table(
        "The first page at 2 Mbit/s and 100 ms",
        *("page", "visit", "until one can draw", "until a stroke is answered", "requests", "kB"),
    )
    for name, query in (("English", ""), ("Spanish", "?lang=es")):
        page.goto(f"{url}/{query}")  # Another browser has been there, as a teacher's has.
        draw_and_wait(page, "1")
        page.click("#clear")
        with page.context.browser.new_page(viewport=page.viewport_size) as fresh:
            fresh.add_init_script(DRAW_AT_ONCE)
            device, sizes = throttle(fresh), []
            device.on(
                "Network.loadingFinished", lambda e, to=sizes: to.append(e["encodedDataLength"])
            )
            for visit in ("first", "second"):
                fresh.goto("about:blank")
                sizes.clear()
                fresh.goto(f"{url}/{query}", wait_until="commit")
                times = [duration(ms / 1000) for ms in fresh.evaluate("window.answered")]
                sent = [size for size in sizes if size]  # What the cache answered has no size.
                row(name, visit, *times, len(sent), round(sum(sent) / 1000))


def throttle(page: Page) -> CDPSession:
    """Put the page on a school's Wi-Fi."""
    device = page.context.new_cdp_session(page)
    device.send("Network.enable")
    device.send("Network.emulateNetworkConditions", SCHOOL_WIFI)
    return device


def pointer_to_paint(page: Page, url: str, model: str, detail: str | None) -> None:
    page.goto(f"{url}/?model={model}")
    if detail:
        page.click(f"[data-detail={detail}]")
    page.wait_for_load_state("networkidle")
    page.evaluate(STOPWATCH)
    for digit in "23568902":
        for stroke in strokes_on_screen(page, digit):
            page.mouse.move(*stroke[0])
            page.mouse.down()
            for point in stroke[1:]:
                page.mouse.move(*point)  # It returns at the next frame: about 60 moves a second.
            page.mouse.up()
        page.wait_for_function("() => !document.querySelector('.details[aria-busy=true]')")
        page.keyboard.press("c")
    *delays, sizes = page.evaluate("[painted, framed, explained, sizes]")
    times = [duration(np.percentile(each, 95) / 1000) if each else "" for each in delays]
    row(f"`{model}`", detail or "none", *times, f"{max(sizes) / 1000:.0f} kB")


def code(page: Page, url: str) -> None:
    table("The Code view", "wait", "time")
    page.add_init_script(TIME_CHECKS)
    for visit in ("first", "second"):
        page.goto("about:blank")
        page.goto(f"{url}/?view=code&exercise=sigmoid")
        started = page.wait_for_function(PYTHON_IS_READY).json_value()
        row(f"from the address until Python is ready, {visit} visit", duration(started / 1000))
        throttle(page)  # The second visit is on the school's Wi-Fi.
    file = {"name": "mine.py", "mimeType": "text/x-python", "buffer": SOLUTION.read_bytes()}
    page.set_input_files("#code-file", file)
    times = {}
    for name in EXERCISES:
        page.click(f"#code-steps [data-exercise={name}]")
        page.fill("#code-source", page.input_value("#code-source") + "\n# edited")
        page.click("#code-check")
        page.wait_for_selector("#code-feedback .passed")
        times[name] = page.evaluate("checked") / 1000
        page.wait_for_selector("#code-figure > :not(.note)")
    slowest = max(times, key=times.get)
    row("a check, the median of the exercises", duration(np.median(list(times.values()))))
    row(f"the slowest check, `{slowest}`", duration(times[slowest]))


def watched_run(page: Page, url: str, name: str, epochs: int) -> None:
    data, recipe = load("mnist"), RECIPES[name].replace(epochs=epochs)
    images, labels = data.images[:-2000], data.labels[:-2000]
    alone = timed(lambda: sum(1 for _ in train(recipe.build(), images, labels, recipe)))
    page.goto(f"{url}/?view=train&recipe={name}&epochs={epochs}")
    page.wait_for_load_state("networkidle")
    start = perf_counter()
    with page.expect_response(
        lambda r: r.request.method == "POST" and r.url.endswith("runs")
    ) as reply:
        page.click("#start")
    page.wait_for_selector("#run:visible #accuracy-chart polyline[points*=',']", state="attached")
    first_point = perf_counter() - start
    page.wait_for_selector("#run-state:text('done')", timeout=600_000)
    watched = perf_counter() - start
    page.request.delete(f"{url}/lab/runs/{reply.value.json()['id']}")

    client, (image,) = Client(int(url.rpartition(":")[2])), drawings(1)
    order = {"recipe": name, "settings": {"epochs": 100}}
    run = page.request.post(f"{url}/lab/runs", data=order).json()["id"]
    page.reload()
    body, times = json.dumps({"image": image}).encode(), []
    for _ in range(120):
        times.append(timed(lambda: client.send("/predict", body)))
        sleep(max(0.05 - times[-1], 0))
    page.request.delete(f"{url}/lab/runs/{run}")
    cells = [duration(first_point), duration(alone), f"{duration(watched)}, {watched / alone:.2f}x"]
    row(f"`{name}`, {epochs} epochs", *cells, duration(np.percentile(times, 95)))


def experiment(page: Page, url: str, name: str) -> None:
    page.goto(f"{url}/?view=race")
    start = perf_counter()
    page.click(f"[value={name}]")
    ended = page.locator("#standings td:text-matches('^(done|did not learn)$')")
    ended.nth(len(EXPERIMENTS[name].runs) - 1).wait_for()
    row(EXPERIMENTS[name].title, duration(perf_counter() - start))


def pointer(page: Page, url: str) -> None:
    table(
        "From a pointer move to the repainted network",
        "model",
        "open detail",
        "p95 to the repaint",
        "p95 to the frame after it",
        "p95 to the heat map",
        "largest reply",
    )
    for model, detail in (("cnn", None), ("classic", None), ("cnn", "neuron"), ("cnn", "why")):
        pointer_to_paint(page, url, model, detail)


def training(page: Page, url: str) -> None:
    table(
        "Training in the page",
        "run",
        "first point",
        "without the page",
        "watched",
        "`/predict` p95 meanwhile",
    )
    for name, epochs in (("classic", 20), ("quick", 8)):
        watched_run(page, url, name, epochs)


def races(page: Page, url: str) -> None:
    table("Experiments", "experiment", "from the click to the end")
    for name in EXPERIMENTS:
        experiment(page, url, name)


TABLES: dict[str, Callable[[Page, str], None]] = {
    each.__name__: each
    for each in (
        first_page,
        pointer,
        code,
        two_sizes,
        waits.inside,
        waits.explore,
        waits.lesson,
        training,
        races,
    )
}


def main(names: list[str]) -> None:
    if not set(names) <= set(TABLES):
        sys.exit(f"The tables are: {' '.join(TABLES)}")
    os.environ["DIGITLAB_PYODIDE"] = str(runtime.folder())  # The server has an empty user folder.
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-headless-shell")
        )
        for name in names:
            size = {"width": 1280, "height": 900}
            with started() as server, browser.new_page(viewport=size) as page:
                TABLES[name](page, f"http://127.0.0.1:{server.port}")


if __name__ == "__main__":
    main(sys.argv[1:] or list(TABLES))
