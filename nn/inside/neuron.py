"""One neuron's arithmetic, in the real numbers."""

from typing import Any

import numpy as np

from nn.engine.arrays import Array
from nn.engine.layers import Conv, Dropout, MaxPool
from nn.engine.layers.base import pair
from nn.inside.stages import Stage, Trace, incoming
from nn.inside.tiles import tiles
from nn.model.network import Network
from nn.text.errors import DigitlabError
from nn.text.messages import say

LARGEST_TERMS = 6
Place = tuple[int, int]


def neuron(trace: Trace, stage_index: int, unit: int, place: Place | None) -> dict[str, Any]:
    """A feature map has a neuron at each `place`. Without one, its most active is taken."""
    network, stages = trace.network, trace.stages
    if not 0 < stage_index < len(stages):
        raise DigitlabError(say("The network has no layer {stage}.", stage=stage_index))
    stage = stages[stage_index]
    values = trace.after(stage.last)
    if not all(
        0 <= at < most for at, most in zip((unit, *(place or ())), values.shape, strict=False)
    ):
        raise DigitlabError(say("Layer {stage} has no such neuron.", stage=stage_index))
    place = place or divmod(int(values[unit].argmax()), values.shape[2])
    (y, x), chain = follow_back(trace, stage, unit, place)

    layer, params = network.layers[stage.first], network.params[stage.first]
    weights = incoming(network, stage.first, params["weights"])[unit]
    inputs = trace.passed_on(stage_index - 1)
    if isinstance(layer, Conv):
        (down, across), padding, stride = layer.geometry
        top, left = y * stride[0], x * stride[1]
        inputs = np.pad(inputs, [(n, n) for n in (0, *padding)])
        inputs = inputs[:, top : top + down, left : left + across]
    products = inputs * weights
    silent = strongest_of_each(weights, trace.off_in(stage_index - 1)[:LARGEST_TERMS])
    by_size = np.argsort(-np.abs(products.ravel()))
    largest = by_size[~np.isin(by_size, silent)][:LARGEST_TERMS]
    terms = [(float(inputs.flat[i]), float(weights.flat[i])) for i in largest]
    return {
        "stage": stage_index,
        "unit": unit,
        "place": place,
        "is_off": unit in trace.off_in(stage_index),
        "inputs": tiles(inputs, 2048),
        "weights": tiles(weights, 2048),
        "products": tiles(products, 2048),
        "terms": terms,
        "silent": weights.flat[silent],
        "rest": {
            "count": products.size - len(terms) - len(silent),
            "sum": rest_of(products, largest),
        },
        "bias": float(params["bias"][unit, 0]) if "bias" in params else None,
        "chain": chain,
        "field": receptive_field(network, stage.first, (y, x)),
    }


def strongest_of_each(weights: Array, units: list[int]) -> list[int]:
    """Where in `weights.flat` each of these units has its largest weight."""
    return [unit * weights[unit].size + int(np.abs(weights[unit]).argmax()) for unit in units]


def rest_of(products: Array, shown: Array) -> float:
    return float(np.delete(products, shown).sum(dtype=np.float64))


def follow_back(
    trace: Trace, stage: Stage, unit: int, place: Place
) -> tuple[Place, list[dict[str, Any]]]:
    """Where the value began, before any pooling, and what it was after each of the layers."""
    y, x = place
    chain: list[dict[str, Any]] = []
    for index in range(stage.last, stage.first - 1, -1):
        layer = trace.network.layers[index]
        if not isinstance(layer, Dropout):
            value = float(trace.after(index)[unit, y, x])
            chain.append({"step": type(layer).__name__, "value": value})
        if isinstance(layer, MaxPool):
            down, across = pair(layer.size)
            top, left = y * down, x * across
            block = trace.after(index - 1)[unit, top : top + down, left : left + across]
            chain[-1]["block"] = block
            row, column = divmod(int(block.argmax()), across)
            y, x = top + row, left + column
    return (y, x), chain[::-1]


def receptive_field(network: Network, index: int, place: Place) -> list[int]:
    """The part of the input that can reach the neuron: its x, y, width and height."""
    if not isinstance(network.layers[index], Conv):
        return [0, 0, *network.size[::-1]]
    corner, extent = np.array(place), np.ones(2, int)  # each as (down, across)
    for layer in reversed(network.layers[: index + 1]):
        if isinstance(layer, Conv):
            size, padding, stride = layer.geometry
            corner, extent = corner * stride - padding, (extent - 1) * stride + size
        elif isinstance(layer, MaxPool):
            corner, extent = corner * pair(layer.size), extent * pair(layer.size)
    return [*corner[::-1].tolist(), *extent[::-1].tolist()]
