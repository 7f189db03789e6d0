"""Ways to turn a gradient into a step, and to pace the steps.

Each works on the network's one flat vector, in place, and may overwrite the gradient.
"""

from collections.abc import Callable
from math import cos, pi, sqrt

import numpy as np

from nn.engine.arrays import Array

Step = Callable[[Array, float], None]
WARM_UP = 0.15


def sgd(vector: Array) -> Step:
    """Straight downhill."""

    def step(gradient: Array, rate: float) -> None:
        gradient *= rate
        np.subtract(vector, gradient, out=vector)

    return step


def momentum(vector: Array, keep: float = 0.9) -> Step:
    """A rolling ball: steps that agree add up, and the batches' noise cancels."""
    velocity = np.zeros_like(vector)

    def step(gradient: Array, rate: float) -> None:
        nonlocal vector, velocity
        velocity *= keep
        velocity += gradient
        vector -= np.multiply(velocity, rate, out=gradient)

    return step


def adamw(vector: Array, keep: float = 0.9, keep_square: float = 0.99) -> Step:
    """Momentum, with each parameter's step divided by the usual size of its gradient.

    The W is weight decay applied to the weights directly, which the training loop does.
    """
    velocity, square, steps = np.zeros_like(vector), np.zeros_like(vector), 0

    def step(gradient: Array, rate: float) -> None:
        nonlocal vector, velocity, square, steps
        steps += 1
        velocity *= keep
        velocity += gradient
        square *= keep_square
        square += np.square(gradient, out=gradient)
        # Both are fading sums. These factors make them averages, from the very first step.
        to_mean = (1 - keep) / (1 - keep**steps)
        to_size = sqrt((1 - keep_square) / (1 - keep_square**steps))
        size = np.sqrt(square, out=gradient)
        size += 1e-8 / to_size
        move = np.divide(velocity, size, out=gradient)
        move *= rate * to_mean / to_size
        vector -= move

    return step


OPTIMISERS: dict[str, Callable[[Array], Step]] = {"sgd": sgd, "momentum": momentum, "adamw": adamw}

# The share of the full learning rate to use, given the share of the training that is done.
SCHEDULES: dict[str, Callable[[float], float]] = {
    "constant": lambda done: 1,
    "linear": lambda done: min(done / WARM_UP, (1 - done) / (1 - WARM_UP)),
    "cosine": lambda done: min(done / WARM_UP, 1) * (1 + cos(pi * done)) / 2,
}
