"""Convolution, as matrix products."""

from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.random import Generator

from nn.engine.arrays import Array, Shape
from nn.engine.layers.base import Arrays, Count, Layer
from nn.errors import DigitlabError

NARROW = 16


class Conv(Layer, frozen=True):
    """Slides small kernels over the maps. Weights are (filters, down, channels, across).

    One output row is a dense layer applied to all the patches under that row: `W @ patches`.
    Writing out every patch would copy each pixel size² times. We copy it `size` times, once for
    each step across, and get the steps down for free as overlapping views of those rows.
    """

    filters: Count
    size: Annotated[int, Meta(ge=1, le=11)] = 3
    padding: Annotated[int, Meta(ge=0, le=5)] = 0
    bias: bool = True  # Of no use before a BatchNorm, which subtracts the mean.

    def output_shape(self, shape: Shape) -> Shape:
        if len(shape) != 3:
            raise DigitlabError("A convolution needs feature maps: put it before the dense layers.")
        side = shape[0] + 2 * self.padding - self.size + 1
        if side < 1 or self.padding >= self.size:
            raise DigitlabError(
                f"A kernel of size {self.size} with padding {self.padding} does not fit maps of "
                f"{shape[0]}x{shape[2]}. Use a smaller kernel, or less padding or pooling."
            )
        return (side, self.filters, side)

    def parameter_shapes(self, shape: Shape) -> dict[str, Shape]:
        weights: dict[str, Shape] = {"weights": (self.filters, self.size, shape[1], self.size)}
        return (weights | {"bias": (self.filters, 1)}) if self.bias else weights

    def forward(self, params: Arrays, x: Array, rng: Generator | None) -> tuple[Array, Array]:
        batch = x.shape[-1]
        x = pad(x, self.padding, self.padding)
        patches = windows_down(shifts_across(x, self.size), self.size)
        y = times_each(params["weights"].reshape(self.filters, -1), patches)
        if self.bias:
            y += params["bias"]
        return y.reshape(len(y), self.filters, -1, batch), patches

    def backward(self, params: Arrays, patches: Array, dy: Array) -> Array:
        """`forward` in reverse: gather from the rows below, then undo each shift across."""
        size, padding = self.size, self.padding
        _, _, width, batch = dy.shape
        flipped = params["weights"][:, ::-1].transpose(2, 3, 1, 0).reshape(-1, size * self.filters)
        rows = pad(dy, size - 1 - padding, 0)
        shifted = times_each(flipped, windows_down(rows.reshape(len(rows), self.filters, -1), size))
        shifted = shifted.reshape(len(shifted), -1, size, width, batch)
        dx = np.zeros((*shifted.shape[:2], width + size - 1, batch), dy.dtype)
        for step in range(size):
            dx[:, :, step : step + width] += shifted[:, :, step]
        return dx[:, :, padding : dx.shape[2] - padding]

    def gradients(self, patches: Array, dy: Array, out: Arrays) -> None:
        dy = dy.reshape(len(dy), self.filters, -1)
        by_row = patches @ dy.transpose(0, 2, 1)
        out["weights"].reshape(self.filters, -1)[:] = by_row.sum(axis=0).T
        if self.bias:
            out["bias"][:, 0] = np.einsum("hcn->c", dy)


def times_each(weights: Array, matrices: Array) -> Array:
    """`weights @ matrices`. For a lone image they are so narrow that one wide product is faster."""
    count, depth, width = matrices.shape
    if width >= NARROW or depth < 12 * NARROW:
        return weights @ matrices
    wide = matrices.transpose(0, 2, 1).reshape(-1, depth)
    return (wide @ weights.T).reshape(count, width, -1).transpose(0, 2, 1).copy()


def pad(maps: Array, down: int, across: int) -> Array:
    """The maps inside a border of zeros, in one block of memory."""
    if not (down or across):
        return np.ascontiguousarray(maps)
    height, channels, width, batch = maps.shape
    padded = np.zeros((height + 2 * down, channels, width + 2 * across, batch), maps.dtype)
    padded[down : down + height, :, across : across + width] = maps
    return padded


def shifts_across(maps: Array, size: int) -> Array:
    """A copy of each row for each step across: (height, channels·size, out_width·batch)."""
    height, channels, width, batch = maps.shape
    shape = (height, channels, size, (width - size + 1) * batch)
    # The constructor is `as_strided` with a bounds check, at a tenth of the cost for one image.
    strides = (maps.nbytes // height, width * batch * maps.itemsize, batch * maps.itemsize)
    view = np.ndarray(shape, maps.dtype, maps, strides=(*strides, maps.itemsize))
    return view.copy().reshape(height, channels * size, -1)


def windows_down(rows: Array, size: int) -> Array:
    """A view of each run of `size` rows as one matrix: (out_height, size·depth, length)."""
    height, depth, length = rows.shape
    strides = (rows.nbytes // height, length * rows.itemsize, rows.itemsize)
    return np.ndarray((height - size + 1, size * depth, length), rows.dtype, rows, strides=strides)
