"""Fine-tuning a copy of a model on a few examples of one person's handwriting."""

from functools import cache
from typing import Any

import numpy as np

from nn.data import Dataset, load
from nn.data.dataset import concatenate_datasets
from nn.engine.arrays import Array
from nn.engine.augmentation import Augmentation
from nn.engine.layers import BatchNorm, Dense
from nn.lab.examples import Example, wrong_answers
from nn.model.digits import CLASS_NAMES, DIGITS
from nn.model.network import Network
from nn.model.recipes import Recipe
from nn.reading import read
from nn.reading.classify import learn_corrections
from nn.store.limits import LAB_MAX_BATCH_ACTIVATIONS, measure_cost
from nn.synthesis.enrichment import enrich
from nn.training.fitting import keep_first_classes, train

# A costly network sees fewer images, so that teaching takes a few seconds for any model.
MAX_IMAGES = 120_000
MAX_WORK = 8.483e10  # in the units of `work_per_image`: 8,620 images for `cnn`
BATCH_SIZE = 64
EXAMPLES_FRACTION = 0.3  # of the images that the network sees
ENRICHED_DRAWINGS = 2500
AUGMENTATION = Augmentation(rotate=10, shift=1.2, scale=0.12, shear=0.2, elastic=0.6, pen=0.5)


def teach_and_score(original: Network, examples: list[Example]) -> tuple[Network, dict[str, Any]]:
    """Return the taught copy and its scores. `right` and `starter` are (before, after) pairs."""
    taught, test = teach_examples(original, examples), load("starter", part="test")
    before, after = (wrong_answers(examples, network) for network in (original, taught))
    return taught, {
        "count": len(examples),
        "right": [len(examples) - len(wrong) for wrong in (before, after)],
        "misread": after,
        "starter": [network.accuracy(test.images, test.labels) for network in (original, taught)],
    }


def teach_examples(original: Network, examples: list[Example]) -> Network:
    """Return a copy of a network, fine-tuned on the examples and with more outputs if needed."""
    # Ten outputs find a digit in anything, so they cannot say that two strokes belong together.
    answers = (example.read_with(original) for example in examples)
    if original.outputs < len(CLASS_NAMES) and any(len(answer) > 1 for answer in answers):
        original = with_every_output(original)
    images = np.array([example.image for example in examples])
    taught = teach(original, images, np.array([example.label for example in examples]))

    # In a number, the line network has a say too, and it alone tells digits from signs.
    taught.about["corrections"] = {}
    parts = [
        (each, read(each.drawing, taught)) for each in examples if each.is_part and each.drawing
    ]
    found = [(each.find_in(reading), each.label) for each, reading in parts if reading.digits]
    taught.about["corrections"] = original.about.get("corrections", {}) | learn_corrections(found)
    return taught


def with_every_output(network: Network) -> Network:
    """Return a copy that also has untrained outputs for "not a digit" and "several digits"."""
    wider = Network([*network.layers[:-1], Dense(len(CLASS_NAMES))], initialisation=None)
    wider.about = network.about.copy()
    for new, old in zip(wider.params, network.params, strict=True):
        for name, array in old.items():
            new[name][: len(array)] = array
    return wider


@cache
def familiar_images(outputs: int) -> Dataset:
    """Return the images that a network must not forget, with non-digits if it can refuse them."""
    starter = load("starter")
    if outputs == DIGITS:
        return starter
    enriched = enrich(starter.subset(np.s_[:ENRICHED_DRAWINGS]), np.random.default_rng(0))
    return keep_first_classes(enriched, outputs)


def warm_up() -> None:
    """Synthesise the familiar images ahead of a worker's first teaching."""
    familiar_images(len(CLASS_NAMES))


def teach(original: Network, images: Array, labels: Array) -> Network:
    """Return a copy of a network that is fine-tuned on a few images.

    They are mixed with familiar images, or the network would forget everyone else's handwriting.
    """
    network, rng = original.copy(), np.random.default_rng(0)
    total = int(min(MAX_WORK / network.work_per_image, MAX_IMAGES))
    familiar = familiar_images(network.outputs)
    # With fewer than ten examples the fraction is smaller, so that one digit cannot take over.
    repeats = int(total * EXAMPLES_FRACTION * min(len(labels) / DIGITS, 1))
    mixed = concatenate_datasets(
        [
            Dataset.anonymous("", images, labels).subset(np.arange(repeats) % len(labels)),
            familiar.subset(np.resize(rng.permutation(len(familiar)), total - repeats)),
        ]
    )
    cost = measure_cost(network.layers)
    largest_batch = int(LAB_MAX_BATCH_ACTIVATIONS / (cost.activations + cost.patch_values))
    has_batch_norm = any(isinstance(layer, BatchNorm) for layer in network.layers)
    recipe = Recipe(
        network.layers,
        optimiser="adamw",
        learning_rate=0.0003 if has_batch_norm else 0.003,
        schedule="linear",
        batch_size=max(min(BATCH_SIZE, largest_batch), 2),
        augmentation=AUGMENTATION,
    )
    for _ in train(network, mixed.images, mixed.labels, recipe):
        pass
    data = f"{original.about.get('data', 'unknown data')} + {len(labels)} taught examples"
    network.about = original.about | {"data": data}
    return network
