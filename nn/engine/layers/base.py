"""The methods that every layer has, and helpers that several layers share."""

from math import prod
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from numpy.random import Generator

from nn.engine.arrays import Array, Shape, Size
from nn.engine.registry import Registry
from nn.engine.settings import Settings
from nn.text.errors import DigitlabError
from nn.text.messages import say

Arrays = dict[str, Array]
Initialisation = Literal["he", "small"]

MAX_KERNEL_SIDE = 32  # It also bounds a pool, a stride and a padding.
# A setting that is one number, or (down, across). msgspec 0.23 crashes on bounds in such a union,
# so they go in `extra`, where the page's form finds them, and `check_pair` enforces them.
Side = Annotated[int | Size, msgspec.Meta(extra={"min": 1, "max": MAX_KERNEL_SIDE})]
Padding = Annotated[int | Size, msgspec.Meta(extra={"min": 0, "max": MAX_KERNEL_SIDE})]

LAYERS: "Registry[Layer]" = Registry(say("layer"))


class Layer(Settings, frozen=True, tag=Registry.key, tag_field="kind"):
    """The base of all layers. A layer has settings, such as its count of neurons, and arithmetic.

    A layer holds no arrays. The network owns them, and passes them in as `params`. So a list of
    layers is plain data, and many threads can use one network at once. The batch is the last axis
    of `x`, as arrays.py explains. `dy` is the gradient of the loss with respect to the output.
    """

    def __init_subclass__(cls) -> None:
        LAYERS.add(cls)

    def output_shape(self, shape: Shape) -> Shape:
        """Return the shape that one image has after this layer, given its shape before."""
        return shape

    def parameter_shapes(self, shape: Shape) -> dict[str, Shape]:
        """Return the names and shapes of the arrays that gradient descent learns."""
        return {}

    def statistic_shapes(self, shape: Shape) -> dict[str, Shape]:
        """Return the names and shapes of the arrays that are measured in training, not learned."""
        return {}

    def initialise(self, params: Arrays, rng: Generator, scheme: Initialisation) -> None:
        """Fill in the starting values of the arrays, which come as zeros."""

    def forward(self, params: Arrays, x: Array, rng: Generator | None) -> tuple[Array, Any]:
        """Return the output, and what to save for `backward`. `rng` is None outside training."""
        raise NotImplementedError(f"{type(self).__name__} needs a `forward` method.")

    def backward(self, params: Arrays, saved: Any, dy: Array) -> Array:
        """Return the gradient of the loss with respect to this layer's input."""
        raise NotImplementedError(f"{type(self).__name__} needs a `backward` method.")

    def gradients(self, saved: Any, dy: Array, out: Arrays) -> None:
        """Write the gradient of the loss with respect to each parameter into `out`."""
        if out:
            raise NotImplementedError(f"{type(self).__name__} has parameters but no `gradients`.")

    def track(self, params: Arrays, saved: Any) -> None:
        """Update the running statistics from a training batch."""


def as_layer(layer: Layer | dict[str, Any]) -> Layer:
    """Return a layer as it is, or make one from a form such as {"kind": "dense", "neurons": 10}."""
    if isinstance(layer, Layer):
        return layer
    if not (isinstance(layer, dict) and isinstance(layer.get("kind"), str)):
        raise DigitlabError(
            f"{layer!r:.80} is not a layer. A layer is an instance of a subclass of nn.Layer, such "
            "as Dense(10) or ReLU(), with the brackets."
        )
    try:
        return msgspec.convert(layer, LAYERS[layer["kind"]])
    except msgspec.ValidationError as error:
        raise DigitlabError(f"That is not a valid {layer['kind']} layer: {error}") from error


def random_weights(shape: Shape, rng: Generator, scheme: Initialisation) -> Array:
    """Return starting weights. He's variance, 2 / inputs, keeps the signal's size in each layer."""
    inputs = prod(shape[1:])
    deviation = np.sqrt(2 / inputs) if scheme == "he" else 0.01
    return deviation * rng.standard_normal(shape, np.float32)


def pair(setting: int | Size) -> Size:
    """Return a setting as (down, across). One number stands for both."""
    return setting if isinstance(setting, tuple) else (setting, setting)


def check_pair(name: str, setting: int | Size, least: int = 1) -> None:
    """Refuse a size, padding or stride that is out of range."""
    if not all(least <= side <= MAX_KERNEL_SIDE for side in pair(setting)):
        raise DigitlabError(
            f"A {name} is a number from {least} to {MAX_KERNEL_SIDE}, or a pair of them, not "
            f"{setting}."
        )
