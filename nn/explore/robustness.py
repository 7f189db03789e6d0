"""Robustness: change test images by a set amount, to see how much of it a network can bear."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nn.engine.arrays import Array, as_bytes, as_float, batch_last
from nn.engine.augmentation import Augmentation, sampling_matrix
from nn.model.recipes import AUGMENTED, PLAIN
from nn.text.errors import DigitlabError
from nn.text.messages import say

IDENTITY = np.eye(2)
# Two networks to compare a model with. They train while the visitor waits, so for fewer epochs than
# in the race, and the augmentation is wider, so that it also covers the chart of scale.
TWINS = {
    "twin:plain": PLAIN.replace(epochs=12),
    "twin:augmented": AUGMENTED.replace(
        epochs=12, augmentation=Augmentation(rotate=25, shift=3, scale=0.2)
    ),
}


def warp(images: Array, matrix: Array = IDENTITY, offset: ArrayLike = (0, 0)) -> Array:
    """Apply an affine transform about the centre of each image.

    The pixel at (row, column) is taken from `matrix @ (row, column) - offset`.
    """
    count, height, width = images.shape
    grid = np.indices((height, width)).reshape(2, -1)
    centre = grid[:, -1:] / 2
    sources = matrix @ (grid - centre) + centre - np.reshape(offset, (2, 1))
    sampling = sampling_matrix(sources[None].astype(np.float32), (height, width))
    return (sampling @ images.reshape(count, -1).T).T.reshape(images.shape)


def rotate(images: Array, degrees: float) -> Array:
    """Turn the images clockwise."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return warp(images, np.array([[cos, -sin], [sin, cos]]))


def shift(images: Array, pixels: float) -> Array:
    """Move the images to the right."""
    return warp(images, offset=(0, pixels))


def scale(images: Array, factor: float) -> Array:
    """Enlarge or shrink the images about their centres."""
    return warp(images, IDENTITY / factor)


def add_noise(images: Array, deviation: float) -> Array:
    """Add Gaussian noise. It is the same noise at every strength, so that the curve is smooth."""
    return images + deviation * np.random.default_rng(0).standard_normal(images.shape, np.float32)


def thicken(images: Array, pixels: float) -> Array:
    """Make strokes wider (dilation), or thinner if `pixels` is negative (erosion)."""
    # With the batch last in memory, the eight warps need not each copy the images.
    images = batch_last(images).copy()[:, 0].transpose(2, 0, 1)
    angles = np.arange(8) * np.pi / 4
    offsets = pixels / 2 * np.stack([np.sin(angles), np.cos(angles)], axis=1)
    shifted = (warp(images, offset=offset) for offset in offsets)
    return reduce(np.maximum if pixels > 0 else np.minimum, shifted, images)


class Change(NamedTuple):
    """A way to change images, and the amounts of it that the chart shows."""

    transform: Callable[[Array, float], Array]
    amounts: tuple[float, ...]

    def apply(self, images: Array, amount: float) -> Array:
        """Return the changed images as bytes, so the page shows just what the network gets."""
        if min(images.shape[1:]) < 2:
            raise DigitlabError(say("This model's images are too thin to be changed."))
        return as_bytes(self.transform(as_float(images), amount))


CHANGES = {
    "rotation": Change(rotate, tuple(range(-60, 61, 10))),
    "shift": Change(shift, tuple(range(-6, 7))),
    "scale": Change(scale, tuple(tenths / 10 for tenths in range(4, 17))),
    "noise": Change(add_noise, tuple(twentieths / 20 for twentieths in range(13))),
    "pen": Change(thicken, tuple(halves / 2 for halves in range(-4, 9))),
}
