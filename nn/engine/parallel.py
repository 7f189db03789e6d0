"""Using every core from Python. numpy lets go of the interpreter lock while it computes."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_THREADS = 4  # More would mostly wait for the interpreter lock.


def default_threads() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, MOST_THREADS)


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


def one_blas_thread() -> AbstractContextManager[object]:
    """Keep each matrix product on one core, for the whole process, until the context ends.

    BLAS's own threads spin while they wait for each other. On matrices as small as ours that
    gains little, and it is several times slower as soon as another program takes a core.
    """
    limit: AbstractContextManager[object] = _controller().limit(limits=1, user_api="blas")
    return limit


def keep_freed_memory() -> None:
    """Stop glibc from returning each batch's arrays to the system, only to fault them in again.

    It keeps freed blocks up to the size of the largest that it has seen freed (at most 32 MB).
    """
    np.empty(31 * 2**20, np.uint8)


def share_out(
    pool: ThreadPoolExecutor, work: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
    """`work` on every item at once. This thread takes the first, rather than sleep."""
    others = [pool.submit(work, item) for item in items[1:]]
    return [work(items[0]), *(other.result() for other in others)]


def one_ahead(pool: ThreadPoolExecutor, items: Iterator[Item]) -> Iterator[Item]:
    """The same items, each made in the background while the one before is in use."""
    coming = pool.submit(next, items, None)
    while (item := coming.result()) is not None:
        coming = pool.submit(next, items, None)
        yield item
