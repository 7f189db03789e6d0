"""What makes training work: where the weights start, varied images, and images held back."""

from functools import cache
from typing import Any

import numpy as np

from nn.engine.arrays import Array
from nn.engine.augmentation import Augmentation
from nn.engine.layers import Dense, ReLU
from nn.engine.layers.base import Initialisation
from nn.engine.training import run_epochs
from nn.inside.tiles import tiles
from nn.lesson.specimens import PLAIN, first, held_back, trained_on
from nn.model.network import Network
from nn.model.recipes import CLASSIC

DEPTH, SIDE = 5, 10  # of the deep network, whose layers are drawn as squares
SMALL = PLAIN.replace(layers=[Dense(48), ReLU(), Dense(10)], learning_rate=0.2)
TWINS = SMALL.replace(epochs=4)
TWINS_IMAGES = 4000
VARIATIONS = 8
UPDATES, CHECKS = 192, 12
COUNTS = (32, 128, 512, 2048)  # of training images; each makes UPDATES in whole epochs


@cache
def deep(scheme: Initialisation) -> Network:
    return Network([*(Dense(SIDE**2), ReLU()) * DEPTH, Dense(10)], initialisation=scheme)


def signal(image: Array, scheme: Initialisation) -> dict[str, Any]:
    """What each layer of a deep, untrained network passes on, and its root mean square."""
    passed = np.array(deep(scheme).forward(image).outputs[1::2]).reshape(DEPTH, SIDE, SIDE)
    return {
        "layers": tiles(passed),
        "sizes": [np.sqrt(np.mean(values**2)) for values in (image, *passed)],
    }


@cache
def twins() -> list[Network]:
    """Alike in all else, the first learns from plain images and the second from varied ones."""
    recipes = TWINS, TWINS.replace(augmentation=CLASSIC.augmentation)
    return [trained_on(first(TWINS_IMAGES), recipe) for recipe in recipes]


def augmentation(image: Array, strength: float, seed: int) -> dict[str, Any]:
    """How the twins read digits that are moved by `strength` times `classic`'s amounts."""
    usual, rng = CLASSIC.augmentation, np.random.default_rng(seed)
    moving = Augmentation(rotate=strength * usual.rotate, shift=strength * usual.shift)
    yours = moving.apply(np.repeat(image[None], VARIATIONS, axis=0), rng)
    images, labels = held_back()
    moved = moving.apply(images, rng)
    return {
        "rotate": moving.rotate,
        "shift": moving.shift,
        "images": tiles(yours, yours.size),
        "twins": [
            {"answers": twin.classify(yours), "accuracy": twin.accuracy(moved, labels)}
            for twin in twins()
        ],
    }


@cache
def overfitting(count: int) -> dict[str, Any]:
    """[updates, accuracy] while a small network learns from only `count` images."""
    recipe = SMALL.replace(epochs=UPDATES * SMALL.batch_size // count)
    network, sets = recipe.build(), {"seen": first(count), "held_back": held_back()}
    curves = {name: [(0, network.accuracy(*batch))] for name, batch in sets.items()}
    for progress in run_epochs(network, *sets["seen"], recipe, threads=1):
        if progress.step % (UPDATES // CHECKS) == 0:
            for name, batch in sets.items():
                curves[name].append((progress.step, network.accuracy(*batch)))
    return curves
