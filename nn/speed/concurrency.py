"""Two tools for threads that share a machine: a limit on work at once, and a cache of results."""

import gc
import sys
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from threading import Condition, Lock, Semaphore
from types import FunctionType, ModuleType
from typing import TypeVar

import cachetools
import numpy as np

Result = TypeVar("Result")

ENTRY_BYTES = 500  # A cached value costs about this much more for its key and the bookkeeping.


class Limiter:
    """Lets threads borrow from a fixed capacity, and makes them wait when it is used up.

    The unit is the caller's: `Limiter(3)` may stand for three jobs, and `Limiter(64)` for 64 MB.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._free = Semaphore(capacity)
        # Without this queue, two threads could each take half of the capacity and wait for ever.
        self._queue = Lock()

    @contextmanager
    def hold(self, amount: int = 1) -> Iterator[None]:
        """Wait until `amount` is free, and hold it for the `with` block.

        An amount of 0 never waits, and one above the capacity waits to run alone.
        """
        if (amount := min(amount, self.capacity)) == 0:
            yield
            return
        with self._queue:
            for _ in range(amount):
                self._free.acquire()
        try:
            yield
        finally:
            self._free.release(amount)


class Cache:
    """Keeps the most recently used results, up to a total size in bytes."""

    def __init__(self, max_bytes: int) -> None:
        self._lookup = cachetools.cached(
            cachetools.LRUCache(max_bytes, getsizeof=size_in_bytes),
            key=lambda key, compute: key,
            condition=Condition(),
        )(lambda key, compute: compute())

    def get(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Return the result that is kept under `key`, or else compute it and keep it.

        Threads that ask for the same key wait for one computation. They all get the same object,
        so none of them may change it. An exception is not kept.
        """
        return self._lookup(key, compute)


def size_in_bytes(value: object) -> int:
    """Return the memory that a value takes, with every object that it refers to."""
    sizes: dict[int, int] = {}
    pending = [value]
    while pending:
        item = pending.pop()
        if id(item) not in sizes and not isinstance(item, type | ModuleType | FunctionType):
            sizes[id(item)] = sys.getsizeof(item)
            # A view of an array owns no numbers, but keeps the whole of its base alive.
            pending += [item.base] if isinstance(item, np.ndarray) else gc.get_referents(item)
    return ENTRY_BYTES + sum(sizes.values())
