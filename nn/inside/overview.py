"""The whole network at a glance: each stage's values, and the links that matter most."""

from typing import Any

import numpy as np

from nn.engine.arrays import Array
from nn.engine.layers import Arrays
from nn.inside.stages import Trace, stage_kinds, weights_by_unit
from nn.inside.tiles import tiles

MAX_VALUES = 30_000  # in all stages together, which keeps a reply under 100 kB
MAX_LINKS = 150  # in all stages together
# These limit what is drawn of one stage.
MAX_NEURONS, MAX_MAPS = 1024, 128
MAX_DENSE_LINKS, MAX_CONV_LINKS = 60, 12


def overview(trace: Trace, answer: int) -> list[dict[str, Any]]:
    """Describe each stage for the page, with the links that contribute most to the answer."""
    network, stages = trace.network, trace.stages
    contributions = weight_contributions(trace, answer)
    total_values = sum(trace.after(stage.last).size for stage in stages)
    max_values = MAX_VALUES if total_values <= MAX_VALUES else MAX_VALUES // len(stages)
    max_links = MAX_LINKS // (len(stages) - 1)

    described: list[dict[str, Any]] = []
    for index, (stage, kind) in enumerate(zip(stages, stage_kinds(network), strict=True)):
        values = trace.stage_output(index)
        max_drawn = MAX_MAPS * values[0].size if kind == "conv" else MAX_NEURONS
        description: dict[str, Any] = {
            "kind": kind,
            "steps": [type(each).__name__ for each in network.layers[stage.first : stage.last + 1]],
            "values": tiles(values, min(max_drawn, max_values)),
        }
        if index > 0:
            links = weights_by_unit(network, stage.first, contributions[stage.first]["weights"])
            links = links[: description["values"]["shape"][0]]  # Only drawn units can have links.
            if index == 1 and kind != "conv":  # These links start at single pixels.
                links = links.reshape(len(links), -1)
            else:
                links = np.einsum("uiyx->ui", links[:, : described[-1]["values"]["shape"][0]])
            count = min(max_links, MAX_CONV_LINKS if kind == "conv" else MAX_DENSE_LINKS)
            description["links"] = strongest_links(links, count)
        described.append(description)
    return described


def weight_contributions(trace: Trace, answer: int) -> list[Arrays]:
    """Return what each weight adds to the answer's score, estimated as weight times gradient."""
    network = trace.ablated
    dlogits = np.zeros_like(trace.forward.logits)
    dlogits[answer] = 1
    gradient = network.backward(trace.forward, dlogits)
    gradient *= network.vector
    return network.by_layer(gradient)


def strongest_links(links: Array, count: int) -> list[tuple[int, int, float]]:
    """Return the largest entries of a (targets, sources) matrix, as (source, target, value)."""
    # The largest entries all lie in the rows with the largest peaks, so only those are sorted.
    rows = np.argsort(np.abs(links).max(axis=1))[-count:]
    candidates = links[rows].ravel()
    sizes = np.abs(candidates)
    cutoff = np.sort(sizes)[-min(count, len(sizes))]
    best = np.flatnonzero((sizes >= cutoff) & (sizes > 0))[:count]
    targets, sources = np.divmod(best, links.shape[1])
    return list(
        zip(sources.tolist(), rows[targets].tolist(), candidates[best].tolist(), strict=True)
    )
