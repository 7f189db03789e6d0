"""Mini-batches: shuffle the images, and cut them into slices."""

from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

import numpy as np

from nn.engine.arrays import Array
from nn.engine.hyperparameters import Hyperparameters
from nn.text.reprs import one_line

CHUNK_PIXELS = 2048 * 28 * 28


class Batch(NamedTuple):
    """Images, and a label for each."""

    images: Array
    labels: Array

    def __repr__(self) -> str:
        return one_line(self, images=len(self.images), size=self.images.shape[1:])


def mini_batches(
    images: Array, labels: Array, recipe: Hyperparameters, epoch: int, skip: int = 0
) -> Iterator[Batch]:
    """Yield an epoch's batches, which hold every image once, leaving out the first `skip`."""
    order = np.arange(len(images))
    if recipe.shuffle:
        recipe.shuffling_rng(epoch).shuffle(order)
    shuffled_images, shuffled_labels = AugmentedImages(images, order, recipe, epoch), labels[order]

    for start in range(skip * recipe.batch_size, len(images), recipe.batch_size):
        batch = slice(start, start + recipe.batch_size)
        yield Batch(shuffled_images[batch], shuffled_labels[batch])


class AugmentedImages:
    """The array `images[order]`, as floats, with each image randomly augmented.

    Augmenting batch by batch would be slow, and a whole epoch at once would fill the memory. So a
    chunk of whole batches is augmented when the first of them is asked for.
    """

    def __init__(self, images: Array, order: Array, recipe: Hyperparameters, epoch: int) -> None:
        self.images, self.order, self.recipe, self.epoch = images, order, recipe, epoch
        self.chunk_size = recipe.batch_size * batches_per_chunk(images, recipe)
        self.chunk_start: int | None = None

    def __getitem__(self, batch: slice) -> Array:
        start = batch.start - batch.start % self.chunk_size
        if start != self.chunk_start:
            originals = self.images[self.order[start : start + self.chunk_size]]
            rng = self.recipe.augmentation_rng(self.epoch, start)
            self.chunk, self.chunk_start = self.recipe.augmentation.apply(originals, rng), start
        return self.chunk[batch.start - start : batch.stop - start]


def batches_per_chunk(images: Array, recipe: Hyperparameters) -> int:
    """Return how many batches are augmented at once."""
    return ceil(CHUNK_PIXELS / (recipe.batch_size * images[0].size))
