"""Dropout, which guards against overfitting."""

from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.random import Generator

from nn.engine.arrays import Array
from nn.engine.layers.base import Arrays, Layer


class Dropout(Layer, frozen=True):
    """Sets random values to zero in training, so that no neuron can rely on another.

    The other values are scaled up to keep the mean, so outside training there is nothing to do.
    """

    rate: Annotated[float, Meta(ge=0, le=0.95)] = 0.2

    def forward(
        self, params: Arrays, x: Array, rng: Generator | None
    ) -> tuple[Array, Array | None]:
        if rng is None:
            return x, None
        kept = rng.random(x.shape, np.float32) >= self.rate
        mask = kept * np.float32(1 / (1 - self.rate))
        return x * mask, mask

    def backward(self, params: Arrays, mask: Array | None, dy: Array) -> Array:
        return dy if mask is None else dy * mask
