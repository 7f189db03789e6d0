"""What every layer has in common."""

from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from numpy.random import Generator

from nn.engine.arrays import Array, Shape, Size
from nn.errors import DigitlabError

Arrays = dict[str, Array]
Count = Annotated[int, msgspec.Meta(ge=1, le=65536)]
LONGEST = 32  # side of a kernel, a pool or a stride
Initialisation = Literal["he", "small"]


class Layer(
    msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag=str.lower, tag_field="kind"
):
    """One step of a network: its settings and its arithmetic.

    A layer holds no numbers. The network owns them and passes them in as `params`, so a list of
    layers is plain data, and one network can serve many threads.
    """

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

    def track(self, params: Arrays, saved: Any) -> None:
        """Update the statistics from a training batch."""


def randomise(weights: Array, rng: Generator, scheme: Initialisation) -> None:
    """He's variance of 2 / inputs keeps the signal's size from layer to layer."""
    inputs = weights[0].size
    spread = np.sqrt(2 / inputs) if scheme == "he" else 0.01
    weights[:] = spread * rng.standard_normal(weights.shape, np.float32)


def check_pair(name: str, setting: int | Size, least: int = 1) -> None:
    # Not an annotation like the others: msgspec 0.23 crashes on a bounded int in such a union.
    if np.shape(setting) not in ((), (2,)) or not all(least <= n <= LONGEST for n in pair(setting)):
        raise DigitlabError(
            f"A {name} is a number from {least} to {LONGEST}, or a pair of them, not {setting}."
        )


def pair(setting: int | Size) -> Size:
    """A setting as (down, across). One number stands for both."""
    return setting if isinstance(setting, tuple) else (setting, setting)
