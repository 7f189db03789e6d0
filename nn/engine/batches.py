"""Mini-batches: shuffle, vary, and cut."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from nn.engine.arrays import Array
from nn.model.recipes import Recipe
from nn.speed.threads import one_ahead
from nn.text.reprs import one_line

PIXELS_AT_ONCE = 2048 * 784  # Augmenting many batches in one go is far cheaper than one by one.


class Batch(NamedTuple):
    images: Array
    labels: Array

    def __repr__(self) -> str:
        return one_line(self, images=len(self.images), size=self.images.shape[1:])


@dataclass
class Place:
    """A place among the batches. Their images are varied a stretch at a time."""

    rng: Generator  # as it was before this stretch
    order: Array | None = None  # of the images in the epoch so far
    stretch: int = 0
    used: int = 0  # images of the stretch


def mini_batches(
    images: Array, labels: Array, recipe: Recipe, place: Place, ahead: bool = False
) -> Iterator[Batch]:
    """Every epoch's batches, one after another from `place`, which moves along with them.

    With `ahead`, they are made in the background, which pays if a core is spare.
    """
    stretches = augmented(images, labels, recipe, deepcopy(place))
    for (varied, their_labels), following in one_ahead(stretches) if ahead else stretches:
        for start in range(place.used, len(varied), recipe.batch_size):
            end = place.used = start + recipe.batch_size
            yield Batch(varied[start:end], their_labels[start:end])
        vars(place).update(vars(following))


def augmented(
    images: Array, labels: Array, recipe: Recipe, place: Place
) -> Iterator[tuple[Batch, Place]]:
    """Stretches of whole batches, freshly shuffled and varied, each with the place after it."""
    length = ceil(PIXELS_AT_ONCE / images[0].size / recipe.batch_size) * recipe.batch_size
    rng, order, an_epoch = place.rng, place.order, ceil(len(images) / length)
    for stretch in range(place.stretch, recipe.epochs * an_epoch):
        start = stretch % an_epoch * length
        if order is None or start == 0:
            order = rng.permutation(len(images)) if recipe.shuffle else np.arange(len(images))
        chosen = order[start : start + length]
        varied = recipe.augmentation.apply(images[chosen], rng)
        yield Batch(varied, labels[chosen]), Place(deepcopy(rng), order, stretch + 1)
