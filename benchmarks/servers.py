"""Starting a server on loopback, and drawings to send to it."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from tempfile import TemporaryDirectory
from time import perf_counter, sleep
from typing import Any, NamedTuple

import numpy as np
import psutil
from PIL import Image

from benchmarks.report import PEER_ENVIRONMENT
from nn.data.strokes import draw_strokes
from nn.synthesis.hand import restyle
from nn.synthesis.sketches import digit
from tests.drawings import data_url, encode
from tests.server import free_port

OURS = ("nn", "serve", "--port", "{port}")
USUAL = ("benchmarks.usual_stack", "{port}")
GUNICORN = ("gunicorn", "--workers", "2", "--bind", "127.0.0.1:{port}")
OURS_IN_WORKERS = (*GUNICORN, "app:app")
USUAL_IN_WORKERS = (*GUNICORN, "benchmarks.usual_stack:app")


def drawings(count: int) -> list[str]:
    """Digits as a 280x280 canvas would post them."""
    rng, images = np.random.default_rng(7), []
    for index in range(count):
        ink = draw_strokes(
            restyle(digit(index % 10, rng), rng),
            rng.uniform(0.04, 0.12),
            int(rng.integers(100, 210)),
        )
        canvas = Image.new("RGBA", (280, 280))
        canvas.paste("black", (20, 20), Image.fromarray(ink.ink))
        images.append(data_url(encode(canvas)))
    return images


class Client:
    """One connection that is kept open."""

    def __init__(self, port: int) -> None:
        self.connection = HTTPConnection("127.0.0.1", port, timeout=120)

    def send(self, path: str, body: bytes | None = None) -> tuple[int, bytes]:
        headers = {"Content-Type": "application/json"} if body and body[:1] == b"{" else {}
        self.connection.request("GET" if body is None else "POST", path, body, headers)
        response = self.connection.getresponse()
        return response.status, response.read()

    def ask(self, path: str, body: object = None) -> Any:
        status, reply = self.send(path, None if body is None else json.dumps(body).encode())
        assert status == 200, reply
        return json.loads(reply)


class Server(NamedTuple):
    port: int
    process: psutil.Process
    first_answer: float  # seconds from the command

    @property
    def megabytes(self) -> float:
        family = [self.process, *self.process.children()]
        return sum(member.memory_info().rss for member in family) / 2**20


@contextmanager
def started(command: tuple[str, ...] = OURS) -> Iterator[Server]:
    port, (image,) = free_port(), drawings(1)
    words = [sys.executable, "-m", *(word.format(port=port) for word in command)]
    with TemporaryDirectory() as home:
        extra = (
            PEER_ENVIRONMENT if command in (USUAL, USUAL_IN_WORKERS) else {"DIGITLAB_HOME": home}
        )
        start, quiet = perf_counter(), subprocess.DEVNULL
        process = psutil.Popen(words, env=os.environ | extra, stdout=quiet, stderr=quiet)
        try:
            while True:
                try:
                    Client(port).ask("/predict", {"image": image})
                    break
                except ConnectionError:
                    assert process.poll() is None, f"{words} ended"
                    sleep(0.005)
            yield Server(port, process, perf_counter() - start)
        finally:
            process.terminate()
            process.wait()
