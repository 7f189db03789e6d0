"""Arrays of pixels and of labels, as IDX, npz and CSV files hold them."""

from collections.abc import Callable
from math import isqrt

import numpy as np

from nn.data import emnist
from nn.data.classes import check_names
from nn.data.examples import Examples, Images, with_progress
from nn.data.files import blaming
from nn.engine.arrays import Array, Size
from nn.model.digits import SIDE
from nn.model.inputs import as_labels, as_pixels
from nn.pictures.decode import decode
from nn.reading.single import as_input, as_whole
from nn.text.errors import DigitlabError

SAMPLE = 200  # images that stand for all the rest


def from_arrays(read_pixels: Callable[[], Array], names: list[str], file_name: str) -> Examples:
    subset = emnist.subset_named(file_name)

    def images(size: Size) -> Images:
        pixels = as_bytes(read_pixels(), len(names))
        return prepared(emnist.upright(pixels) if subset else pixels, size)

    return Examples(emnist.characters(names, subset) if subset else names, images)


def names_of(labels: Array) -> list[str]:
    labels = np.atleast_1d(labels.squeeze())
    names = [str(label).strip() for label in as_labels(labels, len(labels)).tolist()]
    check_names(names, lambda index: f"Image {index + 1}")
    return names


def as_bytes(images: Array, count: int) -> Array:
    """As uint8 of (count, height, width), with colour as a last axis if they have it."""
    if images.ndim < 2 or len(images) != count or not images.size:
        raise DigitlabError(f"It has {count} labels for images of shape {images.shape}.")
    if images.ndim == 4 and images.shape[1] in (1, 3):  # Channels first, as PyTorch has them.
        images = np.moveaxis(images, 1, -1)
    images = images.reshape(count, *(length for length in images.shape[1:] if length > 1))
    if images.ndim == 2:
        side = isqrt(images.shape[1])
        if side * side != images.shape[1]:
            raise DigitlabError(
                f"Rows of {images.shape[1]} pixels make no square. Save the images in the shape "
                "(count, height, width)."
            )
        images = images.reshape(count, side, side)
    try:
        pixels = as_pixels(images)
    except DigitlabError:  # Find the first image at fault, to name it.
        for index, image in enumerate(images):
            with blaming(f"image {index + 1}"):
                as_pixels(image)
        raise
    if pixels.dtype.kind == "f":
        pixels = np.rint(255 * pixels.clip(0, 1))
    return pixels.astype(np.uint8, copy=False)


def prepared(images: Array, size: Size) -> Images:
    """Drawings are prepared as /predict prepares them. That would ruin other pictures."""
    sample = images[:: 1 + len(images) // SAMPLE].astype(np.float32)
    if images.shape[1:] == size and are_in_mnist_form(sample):
        return Images(images)
    whole = not are_drawings(sample if sample.ndim == 3 else sample.mean(axis=3))
    if images.shape[1:] == size and whole:
        return Images(images, whole)
    pixels = np.empty((len(images), *size), np.uint8)
    for index, image in enumerate(with_progress(images)):
        with blaming(f"image {index + 1}"):
            pixels[index] = as_whole(decode(image), size) if whole else as_input(image, size)
    return Images(pixels, whole)


def are_in_mnist_form(images: Array) -> bool:
    """Whether they are bright, about 20 pixels large, and centred."""
    if images.shape[1:] != (SIDE, SIDE):
        return False
    profiles = np.array([images.sum(axis=2), images.sum(axis=1)])
    centres = profiles @ np.arange(SIDE) / (profiles.sum(axis=2) + 1)
    sizes = np.count_nonzero(profiles, axis=2).max(axis=0)
    return bool(np.mean((np.abs(centres - 14).max(axis=0) < 1) & (np.abs(sizes - 20) < 3)) > 0.9)


def are_drawings(images: Array) -> bool:
    """A drawing is strokes or solid ink. A picture of a thing has broad areas of many shades."""
    from scipy.ndimage import minimum_filter  # Slow to import, and MNIST never gets here.

    ink = np.abs(images - backgrounds(images))
    ink /= ink.max(axis=(1, 2), keepdims=True) + 1
    breadth = max(min(images.shape[1:]) // 5, 5)
    is_broad = minimum_filter(ink, (1, breadth, breadth), mode="constant") > 0.2
    steps = np.abs(np.diff(ink, axis=2, prepend=0))
    is_textured = (steps > 0.01) & (ink < 0.85)
    return bool(np.mean(is_broad & is_textured) < 0.03)  # Fashion-MNIST has 0.1, digits 0.01.


def backgrounds(images: Array) -> Array:
    """The plane that best fits each image's edge: paper may be lit from one side."""
    edge: Array = np.ones(images.shape[1:], bool)
    edge[1:-1, 1:-1] = False
    planes = np.dstack([*np.indices(edge.shape), np.ones(edge.shape)])
    slopes = np.linalg.lstsq(planes[edge], images[:, edge].T)[0]
    return np.moveaxis(planes @ slopes, -1, 0)
