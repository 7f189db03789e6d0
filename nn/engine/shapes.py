"""What a list of layers makes of an image, and at what cost. Nothing here allocates."""

from collections.abc import Sequence
from math import prod

from nn.engine.arrays import DEFAULT_SIZE, Shape, Size
from nn.engine.layers import Layer


def shapes_through(layers: Sequence[Layer], size: Size = DEFAULT_SIZE) -> list[Shape]:
    """One image's shape at the input and after each layer. Fails if the layers do not fit."""
    shapes: list[Shape] = [(size[0], 1, size[1])]
    for layer in layers:
        shapes.append(layer.output_shape(shapes[-1]))
    return shapes


def count_parameters(layers: Sequence[Layer], size: Size = DEFAULT_SIZE) -> int:
    """How many numbers these layers would learn."""
    pairs = zip(layers, shapes_through(layers, size), strict=False)
    return sum(prod(each) for layer, at in pairs for each in layer.parameter_shapes(at).values())


def count_activations(layers: Sequence[Layer], size: Size = DEFAULT_SIZE) -> int:
    return sum(map(prod, shapes_through(layers, size)))


def count_multiplications(layers: Sequence[Layer], size: Size = DEFAULT_SIZE) -> int:
    """The work of reading one image: each output value is one kernel or row of weights."""
    shapes = shapes_through(layers, size)
    return sum(
        prod(weights[1:]) * prod(after)
        for layer, before, after in zip(layers, shapes, shapes[1:], strict=False)
        if (weights := layer.parameter_shapes(before).get("weights"))
    )
