"""The fully connected layer."""

from math import prod

import numpy as np
from numpy.random import Generator

from nn.engine.arrays import Array, Shape
from nn.engine.layers.base import Arrays, Initialisation, Layer, randomise
from nn.engine.settings import Count
from nn.speed.products import times


class Dense(Layer, frozen=True):
    """Every neuron weighs every input. With one image in each column of x:

        y  = W x + b      (neurons, inputs) @ (inputs, batch)
        dx = Wᵀ dy        blame flows back along the same weights
        dW = dy xᵀ        the product sums over the batch: all images' outer products at once
        db = Σ dy

    Feature maps are flattened on the way in. `times(a, b)` is `a @ b`.
    """

    neurons: Count

    def output_shape(self, shape: Shape) -> Shape:
        return (self.neurons,)

    def parameter_shapes(self, shape: Shape) -> dict[str, Shape]:
        return {"weights": (self.neurons, prod(shape)), "bias": (self.neurons, 1)}

    def initialise(self, params: Arrays, rng: Generator, scheme: Initialisation) -> None:
        randomise(params["weights"], rng, scheme)

    def forward(self, params: Arrays, x: Array, rng: Generator | None) -> tuple[Array, Array]:
        y = times(params["weights"], x.reshape(-1, x.shape[-1]))
        y += params["bias"]
        return y, x

    def backward(self, params: Arrays, x: Array, dy: Array) -> Array:
        return times(params["weights"].T, dy).reshape(x.shape)

    def gradients(self, x: Array, dy: Array, out: Arrays) -> None:
        times(dy, x.reshape(-1, x.shape[-1]).T, out=out["weights"])
        np.einsum("nb->n", dy, out=out["bias"][:, 0])
