"""What the requests of one app share: caches, and limits on how much is done at once.

The limits keep memory in bounds, however many requests arrive together.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from secrets import token_urlsafe
from threading import Lock
from typing import TypeVar

from cachetools import TTLCache
from flask import Flask, current_app, g, request
from werkzeug.exceptions import RequestEntityTooLarge

from nn.pictures.formats import MAX_BYTES, Page
from nn.speed.concurrency import Cache, Limiter
from nn.text.errors import NotFound

Result = TypeVar("Result")

MEGABYTE = 2**20
MAX_BODY_BYTES = MAX_BYTES
MAX_CACHE_BYTES = 256 * MEGABYTE
DOCUMENT_SECONDS = 600
CPU_SLOTS = 3  # More threads would mostly wait for the interpreter lock.


class Documents:
    """Files of several pages that visitors are stepping through, each under a secret key."""

    def __init__(self) -> None:
        self.files: TTLCache[str, list[Page]] = TTLCache(
            2 * MAX_BYTES, DOCUMENT_SECONDS, getsizeof=lambda pages: len(pages[0].data)
        )
        self.lock = Lock()

    def add(self, pages: list[Page]) -> str:
        """Hold a file's pages in memory, and return their key."""
        key = token_urlsafe()
        with self.lock:
            self.files[key] = pages
        return key

    def get(self, key: str) -> list[Page]:
        """Return a file's pages, unless they have expired or made room for others."""
        with self.lock:
            if pages := self.files.get(key):
                return pages
        raise NotFound("The server no longer holds that document. Send the file again.")


class Resources:
    """The caches and the limiters of one app."""

    def __init__(self) -> None:
        self.cache = Cache(MAX_CACHE_BYTES)
        self.documents = Documents()
        self.body_megabytes = Limiter(MAX_BODY_BYTES // MEGABYTE)
        self.cpu_slots = Limiter(CPU_SLOTS)
        # Explore's work has limiters of its own, so that a drawing never waits behind it.
        self.experiments = Limiter(1)  # for steps of a fraction of a second
        self.uploads = Limiter(2)  # for files of test images, which may take a few seconds


def install(app: Flask) -> None:
    """Give the app its resources, and make each request wait for the memory for its body."""
    app.extensions["resources"] = Resources()
    # Werkzeug silently cuts a chunked body off at its limit, so one byte more must get through.
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY_BYTES + 1
    app.before_request(read_body)
    app.teardown_request(release_body)


def resources() -> Resources:
    """Return the resources of the app that is handling this request."""
    return current_app.extensions["resources"]


def cached(function: Callable[..., Result], *arguments: Hashable) -> Result:
    """Return `function(*arguments)` from the app's cache, computing it only if it is not there.

    The function must not take a `cpu_slot`, because those who wait for it may hold them all.
    """
    return resources().cache.get((function, *arguments), lambda: function(*arguments))


@contextmanager
def cpu_slot() -> Iterator[None]:
    """Wait for one of the few slots for heavy work: `with cpu_slot():` or `@cpu_slot()`."""
    with resources().cpu_slots.hold():
        yield


def read_body() -> None:
    """Read the request's body as soon as there is memory for it.

    This comes before the request takes a CPU slot, so that a slow sender holds none.
    """
    if request.routing_exception:
        return
    is_chunked = "Transfer-Encoding" in request.headers
    size = request.content_length or (MAX_BODY_BYTES if is_chunked else 0)
    if size > MAX_BODY_BYTES:
        raise RequestEntityTooLarge
    g.body_memory = ExitStack()
    g.body_memory.enter_context(resources().body_megabytes.hold(size // MEGABYTE))
    if len(request.get_data()) > MAX_BODY_BYTES:
        raise RequestEntityTooLarge


def release_body(_: BaseException | None) -> None:
    """Give back the memory that `read_body` reserved."""
    if "body_memory" in g:
        g.pop("body_memory").close()
