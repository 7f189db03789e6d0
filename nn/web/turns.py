"""Requests take turns, so that memory stays in bounds however many arrive together."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock, Semaphore

from flask import Flask, g, request
from werkzeug.exceptions import RequestEntityTooLarge

from nn.pictures.formats import MAX_BYTES
from nn.pictures.memory import share_one_heap

MAX_BODY_BYTES = MAX_BYTES
READINGS_AT_ONCE = 3  # More would mostly wait for the interpreter lock.


class Allowance:
    """So many units, which threads borrow and give back."""

    def __init__(self, units: int) -> None:
        self.free = Semaphore(units)
        # Without a queue, two threads could each take half of the units and wait for the rest,
        # or one could take its own back for ever.
        self.queue = Lock()

    @contextmanager
    def taking(self, units: int = 1) -> Iterator[None]:
        with self.queue:
            for _ in range(units):
                self.free.acquire()
        try:
            yield
        finally:
            self.free.release(units)


BODY_MEGABYTES = Allowance(MAX_BODY_BYTES >> 20)
turn = Allowance(READINGS_AT_ONCE).taking  # to read an image: `with turn():` or `@turn()`


def install(app: Flask) -> None:
    share_one_heap()
    # Werkzeug cuts a chunked body at its limit without a word, so one byte more must get through.
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY_BYTES + 1
    app.before_request(take_in_body)
    app.teardown_request(let_go_of_body)


def take_in_body() -> None:
    """Once there is room for it, and before its turn: a slow sender holds up no small request."""
    if request.routing_exception:
        return
    is_chunked = "Transfer-Encoding" in request.headers
    size = request.content_length or (MAX_BODY_BYTES if is_chunked else 0)
    if size > MAX_BODY_BYTES:
        raise RequestEntityTooLarge
    if megabytes := size >> 20:
        g.room_for_body = ExitStack()
        g.room_for_body.enter_context(BODY_MEGABYTES.taking(megabytes))
    if len(request.get_data()) > MAX_BODY_BYTES:
        raise RequestEntityTooLarge


def let_go_of_body(_: BaseException | None) -> None:
    if "room_for_body" in g:
        g.pop("room_for_body").close()
