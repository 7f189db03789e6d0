"""Convolution, as matrix products."""

import numpy as np
from numpy.random import Generator

from nn.engine.arrays import Array, Shape, Size
from nn.engine.layers.base import Arrays, Initialisation, Layer, check_pair, pair, randomise
from nn.engine.settings import Count
from nn.errors import DigitlabError
from nn.messages import say

NARROW = 16

Saved = tuple[Array, Shape]  # the patches, and the input's shape


class Conv(Layer, frozen=True):
    """Slides small kernels over the maps. Weights are (filters, down, channels, across).

    One output row is a dense layer applied to all the patches under that row: `W @ patches`.
    Writing out every patch would copy each pixel size² times. We copy it `size` times, once for
    each step across, and get the steps down for free as overlapping views of those rows.
    examples/convolution.py has the same arithmetic as plain loops.

    `size`, `padding` and `stride` are each one number, or a pair: (down, across).
    """

    filters: Count
    size: int | Size = 3
    padding: int | Size = 0
    bias: bool = True  # Of no use before a BatchNorm, which subtracts the mean.
    stride: int | Size = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        check_pair("kernel's size", self.size)
        check_pair("padding", self.padding, least=0)
        check_pair("stride", self.stride)

    @property
    def geometry(self) -> tuple[Size, Size, Size]:
        """The size, padding and stride, each as (down, across)."""
        return pair(self.size), pair(self.padding), pair(self.stride)

    def output_shape(self, shape: Shape) -> Shape:
        if len(shape) != 3:
            raise DigitlabError(
                say("A convolution needs feature maps: put it before the dense layers.")
            )
        sides = []
        for side, size, padding, stride in zip(shape[::2], *self.geometry, strict=True):
            if size > side + 2 * padding or padding >= size:
                raise DigitlabError(
                    say(
                        "A kernel of size {size} with padding {padding} does not fit maps of "
                        "{height}x{width}. Use a smaller kernel, or less padding or pooling.",
                        size=self.size,
                        padding=self.padding,
                        height=shape[0],
                        width=shape[2],
                    )
                )
            sides.append((side + 2 * padding - size) // stride + 1)
        return (sides[0], self.filters, sides[1])

    def parameter_shapes(self, shape: Shape) -> dict[str, Shape]:
        down, across = pair(self.size)
        weights: dict[str, Shape] = {"weights": (self.filters, down, shape[1], across)}
        return (weights | {"bias": (self.filters, 1)}) if self.bias else weights

    def initialise(self, params: Arrays, rng: Generator, scheme: Initialisation) -> None:
        randomise(params["weights"], rng, scheme)

    def forward(self, params: Arrays, x: Array, rng: Generator | None) -> tuple[Array, Saved]:
        (down, across), (top, left), stride = self.geometry
        rows = shifts_across(pad(x, top, left), across, stride[1])
        patches = windows_down(rows, down, stride[0])
        y = times_each(params["weights"].reshape(self.filters, -1), patches)
        if self.bias:
            y += params["bias"]
        return y.reshape(len(y), self.filters, -1, x.shape[-1]), (patches, x.shape)

    def backward(self, params: Arrays, saved: Saved, dy: Array) -> Array:
        """`forward` in reverse: undo the windows down, and then the shifts across."""
        size, padding, stride = self.geometry
        _, (height, channels, width, batch) = saved
        rows = range(padding[0], padding[0] + height)
        shifted = gather_down(params["weights"], dy, rows, stride[0])
        shifted = shifted.reshape(height, channels, size[1], -1, batch)
        dx = np.zeros((height, channels, width + 2 * padding[1], batch), dy.dtype)
        for step in range(size[1]):
            dx[:, :, step : step + stride[1] * dy.shape[2] : stride[1]] += shifted[:, :, step]
        return dx[:, :, padding[1] : padding[1] + width]

    def gradients(self, saved: Saved, dy: Array, out: Arrays) -> None:
        patches, _ = saved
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


def shifts_across(maps: Array, size: int, stride: int) -> Array:
    """A copy of each row for each step across: (height, channels·size, out_width·batch)."""
    height, channels, width, batch = maps.shape
    shape = (height, channels, size, (width - size) // stride + 1, batch)
    pixel = batch * maps.itemsize
    strides = (maps.nbytes // height, width * pixel, pixel, stride * pixel, maps.itemsize)
    # The constructor is `as_strided` with a bounds check, at a tenth of the cost for one image.
    view = np.ndarray(shape, maps.dtype, maps, strides=strides)
    return np.ascontiguousarray(view).reshape(height, channels * size, -1)


def windows_down(rows: Array, size: int, stride: int) -> Array:
    """A view of each run of `size` rows as one matrix: (out_height, size·depth, length)."""
    height, depth, length = rows.shape
    shape = ((height - size) // stride + 1, size * depth, length)
    strides = (stride * rows.nbytes // height, length * rows.itemsize, rows.itemsize)
    return np.ndarray(shape, rows.dtype, rows, strides=strides)


def gather_down(weights: Array, dy: Array, rows: range, stride: int) -> Array:
    """The gradient by each of these shifted rows: Wᵀ dy, over the windows that hold the row."""
    filters, size, channels, across = weights.shape
    depth, length = channels * across, dy[0, 0].size
    # Each later window holds the row `stride` higher up, so the kernel is met from the bottom.
    upwards = weights[:, ::-1].swapaxes(0, 1)
    kernels = [upwards[start::stride].reshape(-1, depth).T for start in range(stride)]
    dy, gathered = dy.reshape(-1, length), np.empty((len(rows), depth, length), dy.dtype)
    for row, out in zip(rows, gathered, strict=True):
        first = max((row - size) // stride + 1, 0)
        windows = dy[first * filters : (row // stride + 1) * filters]
        skipped, start = divmod(size - 1 - row + first * stride, stride)
        kernel = kernels[start][:, skipped * filters : skipped * filters + len(windows)]
        np.matmul(kernel, windows, out=out)
    return gathered
