"""How long the inside view, Explore and the lesson keep a visitor waiting: tables of page.py.

A cell is the time from a click to the frame in which nothing is busy any more and, in brackets,
the longest request in that time. Each table has a fresh server. So the first cell to need the test
set, the pixels' map or the twins includes making them, and the later ones find them kept.
"""

from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import Page

from benchmarks.report import duration, row, table
from nn import Conv, Dense, MaxPool, Network, ReLU, save
from nn.data import load
from nn.lesson.text import chapters
from tests.browser.helpers import BUSY, draw, upload
from tests.drawings import encode, photo, png

LARGE_SIDE = 84
STOPWATCH = """(busy) => {
    performance.clearResourceTimings();
    window.waited = new Promise((done) => {
        const watch = ({ timeStamp }) => {
            const look = () => {
                if (document.querySelector(busy)) return requestAnimationFrame(look);
                const asked = performance.getEntriesByType("resource");
                done([performance.now() - timeStamp, Math.max(0, ...asked.map((e) => e.duration))]);
            };
            requestAnimationFrame(look);
        };
        for (const type of ["click", "change"]) addEventListener(type, watch, { once: true });
    });
}"""
MAP_IS_SHOWN = "() => document.querySelector('#map-key li') && performance.now()"


def wait_after(page: Page, act: Callable[[], object]) -> str:
    page.wait_for_selector(BUSY, state="detached", strict=False)
    page.evaluate(STOPWATCH, BUSY)
    act()
    whole, request = page.evaluate("waited")
    return duration(whole / 1000) + (f" ({duration(request / 1000)})" if request else "")


def wait_after_click(page: Page, selector: str) -> str:
    return wait_after(page, partial(page.click, selector))


def send(page: Page, address: str, content: bytes) -> None:
    file = {"name": "large.npz", "mimeType": "application/zip", "buffer": content}
    reply = page.request.post(address, multipart={"file": file})
    assert reply.ok, reply.text()


def add_large_model(page: Page, url: str) -> None:
    """Untrained, with 3 million weights, 35 million multiplications and images of its own size."""
    layers = [Conv(32, 5), ReLU(), MaxPool(), Conv(64, 3), ReLU(), MaxPool(), Dense(128), Dense(10)]
    page.goto(f"{url}/?view=models")
    with TemporaryDirectory() as folder:
        save(Network(layers, size=(LARGE_SIDE, LARGE_SIDE)), path := Path(folder, "large.npz"))
        send(page, f"{url}/lab/models/upload", path.read_bytes())


def inside(page: Page, url: str) -> None:
    add_large_model(page, url)
    digits = np.random.default_rng(1).integers(10, size=(8, 25))
    sheet = png("\n".join("".join(map(str, line)) for line in digits), scale=0.5, pen=4)
    inputs = {
        "a digit": ("cnn", png("6")),
        "a digit, large model": ("large", png("6")),
        "a page of 200 digits": ("cnn", sheet),
        "a 12-megapixel photo": ("cnn", encode(photo(size=(4000, 3000)), "JPEG", quality=90)),
    }
    details = ("neuron", "softmax", "why", "preparation")
    table("The inside view: the wait (its longest request)", "input", "upload", *details)
    for name, (model, file) in inputs.items():
        page.goto(f"{url}/?model={model}", wait_until="networkidle")
        opened = wait_after(page, partial(upload, page, file))
        row(name, opened, *(wait_after_click(page, f"[data-detail={each}]") for each in details))


def explore(page: Page, url: str) -> None:
    add_large_model(page, url)
    data, file, zoom = load("starter", part="test"), BytesIO(), LARGE_SIDE // 28
    np.savez_compressed(file, x=data.images.repeat(zoom, 1).repeat(zoom, 2), y=data.labels)
    send(page, f"{url}/lab/explore/images?model=large", file.getvalue())
    clicks = {
        "map, another layer": "#map-layer",
        "robustness": "#parts [value=robustness]",
        "robustness, another change": "#changes [value=pen]",
        "pruning": "#parts [value=pruning]",
        "pruning, another share": "#removed",
        "fool it": "#parts [value=fool]",
        "mistakes": "#parts [value=mistakes]",
    }
    columns = {}
    for model in ("cnn", "classic", "large"):
        page.goto(f"{url}/?view=explore&model={model}&removed=10")
        opened = duration(page.wait_for_function(MAP_IS_SHOWN).json_value() / 1000)
        draw(page, "6", "#explore-canvas")
        waits = [wait_after_click(page, each) for each in clicks.values()]
        columns[f"`{model}`"] = [opened, *waits]
    table("Explore, on first use: the wait (its longest request)", "part", *columns)
    for cells in zip(["from the address to the map", *clicks], *columns.values(), strict=True):
        row(*cells)


def lesson(page: Page, url: str) -> None:
    names = [chapter.name for chapter in chapters("en")][1:]  # The first asks for nothing.
    page.goto(f"{url}/?view=learn")
    draw(page, "6", "#digit-canvas")
    first, again = (
        [wait_after_click(page, f".contents [data-chapter={name}]") for name in names]
        for _ in range(2)
    )
    table("The lesson: the wait (its longest request)", "chapter", "first use", "again")
    for cells in zip(names, first, again, strict=True):
        row(*cells)
