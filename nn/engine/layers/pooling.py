"""Max-pooling, which makes feature maps smaller."""

import numpy as np
from numpy.random import Generator

from nn.engine.arrays import Array, Shape
from nn.engine.layers.base import Arrays, Layer, Side, check_pair, pair
from nn.text.errors import DigitlabError
from nn.text.messages import say

Saved = tuple[Array, Array, Array]
Window = list[tuple[slice, ...]]  # It indexes every window's first value, every second value, ...


class MaxPool(Layer, frozen=True):
    """Cuts each feature map into windows, and keeps the largest value of each window.

    `size` is one number, or (down, across). Rows and columns that do not fill a last window are
    dropped. Only the largest value had any effect, so it alone gets the gradient.
    """

    size: Side = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        check_pair("pool's size", self.size)

    def output_shape(self, shape: Shape) -> Shape:
        down, across = pair(self.size)
        if len(shape) != 3 or shape[0] < down or shape[2] < across:
            raise DigitlabError(
                say(
                    "Pooling needs feature maps of at least {down}x{across}: move or remove it.",
                    down=down,
                    across=across,
                )
            )
        return (shape[0] // down, shape[1], shape[2] // across)

    def forward(self, params: Arrays, x: Array, rng: Generator | None) -> tuple[Array, Saved]:
        down, across = self.windows(x.shape)
        rows = window_max(x, down)
        y = window_max(rows, across)
        return y, (x, rows, y)

    def backward(self, params: Arrays, saved: Saved, dy: Array) -> Array:
        x, rows, y = saved
        down, across = self.windows(x.shape)
        drows = window_max_backward(dy, rows, y, across)
        return window_max_backward(drows, x, rows, down)

    def windows(self, shape: Shape) -> tuple[Window, Window]:
        """Return the windows down and across. Pooling goes down first, and then across."""
        (height, _, width, _), (down, across) = shape, pair(self.size)
        return (
            [np.s_[start : height - height % down : down, :] for start in range(down)],
            [np.s_[:, :, start : width - width % across : across] for start in range(across)],
        )


def window_max(x: Array, window: Window) -> Array:
    """Return the largest value in each window."""
    largest = x[window[0]]
    for index in window[1:]:
        largest = np.maximum(largest, x[index])
    return largest


def window_max_backward(dy: Array, x: Array, largest: Array, window: Window) -> Array:
    """Pass each gradient to the largest value in its window. On a tie, the first one gets it."""
    if len(window) == 1:
        return dy
    drops_values = x.size > dy.size * len(window)
    dx = np.zeros(x.shape, dy.dtype) if drops_values else np.empty(x.shape, dy.dtype)
    for index in window[:-1]:
        taken = np.multiply(dy, x[index] == largest, out=dx[index])
        dy = np.subtract(dy, taken, out=dx[window[-1]])  # The last gets what no other has taken.
    return dx
