"""The whole network: each stage's values, and the connections that carry most of the answer."""

from typing import Any

import numpy as np

from nn.engine.arrays import Array
from nn.engine.layers import Arrays
from nn.inside.stages import Trace, incoming, kinds_of
from nn.inside.tiles import tiles

MAX_VALUES = 30_000  # over all stages, which keeps a reply under 100 kB
MAX_LINKS = 150
MAX_NEURONS, MAX_MAPS = 1024, 128  # drawn of one stage


def overview(trace: Trace, answer: int) -> list[dict[str, Any]]:
    network, stages = trace.network, trace.stages
    shares = contributions(trace, answer)
    sizes = [trace.after(stage.last).size for stage in stages]
    allowance = MAX_VALUES if sum(sizes) <= MAX_VALUES else MAX_VALUES // len(stages)
    described: list[dict[str, Any]] = []
    for index, ((first, last), kind) in enumerate(zip(stages, kinds_of(network), strict=True)):
        values = trace.passed_on(index)
        most = MAX_MAPS * values[0].size if kind == "conv" else MAX_NEURONS
        stage: dict[str, Any] = {
            "kind": kind,
            "steps": [type(layer).__name__ for layer in network.layers[first : last + 1]],
            "values": tiles(values, min(most, allowance)),
        }
        if index:
            # Into the first stage, links start at pixels. Elsewhere they start at whole units.
            share = incoming(network, first, shares[first]["weights"])
            from_pixels = index == 1 and kind != "conv"
            share = share.reshape(len(share), -1) if from_pixels else by_pair(share)
            drawn = stage["values"]["shape"][0], described[-1]["values"]["shape"][0]
            share = share[: drawn[0], : None if from_pixels else drawn[1]]
            count = min(MAX_LINKS // (len(stages) - 1), 12 if kind == "conv" else 60)
            stage["links"] = strongest(share, count)
        described.append(stage)
    return described


def contributions(trace: Trace, answer: int) -> list[Arrays]:
    """By layer, each weight times the answer's slope along it: what that weight adds to it."""
    network = trace.silenced
    wanted = np.zeros_like(trace.forward.logits)
    wanted[answer] = 1
    slopes = network.backward(trace.forward, wanted)
    return network.by_layer(np.multiply(slopes, network.vector, out=slopes))


def by_pair(share: Array) -> Array:
    """Summed over the weights between each pair of units. Down first is quicker in this layout."""
    return share.sum(axis=2) @ np.ones(share.shape[3], share.dtype)


def strongest(share: Array, count: int) -> list[tuple[int, int, float]]:
    """The largest entries, as (from, to, contribution)."""
    # The largest entries are all in the rows whose own largest are greatest.
    rows = np.argsort(np.abs(share).max(axis=1))[-count:]
    candidates = share[rows].ravel()
    size = np.abs(candidates)
    least = np.sort(size)[-min(count, len(size))]
    best = np.flatnonzero((size >= least) & (size > 0))[:count]
    targets, sources = np.divmod(best, share.shape[1])
    return list(
        zip(sources.tolist(), rows[targets].tolist(), candidates[best].tolist(), strict=True)
    )
