"""One neuron's arithmetic, in the real numbers."""

from typing import Any

import numpy as np

from nn.digits import SIDE
from nn.engine.arrays import Array
from nn.engine.layers import Conv, Dropout, MaxPool
from nn.engine.network import Network
from nn.errors import DigitlabError
from nn.inside.stages import Stage, Trace, incoming, stages_of
from nn.inside.tiles import tiles

LARGEST_TERMS = 6
Place = tuple[int, int]


def neuron(trace: Trace, stage_index: int, unit: int, place: Place | None) -> dict[str, Any]:
    """A feature map has a neuron at each `place`. Without one, its most active is taken."""
    network = trace.network
    stages = stages_of(network)
    if not 0 < stage_index < len(stages):
        raise DigitlabError(f"The network has no layer {stage_index}.")
    stage = stages[stage_index]
    values = trace.after(stage.last)
    if not 0 <= unit < len(values) or not all(0 <= at < values.shape[1] for at in place or ()):
        raise DigitlabError(f"Layer {stage_index} has no such neuron.")
    place = place or divmod(int(values[unit].argmax()), values.shape[2])
    (y, x), chain = follow_back(trace, stage, unit, place)

    layer, params = network.layers[stage.first], network.params[stage.first]
    weights = incoming(network, stage.first, params["weights"])[unit]
    inputs = trace.after(stage.first - 1)
    if isinstance(layer, Conv):
        (down, across), padding, stride = layer.geometry
        top, left = y * stride[0], x * stride[1]
        inputs = np.pad(inputs, [(n, n) for n in (0, *padding)])
        inputs = inputs[:, top : top + down, left : left + across]
    products = inputs * weights
    largest = np.argsort(-np.abs(products.ravel()))[:LARGEST_TERMS]
    terms = [(float(inputs.flat[i]), float(weights.flat[i])) for i in largest]
    return {
        "stage": stage_index,
        "unit": unit,
        "place": place,
        "inputs": tiles(inputs, 2048),
        "weights": tiles(weights, 2048),
        "products": tiles(products, 2048),
        "terms": terms,
        "rest": {"count": products.size - len(terms), "sum": rest_of(products, largest)},
        "bias": float(params["bias"][unit, 0]) if "bias" in params else None,
        "chain": chain,
        "field": receptive_field(network, stage.first, (y, x)),
    }


def rest_of(products: Array, shown: Array) -> float:
    return float(np.delete(products, shown).sum(dtype=np.float64))


def follow_back(
    trace: Trace, stage: Stage, unit: int, place: Place
) -> tuple[Place, list[dict[str, Any]]]:
    """Where the value began, before any pooling, and what it was after each of the layers."""
    (y, x), chain = place, []
    for index in range(stage.last, stage.first - 1, -1):
        layer = trace.network.layers[index]
        if not isinstance(layer, Dropout):
            value = float(trace.after(index)[unit, y, x])
            chain.append({"step": type(layer).__name__, "value": value})
        if isinstance(layer, MaxPool):
            block = trace.after(index - 1)[unit, 2 * y : 2 * y + 2, 2 * x : 2 * x + 2]
            down, across = divmod(int(block.argmax()), 2)
            y, x = 2 * y + down, 2 * x + across
    return (y, x), chain[::-1]


def receptive_field(network: Network, index: int, place: Place) -> tuple[int, int, int]:
    """The square of the input that can reach the neuron: its x, y and side."""
    if not isinstance(network.layers[index], Conv):
        return 0, 0, SIDE
    (y, x), side = place, 1
    for layer in reversed(network.layers[: index + 1]):
        if isinstance(layer, Conv):
            size, padding, _ = layer.geometry
            y, x, side = y - padding[0], x - padding[1], side + size[0] - 1
        elif isinstance(layer, MaxPool):
            y, x, side = 2 * y, 2 * x, 2 * side
    return x, y, side
