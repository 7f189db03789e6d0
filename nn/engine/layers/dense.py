"""The fully connected layer, which PyTorch calls Linear."""

from math import prod

import numpy as np
from numpy.random import Generator

from nn.engine.arrays import Array, Shape
from nn.engine.layers.base import Arrays, Initialisation, Layer, random_weights
from nn.engine.settings import Count


class Dense(Layer, frozen=True):
    """A layer in which every neuron takes a weighted sum of every input, and adds its bias.

    With one image in each column of x, and `dy` for the gradient of the loss with respect to y:

        y  = W x + b      (neurons, inputs) @ (inputs, batch)
        dx = Wᵀ dy        The gradient flows back along the same weights.
        dW = dy xᵀ        The product sums over the batch.
        db = Σ dy
    """

    neurons: Count

    def output_shape(self, shape: Shape) -> Shape:
        return (self.neurons,)

    def parameter_shapes(self, shape: Shape) -> dict[str, Shape]:
        return {"weights": (self.neurons, prod(shape)), "bias": (self.neurons, 1)}

    def initialise(self, params: Arrays, rng: Generator, scheme: Initialisation) -> None:
        params["weights"][:] = random_weights(params["weights"].shape, rng, scheme)

    def forward(self, params: Arrays, x: Array, rng: Generator | None) -> tuple[Array, Array]:
        return params["weights"] @ flatten(x) + params["bias"], x

    def backward(self, params: Arrays, x: Array, dy: Array) -> Array:
        return (params["weights"].T @ dy).reshape(x.shape)

    def gradients(self, x: Array, dy: Array, out: Arrays) -> None:
        np.dot(dy, flatten(x).T, out=out["weights"])  # This is dy @ x.T, written into place.
        out["bias"][:] = dy.sum(axis=1, keepdims=True)


def flatten(x: Array) -> Array:
    """Return neurons or feature maps as a matrix with one column for each image."""
    return x.reshape(-1, x.shape[-1])
