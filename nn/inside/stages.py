"""A network as a learner sees it: a few stages, each a layer of weights and what follows it."""

from collections.abc import Collection
from typing import NamedTuple

from nn.engine.arrays import Array, batch_last
from nn.engine.layers import Conv, Dense
from nn.model.network import Network
from nn.text.errors import DigitlabError
from nn.text.messages import say

Unit = tuple[int, int]  # a stage, and one of its maps or neurons


class Stage(NamedTuple):
    """The layers from `first` to `last`. Stage 0 is the input, so it may have none."""

    first: int
    last: int


def stages_of(network: Network) -> list[Stage]:
    starts = [at for at, layer in enumerate(network.layers) if isinstance(layer, Conv | Dense)]
    ends = [*starts, len(network.layers)]
    return [Stage(first, end - 1) for first, end in zip([0, *starts], ends, strict=True)]


def kinds_of(network: Network) -> list[str]:
    """What the page calls each stage."""
    hidden = (network.layers[stage.first] for stage in stages_of(network)[1:-1])
    return ["input", *("conv" if isinstance(each, Conv) else "dense" for each in hidden), "output"]


class Trace:
    """One image's way through a network, in which the units in `off` pass on 0."""

    def __init__(self, network: Network, image: Array, off: Collection[Unit] = ()) -> None:
        self.network, self.image, self.off = network, image, off
        self.stages = stages_of(network)
        self.silenced = silenced(network, off)
        self.forward = self.silenced.forward(image)

    def after(self, layer: int) -> Array:
        """What a layer put out, as `by_unit` has it. Layer -1 is the input."""
        return by_unit(self.forward.outputs[layer] if layer >= 0 else batch_last(self.image))

    def passed_on(self, stage: int) -> Array:
        """What the next stage gets from this one."""
        values = self.after(self.stages[stage].last).copy()
        values[self.off_in(stage)] = 0
        return values

    def off_in(self, stage: int) -> list[int]:
        return sorted({unit for its_stage, unit in self.off if its_stage == stage})


def by_unit(x: Array) -> Array:
    """One image's values as (units, height, width), where a unit is a map or a single neuron."""
    return x[..., 0].swapaxes(0, 1) if x.ndim == 4 else x[:, :, None]


def incoming(network: Network, layer: int, weights: Array) -> Array:
    """A layer's weights, or their gradient, as a view: (units, units before, height, width)."""
    before = network.shapes[layer]
    if len(before) == 1:
        return weights[:, :, None, None]
    return (weights if weights.ndim == 4 else weights.reshape(-1, *before)).swapaxes(1, 2)


def silenced(network: Network, units: Collection[Unit]) -> Network:
    """A copy that gives what the network would if these units put out 0: none listens to them."""
    if not units:
        return network
    stages, network = stages_of(network), network.copy()
    for stage, unit in units:
        if not 0 < stage < len(stages) - 1:
            raise DigitlabError(say("Only the neurons of hidden layers can be switched off."))
        listener = stages[stage + 1].first
        weights = incoming(network, listener, network.params[listener]["weights"])
        if not 0 <= unit < weights.shape[1]:
            raise DigitlabError(say("Layer {stage} has no neuron {unit}.", stage=stage, unit=unit))
        weights[:, unit] = 0
    return network
