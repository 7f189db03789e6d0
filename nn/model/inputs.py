"""Checking images and labels, in any of the forms that people hold them, and converting them."""

from collections.abc import Sequence
from math import isqrt

import numpy as np
from numpy.typing import ArrayLike

from nn.engine.arrays import Array, Size
from nn.text.errors import DigitlabError

# Smooth scaling overshoots a little, so this much still counts as "from 0 to 1".
MIN_PIXEL, MAX_PIXEL = -0.25, 1.5


def as_array(values: ArrayLike, what: str) -> Array:
    """Return the values as an array, by position: a pandas object's index plays no part."""
    try:
        array = np.asarray(values)
        return np.array(array.tolist()) if array.dtype.kind == "O" else array
    except ValueError as error:
        raise DigitlabError(f"The {what} must all have the same shape.") from error


def as_images(images: ArrayLike, size: Size | None) -> Array:
    """Return one image or many as (count, height, width). With a `size`, they must have it."""
    array = as_array(images, "images")
    if array.dtype.kind not in "buif":
        raise DigitlabError(
            "Images are arrays of numbers, with none missing. To read files, see nn.data.load "
            "and nn.reading.read."
        )
    shape = array.shape
    if array.ndim == 4 and 1 in (shape[3], shape[1]):  # One channel, after or before the pixels.
        array = array.squeeze(3 if shape[3] == 1 else 1)
    if array.ndim == 3 and size in (None, array.shape[1:]):
        return array
    if size and array.ndim and size[0] * size[1] == shape[-1] and array.ndim <= 2:
        return array.reshape(-1, *size)
    if size and size in (array.shape[-2:], shape[:-1] if shape[-1:] == (1,) else None):
        return array.reshape(-1, *size)
    wanted = f"{size[0]}x{size[1]} images" if size else "images as (count, height, width)"
    is_colour = array.ndim > 2 and not {3, 4}.isdisjoint((shape[-1], *shape[1:-2]))
    advice = " If they are in colour, make them grey first." if is_colour else ""
    raise DigitlabError(f"The network reads {wanted}, not an array of {shape}.{advice}")


def size_of(images: ArrayLike) -> Size:
    """Return the height and width of a set of images. Flat rows are taken to be squares."""
    array = as_array(images, "images")
    if array.ndim == 2 and (side := isqrt(array.shape[1])) ** 2 == array.shape[1]:
        return side, side
    _, height, width = as_images(array, None).shape
    return height, width


def as_pixels(images: Array) -> Array:
    """Return the images as integers from 0 to 255, or as floats from 0 to 1.

    The largest value in the whole array tells which of the two scales it is on.
    """
    low, high = images.min(initial=0), images.max(initial=0)
    is_float = images.dtype.kind == "f"
    if low >= MIN_PIXEL and high <= MAX_PIXEL:
        return images if is_float else images.astype(np.float32)
    if low >= 0 and high <= 255:
        return np.divide(images, 255, dtype=np.float32) if is_float else images
    found = "hold NaN" if np.isnan(high) else f"run from {images.min():g} to {images.max():g}"
    raise DigitlabError(
        f"Pixels run from 0 to 1, or from 0 to 255, but these {found}. Scale them to fit, and "
        "do not standardise them."
    )


def as_labels(labels: ArrayLike, count: int) -> Array:
    """Return one label for each of `count` images, all whole numbers or all text."""
    array = np.atleast_1d(as_array(labels, "labels"))
    check_count(array, count)
    if array.shape[1:] == (1,):
        array = array[:, 0]
    if array.ndim > 1:
        if array.ndim > 2 or not (np.isin(array, (0, 1)).all() and (array.sum(1) == 1).all()):
            raise DigitlabError(
                f"Labels of shape {array.shape} are neither one for each image nor one-hot."
            )
        return array.argmax(axis=1)
    if array.dtype.kind in "US" and "nan" not in array.astype(str):
        return array.astype(str)
    if array.dtype.kind not in "buif" or not np.isfinite(array).all():
        raise DigitlabError("Some labels are missing, or are neither numbers nor text.")
    if (odd := array[(array < 0) | (array % 1 != 0)]).size:
        raise DigitlabError(
            f"Labels are whole numbers from 0, or text, but one is {odd[0]:g}. To use them as "
            "names, pass labels.astype(str)."
        )
    return array.astype(np.intp)


def check_count(labels: Array, count: int) -> None:
    """Refuse labels unless there is one for each of `count` images."""
    if len(labels) != count or count == 0:
        raise DigitlabError(
            f"Each image needs a label, but there are {count:,} images and {len(labels):,} labels."
        )


def as_indices(labels: Array, classes: Sequence[str]) -> Array:
    """Return the labels as indices into `classes`. Text is looked up, and numbers are checked."""
    if labels.dtype.kind != "U":
        if labels.max() >= len(classes):
            raise DigitlabError(
                f"This network's labels are 0 to {len(classes) - 1}, but one is {labels.max()}."
            )
        return labels
    names, places = np.unique(labels, return_inverse=True)
    index = {name: position for position, name in enumerate(classes)}
    if unknown := [name for name in names.tolist() if name not in index]:
        raise DigitlabError(
            f"The model has no class {format_names(unknown)}. "
            f"Its classes are {format_names(classes)}."
        )
    return np.array([index[name] for name in names.tolist()])[places]


def format_names(names: Sequence[str], most: int = 12) -> str:
    """Return the first few names as a list for a message."""
    return ", ".join([*map(repr, names[:most]), *(["..."] if len(names) > most else [])])
