"""All the tuning for speed: threads, the cache, memory and BLAS. The lessons are elsewhere.

numpy lets go of the interpreter lock while it computes, so plain threads can use every core.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from math import ceil, prod
from threading import RLock
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.random import Generator
from threadpoolctl import ThreadpoolController

from nn.engine.arrays import Array, Shape
from nn.engine.shapes import count_activations, count_multiplications

if TYPE_CHECKING:
    from nn.engine.network import Forward, Network

Item = TypeVar("Item")
Result = TypeVar("Result")
Work = Callable[[Array, Array, Generator], tuple[float, Array, "Forward"]]

MOST_THREADS = 4  # More would mostly wait for the interpreter lock.
# Images go through a few at a time. Their activations then stay in the cache, and within the
# memory that malloc keeps: beyond that, every page of every batch is faulted in afresh.
READING_VALUES = 1_600_000
TRAINING_VALUES = 5_000_000
MOST_VALUES = 32_000_000  # read at once by a thread, however large the images
# Below any of these, a shard of its own costs more than it saves.
FEWEST_IMAGES = 16
FEWEST_SCENES = 4  # for a network that scores places, as each place is an example to BatchNorm
LEAST_WORK = 8e6  # multiplications in a forward pass
LEAST_REUSE = 48  # uses of each weight, since every shard has a whole gradient to write and add


def usable_cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return usable or 1


def default_threads() -> int:
    return min(usable_cores(), MOST_THREADS)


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


def map_on_threads(
    pool: ThreadPoolExecutor, work: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
    """`work` on every item at once. This thread takes the first, rather than sleep."""
    others = [pool.submit(work, item) for item in items[1:]]
    return [work(items[0]), *(other.result() for other in others)]


def in_chunks(read: Callable[[Array], Array], images: Array, shapes: Sequence[Shape]) -> Array:
    """`read(images)`, a few at a time on every core. `shapes` are one image's activations."""
    if len(images) == 1:
        return read(images)
    values = sum(map(prod, shapes))
    chunk = min(max(READING_VALUES // values, 32), 512, ceil(MOST_VALUES / values))
    if len(images) <= chunk:
        return read(images)
    chunks = [images[at : at + chunk] for at in range(0, len(images), chunk)]
    with thread_pool(default_threads()) as pool:
        return np.concatenate(list(pool.map(read, chunks)))


class Cores:
    """Works through each batch in shards: one for each thread, or more if they overflow the cache.

    A batch's gradient is the mean over its images, and so also over its shards. BatchNorm
    normalises each shard by itself, which works as well ("ghost" batch normalisation).
    """

    def __init__(self, network: "Network", pool: ThreadPoolExecutor, rngs: list[Generator]) -> None:
        self.network, self.pool, self.rngs = network, pool, rngs
        layers, size = network.layers, network.size
        worthwhile = max(LEAST_WORK, LEAST_REUSE * network.vector.size)
        fewest = FEWEST_SCENES if network.scores_places else FEWEST_IMAGES
        self.smallest = max(fewest, int(worthwhile / count_multiplications(layers, size)))
        self.largest = max(self.smallest, TRAINING_VALUES // count_activations(layers, size))

    def __call__(self, work: Work, images: Array, labels: Array) -> tuple[float, Array]:
        """The batch's mean loss and gradient, from `work(images, labels, rng)` on each shard."""
        count = len(labels)
        threads = max(1, min(len(self.rngs), count // self.smallest))
        shards = threads * ceil(count / threads / self.largest)
        if shards == 1:
            loss, gradient, forward = work(images, labels, self.rngs[0])
            self.network.track(forward)
            return loss, gradient

        def run(shard: int) -> tuple[float, Array]:
            start, end = count * shard // shards, count * (shard + 1) // shards
            mine, weight = slice(start, end), (end - start) / count
            loss, gradient, forward = work(images[mine], labels[mine], self.rngs[shard % threads])
            if shard == 0:  # One shard is sample enough for the running statistics.
                self.network.track(forward)
            gradient *= weight
            return loss * weight, gradient

        @np.errstate(all="ignore")  # As in the training loop: each thread has its own setting.
        def run_thread(thread: int) -> tuple[float, Array]:
            return total(map(run, range(thread, shards, threads)))

        return total(iter(map_on_threads(self.pool, run_thread, range(threads))))


def one_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """The same items, each made in the background while the one before is in use."""
    with thread_pool(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item


def total(results: Iterator[tuple[float, Array]]) -> tuple[float, Array]:
    loss, gradient = next(results)
    for other_loss, other_gradient in results:
        loss += other_loss
        gradient += other_gradient
    return loss, gradient


@contextmanager
def every_core(network: "Network", rngs: list[Generator]) -> Iterator[Cores]:
    """A thread for each of the random generators."""
    with thread_pool(len(rngs)) as pool:
        yield Cores(network, pool, rngs)
