"""Optimisers, which turn a gradient into a step, and schedules, which vary the learning rate.

Each optimiser's docstring has the textbook's formula. Its code changes arrays in place, with `*=`
and `out=`, because a new array as large as all the weights costs as much as a small batch does.
"""

from collections.abc import Callable
from math import cos, pi, sqrt

import numpy as np

from nn.engine.arrays import Array
from nn.engine.registry import Registry
from nn.text.messages import say

OPTIMISERS: "Registry[Optimiser]" = Registry(say("optimiser"))


class Optimiser:
    """The base of all optimisers. One is made for each run, with the `weights` that it changes."""

    def __init_subclass__(cls) -> None:
        OPTIMISERS.add(cls)

    def __init__(self, weights: Array) -> None:
        self.weights = weights

    def step(self, gradient: Array, rate: float) -> None:
        """Move the weights in place. The gradient is not needed again, and may be overwritten."""
        raise NotImplementedError(f"{type(self).__name__} needs a `step` method.")


class SGD(Optimiser):
    """Stochastic gradient descent, which steps straight downhill: w ← w - rate g."""

    def step(self, gradient: Array, rate: float) -> None:
        gradient *= rate
        self.weights -= gradient


class Momentum(Optimiser):
    """Gradient descent with a velocity, in which gradients that agree add up and noise cancels.

    v ← β v + g
    w ← w - rate v
    """

    beta = 0.9

    def __init__(self, weights: Array) -> None:
        super().__init__(weights)
        self.velocity = np.zeros_like(weights)

    def step(self, gradient: Array, rate: float) -> None:
        self.velocity *= self.beta
        self.velocity += gradient
        self.weights -= np.multiply(self.velocity, rate, out=gradient)


class AdamW(Optimiser):
    """Momentum in which each weight's step is divided by the usual size of its gradient.

        m ← β₁ m + g          m̂ = m (1 - β₁) / (1 - β₁ᵗ)
        v ← β₂ v + g²         v̂ = v (1 - β₂) / (1 - β₂ᵗ)
        w ← w - rate m̂ / (√v̂ + ε)

    m and v are decaying sums, and m̂ and v̂ are the averages that they stand for after t steps.
    The W means that weight decay shrinks the weights directly, which the training loop does.
    """

    beta1, beta2, epsilon = 0.9, 0.99, 1e-8

    def __init__(self, weights: Array) -> None:
        super().__init__(weights)
        self.m, self.v, self.t = np.zeros_like(weights), np.zeros_like(weights), 0

    def step(self, gradient: Array, rate: float) -> None:
        self.t += 1
        self.m *= self.beta1
        self.m += gradient
        self.v *= self.beta2
        self.v += np.square(gradient, out=gradient)

        m_scale = (1 - self.beta1) / (1 - self.beta1**self.t)
        root_v_scale = sqrt((1 - self.beta2) / (1 - self.beta2**self.t))
        denominator = np.sqrt(self.v, out=gradient)
        denominator += self.epsilon / root_v_scale
        change = np.divide(self.m, denominator, out=gradient)
        change *= rate * m_scale / root_v_scale
        self.weights -= change


WARM_UP = 0.15  # The fraction of a run during which the learning rate rises.

# A schedule takes the fraction of the run that is done, and returns the fraction of the full
# learning rate to use.
SCHEDULES: dict[str, Callable[[float], float]] = {
    "constant": lambda done: 1,
    "linear": lambda done: min(done / WARM_UP, (1 - done) / (1 - WARM_UP)),
    "cosine": lambda done: min(done / WARM_UP, 1) * (1 + cos(pi * done)) / 2,
}
