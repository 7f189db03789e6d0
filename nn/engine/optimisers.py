"""Ways to turn a gradient into a step, and to pace the steps.

An optimiser works on the network's one flat vector. Its docstring has the textbook's formula, and
its code does the same in place, since fresh arrays of that size would slow a small batch down.
"""

from collections.abc import Callable
from math import cos, pi, sqrt

import numpy as np

from nn.engine.arrays import Array
from nn.engine.kinds import Kinds
from nn.text.messages import say

WARM_UP = 0.15
OPTIMISERS: "Kinds[Optimiser]" = Kinds(say("optimiser"))


class Optimiser:
    """Made once for a training run, with the `weights` that it is to change in place."""

    def __init_subclass__(cls) -> None:
        OPTIMISERS.add(cls)

    def __init__(self, weights: Array) -> None:
        self.weights = weights

    def step(self, gradient: Array, rate: float) -> None:
        """Move the weights. The gradient is not needed again, so it may be overwritten."""
        raise NotImplementedError


class SGD(Optimiser):
    """Straight downhill: w ← w - rate g."""

    def step(self, gradient: Array, rate: float) -> None:
        gradient *= rate
        self.weights -= gradient


class Momentum(Optimiser):
    """A rolling ball: steps that agree add up, and the batches' noise cancels.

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
    """Momentum, with each weight's step divided by the usual size of its gradient.

        m ← β₁ m + g          m̂ = m (1 - β₁) / (1 - β₁ᵗ)
        v ← β₂ v + g²         v̂ = v (1 - β₂) / (1 - β₂ᵗ)
        w ← w - rate m̂ / (√v̂ + ε)

    m and v are fading sums, and the factors beside them make them averages from the first step.
    The W is weight decay applied to the weights directly, which the training loop does.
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
        m_factor = (1 - self.beta1) / (1 - self.beta1**self.t)
        root_v_factor = sqrt((1 - self.beta2) / (1 - self.beta2**self.t))
        size = np.sqrt(self.v, out=gradient)
        size += self.epsilon / root_v_factor
        move = np.divide(self.m, size, out=gradient)
        move *= rate * m_factor / root_v_factor
        self.weights -= move


# The fraction of the full learning rate to use, given the fraction of the training that is done.
SCHEDULES: dict[str, Callable[[float], float]] = {
    "constant": lambda done: 1,
    "linear": lambda done: min(done / WARM_UP, (1 - done) / (1 - WARM_UP)),
    "cosine": lambda done: min(done / WARM_UP, 1) * (1 + cos(pi * done)) / 2,
}
