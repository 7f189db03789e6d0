"""What the reader of every format returns, and how arrays of pixels are prepared for a network."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from math import isqrt
from typing import NamedTuple, TypeVar

import numpy as np
from PIL import Image

from nn.data.dataset import Strokes
from nn.data.files import prefix_errors
from nn.engine.arrays import Array, Size, as_bytes
from nn.model.digits import SIDE
from nn.model.inputs import MAX_PIXEL, as_pixels
from nn.pictures.decode import decode
from nn.text.errors import DigitlabError
from nn.text.messages import say

Item = TypeVar("Item")

SAMPLE_SIZE = 200  # images by which the kind of all the images is judged
CHUNK_PIXELS = 2**18
MAX_SHORT_SCALE = 100  # Pixels that stop at or below this, as at 16, are on a scale of their own.
MAX_TINY_SIDE, TINY_ZOOM = 12, 8
TINY_EDGE = 0.2, 0.7  # Paper turns into full ink between these shares of the strongest ink.


class Images(NamedTuple):
    """Images that are ready for a network, and whether they are whole pictures or drawings."""

    pixels: Array
    whole_pictures: bool = False


@dataclass
class Examples:
    """The labelled images of one file or folder.

    The names are read at once, and the images only on request. So it costs little to learn the
    classes of the part that is not being loaded.
    """

    names: Sequence[str]  # each example's class
    load_images: Callable[[Size], Images]
    writers: Sequence[str] = ()
    drawings: Sequence[Strokes] = ()
    passed_over: list[str] = field(default_factory=list)  # notes on what was not read
    other_part_names: set[str] = field(default_factory=set)
    has_other_part: bool = False
    has_class_list: bool = False
    place: str = ""  # where they are within the source, for error messages


def with_progress(items: Iterable[Item]) -> Iterable[Item]:
    """Show a progress bar in a terminal, once going through the items has taken two seconds."""
    from tqdm import tqdm  # It is slow to import, and MNIST needs no preparing.

    return tqdm(items, "Preparing", unit=" images", delay=2, leave=False, disable=None)


def to_uint8_images(images: Array) -> Array:
    """Return images of any layout and scale as bytes, shaped (count, height, width[, colours])."""
    if images.ndim < 2 or not images.size or images.dtype.kind not in "buif":
        raise DigitlabError(f"{images.dtype} values in the shape {images.shape} are not images.")
    if images.ndim == 4 and images.shape[1] in (1, 3):  # PyTorch has the channels first.
        images = np.moveaxis(images, 1, -1)
    images = images.reshape(len(images), *(length for length in images.shape[1:] if length > 1))
    if images.ndim == 2:
        side = isqrt(images.shape[1])
        if side * side != images.shape[1]:
            raise DigitlabError(
                f"Rows of {images.shape[1]} pixels make no square. Save the images in the shape "
                "(count, height, width)."
            )
        images = images.reshape(len(images), side, side)
    if images.ndim < 3 or images.shape[3:] not in ((), (3,), (4,)):
        raise DigitlabError(f"An array in the shape {images.shape} holds no grey or colour images.")
    white = find_white(images)
    if images.dtype == np.uint8 and white == 255:
        return images
    pixels = np.empty(images.shape, np.uint8)
    step = 1 + CHUNK_PIXELS // images[0].size  # All at once, the floats would take much memory.
    for start in range(0, len(images), step):
        shares = np.divide(images[start : start + step], white, dtype=np.float32)
        pixels[start : start + step] = as_bytes(shares)
    return pixels


def find_white(images: Array) -> float:
    """Return the value that stands for full brightness, and refuse values that are no pixels."""
    low, high = images.min(), images.max()
    try:
        as_pixels(np.array([low, high]))
    except DigitlabError:  # Find the first image at fault, to name it.
        for index, image in enumerate(images):
            with prefix_errors(f"image {index + 1}"):
                as_pixels(image)
        raise
    if high <= MAX_PIXEL:
        return 1
    return float(high) if 2 <= high <= MAX_SHORT_SCALE else 255


def prepare_images(
    images: Array, size: Size, whole: bool | None = None, allow_blank: bool = False
) -> Images:
    """Bring uint8 images to `size`, in the form in which /predict gives them to a network.

    Drawings are cropped to their ink and centred. That would ruin pictures of things, so those are
    kept `whole`. Unless the caller says which these are, a sample of them decides.
    """
    sample = images[:: 1 + len(images) // SAMPLE_SIZE].astype(np.float32)
    if images.shape[1:] == size and not whole and are_in_mnist_form(sample):
        return Images(images)
    if whole is None:
        whole = not are_drawings(sample if sample.ndim == 3 else sample.mean(axis=3))
    if images.shape[1:] == size and whole:
        return Images(images, whole)
    pixels = np.zeros((len(images), *size), np.uint8)
    for index, image in enumerate(with_progress(images)):
        with prefix_errors(f"image {index + 1}"):
            try:
                pixels[index] = prepare_image(image, size, whole)
            except DigitlabError:
                if not allow_blank:
                    raise
    return Images(pixels, whole)


def prepare_image(image: Array, size: Size, whole: bool) -> Array:
    """Return one image scaled `whole`, or else cropped to its ink, bright on black and centred."""
    from nn.reading.components import crop_to_ink
    from nn.reading.prepare import prepare
    from nn.reading.single import as_input, resize_whole_picture

    if whole:
        return resize_whole_picture(decode(image), size)
    height, width = image.shape[:2]
    if max(height, width) > MAX_TINY_SIDE:
        return as_input(image, size)
    # A tiny image is almost all soft edges, which the reader would take for uneven light. Enlarged
    # smoothly, those shades tell where the edge of each stroke lies.
    grey = Image.fromarray(image).convert("L")
    large = grey.resize((TINY_ZOOM * width, TINY_ZOOM * height), Image.Resampling.BICUBIC)
    paper = int(np.median(np.asarray(grey)[:: height - 1, :: width - 1]))  # in the corners
    ink = np.abs(np.asarray(large, int) - paper)
    strokes = np.interp(ink / max(ink.max(), 1), TINY_EDGE, (0, 255)).astype(np.uint8)
    if (shape := crop_to_ink(strokes)) is None:
        raise DigitlabError(say("The image is blank."))
    return prepare(shape, size)


def are_in_mnist_form(images: Array) -> bool:
    """Return whether nine in ten of the images are bright on black, 20 pixels large and centred."""
    if images.shape[1:] != (SIDE, SIDE):
        return False
    profiles = np.array([images.sum(axis=2), images.sum(axis=1)])
    centres = profiles @ np.arange(SIDE) / (profiles.sum(axis=2) + 1)
    sizes = np.count_nonzero(profiles, axis=2).max(axis=0)
    return bool(np.mean((np.abs(centres - 14).max(axis=0) < 1) & (np.abs(sizes - 20) < 3)) > 0.9)


def are_drawings(images: Array) -> bool:
    """Return whether the images are strokes or solid ink, and not broad areas of many shades."""
    from scipy.ndimage import minimum_filter

    ink = np.abs(images - fit_backgrounds(images))
    ink /= ink.max(axis=(1, 2), keepdims=True) + 1
    breadth = max(min(images.shape[1:]) // 5, 5)
    is_broad = minimum_filter(ink, (1, breadth, breadth), mode="constant") > 0.2
    steps = np.abs(np.diff(ink, axis=2, prepend=0))
    is_textured = (steps > 0.01) & (ink < 0.85)
    return bool(np.mean(is_broad & is_textured) < 0.03)  # Fashion-MNIST has 0.1, digits 0.01.


def fit_backgrounds(images: Array) -> Array:
    """Return the plane that best fits each image's border, since paper may be lit from one side."""
    border: Array = np.ones(images.shape[1:], bool)
    border[1:-1, 1:-1] = False
    planes = np.dstack([*np.indices(border.shape), np.ones(border.shape)])
    slopes = np.linalg.lstsq(planes[border], images[:, border].T)[0]
    return np.moveaxis(planes @ slopes, -1, 0)
