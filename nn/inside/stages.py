"""A network as the page draws it: a few stages, each a layer of weights and what follows it.

A stage is made of units. A unit is one neuron of a dense layer, or one map of a convolution.
"""

from collections.abc import Collection
from typing import NamedTuple

from nn.engine.arrays import Array, batch_last
from nn.engine.layers import Conv, Dense
from nn.model.network import Network
from nn.text.errors import DigitlabError
from nn.text.messages import say

Unit = tuple[int, int]  # a stage's index, and the unit's index within it


class Stage(NamedTuple):
    """The layers from `first` to `last`. Stage 0 is the input, which may have no layers."""

    first: int
    last: int


class Trace:
    """One image's forward pass through a network, in which the units in `off` pass on 0."""

    def __init__(self, network: Network, image: Array, off: Collection[Unit] = ()) -> None:
        self.network, self.image, self.off = network, image, off
        self.stages = split_into_stages(network)
        self.ablated = switch_off(network, off)
        self.forward = self.ablated.forward(image)

    def after(self, layer: int) -> Array:
        """Return the values after a layer, as (units, height, width). Layer -1 is the input."""
        x = self.forward.outputs[layer] if layer >= 0 else batch_last(self.image)
        return x[..., 0].swapaxes(0, 1) if x.ndim == 4 else x[:, :, None]

    def stage_output(self, stage: int) -> Array:
        """Return what the next stage receives from this one."""
        values = self.after(self.stages[stage].last).copy()
        values[self.units_off(stage)] = 0
        return values

    def units_off(self, stage: int) -> list[int]:
        """Return the indices of the stage's units that are switched off."""
        return sorted({unit for its_stage, unit in self.off if its_stage == stage})


def split_into_stages(network: Network) -> list[Stage]:
    """Divide the network's layers into stages."""
    starts = [i for i, layer in enumerate(network.layers) if isinstance(layer, Conv | Dense)]
    ends = [*starts, len(network.layers)]
    return [Stage(first, end - 1) for first, end in zip([0, *starts], ends, strict=True)]


def stage_kinds(network: Network) -> list[str]:
    """Return each stage's kind: "input", "conv", "dense" or "output"."""
    hidden = (network.layers[stage.first] for stage in split_into_stages(network)[1:-1])
    return ["input", *("conv" if isinstance(each, Conv) else "dense" for each in hidden), "output"]


def weights_by_unit(network: Network, layer: int, weights: Array) -> Array:
    """Return a view of a layer's weights or their gradient, as (units, inputs, height, width)."""
    input_shape = network.shapes[layer]
    if len(input_shape) == 1:
        return weights[:, :, None, None]
    return (weights if weights.ndim == 4 else weights.reshape(-1, *input_shape)).swapaxes(1, 2)


def switch_off(network: Network, units: Collection[Unit]) -> Network:
    """Return a network that behaves as if these units put out 0. The given one is not changed.

    This is called ablation. It is done by zeroing the weights that lead out of each unit.
    """
    if not units:
        return network
    stages, network = split_into_stages(network), network.copy()
    for stage, unit in units:
        if not 0 < stage < len(stages) - 1:
            raise DigitlabError(say("Only the neurons of hidden layers can be switched off."))
        next_layer = stages[stage + 1].first
        weights = weights_by_unit(network, next_layer, network.params[next_layer]["weights"])
        if not 0 <= unit < weights.shape[1]:
            raise DigitlabError(say("Layer {stage} has no neuron {unit}.", stage=stage, unit=unit))
        weights[:, unit] = 0
    return network
