"""The shapes that layers give an image, and what the layers cost, without building a network."""

from collections.abc import Sequence
from math import prod

from nn.engine.arrays import DEFAULT_SIZE, Shape, Size
from nn.engine.layers import Layer

ACTIVATION_COST = 40  # Storing an activation takes about as long as this many multiplications.


def shapes_through(layers: Sequence[Layer], size: Size = DEFAULT_SIZE) -> list[Shape]:
    """Return one image's shape at the input and after each layer. Fail if a layer does not fit."""
    shapes: list[Shape] = [(size[0], 1, size[1])]
    for layer in layers:
        shapes.append(layer.output_shape(shapes[-1]))
    return shapes


def count_parameters(layers: Sequence[Layer], size: Size = DEFAULT_SIZE) -> int:
    """Count the numbers that these layers would learn."""
    return sum(
        prod(shape)
        for layer, input_shape in zip(layers, shapes_through(layers, size), strict=False)
        for shape in layer.parameter_shapes(input_shape).values()
    )


def count_activations(layers: Sequence[Layer], size: Size = DEFAULT_SIZE) -> int:
    """Count the values that one image has at the input and after each layer."""
    return sum(map(prod, shapes_through(layers, size)))


def count_multiplications(layers: Sequence[Layer], size: Size = DEFAULT_SIZE) -> int:
    """Count the multiplications for one image: each output uses one kernel or row of weights."""
    shapes = shapes_through(layers, size)
    return sum(
        prod(weights[1:]) * prod(after)
        for layer, before, after in zip(layers, shapes, shapes[1:], strict=False)
        if (weights := layer.parameter_shapes(before).get("weights"))
    )


def estimate_work(layers: Sequence[Layer], size: Size = DEFAULT_SIZE) -> int:
    """Estimate the time that one image takes, counted in multiplications.

    The multiplications alone would miss the time spent in layers that have no weights.
    """
    return count_multiplications(layers, size) + ACTIVATION_COST * count_activations(layers, size)
