"""One neuron's arithmetic, with the numbers that the network really used."""

from typing import Any

import numpy as np

from nn.engine.layers import Conv, Dropout, MaxPool
from nn.engine.layers.base import pair
from nn.inside.stages import Stage, Trace, weights_by_unit
from nn.inside.tiles import tiles
from nn.model.network import Network
from nn.text.errors import DigitlabError
from nn.text.messages import say

Place = tuple[int, int]  # y and x in a feature map

MAX_TERMS = 6  # This many products are listed, and the rest are added up.
MAX_TILE_VALUES = 2048


def describe_neuron(
    trace: Trace, stage_index: int, unit: int, place: Place | None
) -> dict[str, Any]:
    """Describe a neuron's inputs, its weights, their sum and what the next layers make of it.

    A feature map has a neuron at each `place`. With no place given, its most active one is taken.
    """
    network = trace.network
    if not 0 < stage_index < len(trace.stages):
        raise DigitlabError(say("The network has no layer {stage}.", stage=stage_index))
    stage = trace.stages[stage_index]
    values = trace.after(stage.last)
    indices = (unit, *(place or (0, 0)))
    if not all(0 <= index < size for index, size in zip(indices, values.shape, strict=True)):
        raise DigitlabError(say("Layer {stage} has no such neuron.", stage=stage_index))
    place = place or divmod(int(values[unit].argmax()), values.shape[2])
    (y, x), chain = follow_back(trace, stage, unit, place)

    layer, params = network.layers[stage.first], network.params[stage.first]
    weights = weights_by_unit(network, stage.first, params["weights"])[unit]
    inputs = trace.stage_output(stage_index - 1)
    if isinstance(layer, Conv):  # The neuron sees only the patch under its kernel.
        (height, width), padding, stride = layer.geometry
        top, left = y * stride[0], x * stride[1]
        inputs = np.pad(inputs, [(n, n) for n in (0, *padding)])
        inputs = inputs[:, top : top + height, left : left + width]
    products = inputs * weights

    # An input that is switched off gets a row of its own, with its largest weight.
    silent = [
        source * weights[source].size + int(np.abs(weights[source]).argmax())
        for source in trace.units_off(stage_index - 1)[:MAX_TERMS]
    ]
    by_size = np.argsort(-np.abs(products.ravel()))
    largest = by_size[~np.isin(by_size, silent)][:MAX_TERMS]
    return {
        "stage": stage_index,
        "unit": unit,
        "place": place,
        "is_off": unit in trace.units_off(stage_index),
        "inputs": tiles(inputs, MAX_TILE_VALUES),
        "weights": tiles(weights, MAX_TILE_VALUES),
        "products": tiles(products, MAX_TILE_VALUES),
        "terms": [(float(inputs.flat[i]), float(weights.flat[i])) for i in largest],
        "silent": weights.flat[silent],
        "rest": {
            "count": products.size - len(largest) - len(silent),
            "sum": float(np.delete(products, largest).sum(dtype=np.float64)),
        },
        "bias": float(params["bias"][unit, 0]) if "bias" in params else None,
        "chain": chain,
        "field": receptive_field(network, stage.first, (y, x)),
    }


def follow_back(
    trace: Trace, stage: Stage, unit: int, place: Place
) -> tuple[Place, list[dict[str, Any]]]:
    """Follow a value back through its stage. Return its place before pooling, and each step."""
    y, x = place
    chain: list[dict[str, Any]] = []
    for index in range(stage.last, stage.first - 1, -1):
        layer = trace.network.layers[index]
        if not isinstance(layer, Dropout):  # Dropout does nothing outside training.
            value = float(trace.after(index)[unit, y, x])
            chain.append({"step": type(layer).__name__, "value": value})
        if isinstance(layer, MaxPool):
            height, width = pair(layer.size)
            top, left = y * height, x * width
            block = trace.after(index - 1)[unit, top : top + height, left : left + width]
            chain[-1]["block"] = block
            row, column = divmod(int(block.argmax()), width)
            y, x = top + row, left + column
    return (y, x), chain[::-1]


def receptive_field(network: Network, index: int, place: Place) -> list[int]:
    """Return the part of the input that can affect a neuron, as x, y, width and height."""
    if not isinstance(network.layers[index], Conv):
        return [0, 0, *network.size[::-1]]
    corner, extent = np.array(place), np.ones(2, int)  # Both are (down, across).
    for layer in reversed(network.layers[: index + 1]):
        if isinstance(layer, Conv):
            size, padding, stride = layer.geometry
            corner, extent = corner * stride - padding, (extent - 1) * stride + size
        elif isinstance(layer, MaxPool):
            corner, extent = corner * pair(layer.size), extent * pair(layer.size)
    return [*corner[::-1].tolist(), *extent[::-1].tolist()]
