"""The training loop: mini-batch gradient descent.

    for each batch:  forward  ->  loss  ->  backward  ->  a step downhill

batches.py makes the batches, and tuning/shards.py spreads each one over the cores.
"""

from collections.abc import Generator, Iterable
from functools import partial
from math import ceil

import numpy as np

from nn.engine.arrays import Array, as_float
from nn.engine.batches import Batch, mini_batches
from nn.engine.losses import Loss, cross_entropy
from nn.engine.optimisers import SCHEDULES
from nn.engine.progress import Logbook, Progress, TrainingState
from nn.engine.sequential import ForwardPass
from nn.model.network import Network
from nn.model.recipes import Recipe
from nn.speed.shards import every_core, leaves_a_core


def run_epochs(
    network: Network,
    images: Array,
    labels: Array,
    recipe: Recipe,
    loss_function: Loss | None = None,
    threads: int | None = None,
    state: TrainingState | None = None,
) -> Generator[Progress, None, None]:
    """Descend through the images, epoch after epoch. `nn.train` is this, behind its checks."""
    state = state or TrainingState(network, recipe, threads)
    ahead = leaves_a_core(network, recipe.batch_size, len(state.rngs))
    batches = mini_batches(images, labels, recipe, state.place, ahead)
    steps = recipe.epochs * ceil(len(images) / recipe.batch_size)
    return descend(network, batches, steps, recipe, loss_function, state=state)


def descend(
    network: Network,
    batches: Iterable[tuple[Array, Array]],
    steps: int,
    recipe: Recipe,
    loss_function: Loss | None = None,
    threads: int | None = None,
    state: TrainingState | None = None,
) -> Generator[Progress, None, None]:
    """Make one update for each of `steps` batches. Only the loss looks into their labels."""
    state = state or TrainingState(network, recipe, threads)
    backpropagate = partial(loss_and_gradient, network, loss_function or loss_of(recipe))
    optimiser, schedule = state.optimiser, SCHEDULES[recipe.schedule]
    logbook = Logbook(network, recipe, steps, state.tally)
    steps_left = range(state.tally.steps + 1, steps + 1)

    @np.errstate(all="ignore")  # An overflow shows in the loss, and the logbook reports it.
    def update(images: Array, labels: Array, rate: float) -> float:
        loss, gradient = on_every_core(images, labels)
        if recipe.weight_decay:
            network.vector *= 1 - rate * recipe.weight_decay
        optimiser.step(gradient, rate)
        return loss

    with every_core(network, backpropagate, state.rngs, len(steps_left)) as on_every_core:
        for step, (images, labels) in zip(steps_left, batches, strict=False):
            rate = recipe.learning_rate * schedule((step - 0.5) / steps)
            loss = update(images, labels, rate)
            yield logbook.record(step, loss, rate, Batch(images, labels))
            logbook.resume()


def loss_and_gradient(
    network: Network, loss_function: Loss, images: Array, labels: Array, rng: np.random.Generator
) -> tuple[float, Array, ForwardPass]:
    """The images' mean loss, its gradient by every parameter, and the pass that gave them."""
    forward = network.forward(as_float(images), rng)
    losses, dlogits = loss_function(forward.logits, labels)
    gradient = network.backward(forward, dlogits / len(images))
    return float(losses.sum()) / len(images), gradient, forward


def loss_of(recipe: Recipe) -> Loss:
    return partial(cross_entropy, smoothing=recipe.label_smoothing)
