"""Max-pooling."""

from functools import lru_cache, reduce

import numpy as np
from numpy.random import Generator

from nn.engine.arrays import Array, Shape, Size
from nn.engine.layers.base import Arrays, Layer, check_pair, pair
from nn.errors import DigitlabError

Saved = tuple[Array, Array, Array]


class MaxPool(Layer, frozen=True):
    """Keeps the largest of each block: the best of its rows, and then of its columns.

    `size` is one number, or (down, across). The gradient goes back to the one winner. Rows and
    columns that do not fill a last block are dropped.
    """

    size: int | Size = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        check_pair("pool's size", self.size)

    def output_shape(self, shape: Shape) -> Shape:
        down, across = pair(self.size)
        if len(shape) != 3 or shape[0] < down or shape[2] < across:
            raise DigitlabError(
                f"Pooling needs feature maps of at least {down}x{across}: move or remove it."
            )
        return (shape[0] // down, shape[1], shape[2] // across)

    def forward(self, params: Arrays, x: Array, rng: Generator | None) -> tuple[Array, Saved]:
        down, across = pair(self.size)
        rows = reduce(np.maximum, rivals(x, down, axis=0))
        y = reduce(np.maximum, rivals(rows, across, axis=2))
        return y, (x, rows, y)

    def backward(self, params: Arrays, saved: Saved, dy: Array) -> Array:
        (down, across), (x, rows, y) = pair(self.size), saved
        return to_winners(to_winners(dy, rows, y, across, axis=2), x, rows, down, axis=0)


def rivals(x: Array, size: int, axis: int) -> list[Array]:
    """Views of the first value of every block along `axis`, of the second, and so on."""
    return [x[place] for place in places(x.shape[axis], size, axis)]


@lru_cache
def places(length: int, size: int, axis: int) -> list[tuple[slice, ...]]:
    end = length // size * size
    return [(slice(None),) * axis + (slice(start, end, size),) for start in range(size)]


def to_winners(dy: Array, x: Array, best: Array, size: int, axis: int) -> Array:
    """Hand each gradient to the rival that was best in its block; on a tie, to the first."""
    if size == 1:
        return dy
    dx = (np.zeros if x.shape[axis] % size else np.empty)(x.shape, dy.dtype)
    *claims, unclaimed = rivals(dx, size, axis)  # The last rival gets what no other has taken.
    for rival, claim in zip(rivals(x, size, axis), claims, strict=False):
        np.multiply(dy, rival == best, out=claim)
        dy = np.subtract(dy, claim, out=unclaimed)
    return dx
