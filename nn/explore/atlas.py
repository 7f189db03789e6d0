"""The map: test images laid out by what one stage of a network makes of them."""

from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from scipy import sparse

from nn.engine.arrays import Array, as_float
from nn.explore import tsne
from nn.inside.stages import stages_of
from nn.model.network import Network
from nn.speed.threads import map_batches
from nn.text.errors import DigitlabError
from nn.text.messages import say

MAX_VALUES = 1024  # kept for each image
LARGEST = 1e15  # The sum of their squares must fit into a float32.
NEIGHBOURS = 6
SHARPNESS = 6  # A neighbour that is twice as far pulls 4 ** 6 times less.


@dataclass(frozen=True)
class Map:
    values: Array  # (images, values), from `values_at`
    places: Array  # (images, 2), from -1 to 1
    nearest: Array  # for each image, the other one whose values are most like its own

    @classmethod
    def of(cls, values: Array, start: Array | None = None) -> "Map":
        """Maps that `start` from the same places keep each group in about the same corner."""
        distances = tsne.squared_distances(values - values.mean(axis=0))
        distances /= distances.max() or 1
        if start is None:
            start = np.random.default_rng(0).normal(0, 0.01, (len(values), 2))
        places = tsne.embedded(distances, start)
        np.fill_diagonal(distances, np.inf)
        return cls(values, places, distances.argmin(axis=1))

    def locate(self, values: Array) -> dict[str, Any]:
        """A new image's nearest neighbours, and how much of its place each of theirs makes up."""
        distances = np.square(self.values - values, dtype=np.float64).sum(axis=1) + 1e-30
        neighbours = np.argsort(distances, kind="stable")[:NEIGHBOURS]
        pulls = (distances.min() / distances[neighbours]) ** SHARPNESS
        return {"neighbours": neighbours, "pulls": pulls / pulls.sum()}


def values_at(network: Network, stage: int, images: Array) -> Array:
    """What the stage passes on, as a row for each image. Stage 0 is the pixels."""
    stages = stages_of(network)
    if not 0 <= stage < len(stages):
        raise DigitlabError(say("The network has no layer {stage}.", stage=stage))
    last = stages[stage].last

    def read(some: Array) -> Array:
        if stage == 0:
            return narrowed(as_float(some).reshape(len(some), -1).T).T
        passed_on = network.forward(as_float(some)).outputs[last]
        return narrowed(passed_on.reshape(prod(passed_on.shape[:-1]), -1)).T

    values = np.ascontiguousarray(map_batches(read, images, network.shapes))
    if not np.abs(values).max() < LARGEST:
        raise DigitlabError(
            say("This model's numbers overflow. Train it with a lower learning rate.")
        )
    return values


def narrowed(columns: Array) -> Array:
    """A random projection onto MAX_VALUES rows, which changes distances by a few per cent."""
    if (count := len(columns)) <= MAX_VALUES:
        return columns
    rng = np.random.default_rng(0)
    signs, rows = (
        rng.choice(np.array([-1, 1], np.float32), count),
        rng.permutation(count) % MAX_VALUES,
    )
    return sparse.csc_array((signs, rows, np.arange(count + 1)), (MAX_VALUES, count)) @ columns
