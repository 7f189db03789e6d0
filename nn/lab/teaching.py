"""Fine-tuning a copy of a model on a few examples of one person's handwriting."""

from functools import cache
from typing import Any

import numpy as np

from nn.data import Dataset, load
from nn.data.dataset import joined
from nn.engine.arrays import Array
from nn.engine.augmentation import Augmentation
from nn.engine.layers import BatchNorm, Dense
from nn.engine.shapes import count_multiplications
from nn.lab.examples import Example, misread
from nn.model.digits import CLASS_NAMES, DIGITS
from nn.model.network import Network
from nn.model.recipes import Recipe
from nn.synthesis.enrichment import enrich
from nn.training.fitting import train, within

MAX_IMAGES = 120_000  # seen in all
BUDGET = 6e10  # multiplications in the forward passes: a few seconds on two cores
TAUGHT_FRACTION = 0.3
REHEARSED_DRAWINGS = 2500
VARIATION = Augmentation(rotate=10, shift=1.2, scale=0.12, shear=0.2, elastic=0.6, pen=0.5)


def teach_and_mark(original: Network, examples: list[Example]) -> tuple[Network, dict[str, Any]]:
    """The taught copy and its marks. `right` and `starter` are pairs: before, and after."""
    taught, test = teach_examples(original, examples), load("starter", part="test")
    before, after = (misread(examples, network) for network in (original, taught))
    return taught, {
        "count": len(examples),
        "right": [len(examples) - len(wrong) for wrong in (before, after)],
        "misread": after,
        "starter": [network.accuracy(test.images, test.labels) for network in (original, taught)],
    }


def teach_examples(original: Network, examples: list[Example]) -> Network:
    # Ten outputs find a digit in anything, so they cannot say that two strokes belong together.
    if original.outputs < len(CLASS_NAMES) and any(len(e.read_by(original)) > 1 for e in examples):
        original = with_every_output(original)
    images, labels = np.array([e.image for e in examples]), np.array([e.label for e in examples])
    return teach(original, images, labels)


def with_every_output(network: Network) -> Network:
    """A copy that has outputs for "not a digit" and "several digits", still untrained."""
    wider = Network([*network.layers[:-1], Dense(len(CLASS_NAMES))], initialisation=None)
    wider.about = network.about.copy()
    for ours, theirs in zip(wider.params, network.params, strict=True):
        for name, array in theirs.items():
            ours[name][: len(array)] = array
    return wider


@cache
def rehearsal(outputs: int) -> Dataset:
    """What a network with so many outputs must remember. With over ten, also what is no digit."""
    starter = load("starter")
    if outputs == DIGITS:
        return starter
    enriched = enrich(starter.subset(np.s_[:REHEARSED_DRAWINGS]), np.random.default_rng(0))
    return within(enriched, outputs)


def teach(original: Network, images: Array, labels: Array) -> Network:
    """The examples are mixed with familiar images, or the network would forget everyone else."""
    network, rng = original.copy(), np.random.default_rng(0)
    seen = int(min(BUDGET / count_multiplications(network.layers), MAX_IMAGES))
    familiar = rehearsal(network.outputs)
    # With fewer than ten examples the fraction is smaller, so that one digit cannot take over.
    taught = int(seen * TAUGHT_FRACTION * min(len(labels) / DIGITS, 1))
    lessons = joined(
        [
            Dataset.anonymous("", images, labels).subset(np.arange(taught) % len(labels)),
            familiar.subset(np.resize(rng.permutation(len(familiar)), seen - taught)),
        ]
    )
    is_normalised = any(isinstance(layer, BatchNorm) for layer in network.layers)
    recipe = Recipe(
        network.layers,
        optimiser="adamw",
        learning_rate=0.0003 if is_normalised else 0.003,
        schedule="linear",
        batch_size=64,
        augmentation=VARIATION,
    )
    for _ in train(network, lessons.images, lessons.labels, recipe):
        pass
    data = f"{original.about.get('data', 'unknown data')} + {len(labels)} taught examples"
    network.about = original.about | {"data": data}
    return network
