"""Compute the figures about the forward pass: one neuron, the layers, the loss and convolution."""

from typing import Any

import numpy as np
from scipy.special import expit as sigmoid

from nn.engine.arrays import Array
from nn.engine.layers import Conv, Dense, MaxPool, ReLU
from nn.engine.losses import cross_entropy, softmax
from nn.inside.overview import overview
from nn.inside.stages import Trace, weights_by_unit
from nn.inside.tiles import tiles
from nn.model.network import Network
from nn.model.recipes import CLASSIC
from nn.store.registry import DEFAULT, open_shipped

NEURONS_SHOWN = 12
SIGMOID_RANGE = 12  # The curve is drawn at least this far on each side of zero.
KERNEL_SIZE = 3
KERNELS_SHOWN = 8


def neuron(image: Array, choice: int, bias_change: float) -> dict[str, Any]:
    """Return the arithmetic of a trained neuron, chosen among those with the largest weights."""
    layer = open_shipped("classic").params[0]
    shown = np.argsort(-np.linalg.norm(layer["weights"], axis=1))[:NEURONS_SHOWN]
    weights = layer["weights"][shown].reshape(-1, *image.shape)
    products = weights[choice] * image
    bias = layer["bias"][shown[choice], 0] + bias_change
    z = products.sum() + bias
    curve_z = np.linspace(-1, 1, 121) * max(SIGMOID_RANGE, np.ceil(abs(z)))
    return {
        "numbers": shown,
        "weights": [tiles(picture) for picture in weights],
        "products": tiles(products),
        "for": products[products > 0].sum(),
        "against": products[products < 0].sum(),
        "bias": bias,
        "z": z,
        "output": sigmoid(z),
        "curve": np.column_stack([curve_z, sigmoid(curve_z)]),
    }


def describe_pass(network: Network, image: Array) -> dict[str, Any]:
    """Return what the page needs to draw a network and its bars as it reads an image."""
    trace = Trace(network, image)
    logits = trace.forward.logits[:, 0]
    probabilities, answer = softmax(logits), int(logits.argmax())
    return {
        "classes": network.classes,
        "logits": logits,
        "outputs": probabilities,
        "shares": probabilities,
        "answer": answer,
        "layers": overview(trace, answer),
    }


def layers(image: Array, offset: float) -> dict[str, Any]:
    """Return the trained network's forward pass, with `offset` added to every score."""
    reply = describe_pass(open_shipped("classic"), image)
    logits = reply["logits"].astype(np.float64) + offset
    return reply | {"logits": logits, "powers": np.exp(logits), "shares": softmax(logits)}


def loss(image: Array, label: int, is_trained: bool, probability: float | None) -> dict[str, Any]:
    """Return the probabilities and the loss of one image, before or after training.

    If `probability` is given, the label's score is first moved until it has that probability.
    """
    network = open_shipped("classic") if is_trained else CLASSIC.build()
    logits = network.logits(image).T.astype(np.float64)
    if probability is not None:
        others = np.logaddexp.reduce(np.delete(logits, label))
        logits[label] = others + np.log(probability / (1 - probability))
    probabilities = softmax(logits[:, 0])
    losses, _ = cross_entropy(logits, np.array([label]))
    curve_p = np.geomspace(min(probabilities[label], 0.004), 1, 90)
    return {
        "classes": network.classes,
        "shares": probabilities,
        "loss": losses[0],
        "curve": np.column_stack([curve_p, -np.log(curve_p)]),
    }


def convolution(image: Array, kernel: Array) -> dict[str, Any]:
    """Return the feature map of the learner's kernel, and that map after ReLU and pooling."""
    # The dense layer is there only because every network must end in scores.
    network = Network([Conv(1, KERNEL_SIZE, bias=False), ReLU(), MaxPool(), Dense(1)])
    weights_by_unit(network, 0, network.params[0]["weights"])[:] = kernel
    trace = Trace(network, image)
    feature_map, pooled = trace.after(0), trace.after(2)
    return {"sums": feature_map[0], "map": tiles(feature_map), "pooled": tiles(pooled)}


def learned_kernels(image: Array) -> dict[str, Any]:
    """Return the default model's first kernels whose weights vary most, and their feature maps."""
    network = open_shipped(DEFAULT)
    kernels = weights_by_unit(network, 0, network.params[0]["weights"])[:, 0]
    shown = np.argsort(-kernels.std(axis=(1, 2)))[:KERNELS_SHOWN]
    maps = Trace(network, image).after(0)
    return {
        "kernels": [tiles(kernels[index]) for index in shown],
        "maps": [tiles(maps[index]) for index in shown],
    }
