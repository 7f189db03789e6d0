"""A network as a sequence of layers, with the forward and backward passes through them."""

from collections.abc import Iterator, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from nn.engine.arrays import Array, Size, as_float, batch_last
from nn.engine.layers import Arrays, Layer
from nn.engine.layers.base import Initialisation
from nn.engine.shapes import count_parameters, estimate_work, shapes_through


class ForwardPass(NamedTuple):
    """Each layer's output for a batch, and what the layer saved for the backward pass."""

    outputs: list[Array]
    saved: list[Any]

    @property
    def logits(self) -> Array:
        """The last layer's output: a score for each class, before the softmax."""
        return self.outputs[-1]


class Sequential:
    """Layers that each take the output of the one before, for images of one `size`.

    All the parameters lie in one flat `vector`, so that an optimiser can update them in one go.
    `params[i]` has layer i's arrays by name: views of that vector, and any running statistics.
    """

    def __init__(self, layers: Sequence[Layer], size: Size) -> None:
        self.layers, self.size = tuple(layers), size
        self.shapes = shapes_through(layers, size)  # at the input, and after each layer
        self.is_fully_convolutional = len(self.shapes[-1]) == 3
        self.work_per_image = estimate_work(layers, size)
        self.about: dict[str, Any] = {}  # how it was trained: the recipe, the data and the history

        with_inputs = list(zip(layers, self.shapes, strict=False))
        self.parameter_shapes = [layer.parameter_shapes(shape) for layer, shape in with_inputs]
        self.vector = np.zeros(count_parameters(layers, size), np.float32)
        self.params = self.by_layer(self.vector)
        for (layer, shape), params in zip(with_inputs, self.params, strict=True):
            for name, statistic_shape in layer.statistic_shapes(shape).items():
                params[name] = np.zeros(statistic_shape, np.float32)

    def initialise(self, rng: Generator, scheme: Initialisation) -> None:
        """Give every layer its starting values."""
        for layer, params in zip(self.layers, self.params, strict=True):
            layer.initialise(params, rng, scheme)

    def forward(self, images: Array, rng: Generator | None = None) -> ForwardPass:
        """Pass images through every layer. With `rng`, the layers act as in training."""
        x, forward = batch_last(as_float(images)), ForwardPass([], [])
        for layer, params in zip(self.layers, self.params, strict=True):
            x, saved = layer.forward(params, x, rng)
            x = x.astype(np.float32, copy=False)  # In a user's layer, float64 slips in easily.
            forward.outputs.append(x)
            forward.saved.append(saved)
        return forward

    def backward(self, forward: ForwardPass, dlogits: Array) -> Array:
        """Backpropagate, and return the gradient of every parameter, laid out as `vector` is."""
        gradient = np.empty_like(self.vector)
        layer_gradients = self.by_layer(gradient)
        for i, dy in self.chain_rule(forward, dlogits):
            if layer_gradients[i]:
                self.layers[i].gradients(forward.saved[i], dy, layer_gradients[i])
        return gradient

    def chain_rule(self, forward: ForwardPass, dy: Array) -> Iterator[tuple[int, Array]]:
        """Yield, from the last layer to the first, `i` and the gradient of layer i's output."""
        for i in reversed(range(len(self.layers))):
            dy = dy.astype(np.float32, copy=False)
            yield i, dy
            if i > 0:  # The pixels are not learned, so their gradient is not needed.
                dy = self.layers[i].backward(self.params[i], forward.saved[i], dy)

    def update_statistics(self, forward: ForwardPass) -> None:
        """Let the layers that keep running statistics update them from a training pass."""
        for layer, params, saved in zip(self.layers, self.params, forward.saved, strict=True):
            layer.track(params, saved)

    def by_layer(self, vector: Array) -> list[Arrays]:
        """Cut a vector of parameters, or of their gradients, into views for each layer."""
        views: list[Arrays] = [{} for _ in self.layers]
        end = 0
        for shapes, arrays in zip(self.parameter_shapes, views, strict=True):
            for name, shape in shapes.items():
                start, end = end, end + prod(shape)
                arrays[name] = vector[start:end].reshape(shape)
        return views

    @property
    def history(self) -> list[dict[str, float]]:
        """For each epoch of training: its loss, its seconds, and any validation."""
        return self.about.setdefault("history", [])
