"""A network: a list of layers, their numbers, and the two passes through them."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from math import prod
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.random import Generator

from nn.digits import CLASS_NAMES, DIGITS, OTHER, SIDE
from nn.engine import parallel
from nn.engine.arrays import INPUT_SHAPE, Array, Shape, as_float, batch_last
from nn.engine.layers import AnyLayer, Arrays, Dense
from nn.engine.losses import softmax
from nn.errors import DigitlabError

Initialisation = Literal["he", "small"]
REFUSE_ABOVE = 0.5
CHUNK_VALUES = 1_600_000  # Images are read a few at a time, so that their maps stay in the cache.


class Forward(NamedTuple):
    """A batch on its way through: each layer's output, and what it saved for the way back."""

    outputs: list[Array]
    saved: list[Any]

    @property
    def logits(self) -> Array:
        return self.outputs[-1]


def shapes_through(layers: Sequence[AnyLayer]) -> list[Shape]:
    """One image's shape at the input and after each layer. Fails if the layers do not fit."""
    shapes: list[Shape] = [INPUT_SHAPE]
    for layer in layers:
        shapes.append(layer.output_shape(shapes[-1]))
    ends_well = bool(layers) and isinstance(layers[-1], Dense)
    if not ends_well or not DIGITS <= shapes[-1][0] <= len(CLASS_NAMES):
        raise DigitlabError("A network must end in a dense layer of 10 to 12 outputs.")
    return shapes


def count_parameters(layers: Sequence[AnyLayer]) -> int:
    """How many numbers these layers would learn. Nothing is allocated."""
    pairs = zip(layers, shapes_through(layers), strict=False)
    return sum(prod(size) for layer, at in pairs for size in layer.parameter_shapes(at).values())


def count_activations(layers: Sequence[AnyLayer]) -> int:
    return sum(map(prod, shapes_through(layers)))


def count_multiplications(layers: Sequence[AnyLayer]) -> int:
    """The work of reading one image: each output value is one kernel or row of weights."""
    shapes = shapes_through(layers)
    return sum(
        prod(weights[1:]) * prod(after)
        for layer, before, after in zip(layers, shapes, shapes[1:], strict=False)
        if (weights := layer.parameter_shapes(before).get("weights"))
    )


def verdicts(probabilities: Array) -> Array:
    refused = probabilities[:, DIGITS:].sum(axis=1) > REFUSE_ABOVE
    return np.where(refused, OTHER, probabilities[:, :DIGITS].argmax(axis=1))


class Network:
    """Layers and their numbers.

    All learned numbers live in one flat `vector`, so an optimiser updates them in one go.
    `params[i]` holds layer i's arrays by name: views of that vector, and its statistics.
    `about` is what a model file records of the training: recipe, data and history.
    """

    def __init__(
        self,
        layers: Sequence[AnyLayer],
        seed: int = 0,
        initialisation: Initialisation | None = "he",  # None leaves the weights to be filled in.
    ) -> None:
        self.layers = tuple(layers)
        self.shapes = shapes_through(layers)
        self.chunk = min(max(CHUNK_VALUES // count_activations(layers), 32), 512)
        self.about: dict[str, Any] = {}
        self.vector = np.zeros(count_parameters(layers), np.float32)
        self.params = self.by_layer(self.vector)
        rng = np.random.default_rng(seed)
        for layer, shape, params in zip(layers, self.shapes, self.params, strict=False):
            for name, size in layer.statistic_shapes(shape).items():
                params[name] = np.zeros(size, np.float32)
            for name, array in params.items():
                if name == "weights" and initialisation:
                    # He: a variance of 2 / inputs keeps the signal's size from layer to layer.
                    spread = np.sqrt(2 / array[0].size) if initialisation == "he" else 0.01
                    array[:] = spread * rng.standard_normal(array.shape, np.float32)
                elif name in ("gain", "variance"):
                    array[:] = 1

    @property
    def classes(self) -> int:
        return self.shapes[-1][0]

    def by_layer(self, vector: Array) -> list[Arrays]:
        """Views that cut a vector of parameters, or of their gradients, into each layer's own."""
        views: list[Arrays] = [{} for _ in self.layers]
        start = 0
        for layer, shape, arrays in zip(self.layers, self.shapes, views, strict=False):
            for name, size in layer.parameter_shapes(shape).items():
                arrays[name] = vector[start : start + prod(size)].reshape(size)
                start += prod(size)
        return views

    def copy(self) -> "Network":
        twin = Network(self.layers, initialisation=None)
        twin.about = deepcopy(self.about)
        for theirs, ours in zip(twin.params, self.params, strict=True):
            for name, array in ours.items():
                theirs[name][:] = array
        return twin

    def forward(self, images: Array, rng: Generator | None = None) -> Forward:
        """Run float images through every layer. Passing `rng` makes it a training pass."""
        x, done = batch_last(images), Forward([], [])
        for layer, params in zip(self.layers, self.params, strict=True):
            x, saved = layer.forward(params, x, rng)
            done.outputs.append(x)
            done.saved.append(saved)
        return done

    def backward(self, forward: Forward, dy: Array) -> Iterator[tuple[int, Array]]:
        """The chain rule, last layer first. Yields (i, the gradient by layer i's output)."""
        for i in reversed(range(len(self.layers))):
            yield i, dy
            if i > 0:  # The pixels are not learned, so their gradient is not worked out.
                dy = self.layers[i].backward(self.params[i], forward.saved[i], dy)

    def gradients(self, forward: Forward, dlogits: Array, out: list[Arrays]) -> None:
        """Backpropagation: write every parameter's gradient into `out`, made by `by_layer`."""
        for i, dy in self.backward(forward, dlogits):
            self.layers[i].gradients(forward.saved[i], dy, out[i])

    def logits(self, images: Array) -> Array:
        """The scores, (batch, classes), of one 28x28 image or any number of them."""
        if images.shape[-2:] != (SIDE, SIDE) and images.shape[-1:] != (SIDE * SIDE,):
            raise DigitlabError(f"The network reads 28x28 images, not an array of {images.shape}.")
        images = images.reshape(-1, SIDE, SIDE)
        if len(images) == 0:
            return np.empty((0, self.classes), np.float32)
        if len(images) <= self.chunk:
            return self.forward(as_float(images)).logits.T
        parallel.keep_freed_memory()
        chunks = [images[at : at + self.chunk] for at in range(0, len(images), self.chunk)]
        with parallel.one_blas_thread(), ThreadPoolExecutor(parallel.default_threads()) as pool:
            return np.concatenate(list(pool.map(self.logits, chunks)))

    def predict(self, images: Array) -> Array:
        """The probabilities, (batch, classes)."""
        return softmax(self.logits(images))

    def classify(self, images: Array) -> Array:
        """The likeliest digit for each image, or OTHER where it is more likely no digit."""
        return verdicts(self.predict(images))

    def accuracy(self, images: Array, labels: Array) -> float:
        return float(np.mean(self.classify(images) == labels))
