"""The convolutional layer."""

import numpy as np
from numpy.random import Generator

from nn.engine.arrays import Array, Geometry, Shape, Size
from nn.engine.convolution.patches import Patches
from nn.engine.layers.base import Arrays, Initialisation, Layer, check_pair, pair, randomise
from nn.engine.settings import Count
from nn.speed.winograd import Tiles, tiles_if_quicker
from nn.text.errors import DigitlabError
from nn.text.messages import say

Cut = Patches | Tiles


class Conv(Layer, frozen=True):
    """Slides small kernels over the maps. Weights are (filters, down, channels, across).

    Each output is a neuron that sees one patch of the maps, and all places share its weights.
    examples/convolution.py has that as plain loops, and nn/engine/convolution makes it fast.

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
    def geometry(self) -> Geometry:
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

    def forward(self, params: Arrays, x: Array, rng: Generator | None) -> tuple[Array, Cut]:
        geometry = self.geometry
        cut = tiles_if_quicker(x, self.filters, geometry) or Patches(x, geometry)
        y = cut.forward(params["weights"])
        if self.bias:
            y += params["bias"][:, np.newaxis]
        return y, cut

    def backward(self, params: Arrays, cut: Cut, dy: Array) -> Array:
        return cut.backward(params["weights"], dy)

    def gradients(self, cut: Cut, dy: Array, out: Arrays) -> None:
        cut.gradient(dy, out["weights"])
        if self.bias:
            out["bias"][:, 0] = np.einsum("hcn->c", dy.reshape(len(dy), self.filters, -1))
