"""Compute the figures about backpropagation: for one digit, and for a batch as a matrix product.

The lesson's word "blame" means the gradient of the loss with respect to a neuron's weighted sum.
"""

from collections.abc import Callable
from math import ceil
from timeit import repeat
from typing import Any

import numpy as np

from nn.data import Dataset
from nn.engine.arrays import Array, as_float
from nn.engine.losses import cross_entropy
from nn.inside.overview import strongest_links
from nn.inside.tiles import tiles
from nn.lesson.forward import describe_pass
from nn.model.network import Network
from nn.model.recipes import CLASSIC

LEARNING_RATE = 0.01
MAX_STEPS = 20
MAX_BATCH_SIZE = 64
LINKS_SHOWN = 60
MNIST_IMAGES = 60_000


def backpropagate(
    network: Network, images: Array, labels: Array
) -> tuple[float, dict[int, Array], Array]:
    """Return the mean loss, each layer's blame for each image, and the parameters' gradient."""
    forward = network.forward(images)
    losses, dlogits = cross_entropy(forward.logits, labels)
    gradient = network.backward(forward, dlogits / len(losses))
    return float(losses.mean()), dict(network.chain_rule(forward, dlogits)), gradient


def backpropagation(image: Array, label: int, steps: int) -> dict[str, Any]:
    """Train a new network for some steps on one digit, and return its next backward pass."""
    network, losses = CLASSIC.build(), []
    for step in range(steps + 1):
        loss, blame, gradient = backpropagate(network, image, np.array([label]))
        losses.append(loss)
        if step < steps:
            network.vector -= LEARNING_RATE * gradient
    dz, dlogits = blame[0], blame[2]
    hidden_gradient, _, output_gradient = network.by_layer(gradient)
    output_layer = network.params[2]
    return describe_pass(network, image) | {
        "losses": losses,
        "max_steps": MAX_STEPS,
        "dlogits": dlogits[:, 0],
        "dz": tiles(dz[..., None]),
        "blame_links": strongest_links(dlogits * output_layer["weights"], LINKS_SHOWN),
        "weight_links": [
            strongest_links(layer["weights"], LINKS_SHOWN)
            for layer in (hidden_gradient, output_gradient)
        ],
        "biases": output_layer["bias"][:, 0],
    }


def updates_per_epoch(batch_size: int) -> int:
    """Return the number of updates in one pass through MNIST."""
    return ceil(MNIST_IMAGES / batch_size)


def add_outer_products(dZ: Array, X: Array) -> Array:
    """Return the weights' gradient, computed one image at a time."""
    dW = np.zeros((dZ.shape[1], X.shape[1]), np.float32)
    for dz, x in zip(dZ, X, strict=True):
        dW += np.outer(dz, x)
    return dW


def multiply_matrices(dZ: Array, X: Array) -> Array:
    """Return the weights' gradient, computed for the whole batch at once."""
    return np.dot(dZ.T, X)  # This is dZ.T @ X, but `@` is much slower for a batch of one.


def matrix_product(image: Array, label: int, others: Dataset, batch_size: int) -> dict[str, Any]:
    """Compute and time the first layer's gradient both ways, for a batch that starts with `image`.

    Images are rows here, as they are in the lesson's formulas.
    """
    images = np.concatenate([image[None], as_float(others.images[1:batch_size])])
    labels = np.append(label, others.labels[1:batch_size])
    _, blame, _ = backpropagate(CLASSIC.build(), images, labels)
    X, dZ = images.reshape(batch_size, -1), blame[0].T / batch_size
    dW = multiply_matrices(dZ, X)
    neuron = int(np.abs(dZ[0]).argmax())  # The figure shows the neuron that `image` blames most.

    def seconds(method: Callable[[Array, Array], Array]) -> float:
        return min(repeat(lambda: method(dZ, X), number=1, repeat=2))

    return {
        "dZ_transposed": tiles(dZ.T),
        "X": tiles(X),
        "dW": tiles(dW[::4, ::4]),  # The picture has room for only every fourth row and column.
        "shapes": {"dZ_transposed": dZ.T.shape, "X": X.shape, "dW": dW.shape},
        "terms": tiles(images * dZ[:, neuron, None, None], X.size),
        "sum": tiles(dW[neuron].reshape(image.shape)),
        "updates": updates_per_epoch(batch_size),
        "agree": bool(np.allclose(add_outer_products(dZ, X), dW, atol=1e-6)),
        "loop_seconds": seconds(add_outer_products),
        "product_seconds": seconds(multiply_matrices),
    }
