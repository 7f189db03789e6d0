"""Reading small, large and awkward files, through Python, HTTP and the command line."""

import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from benchmarks.report import duration, row, table, timed
from benchmarks.servers import Client, started
from nn import DigitlabError
from nn.pictures.formats import pages
from nn.reading import read, read_many
from tests.drawings import data_url, encode, on_white, photo, png, write
from tests.sheets import a4_sheet, pdf, sheet, stock_list


def inputs() -> dict[str, bytes]:
    rng = np.random.default_rng(0)

    def page(lines: int) -> bytes:
        text = "\n".join("".join(map(str, line)) for line in rng.integers(10, size=(lines, 25)))
        return png(text, scale=0.5, pen=4)

    def grey(values: np.ndarray) -> bytes:
        return encode(Image.fromarray(values.astype(np.uint8)), compress_level=1)

    twelve = photo(size=(4000, 3000))
    return {
        "one drawn digit": png("5"),
        "a number of four digits": png("2027"),
        "two digits that touch": png(write("38", gap=4)),
        "a page of 125 digits": page(5),
        "a page of 500 digits": page(20),
        "12-megapixel photo": encode(twelve, "JPEG", quality=90),
        "12-megapixel photo, squared paper": encode(
            photo(rules=(0.25, -0.03, True)).resize((4000, 3000)), "JPEG", quality=90
        ),
        "50-megapixel photo": encode(twelve.resize((8160, 6120)), "JPEG", quality=90),
        "50-megapixel PNG": encode(on_white("5").resize((6120, 8160)).convert("RGBA")),
        "noise, 1 megapixel": grey(rng.integers(256, size=(1000, 1000))),
        "noise, 4 megapixels": grey(rng.integers(256, size=(2000, 2000))),
        "black and white noise, 1 megapixel": grey(255 * (rng.random((1000, 1000)) < 0.3)),
        "fine checkerboard, 4 megapixels": grey(np.indices((2000, 2000)).sum(axis=0) % 2 * 255),
        "1 by 20,000 pixels of noise": grey(rng.integers(256, size=(20_000, 1))),
        "past the limit: 400 megapixels": encode(Image.new("1", (20_000, 20_000))),
        "past the limit: a body of 70 MB": bytes(70 * 2**20),
        "past the limit: 30 million numbers": b'{"pixels":[' + b"0," * 30_000_000 + b"0]}",
    }


def in_python(data: bytes) -> None:
    with suppress(DigitlabError):
        read(data)


def images() -> None:
    table("Reading", "input", "Python", "HTTP", "command line", "status")
    with started() as server, TemporaryDirectory() as folder:
        client, path = Client(server.port), Path(folder) / "image"
        for name, data in inputs().items():
            path.write_bytes(data)
            command = [sys.executable, "-m", "nn", "predict", path]
            status, repeats = client.send("/predict", data)[0], 3 if len(data) > 20_000 else 9
            ways = [
                timed(partial(in_python, data), repeats),
                timed(partial(client.send, "/predict", data), repeats),
                timed(partial(subprocess.run, command, capture_output=True), repeats),
            ]
            row(name, *map(duration, ways), status)
        # A cap on the address space would not do, as the stacks of the server's threads fill it.
        report = Path(f"/proc/{server.process.pid}/status").read_text()
        peak = int(report.partition("VmHWM:")[2].split()[0]) // 1024
        row("the server's peak memory", "", f"{peak} MB", "", "")


def documents() -> None:
    """A PDF's pages go to the server one by one, as the page sends them."""
    page = a4_sheet(stock_list())
    numbers = np.random.default_rng(0).integers(1000, size=(40, 15)).astype(str).tolist()
    large = sheet(numbers, [150] * 15, (2480, 3508))
    cases = {
        "a table of 60 cells": [page],
        "the same, upside down": [page.rotate(180)],
        "a table of 600 cells": [large],
        "the same, sideways": [large.rotate(90, expand=True)],
        "a PDF of 3 sheets": [page] * 3,
        "a PDF of 30 sheets": [page] * 30,
    }
    table("Tables", "input", "Python", "HTTP", "command line, --table")
    with started() as server, TemporaryDirectory() as folder:
        client, path = Client(server.port), Path(folder) / "document"
        for name, sheets in cases.items():
            data = pdf(*sheets) if "PDF" in name else encode(sheets[0])
            path.write_bytes(data)
            command = [sys.executable, "-m", "nn", "predict", path, "--table"]
            ways = [
                timed(lambda data=data: read_many(pages(data))),
                timed(partial(send_pages, client, data, len(sheets))),
                timed(partial(subprocess.run, command, capture_output=True, check=True)),
            ]
            row(name, *map(duration, ways))
        for count in (1, 10):
            seconds = timed(partial(client.ask, "/spreadsheet", numbers * count), 9)
            row(f"/spreadsheet, {600 * count:,} cells", "", duration(seconds), "")


def send_pages(client: Client, data: bytes, count: int) -> None:
    body = {"image": data_url(data)}
    for number in range(1, count + 1):
        one = client.ask(f"/inspect/picture?page={number}", body) if count > 1 else body
        assert client.ask("/predict", {"image": one["image"]})["tables"]


if __name__ == "__main__":
    documents()
    images()
