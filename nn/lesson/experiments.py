"""Run the small experiments of chapter 8: initialisation, augmentation and overfitting."""

from typing import Any

import numpy as np

from nn.data import Dataset, load
from nn.engine.arrays import Array, as_float
from nn.engine.augmentation import Augmentation
from nn.engine.layers import Dense, ReLU
from nn.engine.layers.base import Initialisation
from nn.engine.training import run_epochs
from nn.inside.tiles import tiles
from nn.model.network import Network
from nn.model.recipes import AUGMENTED, PLAIN, Recipe

VALIDATION = slice(-500, None)  # No network of the lesson trains on the starter's last images.

DEEP_LAYERS = 5
LAYER_SIDE = 10  # Each layer of the deep network is drawn as a square of neurons.

# The twins train only briefly. A falling rate keeps their last steps from deciding the result.
TWIN_SETTINGS: dict[str, Any] = {"epochs": 3, "learning_rate": 0.2, "schedule": "linear"}
VARIATIONS_SHOWN = 8

OVERFITTING_SIZES = (32, 128, 512, 2048)  # Each makes OVERFITTING_STEPS in whole epochs.
OVERFITTING_STEPS = 192
STEPS_PER_MEASUREMENT = 16


def train_network(recipe: Recipe, data: Dataset) -> Network:
    """Return a new network that has been trained on `data`."""
    network = recipe.build()
    for _ in run_epochs(network, as_float(data.images), data.labels, recipe):
        pass
    return network


def initialisation(image: Array, scheme: Initialisation) -> dict[str, Any]:
    """Return each layer's outputs in a deep, untrained network, and their root mean squares."""
    hidden_layers = (Dense(LAYER_SIDE**2), ReLU()) * DEEP_LAYERS
    network = Network([*hidden_layers, Dense(10)], initialisation=scheme)
    after_relu = network.forward(image).outputs[1::2]
    outputs = np.reshape(after_relu, (DEEP_LAYERS, LAYER_SIDE, LAYER_SIDE))
    return {
        "layers": tiles(outputs),
        "sizes": [np.sqrt(np.mean(values**2)) for values in (image, *outputs)],
    }


def train_twins() -> list[Network]:
    """Train the same network twice: without augmentation, and then with it."""
    data = load("starter").subset(slice(VALIDATION.start))
    return [train_network(recipe.replace(**TWIN_SETTINGS), data) for recipe in (PLAIN, AUGMENTED)]


def augmentation(
    image: Array, twins: list[Network], starter: Dataset, strength: float, seed: int
) -> dict[str, Any]:
    """Return how the twins read digits that are moved `strength` times as much as in training."""
    usual, rng = AUGMENTED.augmentation, np.random.default_rng(seed)
    change = Augmentation(rotate=strength * usual.rotate, shift=strength * usual.shift)
    variations = change.apply(np.repeat(image[None], VARIATIONS_SHOWN, axis=0), rng)
    images = change.apply(as_float(starter.images[VALIDATION]), rng)
    labels = starter.labels[VALIDATION]
    return {
        "rotate": change.rotate,
        "shift": change.shift,
        "images": tiles(variations, variations.size),
        "twins": [
            {"answers": twin.classify(variations), "accuracy": twin.accuracy(images, labels)}
            for twin in twins
        ],
    }


def overfitting() -> list[dict[str, Any]]:
    """Return the learning curves for each size of training set."""
    starter = load("starter")
    validation = starter.subset(VALIDATION)
    return [learning_curves(starter.subset(slice(size)), validation) for size in OVERFITTING_SIZES]


def learning_curves(training: Dataset, validation: Dataset) -> dict[str, Any]:
    """Train a small network, and return its (step, accuracy) points on both sets of images."""
    recipe = PLAIN.replace(
        layers=[Dense(48), ReLU(), Dense(10)],
        learning_rate=0.2,
        epochs=OVERFITTING_STEPS * PLAIN.batch_size // len(training),
    )
    network = recipe.build()
    curves: dict[str, Any] = {"images": len(training), "training": [], "validation": []}

    def measure(step: int) -> None:
        for name, data in (("training", training), ("validation", validation)):
            curves[name].append((step, network.accuracy(data.images, data.labels)))

    measure(0)
    for progress in run_epochs(network, as_float(training.images), training.labels, recipe):
        if progress.step % STEPS_PER_MEASUREMENT == 0:
            measure(progress.step)
    return curves
