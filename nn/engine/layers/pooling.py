"""Max-pooling."""

from functools import lru_cache

import numpy as np
from numpy.random import Generator

from nn.engine.arrays import Array, Shape, Size
from nn.engine.layers.base import Arrays, Layer, check_pair, pair
from nn.text.errors import DigitlabError
from nn.text.messages import say

Saved = tuple[Array, Array, Array]
Rivals = list[slice | tuple[slice, ...]]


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
                say(
                    "Pooling needs feature maps of at least {down}x{across}: move or remove it.",
                    down=down,
                    across=across,
                )
            )
        return (shape[0] // down, shape[1], shape[2] // across)

    def forward(self, params: Arrays, x: Array, rng: Generator | None) -> tuple[Array, Saved]:
        down, across = rivals(x.shape, self.size)
        rows = largest(x, down)
        y = largest(rows, across)
        return y, (x, rows, y)

    def backward(self, params: Arrays, saved: Saved, dy: Array) -> Array:
        x, rows, y = saved
        down, across = rivals(x.shape, self.size)
        return to_winners(to_winners(dy, rows, y, across), x, rows, down)


@lru_cache
def rivals(shape: Shape, size: int | Size) -> tuple[Rivals, Rivals]:
    """Down and across, the index of the first value of every block, of the second, and so on."""
    (height, _, width, _), (down, across) = shape, pair(size)
    return (
        [np.s_[start : height - height % down : down] for start in range(down)],
        [np.s_[:, :, start : width - width % across : across] for start in range(across)],
    )


def largest(x: Array, places: Rivals) -> Array:
    best = x[places[0]]
    for place in places[1:]:
        best = np.maximum(best, x[place])
    return best


def to_winners(dy: Array, x: Array, best: Array, places: Rivals) -> Array:
    """Hand each gradient to the rival that was best in its block; on a tie, to the first."""
    if len(places) == 1:
        return dy
    drops_some = x.size > dy.size * len(places)
    dx = (np.zeros if drops_some else np.empty)(x.shape, dy.dtype)
    for place in places[:-1]:
        claimed = np.multiply(dy, x[place] == best, out=dx[place])
        dy = np.subtract(dy, claimed, out=dx[places[-1]])  # The last gets what no other has won.
    return dx
