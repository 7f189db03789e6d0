"""Threads, BLAS and memory.

numpy lets go of the interpreter lock while it computes, so threads suit work on large arrays.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from math import ceil, prod
from threading import RLock
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from nn.engine.arrays import Array, Shape

Item = TypeVar("Item")

MAX_THREADS = 4  # More would mostly wait for the interpreter lock.
# Images go through a few at a time. Their activations then stay in the cache, and within the
# memory that malloc keeps: beyond that, every page of every batch is faulted in afresh.
READING_VALUES = 1_600_000
MAX_VALUES = 32_000_000  # read at once by a thread, however large the images


def usable_cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return usable or 1


def default_threads() -> int:
    return min(usable_cores(), MAX_THREADS)


@cache
def blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


class OneBlasThread:
    """Keeps each matrix product on one core, until the last of those who entered has left.

    BLAS's own threads spin while they wait for each other. On matrices as small as ours that
    gains little, and it is several times slower as soon as another program takes a core.
    """

    def __init__(self) -> None:
        self.lock, self.holders, self.undo = RLock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self.lock:
            limit = blas().limit(limits=1)
            self.holders += 1
            if self.holders == 1:
                self.undo.push(limit)

    def __exit__(self, *error: object) -> None:
        with self.lock:
            self.holders -= 1
            if self.holders == 0:
                self.undo.close()


ONE_BLAS_THREAD = OneBlasThread()


def tune_for_serving() -> None:
    """Hold BLAS to one thread for good: a server's requests run side by side instead."""
    blas().limit(limits=1)
    keep_freed_memory()


def keep_freed_memory() -> None:
    """Stop glibc from returning each batch's arrays to the system, only to fault them in again.

    It keeps freed blocks up to the size of the largest that it has seen freed (at most 32 MB).
    """
    np.empty(31 * 2**20, np.uint8)


@contextmanager
def thread_pool(threads: int) -> Iterator[ThreadPoolExecutor]:
    keep_freed_memory()
    # MKL and OpenMP builds of OpenBLAS keep a limit for each thread, so each sets its own.
    pool = ThreadPoolExecutor(threads, initializer=lambda: blas().limit(limits=1))
    with ONE_BLAS_THREAD, pool:
        yield pool


def map_batches(read: Callable[[Array], Array], images: Array, shapes: Sequence[Shape]) -> Array:
    """`read(images)`, a few at a time on every core. `shapes` are one image's activations."""
    if len(images) == 1:
        return read(images)
    values = sum(map(prod, shapes))
    chunk = min(max(READING_VALUES // values, 32), 512, ceil(MAX_VALUES / values))
    if len(images) <= chunk:
        return read(images)
    chunks = [images[at : at + chunk] for at in range(0, len(images), chunk)]
    with thread_pool(default_threads()) as pool:
        return np.concatenate(list(pool.map(read, chunks)))


def one_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """The same items, each made in the background while the one before is in use."""
    with thread_pool(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item
