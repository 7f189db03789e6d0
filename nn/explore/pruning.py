"""Magnitude pruning: set a network's smallest weights to zero, with no training afterwards."""

import numpy as np

from nn.engine.arrays import Array
from nn.model.network import Network

FRACTIONS = tuple(twentieths / 20 for twentieths in range(20))  # the points of Explore's curve


def prunable_weights(network: Network) -> list[Array]:
    """Return the weights of each convolution and dense layer, without biases and BatchNorm."""
    return [params["weights"] for params in network.params if "weights" in params]


def prune(network: Network, fraction: float) -> Network:
    """Return a copy with that fraction of its weights zeroed: the smallest, in whichever layer."""
    network = network.copy()
    layers = prunable_weights(network)
    magnitudes = np.abs(np.concatenate([weights.ravel() for weights in layers]))
    keep = ~mask_smallest(magnitudes, round(fraction * len(magnitudes)))
    ends = np.cumsum([weights.size for weights in layers])
    for weights, mask in zip(layers, np.split(keep, ends[:-1]), strict=True):
        weights *= mask.reshape(weights.shape)
    return network


def mask_smallest(values: Array, count: int) -> Array:
    """Return a mask of exactly the `count` smallest values, even if some are equal."""
    threshold = np.partition(values, count)[count]  # `argpartition` takes several times as long.
    mask = values < threshold
    mask[np.flatnonzero(values == threshold)[: count - np.count_nonzero(mask)]] = True
    return mask
