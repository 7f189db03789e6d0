"""A recipe's whole course, from a dataset to a finished model.

The command line and the lab both follow it.
"""

from collections.abc import Generator

import numpy as np

from nn.data.dataset import Dataset, joined
from nn.data.synthesis.enrichment import enrich, hold_back, redrawn
from nn.digits import apply_digit_rules
from nn.engine.calibration import calibrate
from nn.engine.network import Network
from nn.engine.recipes import Recipe
from nn.engine.training import Progress, train


def follow(
    recipe: Recipe, network: Network, data: Dataset, threads: int | None = None
) -> Generator[Progress, None, None]:
    """Train the network in place. Classes that it has no output for are left out."""
    apply_digit_rules(network)
    network.about["data"] = data.name
    rng = np.random.default_rng(recipe.seed)
    if recipe.real_handwriting:
        data, held = hold_back(data, rng)
        data = enrich(data, rng)
    data = within(data, network.outputs)
    yield from train(network, data.images, data.labels, recipe, threads)
    if recipe.real_handwriting:
        held = within(joined([held, redrawn(held, rng)]), network.outputs)
        calibrate(network, held.images, held.labels)


def within(data: Dataset, classes: int) -> Dataset:
    known = data.labels < classes
    return data if known.all() else data.subset(known)
