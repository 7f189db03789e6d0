"""What every layer has in common."""

from typing import Any, Literal

import msgspec
import numpy as np
from numpy.random import Generator

from nn.engine.arrays import Array, Shape, Size
from nn.engine.kinds import Kinds
from nn.engine.settings import Settings
from nn.text.errors import DigitlabError
from nn.text.messages import say

Arrays = dict[str, Array]
Initialisation = Literal["he", "small"]

LONGEST = 32  # side of a kernel, a pool or a stride
LAYERS: "Kinds[Layer]" = Kinds(say("layer"))


class Layer(Settings, frozen=True, tag=Kinds.key, tag_field="kind"):
    """One step of a network: its settings and its arithmetic.

    A layer holds no numbers. The network owns them and passes them in as `params`, so a list of
    layers is plain data, and one network can serve many threads. The batch is the last axis of
    `x`: see arrays.py.
    """

    def __init_subclass__(cls) -> None:
        LAYERS.add(cls)

    def output_shape(self, shape: Shape) -> Shape:
        """The shape that one image has after this layer, given its shape before."""
        return shape

    def parameter_shapes(self, shape: Shape) -> dict[str, Shape]:
        """The arrays that gradient descent learns."""
        return {}

    def statistic_shapes(self, shape: Shape) -> dict[str, Shape]:
        """The arrays that are measured in training rather than learned."""
        return {}

    def initialise(self, params: Arrays, rng: Generator, scheme: Initialisation) -> None:
        """Fill in the starting values of those arrays. They come as zeros."""

    def forward(self, params: Arrays, x: Array, rng: Generator | None) -> tuple[Array, Any]:
        """The output, and what `backward` will need. `rng` is None unless this is training."""
        raise NotImplementedError

    def backward(self, params: Arrays, saved: Any, dy: Array) -> Array:
        """The loss's gradient by this layer's input, from `dy`, its gradient by the output."""
        raise NotImplementedError

    def gradients(self, saved: Any, dy: Array, out: Arrays) -> None:
        """Write the loss's gradient by each parameter into `out`."""
        if out:
            raise NotImplementedError(f"{type(self).__name__} has parameters but no `gradients`.")

    def track(self, params: Arrays, saved: Any) -> None:
        """Update the statistics from a training batch."""


def as_layer(layer: Layer | dict[str, Any]) -> Layer:
    """A layer, or one made from its plain form, such as {"kind": "dense", "neurons": 10}."""
    if isinstance(layer, Layer):
        return layer
    if not (isinstance(layer, dict) and isinstance(layer.get("kind"), str)):
        raise DigitlabError(f"{layer!r:.80} is not a layer. Layers look like Dense(10) or ReLU().")
    try:
        return msgspec.convert(layer, LAYERS[layer["kind"]])
    except msgspec.ValidationError as error:
        raise DigitlabError(f"That is not a valid {layer['kind']} layer: {error}") from error


def randomise(weights: Array, rng: Generator, scheme: Initialisation) -> None:
    """He's variance of 2 / inputs keeps the signal's size from layer to layer."""
    inputs = weights[0].size
    spread = np.sqrt(2 / inputs) if scheme == "he" else 0.01
    weights[:] = spread * rng.standard_normal(weights.shape, np.float32)


def check_pair(name: str, setting: int | Size, least: int = 1) -> None:
    # Not an annotation like the others: msgspec 0.23 crashes on a bounded int in such a union.
    if not all(least <= n <= LONGEST for n in pair(setting)):
        raise DigitlabError(
            f"A {name} is a number from {least} to {LONGEST}, or a pair of them, not {setting}."
        )


def pair(setting: int | Size) -> Size:
    """A setting as (down, across). One number stands for both."""
    return setting if isinstance(setting, tuple) else (setting, setting)
