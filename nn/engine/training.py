"""The training loop: mini-batch gradient descent.

`run_epochs` takes the mini-batches one after another, `update` takes one step downhill for each,
and `loss_and_gradient` finds which way is downhill.
"""

from collections.abc import Callable, Generator, Iterable
from itertools import islice
from math import ceil

import numpy as np

from nn.engine.arrays import Array
from nn.engine.batches import Batch, mini_batches
from nn.engine.hyperparameters import Hyperparameters
from nn.engine.losses import Loss
from nn.engine.progress import Progress, TrainingState
from nn.engine.sequential import ForwardPass, Sequential
from nn.speed.data_parallel import data_parallel

ComputeGradient = Callable[
    [Sequential, Loss, Array, Array, np.random.Generator], tuple[float, Array, ForwardPass]
]


def loss_and_gradient(
    network: Sequential, loss_function: Loss, images: Array, labels: Array, rng: np.random.Generator
) -> tuple[float, Array, ForwardPass]:
    """Return a batch's mean loss, its gradient, and the forward pass that gave them."""
    forward = network.forward(images, rng)
    losses, dlogits = loss_function(forward.logits, labels)
    gradient = network.backward(forward, dlogits / len(images))
    return float(losses.mean()), gradient, forward


def run_epochs(
    network: Sequential,
    images: Array,
    labels: Array,
    recipe: Hyperparameters,
    loss_function: Loss | None = None,
    compute_gradient: ComputeGradient = loss_and_gradient,
    state: TrainingState | None = None,
    mini_batches: Callable[..., Iterable[Batch]] = mini_batches,
) -> Generator[Progress, None, None]:
    """Train the network in place, and yield a record of each update.

    `compute_gradient` may be a parallel wrapper of `loss_and_gradient`, and `mini_batches` a
    wrapper of the one in batches.py. A run that was stopped goes on from its `state`.
    """
    state = state or TrainingState(network, recipe)
    state.start(recipe, steps=recipe.epochs * ceil(len(images) / recipe.batch_size))
    loss_function = loss_function or recipe.loss_function
    full_size = min(recipe.batch_size, len(images))

    for epoch in range(state.epoch, recipe.epochs):
        for batch in mini_batches(images, labels, recipe, epoch, skip=state.batch):
            # A short last batch takes a short step, so that every image counts the same.
            weight = len(batch.images) / full_size
            yield update(state, batch, loss_function, compute_gradient, weight)
            state.restart_clock()


@np.errstate(all="ignore")  # An overflow shows in the loss, and `state.record` reports it.
def update(
    state: TrainingState,
    batch: Batch,
    loss_function: Loss,
    compute_gradient: ComputeGradient,
    weight: float = 1,
) -> Progress:
    """Move the weights one step against the gradient of a batch's loss."""
    network, recipe = state.network, state.recipe
    rate = recipe.learning_rate_at(state.step, state.steps)

    loss, gradient, forward = compute_gradient(
        network, loss_function, batch.images, batch.labels, recipe.dropout_rng(state.step)
    )
    if weight < 1:
        gradient *= weight
    if recipe.weight_decay:
        network.vector *= 1 - rate * recipe.weight_decay
    state.optimiser.step(gradient, rate)
    network.update_statistics(forward)

    return state.record(batch, loss, rate)


def descend(
    network: Sequential,
    batches: Iterable[tuple[Array, Array]],
    steps: int,
    recipe: Hyperparameters,
    loss_function: Loss | None = None,
    threads: int | None = None,
) -> Generator[Progress, None, None]:
    """Train on `steps` batches of your own making, and yield a record of each update.

    A batch is `(images, labels)`. Only the loss function looks into the labels.
    """
    state = TrainingState(network, recipe)
    state.start(recipe, steps)
    loss_function = loss_function or recipe.loss_function
    with data_parallel(loss_and_gradient, threads) as compute_gradient:
        for images, labels in islice(batches, steps):
            yield update(state, Batch(images, labels), loss_function, compute_gradient)
            state.restart_clock()
