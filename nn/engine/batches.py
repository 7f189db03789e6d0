"""Mini-batches: shuffle, vary, and cut."""

from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from nn.engine import parallel
from nn.engine.arrays import Array
from nn.engine.recipes import Recipe

PIXELS_AT_ONCE = 2048 * 784  # Augmenting many batches in one go is far cheaper than one by one.


class Batch(NamedTuple):
    images: Array
    labels: Array


def mini_batches(images: Array, labels: Array, recipe: Recipe, rng: Generator) -> Iterator[Batch]:
    """Every epoch's batches, one after another."""
    for varied, their_labels in parallel.one_ahead(augmented(images, labels, recipe, rng)):
        for start in range(0, len(varied), recipe.batch_size):
            end = start + recipe.batch_size
            yield Batch(varied[start:end], their_labels[start:end])


def augmented(images: Array, labels: Array, recipe: Recipe, rng: Generator) -> Iterator[Batch]:
    """Every epoch's images, freshly shuffled and varied, a whole number of batches at a time."""
    length = ceil(PIXELS_AT_ONCE / images[0].size / recipe.batch_size) * recipe.batch_size
    for _ in range(recipe.epochs):
        order = rng.permutation(len(images)) if recipe.shuffle else np.arange(len(images))
        for start in range(0, len(order), length):
            chosen = order[start : start + length]
            yield Batch(recipe.augmentation.apply(images[chosen], rng), labels[chosen])
