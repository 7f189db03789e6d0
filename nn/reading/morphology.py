"""Grey-scale morphology with rectangular windows.

These give what scipy.ndimage's functions of the same names give, several times sooner. A window
has a length for each of the image's first axes, and 1 leaves an axis alone.
"""

from collections.abc import Sequence

import numpy as np

from nn.engine.arrays import Array


def dilation(image: Array, window: Sequence[int]) -> Array:
    """Give each pixel the brightest value in the window around it."""
    for axis, length in enumerate(window):
        image = slide(np.maximum, image, axis, before=(length - 1) // 2, after=length // 2)
    return image


def erosion(image: Array, window: Sequence[int]) -> Array:
    """Give each pixel the darkest value in the window around it."""
    for axis, length in enumerate(window):
        image = slide(np.minimum, image, axis, before=length // 2, after=(length - 1) // 2)
    return image


def closing(image: Array, window: Sequence[int]) -> Array:
    """Paint over all that is dark and too small to hold the window."""
    return erosion(dilation(image, window), window)


def opening(image: Array, window: Sequence[int]) -> Array:
    """Erase all that is bright and too small to hold the window."""
    return dilation(erosion(image, window), window)


def slide(extreme: np.ufunc, image: Array, axis: int, before: int, after: int) -> Array:
    """Return the minimum or maximum of each pixel and its neighbours along one axis.

    Two runs of pixels make one of twice the length, so a long window takes only a few steps.
    """
    covered, length = 1, before + 1 + after
    if length == 1:
        return image
    first, last = image.take([0] * before, axis), image.take([-1] * after, axis)
    runs = np.concatenate([first, image, last], axis).swapaxes(0, axis)
    while step := min(covered, length - covered):
        runs = extreme(runs[:-step], runs[step:])
        covered += step
    return runs.swapaxes(0, axis)
