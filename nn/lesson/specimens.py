"""The images and the networks that the figures share. Nothing may change them."""

from collections import deque
from functools import cache

from nn.data import load
from nn.engine.arrays import Array, as_float
from nn.engine.augmentation import Augmentation
from nn.engine.batches import Batch
from nn.engine.training import run_epochs
from nn.model.network import Network
from nn.model.recipes import CLASSIC, Recipe

HELD_BACK = 500
PLAIN = CLASSIC.replace(augmentation=Augmentation(), epochs=1)


@cache
def starter() -> Batch:
    data = load("starter")
    return Batch(data.images, data.labels)


def first(count: int) -> Batch:
    images, labels = starter()
    return Batch(as_float(images[:count]), labels[:count])


def held_back() -> Batch:
    images, labels = starter()
    return Batch(as_float(images[-HELD_BACK:]), labels[-HELD_BACK:])


def led_by(image: Array, label: int, others: Batch) -> Batch:
    """A copy of the batch, with the learner's digit in the place of its first image."""
    images, labels = others.images.copy(), others.labels.copy()
    images[0], labels[0] = image, label
    return Batch(images, labels)


@cache
def untrained() -> Network:
    return CLASSIC.build().locked()


def trained_on(batch: Batch, recipe: Recipe) -> Network:
    network = recipe.build()
    deque(run_epochs(network, *batch, recipe, threads=1), maxlen=0)
    return network
