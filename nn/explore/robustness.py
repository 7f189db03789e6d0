"""Images that are changed by a set amount, and two networks that show what augmentation buys."""

from collections.abc import Callable
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nn.data import Dataset
from nn.engine.arrays import Array, Shape, as_float, batch_last
from nn.engine.augmentation import Augmentation, sampling_matrix
from nn.explore.sample import as_grey
from nn.model.network import Network
from nn.model.recipes import QUICK
from nn.text.errors import DigitlabError
from nn.text.messages import say
from nn.training.fitting import fit

UNTURNED = np.eye(2)
# Alike in all else, one twin learns from images as they are and the other from varied ones.
TWINS = {
    "twin:plain": QUICK.replace(epochs=2, augmentation=Augmentation()),
    "twin:augmented": QUICK.replace(
        epochs=2, augmentation=Augmentation(rotate=35, shift=4, scale=0.3)
    ),
}


def twin(name: str, data: Dataset) -> Network:
    return fit(TWINS[name], data, threads=1, progress=False)


def warped(images: Array, matrix: Array = UNTURNED, shift: ArrayLike = (0, 0)) -> Array:
    """Each pixel is taken from `matrix` times its (row, column) about the centre, less `shift`."""
    count, height, width = images.shape
    grid = np.indices((height, width)).reshape(2, -1)
    centre = grid[:, -1:] / 2
    sources = matrix @ (grid - centre) + centre - np.reshape(shift, (2, 1))
    sampling = sampling_matrix(sources[None].astype(np.float32), (height, width))
    return (sampling @ images.reshape(count, -1).T).T.reshape(images.shape)


def rotated(images: Array, degrees: float) -> Array:
    """Clockwise."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return warped(images, np.array([[cos, -sin], [sin, cos]]))


def shifted(images: Array, pixels: float) -> Array:
    """To the right."""
    return warped(images, shift=(0, pixels))


def scaled(images: Array, factor: float) -> Array:
    return warped(images, UNTURNED / factor)


def noisy(images: Array, deviation: float) -> Array:
    return images + deviation * noise(images.shape)


@lru_cache(maxsize=2)
def noise(shape: Shape) -> Array:
    """The same Gaussian noise at every strength, so that a curve is smooth."""
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def with_pen(images: Array, pixels: float) -> Array:
    """Strokes that are so much wider. Each pixel takes the most, or least, ink within reach."""
    # Each warp would otherwise copy the images, to have the batch last in memory.
    images = batch_last(images).copy()[:, 0].transpose(2, 0, 1)
    angles = np.arange(8) * np.pi / 4
    steps = pixels / 2 * np.stack([np.sin(angles), np.cos(angles)], axis=1)
    nearby = (warped(images, shift=step) for step in steps)
    return reduce(np.maximum if pixels > 0 else np.minimum, nearby, images)


class Change(NamedTuple):
    make: Callable[[Array, float], Array]
    amounts: tuple[float, ...]

    def apply(self, images: Array, amount: float) -> Array:
        """As grey levels, so that the page can show just what the network was given."""
        if min(images.shape[1:]) < 2:
            raise DigitlabError(say("This model's images are too thin to be changed."))
        return as_grey(self.make(as_float(images), amount))


CHANGES = {
    "rotation": Change(rotated, tuple(range(-60, 61, 10))),
    "shift": Change(shifted, tuple(range(-6, 7))),
    "scale": Change(scaled, tuple(tenths / 10 for tenths in range(4, 17))),
    "noise": Change(noisy, tuple(twentieths / 20 for twentieths in range(13))),
    "pen": Change(with_pen, tuple(halves / 2 for halves in range(-4, 9))),
}
