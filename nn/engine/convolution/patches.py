"""The plain way: one output row is a dense layer on the patches under that row, `W @ patches`.

Writing out every patch would copy each pixel size² times. We copy it `size` times, once for each
step across, and get the steps down for free as overlapping views of those rows.
"""

import numpy as np

from nn.engine.arrays import Array, Geometry
from nn.speed.products import times

NARROW = 16


class Patches:
    """One batch of maps, cut up for a convolution."""

    def __init__(self, x: Array, geometry: Geometry) -> None:
        self.shape, self.geometry = x.shape, geometry
        (down, across), padding, stride = geometry
        rows = shifts_across(pad(x, *padding), across, stride[1])
        self.patches = windows_down(rows, down, stride[0])

    def forward(self, weights: Array) -> Array:
        y = times_each(weights.reshape(len(weights), -1), self.patches)
        return y.reshape(len(y), len(weights), -1, self.shape[-1])

    def backward(self, weights: Array, dy: Array) -> Array:
        """The cutting in reverse: undo the windows down, and then the shifts across."""
        (height, channels, width, batch), (size, padding, stride) = self.shape, self.geometry
        shifted = gather_down(weights, dy, range(padding[0], padding[0] + height), stride[0])
        shifted = shifted.reshape(height, channels, size[1], -1, batch)
        dx = np.zeros((height, channels, width + 2 * padding[1], batch), dy.dtype)
        for step in range(size[1]):
            dx[:, :, step : step + stride[1] * dy.shape[2] : stride[1]] += shifted[:, :, step]
        return dx[:, :, padding[1] : padding[1] + width]

    def gradient(self, dy: Array, out: Array) -> None:
        by_row = times(dy.reshape(len(dy), len(out), -1), self.patches.mT)
        by_row.sum(axis=0, out=out.reshape(len(out), -1))


def times_each(weights: Array, matrices: Array) -> Array:
    """`weights @ matrices`. For a lone image they are so narrow that one wide product is faster."""
    count, depth, width = matrices.shape
    if width >= NARROW or depth < 12 * NARROW:
        return times(weights, matrices)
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
