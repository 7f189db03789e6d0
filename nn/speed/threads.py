"""Thread pools, and the settings of BLAS and of malloc that make them fast.

numpy releases Python's interpreter lock while it computes, so threads suit work on large arrays.
BLAS, the library behind `@`, has threads of its own. On matrices as small as a digit's they gain
little, and they are several times slower as soon as another program takes a core. So digitlab
keeps BLAS to one thread while it uses its own.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import islice
from math import ceil, prod
from threading import RLock
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

Array = NDArray[Any]
Item = TypeVar("Item")

MAX_THREADS = 4  # More would mostly wait for the interpreter lock.
# The batches of `map_batches` fit the cache if they can, and always fit the memory.
CACHED_ACTIVATIONS, MAX_ACTIVATIONS = 1_600_000, 32_000_000


def usable_cores() -> int:
    """Count the cores that this process may use, within a container's quota too."""
    from loky import cpu_count  # Reading one image has no need of this import.

    return cpu_count()


def default_threads() -> int:
    """Return the number of threads to use when the caller does not say."""
    return min(usable_cores(), MAX_THREADS)


@contextmanager
def thread_pool(threads: int) -> Iterator[ThreadPoolExecutor]:
    """Open a pool of threads, and keep BLAS to one thread for as long as it is open."""
    keep_freed_memory()
    # MKL and the OpenMP builds of OpenBLAS have a limit for each thread, so each sets its own.
    with BLAS_LIMIT, ThreadPoolExecutor(threads, initializer=limit_blas) as pool:
        yield pool


def map_batches(
    function: Callable[[Array], Array], images: Array, shapes: Sequence[tuple[int, ...]]
) -> Array:
    """Return `function(images)`, computed a batch at a time on every core.

    `shapes` are those of one image's activations, which decide how large a batch is.
    """
    keep_freed_memory()
    activations = sum(map(prod, shapes))
    size = min(max(CACHED_ACTIVATIONS // activations, 32), 512, ceil(MAX_ACTIVATIONS / activations))
    if len(images) <= size:
        return function(images)
    batches = [images[start : start + size] for start in range(0, len(images), size)]
    with thread_pool(default_threads()) as pool:
        return np.concatenate(list(pool.map(function, batches)))


def prefetch(generator: Callable[..., Iterator[Item]], count: int) -> Callable[..., Iterator[Item]]:
    """Wrap a generator so that another thread makes its next `count` items while these are used."""

    def prefetching(*args: Any, **kwargs: Any) -> Iterator[Item]:
        items = generator(*args, **kwargs)
        with ThreadPoolExecutor(1) as pool:
            ready = list(islice(items, count))
            while ready:
                coming = pool.submit(list, islice(items, count))
                yield from ready
                ready = coming.result()

    return prefetching


def tune_for_serving() -> None:
    """Keep BLAS to one thread for good, since a server's requests run side by side."""
    limit_blas()
    keep_freed_memory()


@cache
def keep_freed_memory() -> None:
    """Stop glibc from handing each batch's arrays back to the system, only to ask for them again.

    glibc keeps freed blocks up to the size of the largest that it has seen freed, at most 32 MB.
    """
    np.empty(31 * 2**20, np.uint8)


@cache
def blas() -> ThreadpoolController:
    """Find the BLAS libraries that this process has loaded."""
    return ThreadpoolController().select(user_api="blas")


def limit_blas() -> Any:
    """Limit BLAS to one thread, and return an object that can restore the old limit."""
    return blas().limit(limits=1)


class BlasLimit:
    """Keeps BLAS to one thread from the first `with` that enters until the last one has left.

    threadpoolctl ignores other threads while the one that set a limit is alive, and the last to
    leave may not be the first that entered. So a short-lived thread sets the limit.
    """

    def __init__(self) -> None:
        self.lock, self.holders = RLock(), 0

    def __enter__(self) -> None:
        with self.lock:
            self.holders += 1
            if self.holders == 1:
                with ThreadPoolExecutor(1) as other_thread:
                    self.limit = other_thread.submit(limit_blas).result()

    def __exit__(self, *error: object) -> None:
        with self.lock:
            self.holders -= 1
            if self.holders == 0:
                with self.limit:  # Leaving this block restores the old limit.
                    pass


BLAS_LIMIT = BlasLimit()
