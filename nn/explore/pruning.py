"""Pruning: setting a network's smallest weights to zero, with no training afterwards."""

import numpy as np

from nn.engine.arrays import Array
from nn.model.network import Network

SHARES = tuple(twentieths / 20 for twentieths in range(20))


def weights_of(network: Network) -> list[Array]:
    """Those of each convolution and dense layer. Biases and batch normalisation are spared."""
    return [params["weights"] for params in network.params if "weights" in params]


def pruned(network: Network, share: float) -> Network:
    """A copy without that share of its weights: the smallest, whichever layers they are in."""
    network = network.copy()
    layers = weights_of(network)
    sizes = np.abs(np.concatenate([weights.ravel() for weights in layers]))
    is_kept = ~smallest(sizes, round(share * len(sizes)))
    ends = np.cumsum([weights.size for weights in layers])
    for weights, kept in zip(layers, np.split(is_kept, ends[:-1]), strict=True):
        weights *= kept.reshape(weights.shape)
    return network


def smallest(sizes: Array, count: int) -> Array:
    """A mask of just so many, ties or not. `argpartition` would take several times as long."""
    limit = np.partition(sizes, count)[count]
    mask = sizes < limit
    mask[np.flatnonzero(sizes == limit)[: count - np.count_nonzero(mask)]] = True
    return mask
