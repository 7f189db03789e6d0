"""Data parallelism: cut a batch into shards, and give the shards to several threads.

A batch's gradient is the mean over its images, and so also the weighted mean over its shards. As
with PyTorch's DataParallel, BatchNorm normalises each shard by itself. The shards therefore depend
only on the network and the batch, and never on the number of threads, so that every machine trains
the same network.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from itertools import pairwise
from math import log2
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from nn.speed.threads import default_threads, thread_pool

Array = NDArray[Any]
ComputeGradient = Callable[..., tuple[float, Array, Any]]

# A shard has enough work to be worth a thread, and few enough activations to stay in the cache.
SHARD_MULTIPLICATIONS = 50e6
MIN_SHARD_IMAGES = 32  # BatchNorm needs a fair sample.
MIN_FULLY_CONVOLUTIONAL_IMAGES = 8  # There, each place in an image adds to the sample.


class Costs(Protocol):
    """What this module needs to know of a network."""

    work_per_image: int
    is_fully_convolutional: bool


@contextmanager
def data_parallel(
    loss_and_gradient: ComputeGradient, threads: int | None = None
) -> Iterator[ComputeGradient]:
    """Wrap `loss_and_gradient` so that it works through each batch in shards, on threads."""
    threads = threads or default_threads()

    def sharded(
        network: Costs, loss_function: Any, images: Array, labels: Array, rng: np.random.Generator
    ) -> tuple[float, Array, Any]:
        shards = training_shards(network, len(images))
        if len(shards) == 1:
            return loss_and_gradient(network, loss_function, images, labels, rng)
        context = copy_context()  # It takes the caller's `np.errstate` to the other threads.

        def run(shard: slice, rng: np.random.Generator) -> tuple[float, Array, Any]:
            arguments = network, loss_function, images[shard], labels[shard], rng
            loss, gradient, forward = context.copy().run(loss_and_gradient, *arguments)
            weight = len(images[shard]) / len(images)
            gradient *= weight
            # The last shard is sample enough for the running statistics, so the rest are freed.
            return loss * weight, gradient, forward if shard == shards[-1] else None

        results = (pool.map if threads > 1 else map)(run, shards, rng.spawn(len(shards)))
        loss, gradient, forward = next(results)
        for shard_loss, shard_gradient, shard_forward in results:
            loss, forward = loss + shard_loss, shard_forward
            gradient += shard_gradient
        return loss, gradient, forward

    with thread_pool(threads) as pool:
        yield sharded


def training_shards(network: Costs, count: int) -> list[slice]:
    """Return the slices that a batch of `count` images is cut into."""
    fewest = MIN_FULLY_CONVOLUTIONAL_IMAGES if network.is_fully_convolutional else MIN_SHARD_IMAGES
    best = max(SHARD_MULTIPLICATIONS / network.work_per_image, fewest)
    size = 2 ** round(log2(best))  # A power of two divides most batches.
    shards = max(round(count / size), 1)
    return [slice(*ends) for ends in pairwise(count * i // shards for i in range(shards + 1))]
