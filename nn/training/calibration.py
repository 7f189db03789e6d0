"""The last steps of a training: calibrating the confidence, and warming up running statistics."""

import numpy as np

from nn.engine.arrays import Array
from nn.engine.losses import cross_entropy
from nn.model.network import Network

TEMPERATURES = np.geomspace(0.25, 4, 81)
MIN_IMAGES = 200
WARM_UP_STEPS = 60  # After so many, running averages keep under 0.2% of their starting values.
WARM_UP_IMAGES = 128


def calibrate(network: Network, images: Array, labels: Array) -> float:
    """Find the temperature that gives the lowest loss on unseen images, apply it, and return it.

    This is temperature scaling. The last layer's weights are divided by the temperature, so that
    prediction needs no extra step.
    """
    if len(labels) < MIN_IMAGES:
        return 1.0
    logits = network.logits(images).T
    temperature = min(TEMPERATURES, key=lambda t: cross_entropy(logits / t, labels)[0].mean())
    for array in network.params[-1].values():
        array /= temperature
    return float(temperature)


def warm_up_statistics(network: Network, images: Array, rng: np.random.Generator) -> None:
    """Take the running statistics from a sample, for a run too short to have averaged them."""
    with_inputs = zip(network.layers, network.shapes, strict=False)
    if any(layer.statistic_shapes(shape) for layer, shape in with_inputs):
        sample = images[rng.permutation(len(images))[:WARM_UP_IMAGES]]
        forward = network.forward(sample, rng)
        for _ in range(WARM_UP_STEPS):
            network.update_statistics(forward)
