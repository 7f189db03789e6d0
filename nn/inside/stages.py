"""A network as a learner sees it: a few stages, each a layer of weights and what follows it."""

from collections.abc import Collection
from typing import NamedTuple

from nn.engine.arrays import Array, batch_last
from nn.engine.network import Forward, Network
from nn.errors import DigitlabError


class Stage(NamedTuple):
    """The layers from `first` to `last`. Stage 0 is the input, so it may have none."""

    first: int
    last: int


def stages_of(network: Network) -> list[Stage]:
    starts = [index for index, params in enumerate(network.params) if "weights" in params]
    ends = [*starts, len(network.layers)]
    return [Stage(first, end - 1) for first, end in zip([0, *starts], ends, strict=True)]


class Trace(NamedTuple):
    """One image's way through a network."""

    network: Network
    image: Array
    forward: Forward

    def after(self, layer: int) -> Array:
        """What a layer put out, as `by_unit` has it. Layer -1 is the input."""
        return by_unit(self.forward.outputs[layer] if layer >= 0 else batch_last(self.image))


def by_unit(x: Array) -> Array:
    """One image's values as (units, height, width), where a unit is a map or a single neuron."""
    return x[..., 0].swapaxes(0, 1) if x.ndim == 4 else x[:, :, None]


def incoming(network: Network, layer: int, weights: Array) -> Array:
    """A layer's weights, or their gradient, as a view: (units, units before, height, width)."""
    before = network.shapes[layer]
    if len(before) == 1:
        return weights[:, :, None, None]
    return (weights if weights.ndim == 4 else weights.reshape(-1, *before)).swapaxes(1, 2)


def silenced(network: Network, units: Collection[tuple[int, int]]) -> Network:
    """A copy in which nothing listens to these (stage, unit) pairs."""
    if not units:
        return network
    stages, network = stages_of(network), network.copy()
    for stage, unit in units:
        if not 0 < stage < len(stages) - 1:
            raise DigitlabError("Only the neurons of hidden layers can be switched off.")
        listener = stages[stage + 1].first
        weights = incoming(network, listener, network.params[listener]["weights"])
        if not 0 <= unit < weights.shape[1]:
            raise DigitlabError(f"Layer {stage} has no neuron {unit}.")
        weights[:, unit] = 0
    return network
