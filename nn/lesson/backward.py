"""Blame on its way back: for one digit, and for a batch as one matrix product."""

from collections.abc import Callable
from math import ceil
from timeit import repeat
from typing import Any

import numpy as np

from nn.engine.arrays import Array
from nn.engine.batches import Batch
from nn.engine.losses import cross_entropy
from nn.engine.optimisers import SGD
from nn.inside.overview import strongest
from nn.inside.tiles import tiles
from nn.lesson.forward import pictured
from nn.lesson.specimens import first, led_by, untrained
from nn.model.network import Network

RATE = 0.01
MAX_STEPS = 20
LINKS = 60
LARGEST_BATCH = 64
MNIST_IMAGES = 60_000


def blamed(network: Network, batch: Batch) -> tuple[float, dict[int, Array], Array]:
    """The mean loss, each image's gradient by each layer's output, and the mean gradient."""
    forward = network.forward(batch.images)
    losses, dlogits = cross_entropy(forward.logits, batch.labels)
    gradient = network.backward(forward, dlogits / len(losses))
    return float(losses.mean()), dict(network.chain_rule(forward, dlogits)), gradient


def backpropagation(image: Array, label: int, steps: int) -> dict[str, Any]:
    """An untrained network, after so many steps on this one digit."""
    network, batch = untrained().copy(), Batch(image, np.array([label]))
    losses = []
    for step in range(steps + 1):
        loss, blame, gradient = blamed(network, batch)
        losses.append(loss)
        if step < steps:
            SGD(network.vector).step(gradient, RATE)
    dlogits, dz = blame[2], blame[0]
    into_hidden, _, into_outputs = network.by_layer(gradient)
    return pictured(network, image) | {
        "losses": losses,
        "most_steps": MAX_STEPS,
        "dlogits": dlogits[:, 0],
        "dz": tiles(dz[..., None]),
        "blame_links": strongest(dlogits * network.params[2]["weights"], LINKS),
        "weight_links": [strongest(each["weights"], LINKS) for each in (into_hidden, into_outputs)],
        "biases": network.params[2]["bias"][:, 0],
    }


def updates_in_an_epoch(batch_size: int) -> int:
    return ceil(MNIST_IMAGES / batch_size)


def one_by_one(X: Array, dZ: Array) -> Array:
    total = np.zeros((X.shape[1], dZ.shape[1]), np.float32)
    for x, dz in zip(X, dZ, strict=True):
        total += np.outer(x, dz)
    return total


def all_at_once(X: Array, dZ: Array) -> Array:
    return np.dot(X.T, dZ)


def product(image: Array, label: int, size: int) -> dict[str, Any]:
    """The first layer's gradient both ways, with images in rows. One neuron's part is drawn."""
    batch = led_by(image, label, first(size))
    X, dZ = batch.images.reshape(size, -1), blamed(untrained(), batch)[1][0].T / size
    neuron = int(np.abs(dZ[0]).argmax())  # The one that the learner's digit blames most.
    gradient = all_at_once(X, dZ)

    def seconds(way: Callable[[Array, Array], Array]) -> float:
        return min(repeat(lambda: way(X, dZ), number=1, repeat=2))

    return {
        "X": tiles(X.T),
        "dZ": tiles(dZ),
        "dW": tiles(gradient[::4, ::4]),  # Every fourth is as much as the picture has room for.
        "shapes": {"X": X.shape, "dZ": dZ.shape, "dW": gradient.shape},
        "sheets": tiles(batch.images * dZ[:, neuron, None, None], X.size),
        "sum": tiles(gradient[:, neuron].reshape(image.shape)),
        "updates": updates_in_an_epoch(size),
        "agree": bool(np.allclose(one_by_one(X, dZ), gradient, atol=1e-6)),
        "loop_seconds": seconds(one_by_one),
        "product_seconds": seconds(all_at_once),
    }
