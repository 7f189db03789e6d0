"""What every layer has in common."""

from typing import Annotated, Any

import msgspec
from numpy.random import Generator

from nn.engine.arrays import Array, Shape

Arrays = dict[str, Array]
Count = Annotated[int, msgspec.Meta(ge=1, le=65536)]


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
