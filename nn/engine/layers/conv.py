"""The convolutional layer, computed as a matrix product by way of im2col."""

import numpy as np
from numpy.random import Generator

from nn.engine.arrays import Array, Shape, Size
from nn.engine.layers.base import (
    Arrays,
    Initialisation,
    Layer,
    Padding,
    Side,
    check_pair,
    pair,
    random_weights,
)
from nn.engine.settings import Count
from nn.speed import winograd
from nn.text.errors import DigitlabError
from nn.text.messages import say

Geometry = tuple[Size, Size, Size]  # a kernel's size, padding and stride


def pad(x: Array, padding: Size) -> Array:
    """Return the maps inside a border of zeros, in one block of memory."""
    if padding == (0, 0):
        return np.ascontiguousarray(x)
    height, channels, width, batch = x.shape
    padded = np.zeros((height + 2 * padding[0], channels, width + 2 * padding[1], batch), x.dtype)
    padded[padding[0] : padding[0] + height, :, padding[1] : padding[1] + width] = x
    return padded


def sliding_windows(x: Array, axis: int, size: int, stride: int) -> Array:
    """Return a view in which `axis` has become two: the window, and the place in that window.

    numpy's `sliding_window_view` does the same, but its checks take as long as a small convolution.
    """
    count = (x.shape[axis] - size) // stride + 1
    shape = (*x.shape[:axis], count, size, *x.shape[axis + 1 :])
    strides = (*x.strides[:axis], stride * x.strides[axis], *x.strides[axis:])
    return np.ndarray(shape, x.dtype, buffer=x, strides=strides)


def im2col(x: Array, size: Size, padding: Size, stride: Size) -> Array:
    """Lay out each patch that the kernel covers as a column, in one matrix for each output row.

    The result is (output rows, values in a patch, output columns · batch).
    """
    # Slide the kernel across, and then down. Only the first needs a copy: the patches of one output
    # row are a run of whole rows in that copy, so the matrices can overlap in memory.
    across = sliding_windows(pad(x, padding), 2, size[1], stride[1]).swapaxes(2, 3).copy()
    patches = sliding_windows(across, 0, size[0], stride[0])
    return patches.reshape(len(patches), size[0] * x.shape[1] * size[1], -1)


def col2im(columns: Array, shape: Shape, size: Size, padding: Size, stride: Size) -> Array:
    """Put the columns of `im2col` back where they came from, adding up where patches overlap."""
    height, channels, width, batch = shape
    patches = columns.reshape(len(columns), size[0], channels, size[1], -1, batch)
    padded = np.zeros_like(
        columns, shape=(height + 2 * padding[0], channels, width + 2 * padding[1], batch)
    )
    for down, across in np.ndindex(size):
        values = patches[:, down, :, across]
        covered = padded[down :: stride[0], :, across :: stride[1]]
        covered[: values.shape[0], :, : values.shape[2]] += values
    return padded[padding[0] : padding[0] + height, :, padding[1] : padding[1] + width]


class Im2colConvolution:
    """The convolution of one batch. With patches in columns, these are `Dense`'s three products."""

    def __init__(self, x: Array, geometry: Geometry) -> None:
        self.input_shape, self.geometry = x.shape, geometry
        self.columns = im2col(x, *geometry)

    def forward(self, weights: Array) -> Array:
        """Return the output maps: y = W columns."""
        y = weights.reshape(len(weights), -1) @ self.columns
        return y.reshape(len(y), len(weights), -1, self.input_shape[-1])

    def backward(self, weights: Array, dy: Array) -> Array:
        """Return the gradient of the input maps: dcolumns = Wᵀ dy."""
        dcolumns = weights.reshape(len(weights), -1).T @ dy.reshape(*dy.shape[:2], -1)
        return col2im(dcolumns, self.input_shape, *self.geometry)

    def weight_gradient(self, dy: Array, out: Array) -> None:
        """Write the gradient of the weights into `out`: dW = dy columnsᵀ, summed over the rows."""
        for_each_row = dy.reshape(*dy.shape[:2], -1) @ self.columns.mT
        out[:] = for_each_row.sum(axis=0).reshape(out.shape)


Convolution = Im2colConvolution | winograd.WinogradConvolution


class Conv(Layer, frozen=True):
    """Slides small kernels over the feature maps, and makes one new map with each kernel.

    Each output is a neuron that sees one patch of the input, and all the outputs in a map share
    their weights, which are (filters, down, channels, across). examples/convolution.py has the
    same computation as plain loops.

    `size`, `padding` and `stride` are each one number, or a pair: (down, across).
    """

    filters: Count
    size: Side = 3
    padding: Padding = 0
    bias: bool = True  # A bias is of no use before a BatchNorm, which subtracts the mean.
    stride: Side = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        check_pair("kernel's size", self.size)
        check_pair("padding", self.padding, least=0)
        check_pair("stride", self.stride)

    @property
    def geometry(self) -> Geometry:
        """The kernel's size, padding and stride, each as a pair."""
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
        params["weights"][:] = random_weights(params["weights"].shape, rng, scheme)

    def forward(self, params: Arrays, x: Array, rng: Generator | None) -> tuple[Array, Convolution]:
        # For large batches, Winograd's algorithm gets the same result with fewer multiplications.
        faster = winograd.convolution_if_faster(x, self.filters, self.geometry)
        convolution = faster or Im2colConvolution(x, self.geometry)
        y = convolution.forward(params["weights"])
        if self.bias:
            y += params["bias"][:, np.newaxis]
        return y, convolution

    def backward(self, params: Arrays, convolution: Convolution, dy: Array) -> Array:
        return convolution.backward(params["weights"], dy)

    def gradients(self, convolution: Convolution, dy: Array, out: Arrays) -> None:
        convolution.weight_gradient(dy, out["weights"])
        if self.bias:
            out["bias"][:, 0] = dy.sum(axis=(0, 2, 3))
