"""A digit on its way forward: one neuron, the layers, and the loss."""

from typing import Any

import numpy as np

from nn.engine.arrays import Array
from nn.engine.layers import Sigmoid
from nn.engine.losses import cross_entropy, softmax
from nn.inside.overview import overview
from nn.inside.stages import Trace
from nn.inside.tiles import tiles
from nn.lesson.specimens import untrained
from nn.model.network import Network
from nn.store.registry import open_shipped

NEURONS_OFFERED = 12
WIDEST_SUM = 12  # that the sigmoid's curve is drawn for, unless the neuron's own is wider


def sigmoid(z: Array) -> Array:
    return Sigmoid().forward({}, z, None)[0]


def neuron(image: Array, choice: int, nudge: float) -> dict[str, Any]:
    """One of the hidden neurons with the boldest weights, with `nudge` added to its bias."""
    params = open_shipped("classic").params[0]
    offered = np.argsort(-np.linalg.norm(params["weights"], axis=1))[:NEURONS_OFFERED]
    pictures = params["weights"][offered].reshape(-1, *image.shape)
    products, bias = pictures[choice] * image, params["bias"][offered[choice], 0] + nudge
    z = products.sum() + bias
    sums = np.linspace(-1, 1, 121) * max(WIDEST_SUM, np.ceil(abs(z)))
    return {
        "numbers": offered,
        "weights": [tiles(picture) for picture in pictures],
        "products": tiles(products),
        "for": products[products > 0].sum(),
        "against": products[products < 0].sum(),
        "bias": bias,
        "z": z,
        "output": sigmoid(z),
        "curve": np.column_stack([sums, sigmoid(sums)]),
    }


def pictured(network: Network, image: Array) -> dict[str, Any]:
    """What the page's picture of a network, and its bars, are drawn from."""
    trace = Trace(network, image)
    logits = trace.forward.logits[:, 0]
    shares, answer = softmax(logits), int(logits.argmax())
    return {
        "classes": network.classes,
        "logits": logits,
        "outputs": shares,
        "shares": shares,
        "answer": answer,
        "layers": overview(trace, answer),
    }


def layers(image: Array, lift: float) -> dict[str, Any]:
    """The trained network, with `lift` added to every score."""
    found = pictured(open_shipped("classic"), image)
    logits = found["logits"].astype(np.float64) + lift
    return found | {"logits": logits, "powers": np.exp(logits), "shares": softmax(logits)}


def loss(image: Array, label: int, is_trained: bool, share: float | None) -> dict[str, Any]:
    """Given a `share`, the right digit's score is moved until it has that probability."""
    network = open_shipped("classic") if is_trained else untrained()
    logits = network.logits(image).T.astype(np.float64)
    if share is not None:
        others = np.logaddexp.reduce(np.delete(logits, label))
        logits[label] = others + np.log(share / (1 - share))
    shares = softmax(logits[:, 0])
    along = np.geomspace(min(shares[label], 0.004), 1, 90)
    return {
        "classes": network.classes,
        "shares": shares,
        "loss": cross_entropy(logits, np.array([label]))[0][0],
        "curve": np.column_stack([along, -np.log(along)]),
    }
