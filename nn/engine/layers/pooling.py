"""Max-pooling."""

import numpy as np
from numpy.random import Generator

from nn.engine.arrays import Array, Shape
from nn.engine.layers.base import Arrays, Layer
from nn.errors import DigitlabError

Saved = tuple[Array, Array]


class MaxPool(Layer, frozen=True):
    """Keeps the largest of each 2x2 block: the better of two rows, then of two columns.

    The gradient goes back to that one winner. An odd last row and column are dropped.
    """

    def output_shape(self, shape: Shape) -> Shape:
        if len(shape) != 3 or shape[0] < 2:
            raise DigitlabError("Pooling needs feature maps of at least 2x2: move or remove it.")
        return (shape[0] // 2, shape[1], shape[2] // 2)

    def forward(self, params: Arrays, x: Array, rng: Generator | None) -> tuple[Array, Saved]:
        rows = np.maximum(x[:-1:2], x[1::2])
        return np.maximum(rows[:, :, :-1:2], rows[:, :, 1::2]), (x, rows)

    def backward(self, params: Arrays, saved: Saved, dy: Array) -> Array:
        x, rows = saved
        return to_winners(to_winners(dy, rows, axis=2), x, axis=0)


def to_winners(dy: Array, rivals: Array, axis: int) -> Array:
    """Hand each gradient to the larger of its pair along `axis`; on a tie, to the first."""
    dx = np.empty(rivals.shape, dy.dtype)
    into, rivals, dy = dx.swapaxes(0, axis), rivals.swapaxes(0, axis), dy.swapaxes(0, axis)
    np.multiply(dy, rivals[:-1:2] >= rivals[1::2], out=into[:-1:2])
    np.subtract(dy, into[:-1:2], out=into[1::2])
    into[2 * len(dy) :] = 0
    return dx
