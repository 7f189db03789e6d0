"""The last steps of a training: calibrating the confidence, and warming up running statistics."""

import numpy as np

from nn.engine.arrays import Array
from nn.engine.losses import cross_entropy
from nn.model.network import Network

TEMPERATURES = np.geomspace(0.25, 4, 81)
MIN_IMAGES = 200
WARM_UP_STEPS = 60  # After this many, running averages keep under 0.2% of their first values.
WARM_UP_IMAGES = 128


def calibrate(network: Network, images: Array, labels: Array) -> float:
    """Apply temperature scaling, by images that are new to the network. Return the temperature."""
    if len(labels) < MIN_IMAGES:
        return 1.0
    temperature = best_temperature(network, images, labels)
    apply_temperature(network, temperature)
    return temperature


def best_temperature(network: Network, images: Array, labels: Array) -> float:
    """Return the number to divide the logits by, for the lowest loss on these images."""
    logits = network.logits(images).T
    return float(min(TEMPERATURES, key=lambda t: cross_entropy(logits / t, labels)[0].mean()))


def apply_temperature(network: Network, temperature: float) -> None:
    """Divide the last layer's weights by the temperature, which divides the logits by it."""
    for array in network.params[-1].values():
        array /= temperature


def warm_up_statistics(network: Network, images: Array, rng: np.random.Generator) -> None:
    """Take the running statistics from a sample, for a run too short to have averaged them."""
    with_inputs = zip(network.layers, network.shapes, strict=False)
    if any(layer.statistic_shapes(shape) for layer, shape in with_inputs):
        sample = images[rng.permutation(len(images))[:WARM_UP_IMAGES]]
        forward = network.forward(sample, rng)
        for _ in range(WARM_UP_STEPS):
            network.update_statistics(forward)
