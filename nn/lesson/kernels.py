"""A convolution: with the learner's kernel, and with those that the default model learned."""

from typing import Any

import numpy as np

from nn.engine.arrays import Array
from nn.engine.layers import Conv, Dense, MaxPool, ReLU
from nn.inside.stages import Trace, incoming
from nn.inside.tiles import tiles
from nn.model.network import Network
from nn.store.registry import DEFAULT, open_shipped

SIDE = 3
LEARNED_SHOWN = 8


def convolution(image: Array, kernel: Array) -> dict[str, Any]:
    network = Network([Conv(1, SIDE, bias=False), ReLU(), MaxPool(), Dense(1)], initialisation=None)
    incoming(network, 0, network.params[0]["weights"])[:] = kernel
    trace = Trace(network, image)
    return {
        "sums": trace.after(0)[0],
        "map": tiles(trace.after(0)),
        "pooled": tiles(trace.after(2)),
    }


def learned(image: Array) -> dict[str, Any]:
    network = open_shipped(DEFAULT)
    kernels = incoming(network, 0, network.params[0]["weights"])[:, 0]
    boldest = np.argsort(-kernels.std(axis=(1, 2)))[:LEARNED_SHOWN]
    maps = Trace(network, image).after(0)
    return {
        "kernels": [tiles(kernels[at]) for at in boldest],
        "maps": [tiles(maps[at]) for at in boldest],
    }
