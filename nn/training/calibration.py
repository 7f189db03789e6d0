"""Finishing touches to a trained network: its confidence, and its running statistics."""

import numpy as np

from nn.engine.arrays import Array, as_float
from nn.engine.losses import cross_entropy
from nn.model.network import Network

TEMPERATURES = np.geomspace(0.25, 4, 81)
MIN_IMAGES = 200
SETTLING_STEPS = 60  # After these, running averages keep under 0.2% of their starting values.
SETTLING_IMAGES = 128


def calibrate(network: Network, images: Array, labels: Array) -> float:
    """Divide the logits by the temperature that best fits images the network has never seen.

    It goes into the last layer's weights, so reading needs no extra step. Returns the temperature.
    """
    if len(labels) < MIN_IMAGES:
        return 1.0
    logits = network.logits(images).T
    temperature = min(TEMPERATURES, key=lambda t: cross_entropy(logits / t, labels)[0].mean())
    for array in network.params[-1].values():
        array /= temperature
    return float(temperature)


def settle_statistics(network: Network, images: Array, rng: np.random.Generator) -> None:
    """Take the running statistics from a sample, for a run too short to have averaged them."""
    placed = zip(network.layers, network.shapes, strict=False)
    if any(layer.statistic_shapes(shape) for layer, shape in placed):
        sample = images[rng.permutation(len(images))[:SETTLING_IMAGES]]
        forward = network.forward(as_float(sample), rng)
        for _ in range(SETTLING_STEPS):
            network.track(forward)
