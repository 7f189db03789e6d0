"""Reading images for `/predict`, in worker processes when several requests arrive together.

Reading one image is many short numpy calls, so threads would mostly wait for the interpreter lock.
"""

from concurrent.futures import Future
from contextlib import suppress
from math import prod
from threading import Lock
from typing import Any

import numpy as np
from flask import current_app

from nn.model.network import Network
from nn.pictures import formats
from nn.pictures.decode import Source, decode
from nn.pictures.pdf import is_pdf
from nn.reading.reader import read_picture
from nn.speed.workers import WorkerPool, WorkerStopped, result_of
from nn.store.registry import DEFAULT, SHIPPED_NAMES, open_shipped
from nn.web.resources import cpu_slot

Reply = dict[str, Any]

WORKERS = 2  # With more, the server's own share of each request would be the limit.
# A larger image is read in the server, where memory is rationed.
MAX_WORKER_BYTES = MAX_WORKER_PIXELS = 500_000


class Readers:
    """Reads images in the server itself, and in `count` workers once requests overlap."""

    def __init__(self, count: int = 0) -> None:
        self.pool = WorkerPool(count)
        self.warm_up: Future[Reply | None] | None = None
        self.requests = 0  # how many are under way
        self.lock = Lock()

    def reply(self, source: Source, name: str, network: Network) -> Reply:
        """Return what `POST /predict` answers for an image."""
        with self.lock:
            self.requests += 1
            use_worker = self.requests > 1 and suits_worker(source, name) and self.warmed_up()
        try:
            if use_worker:
                with suppress(WorkerStopped):  # The server then reads the image itself.
                    if reply := result_of(self.pool.submit(read_if_small, source, name)):
                        return reply
            with cpu_slot():
                return read_image(source, name, network)
        finally:
            with self.lock:
                self.requests -= 1

    def warmed_up(self) -> bool:
        """Start the workers if need be, and return whether they are ready. No request waits."""
        if self.pool.size and not self.warm_up:
            self.warm_up = self.pool.submit(read_if_small, np.eye(28), DEFAULT)
        return bool(self.warm_up and self.warm_up.done())

    def close(self) -> None:
        """End the workers."""
        self.pool.stop()


def suits_worker(source: Source, name: str) -> bool:
    """Return whether a worker has this model, and the file is small enough to send to it."""
    is_large = isinstance(source, bytes) and (len(source) > MAX_WORKER_BYTES or is_pdf(source))
    return name in SHIPPED_NAMES and not is_large


def read_image(source: Source, name: str, network: Network) -> Reply:
    """Read an image with a network, and return the API's reply."""
    return read_picture(decode(source), network).as_dict(name)


def read_if_small(source: Source, name: str) -> Reply | None:
    """Read an image with a shipped model, or return None if it has too many pixels."""
    if isinstance(source, bytes):
        source = formats.open_image(source)  # This reads only the file's header.
        if prod(source.size) > MAX_WORKER_PIXELS:
            return None
    return read_image(source, name, open_shipped(name))


def readers() -> Readers:
    """Return the current app's readers."""
    return current_app.extensions["readers"]
