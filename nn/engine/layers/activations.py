"""Activation functions. Without them, a stack of layers could only compute a linear function.

The slope of each can be worked out from its output, so the output is all that they save.
"""

import numpy as np
from numpy.random import Generator

from nn.engine.arrays import Array
from nn.engine.layers.base import Arrays, Layer


class Sigmoid(Layer, frozen=True):
    """Squeezes each value to between 0 and 1: y = 1 / (1 + e⁻ˣ), with slope y (1 - y)."""

    def forward(self, params: Arrays, x: Array, rng: Generator | None) -> tuple[Array, Array]:
        y = 0.5 * np.tanh(0.5 * x) + 0.5  # This form of the same curve cannot overflow.
        return y, y

    def backward(self, params: Arrays, y: Array, dy: Array) -> Array:
        return dy * y * (1 - y)


class Tanh(Layer, frozen=True):
    """Squeezes each value to between -1 and 1: y = tanh x, with slope 1 - y²."""

    def forward(self, params: Arrays, x: Array, rng: Generator | None) -> tuple[Array, Array]:
        y = np.tanh(x)
        return y, y

    def backward(self, params: Arrays, y: Array, dy: Array) -> Array:
        return dy * (1 - y * y)


class ReLU(Layer, frozen=True):
    """Sets negative values to zero: y = max(x, 0), with slope 1 where y > 0 and 0 elsewhere."""

    def forward(self, params: Arrays, x: Array, rng: Generator | None) -> tuple[Array, Array]:
        y = x.clip(0, np.inf)
        return y, y

    def backward(self, params: Arrays, y: Array, dy: Array) -> Array:
        return dy * (y > 0)
