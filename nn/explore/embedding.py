"""Explore's map: test images laid out in a plane, by the features that one layer gives them."""

from dataclasses import dataclass
from math import prod

import numpy as np
from scipy import sparse

from nn.engine.arrays import Array, as_float
from nn.explore.tsne import squared_distances, tsne
from nn.inside.stages import split_into_stages
from nn.model.network import Network
from nn.speed.threads import map_batches
from nn.text.errors import DigitlabError
from nn.text.messages import say

MAX_FEATURES = 1024  # A wider layer is projected down to this many values for each image.
MAX_MAGNITUDE = 1e15  # The sum of the features' squares must fit into a float32.
NEIGHBOURS = 6
WEIGHT_EXPONENT = 6  # A neighbour that is twice as far away counts 4 ** 6 times less.


@dataclass(frozen=True)
class Embedding:
    """The features of some images, and each image's position on the map."""

    features: Array  # (images, features)
    positions: Array  # (images, 2), from -1 to 1
    nearest: Array  # for each image, the index of the one whose features are most like its own

    def find_neighbours(self, features: Array) -> tuple[Array, Array]:
        """Return a new image's nearest neighbours, and a weight for each.

        t-SNE cannot place a new point, so the page shows it at their weighted mean position.
        """
        distances = np.square(self.features - features, dtype=np.float64).sum(axis=1) + 1e-30
        neighbours = np.argsort(distances, kind="stable")[:NEIGHBOURS]
        weights = (distances.min() / distances[neighbours]) ** WEIGHT_EXPONENT
        return neighbours, weights / weights.sum()


def embed(features: Array, start: Array | None = None) -> Embedding:
    """Lay the images out with t-SNE.

    Maps that `start` from the same positions keep each class in about the same corner.
    """
    distances = squared_distances(features - features.mean(axis=0))
    distances /= distances.max() or 1
    if start is None:
        start = np.random.default_rng(0).normal(0, 0.01, (len(features), 2))
    positions = tsne(distances, start)
    np.fill_diagonal(distances, np.inf)
    return Embedding(features, positions, distances.argmin(axis=1))


def extract_features(network: Network, stage: int, images: Array) -> Array:
    """Return the output of one stage of the network, as a row for each image.

    A stage is a layer with weights and the layers that follow it. Stage 0 is the pixels.
    """
    stages = split_into_stages(network)
    if not 0 <= stage < len(stages):
        raise DigitlabError(say("The network has no layer {stage}.", stage=stage))

    def features_of(batch: Array) -> Array:
        if stage == 0:
            return random_projection(as_float(batch).reshape(len(batch), -1).T).T
        output = network.forward(as_float(batch)).outputs[stages[stage].last]
        return random_projection(output.reshape(prod(output.shape[:-1]), -1)).T

    features = np.ascontiguousarray(map_batches(features_of, images, network.shapes))
    if not np.abs(features).max() < MAX_MAGNITUDE:
        raise DigitlabError(
            say("This model's numbers overflow. Train it with a lower learning rate.")
        )
    return features


def random_projection(columns: Array) -> Array:
    """Shorten each column to MAX_FEATURES values, which changes distances by a few per cent.

    Each old row is added to one new row, chosen at random, with a random sign.
    """
    if (count := len(columns)) <= MAX_FEATURES:
        return columns
    rng = np.random.default_rng(0)
    signs = rng.choice(np.array([-1, 1], np.float32), count)
    rows = rng.permutation(count) % MAX_FEATURES
    return sparse.csc_array((signs, rows, np.arange(count + 1)), (MAX_FEATURES, count)) @ columns
