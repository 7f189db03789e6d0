"""Slow down the guessing of a class's code, which is short enough to type."""

from collections import Counter
from collections.abc import Callable
from threading import Lock
from time import monotonic

from flask import current_app, request
from werkzeug.exceptions import TooManyRequests

from nn.text.messages import say

WINDOW_SECONDS = 60
MAX_WRONG_PER_ADDRESS = 20  # A whole school may share one address, and make a few typing errors.
MAX_WRONG_IN_ALL = 100  # A guesser may have many addresses, or make them up.


class GuessLimiter:
    """Counts the wrong codes of each minute."""

    def __init__(self) -> None:
        self.wrong: Counter[str] = Counter()  # by address
        self.window_end = 0.0
        self.lock = Lock()

    def check(self, is_right: Callable[[], bool]) -> bool:
        """Return whether a guess is right, or raise TooManyRequests without looking at it."""
        address = sender_address()
        with self.lock:
            if monotonic() > self.window_end:
                self.wrong, self.window_end = Counter(), monotonic() + WINDOW_SECONDS
            if (
                self.wrong[address] >= MAX_WRONG_PER_ADDRESS
                or self.wrong.total() >= MAX_WRONG_IN_ALL
            ):
                raise TooManyRequests(
                    say("Too many wrong codes have been tried. Wait a minute, and try again.")
                )
            if not (right := is_right()):
                self.wrong[address] += 1
            return right


def sender_address() -> str:
    """Return the request's address. A proxy adds the one that it saw to the end of a header."""
    forwarded = current_app.config["PUBLIC_URL"] and request.headers.get("X-Forwarded-For")
    return (forwarded or request.remote_addr or "").rpartition(",")[2].strip()
