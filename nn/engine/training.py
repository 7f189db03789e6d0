"""The training loop: mini-batch gradient descent, as a generator of progress records."""

from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from math import ceil
from time import perf_counter
from typing import NamedTuple

import numpy as np

from nn.digits import SIDE
from nn.engine import parallel
from nn.engine.arrays import Array
from nn.engine.backprop import MeanGradient
from nn.engine.network import Network
from nn.engine.optimisers import OPTIMISERS, SCHEDULES
from nn.engine.recipes import Recipe
from nn.errors import DigitlabError, Diverged

AUGMENTED_AT_ONCE = 2048
HOPELESS_LOSS = 1000  # Guessing scores 2.3. A batch this far off means the steps are overshooting.


class Batch(NamedTuple):
    images: Array
    labels: Array


class Progress(NamedTuple):
    """One update, just made. Steps and epochs count from 1."""

    step: int
    steps: int
    epoch: int
    epoch_done: bool
    images_seen: int
    seconds: float  # Spent training. Time between records, such as a pause, is not counted.
    loss: float
    learning_rate: float
    batch: Batch


def train(
    network: Network, images: Array, labels: Array, recipe: Recipe, threads: int | None = None
) -> Generator[Progress, None, None]:
    """Train the network in place, one update for each record taken.

    The same recipe, seed and count of threads give the same weights.
    """
    check_examples(network, images, labels)
    threads = threads or parallel.default_threads()
    data_rng, layer_rng = np.random.default_rng(recipe.seed).spawn(2)
    update = OPTIMISERS[recipe.optimiser](network.vector)
    steps_an_epoch = ceil(len(images) / recipe.batch_size)
    steps = steps_an_epoch * recipe.epochs
    history = network.about.setdefault("history", [])
    network.about |= {"recipe": recipe.as_dict(), "seed": recipe.seed}
    seen, seconds, epoch_loss, resumed = 0, 0.0, 0.0, perf_counter()

    parallel.keep_freed_memory()
    with parallel.one_blas_thread(), ThreadPoolExecutor(threads) as pool:
        mean_gradient = MeanGradient(network, recipe.label_smoothing, layer_rng, pool, threads)
        stretches = parallel.one_ahead(pool, augmented(images, labels, recipe, data_rng))
        for step, batch in enumerate(in_batches(stretches, recipe.batch_size), start=1):
            loss, gradient = mean_gradient(batch.images, batch.labels)
            rate = recipe.learning_rate * SCHEDULES[recipe.schedule]((step - 0.5) / steps)
            with np.errstate(all="ignore"):  # An overflow is reported just below.
                if recipe.weight_decay:
                    network.vector *= 1 - rate * recipe.weight_decay
                update(gradient, rate)

            epoch, epoch_done = ceil(step / steps_an_epoch), step % steps_an_epoch == 0
            if not loss < HOPELESS_LOSS or (epoch_done and not np.isfinite(network.vector).all()):
                raise Diverged(
                    f"Training diverged at update {step}: the learning rate of "
                    f"{recipe.learning_rate:g} is too high. Try one ten times smaller."
                )
            seen += len(batch.labels)
            seconds += perf_counter() - resumed
            epoch_loss += loss * len(batch.labels) / len(labels)
            if epoch_done:
                history.append({"epoch": len(history) + 1, "loss": epoch_loss, "seconds": seconds})
                epoch_loss = 0
            yield Progress(step, steps, epoch, epoch_done, seen, seconds, loss, rate, batch)
            resumed = perf_counter()


def augmented(
    images: Array, labels: Array, recipe: Recipe, rng: np.random.Generator
) -> Iterator[Batch]:
    """Every epoch's images, freshly shuffled and varied, a whole number of batches at a time."""
    length = ceil(AUGMENTED_AT_ONCE / recipe.batch_size) * recipe.batch_size
    for _ in range(recipe.epochs):
        order = rng.permutation(len(images)) if recipe.shuffle else np.arange(len(images))
        for start in range(0, len(order), length):
            chosen = order[start : start + length]
            varied = recipe.augmentation.apply(images[chosen].reshape(-1, SIDE, SIDE), rng)
            yield Batch(varied, labels[chosen])


def in_batches(stretches: Iterator[Batch], size: int) -> Iterator[Batch]:
    for images, labels in stretches:
        for start in range(0, len(labels), size):
            yield Batch(images[start : start + size], labels[start : start + size])


def check_examples(network: Network, images: Array, labels: Array) -> None:
    if len(images) == 0 or len(images) != len(labels) or images[0].size != SIDE * SIDE:
        raise DigitlabError(
            f"Training needs 28x28 images with a label each, but got images of shape "
            f"{images.shape} and {len(labels)} labels."
        )
    if labels.dtype.kind not in "iu" or labels.min() < 0 or labels.max() >= network.classes:
        raise DigitlabError(f"This network's labels are whole numbers, 0 to {network.classes - 1}.")
