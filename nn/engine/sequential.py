"""A network as a sequence of layers, with the forward and backward passes through them."""

from typing import Any, NamedTuple

from nn.engine.arrays import Array


class ForwardPass(NamedTuple):
    """Each layer's output for a batch, and what the layer saved for the backward pass."""

    outputs: list[Array]
    saved: list[Any]

    @property
    def logits(self) -> Array:
        return self.outputs[-1]
