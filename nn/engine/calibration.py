"""Making confidence mean what it says."""

import numpy as np

from nn.engine.arrays import Array
from nn.engine.losses import cross_entropy
from nn.engine.network import Network

TEMPERATURES = np.geomspace(0.25, 4, 81)
FEWEST_IMAGES = 200


def calibrate(network: Network, images: Array, labels: Array) -> float:
    """Divide the logits by the temperature that best fits images the network has never seen.

    It goes into the last layer's weights, so reading needs no extra step. Returns the temperature.
    """
    if len(labels) < FEWEST_IMAGES:
        return 1.0
    logits = network.logits(images).T
    temperature = min(TEMPERATURES, key=lambda t: cross_entropy(logits / t, labels)[0].mean())
    for array in network.params[-1].values():
        array /= temperature
    return float(temperature)
