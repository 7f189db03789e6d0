"""The brightest or darkest pixel in a moving window, several times quicker than in scipy."""

from collections.abc import Callable

import numpy as np

from nn.engine.arrays import Array

Pick = Callable[[Array, Array], Array]  # np.maximum or np.minimum


def sliding(pick: Pick, image: Array, size: float, axis: int) -> Array:
    """The pick of about `size` pixels along one axis. Beyond the image all is 0."""
    half, shape = int(size) // 2, list(image.shape)
    shape[axis] = half
    margin = np.zeros(shape, image.dtype)
    return within(pick, np.concatenate([margin, image, margin], axis), 2 * half + 1, axis)


def within(pick: Pick, image: Array, size: int, axis: int) -> Array:
    """The pick of each window that fits. Two windows side by side make one of twice the size."""
    image, covered = image.swapaxes(0, axis), 1
    while step := min(covered, size - covered):
        image, covered = pick(image[:-step], image[step:]), covered + step
    return image.swapaxes(0, axis)


def closing(image: Array, window: int) -> Array:
    """The image with all that is dark, and narrower than the window, painted over."""
    for axis in (0, 1):  # Its edges go on outwards.
        image = image.take(np.arange(1 - window, image.shape[axis] + window - 1), axis, mode="clip")
    for pick in (np.maximum, np.minimum):
        image = within(pick, within(pick, image, window, 0), window, 1)
    return image
