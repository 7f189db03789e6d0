"""Reading the images of `/predict` and `/predict/batch`, in batches and on several cores.

Reading one image is many short numpy calls, so threads would mostly wait for the interpreter lock.
Small images therefore go to worker processes, and those that wait for a worker go together.
"""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from math import prod
from threading import Lock
from typing import NamedTuple

import numpy as np
from flask import current_app

from nn.model.digits import SIDE
from nn.model.network import Network
from nn.pictures import formats
from nn.pictures.decode import Source
from nn.pictures.pdf import is_pdf
from nn.reading.reader import read_batch, result_or_error
from nn.reading.result import Reply, as_reply
from nn.speed.workers import WorkerPool, WorkerStopped, result_of
from nn.store.registry import DEFAULT, SHIPPED_NAMES, open_shipped
from nn.text.errors import DigitlabError
from nn.web.resources import cpu_slot

WORKERS = 2  # With more, the server's own share of each request would be the limit.
BATCH_SIZE = 32
# A larger image is read alone, and in the server, where memory is rationed. A batch has no more
# bytes either, so that other requests do not wait long for it.
MAX_SMALL_BYTES = MAX_SMALL_PIXELS = 500_000


class Job(NamedTuple):
    """One request's images, waiting for a worker."""

    sources: Sequence[Source]
    name: str
    replies: Future[list[Reply | None]]


class Readers:
    """Reads images in the server itself, and in `count` workers once requests overlap."""

    def __init__(self, count: int = 0) -> None:
        self.pool = WorkerPool(count)
        self.senders = ThreadPoolExecutor(max(count, 1))  # Each keeps one worker busy.
        self.waiting: list[Job] = []
        self.warm_up: Future[list[Reply | None]] | None = None
        self.requests = 0  # how many are under way
        self.lock = Lock()

    def replies(self, sources: Sequence[Source], name: str, network: Network) -> list[Reply]:
        """Return what `POST /predict` answers for each of a few images."""
        with self.lock:
            self.requests += 1
            is_busy = self.requests > 1 or len(sources) > 1
            use_worker = is_busy and name in SHIPPED_NAMES and self.warmed_up()
        try:
            small = self.ask_worker(sources, name) if use_worker and fits_batch(sources) else None
            if small is None:
                with cpu_slot():
                    small = read_small(sources, name, network)
            return [
                reply or read_large(source, name, network)
                for source, reply in zip(sources, small, strict=True)
            ]
        finally:
            with self.lock:
                self.requests -= 1

    def ask_worker(self, sources: Sequence[Source], name: str) -> list[Reply | None] | None:
        """Return a worker's `read_small`, or None if the worker has stopped."""
        job = Job(sources, name, Future())
        with self.lock:
            self.waiting.append(job)
        self.senders.submit(self.send_waiting)
        with suppress(WorkerStopped):
            return job.replies.result()
        return None

    def send_waiting(self) -> None:
        """Send a worker as many of the waiting jobs as fit one batch, and hand out the replies."""
        jobs: list[Job] = []
        sources: list[Source] = []
        with self.lock:
            for job in self.waiting:
                if job.name != self.waiting[0].name or not fits_batch([*sources, *job.sources]):
                    break
                jobs.append(job)
                sources += job.sources
            del self.waiting[: len(jobs)]
        if not jobs:  # An earlier batch has taken them along.
            return
        try:
            replies = iter(result_of(self.pool.submit(read_small, sources, jobs[0].name)))
        except Exception as error:
            for job in jobs:
                job.replies.set_exception(error)
        else:
            for job in jobs:
                job.replies.set_result([next(replies) for _ in job.sources])

    def warmed_up(self) -> bool:
        """Start the workers if need be, and return whether they are ready. No request waits."""
        if self.pool.size and not self.warm_up:
            self.warm_up = self.pool.submit(read_small, [np.eye(SIDE)], DEFAULT)
        return bool(self.warm_up and self.warm_up.done())

    def close(self) -> None:
        """End the workers."""
        self.pool.stop()


def fits_batch(sources: Sequence[object]) -> bool:
    """Return whether these images are few and small enough to be read together."""
    size = sum(len(source) for source in sources if isinstance(source, bytes))
    return len(sources) <= BATCH_SIZE and size <= MAX_SMALL_BYTES


def read_small(
    sources: Sequence[Source], name: str, network: Network | None = None
) -> list[Reply | None]:
    """Read the small images together, and give None for each of the others.

    A worker is sent no network, and opens the shipped one of that name.
    """
    images = list(map(open_if_small, sources))
    small = [image for image in images if not isinstance(image, DigitlabError | None)]
    replies = (as_reply(each, name) for each in read_batch(small, network or open_shipped(name)))
    return [each if isinstance(each, DigitlabError | None) else next(replies) for each in images]


def open_if_small(source: Source) -> Source | DigitlabError | None:
    """Read a file's header, and return its image or its fault. If it is large, return None."""
    if not isinstance(source, bytes):
        return source
    if not fits_batch([source]) or is_pdf(source):
        return None
    image = result_or_error(formats.open_image, source)
    return (
        image if isinstance(image, DigitlabError) or prod(image.size) <= MAX_SMALL_PIXELS else None
    )


def read_large(source: Source, name: str, network: Network) -> Reply:
    """Read one image, of any size, in the server."""
    with cpu_slot():
        return as_reply(read_batch([source], network)[0], name)


def readers() -> Readers:
    """Return the current app's readers."""
    return current_app.extensions["readers"]
