"""The training loop: mini-batch gradient descent, as a generator of progress records."""

from collections.abc import Generator, Iterable, Iterator
from functools import partial
from math import ceil, prod
from time import perf_counter
from typing import NamedTuple

import numpy as np

from nn.engine import parallel
from nn.engine.arrays import Array, as_float
from nn.engine.losses import Loss, cross_entropy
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
    images = images.reshape(-1, *network.size)
    rng = np.random.default_rng(recipe.seed).spawn(2)[0]
    steps = ceil(len(images) / recipe.batch_size) * recipe.epochs
    stretches = parallel.one_ahead(augmented(images, labels, recipe, rng))
    batches = in_batches(stretches, recipe.batch_size)
    yield from descend(network, batches, steps, recipe, threads=threads)


def descend(
    network: Network,
    batches: Iterable[tuple[Array, Array]],
    steps: int,
    recipe: Recipe,
    loss_function: Loss | None = None,
    threads: int | None = None,
) -> Generator[Progress, None, None]:
    """Make one update for each of `steps` batches. Only the loss looks into their labels."""
    loss_function = loss_function or partial(cross_entropy, smoothing=recipe.label_smoothing)
    layer_rng = np.random.default_rng(recipe.seed).spawn(2)[1]
    update = OPTIMISERS[recipe.optimiser](network.vector)
    steps_an_epoch = ceil(steps / recipe.epochs)
    history = network.about.setdefault("history", [])
    network.about |= {"recipe": recipe.as_dict(), "seed": recipe.seed}
    seen, seconds, epoch_loss, epoch_seen, resumed = 0, 0.0, 0.0, 0, perf_counter()

    def backpropagate(
        images: Array, labels: Array, rng: np.random.Generator, count: int, first: bool
    ) -> tuple[float, Array]:
        forward = network.forward(as_float(images), rng)
        losses, dlogits = loss_function(forward.logits, labels)
        if first:
            network.track(forward)
        dlogits = np.divide(dlogits, count, dtype=np.float32)
        return float(losses.sum()) / count, network.backward(forward, dlogits)

    with parallel.every_core(network, threads, layer_rng) as cores:
        for step, batch in zip(range(1, steps + 1), map(Batch._make, batches), strict=False):
            loss, gradient = cores.add_up(backpropagate, *batch)
            rate = recipe.learning_rate * SCHEDULES[recipe.schedule]((step - 0.5) / steps)
            with np.errstate(all="ignore"):  # An overflow is reported just below.
                if recipe.weight_decay:
                    network.vector *= 1 - rate * recipe.weight_decay
                update(gradient, rate)

            epoch, epoch_done = (
                ceil(step / steps_an_epoch),
                step % steps_an_epoch == 0 or step == steps,
            )
            if not loss < HOPELESS_LOSS or (epoch_done and not np.isfinite(network.vector).all()):
                raise Diverged(
                    f"Training diverged at update {step}: the learning rate of "
                    f"{recipe.learning_rate:g} is too high. Try one ten times smaller."
                )
            seen += len(batch.labels)
            seconds += perf_counter() - resumed
            epoch_seen += len(batch.labels)
            epoch_loss += (loss - epoch_loss) * len(batch.labels) / epoch_seen
            if epoch_done:
                history.append({"epoch": len(history) + 1, "loss": epoch_loss, "seconds": seconds})
                epoch_seen = 0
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
            varied = recipe.augmentation.apply(images[chosen], rng)
            yield Batch(varied, labels[chosen])


def in_batches(stretches: Iterator[Batch], size: int) -> Iterator[Batch]:
    for images, labels in stretches:
        for start in range(0, len(labels), size):
            yield Batch(images[start : start + size], labels[start : start + size])


def check_examples(network: Network, images: Array, labels: Array) -> None:
    if len(images) == 0 or len(images) != len(labels) or images[0].size != prod(network.size):
        raise DigitlabError(
            f"Training needs {network.size} images with a label each, but got images of shape "
            f"{images.shape} and {len(labels)} labels."
        )
    if labels.dtype.kind not in "iu" or labels.min() < 0 or labels.max() >= network.outputs:
        raise DigitlabError(f"This network's labels are whole numbers, 0 to {network.outputs - 1}.")
