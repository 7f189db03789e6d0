"""The brightest or darkest pixel in a moving window, several times quicker than in scipy."""

from collections.abc import Callable
from math import prod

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
    image, covered = np.ascontiguousarray(image), 1
    # As one long row it is quickest. Windows that run on into the next row are left out at the end.
    pixels, pitch = image.ravel(), prod(image.shape[axis + 1 :])
    while step := min(covered, size - covered):
        pixels, covered = pick(pixels[: -step * pitch], pixels[step * pitch :]), covered + step
    shape = [side - (size - 1) * (at == axis) for at, side in enumerate(image.shape)]
    return np.ndarray(shape, pixels.dtype, pixels, strides=image.strides)


def around(pick: Pick, image: Array, window: int) -> Array:
    """The pick of the square about each pixel."""
    return in_squares(pick, extended(image, window // 2), window)


def closing(image: Array, window: int) -> Array:
    """The image with all that is dark, and narrower than the window, painted over."""
    return in_squares(
        np.minimum, in_squares(np.maximum, extended(image, window - 1), window), window
    )


def in_squares(pick: Pick, image: Array, window: int) -> Array:
    return within(pick, within(pick, image, window, 0), window, 1)


def extended(image: Array, margin: int) -> Array:
    """With its edges going on outwards."""
    for axis in (1, 0):
        image = image.take(np.arange(-margin, image.shape[axis] + margin), axis, mode="clip")
    return image
