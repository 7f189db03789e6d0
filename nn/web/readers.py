"""Drawings that arrive together are read in processes of their own.

Reading one is many short numpy calls, so threads would mostly wait for the interpreter lock.
"""

from contextlib import suppress
from math import prod
from queue import SimpleQueue
from threading import Thread
from typing import Any

import numpy as np
from flask import current_app

from nn.model.network import Network
from nn.pictures import formats
from nn.pictures.decode import Source, decode
from nn.reading.reader import read_picture
from nn.speed.workers import Worker, WorkerDied
from nn.store.registry import DEFAULT, SHIPPED_NAMES, open_shipped
from nn.web.turns import turn

Reply = dict[str, Any]

WORKERS = 2  # With more, the server's own share of each request would be the limit.
PLACES = 2  # at each worker, so that its next image is always waiting
# A larger image is read in the server, where memory is rationed.
MAX_BYTES = MAX_PIXELS = 500_000


class Readers:
    """The server itself, and `count` workers, which start when requests first overlap."""

    def __init__(self, count: int = 0) -> None:
        self.unstarted = [Worker() for _ in range(count)]
        self.started: list[Worker] = []
        self.places: SimpleQueue[Worker] = SimpleQueue()
        self.under_way: list[None] = []  # A count that is safe between threads.

    def reply(self, source: Source, name: str, network: Network) -> Reply:
        """What `POST /predict` answers."""
        self.under_way.append(None)
        try:
            may_leave = len(self.under_way) > 1 and name in SHIPPED_NAMES
            if may_leave and (reply := self.from_a_worker(source, name)):
                return reply
            with turn():
                return reply_for(source, name, network)
        finally:
            self.under_way.pop()

    def from_a_worker(self, source: Source, name: str) -> Reply | None:
        if isinstance(source, bytes) and len(source) > MAX_BYTES:
            return None
        with suppress(IndexError):
            Thread(target=self.start, args=[self.unstarted.pop()], daemon=True).start()
        if not self.started:  # No request waits for that.
            return None
        worker = self.places.get()
        try:
            return worker.call(reply_if_small, source, name)
        except WorkerDied:
            return None
        finally:
            self.places.put(worker)

    def start(self, worker: Worker) -> None:
        with suppress(WorkerDied, OSError):
            worker.call(reply_if_small, np.eye(28), DEFAULT)
            for _ in range(PLACES):
                self.places.put(worker)
            self.started.append(worker)


def reply_for(source: Source, name: str, network: Network) -> Reply:
    return read_picture(decode(source), network).as_dict(name)


def reply_if_small(source: Source, name: str) -> Reply | None:
    if isinstance(source, bytes):
        source = formats.open_image(source)  # So far, only its header is read.
        if prod(source.size) > MAX_PIXELS:
            return None
    return reply_for(source, name, open_shipped(name))


def readers() -> Readers:
    return current_app.extensions["readers"]
