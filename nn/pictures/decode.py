"""Turning a file, a Pillow image or an array into an upright, opaque, 8-bit picture."""

from collections.abc import Iterator
from math import ceil, sqrt
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image

from nn.engine.arrays import Array
from nn.pictures import formats, tones
from nn.pictures.formats import ANY_IMAGE, Page
from nn.pictures.formats import SUFFIXES as SUFFIXES
from nn.pictures.memory import reserve_memory
from nn.text.errors import DigitlabError

Source = str | PathLike[str] | bytes | Page | Image.Image | Array

WORKING_PIXELS = 1_500_000  # This is enough to read a page, and no picture is scaled below it.
MAX_PICTURE_PIXELS = 4 * WORKING_PIXELS
BAND_PIXELS = 250_000  # A large image is converted this many pixels at a time.
THUMBNAIL_PIXELS = 250_000

UNDO_ORIENTATION = {  # by the number in the EXIF tag
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
SWAPS_SIDES = {UNDO_ORIENTATION[orientation] for orientation in (5, 6, 7, 8)}


class Picture(NamedTuple):
    """An image that is ready to be read, and the size of the original that it came from."""

    image: Image.Image  # grey or RGB, of at most MAX_PICTURE_PIXELS
    size: tuple[int, int]  # the upright original's width and height

    def thumbnail(self) -> "Picture":
        """Return a small grey copy, for a notebook to show beside a reading."""
        factor = ceil(sqrt(self.image.width * self.image.height / THUMBNAIL_PIXELS))
        return Picture(self.image.reduce(factor).convert("L"), self.size)


def decode(source: Source) -> Picture:
    """Return the picture in a path, a file's bytes, a page, a Pillow image or an array."""
    if isinstance(source, str | PathLike):
        source = formats.read_file(Path(source))
    if isinstance(source, np.ndarray):
        source = from_array(source)
    if isinstance(source, Image.Image):
        ANY_IMAGE.check(*source.size)
        image = source
    elif isinstance(source, bytes | Page):
        image = formats.open_image(source)
    else:
        raise DigitlabError(f"An image is a path, bytes, a PIL image or an array: {type(source)}.")
    memory = formats.memory_to_unpack(image)
    with reserve_memory(memory), formats.decoder_errors(memory):
        picture = unpack(image, is_callers=image is source)
        del image  # Free its memory before the next large image is let in.
    return picture


def unpack(image: Image.Image, is_callers: bool) -> Picture:
    """Load an image's pixels and normalise them. An image of the caller's is left at its size."""
    width, height = image.size
    if image.format in ("JPEG", "MPO") and not is_callers:
        # A JPEG can be unpacked straight to a half, a quarter or an eighth of its size.
        shrink = max(sqrt(width * height / WORKING_PIXELS), 1)
        image.draft(None, (max(int(width / shrink), 1), max(int(height / shrink), 1)))
    image.load()
    if image.format == "TIFF":  # Pillow turns a TIFF upright while loading it.
        width, height = image.size
    transpose = upright_transpose(image)
    image = shrink_to_eight_bits(image)
    if transpose is not None:
        image = image.transpose(transpose)
        width, height = (height, width) if transpose in SWAPS_SIDES else (width, height)
    return Picture(tones.remove_transparency(image), (width, height))


def upright_transpose(image: Image.Image) -> Image.Transpose | None:
    """Return the turn or flip that the image's EXIF data asks for, if any."""
    try:
        return UNDO_ORIENTATION.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # The EXIF data is damaged. Viewers then show the pixels as they are stored.
        return None


def shrink_to_eight_bits(image: Image.Image) -> Image.Image:
    """Convert an image to 8 bits and at most MAX_PICTURE_PIXELS, without copying all of it."""
    factor = ceil(sqrt(image.width * image.height / MAX_PICTURE_PIXELS))
    levels = tones.measure_levels(bands(image, factor)) if tones.is_deep(image) else None
    if factor == 1 and levels is None:
        return tones.to_eight_bits(image, levels)
    reduced = (tones.to_eight_bits(band, levels).reduce(factor) for band in bands(image, factor))
    return Image.fromarray(np.concatenate([np.asarray(band) for band in reduced]))


def bands(image: Image.Image, factor: int) -> Iterator[Image.Image]:
    """Yield the image from the top down, in bands whose height is a multiple of `factor`."""
    rows = factor * ceil(BAND_PIXELS / image.width / factor)
    for top in range(0, image.height, rows):
        yield image.crop((0, top, image.width, min(top + rows, image.height)))


def from_array(array: Array) -> Image.Image:
    """Convert an array of grey, RGB or RGBA values to an image.

    If no value is above 1, the scale is taken to be 0 to 1, and otherwise 0 to 255.
    """
    if array.shape == (784,):
        array = array.reshape(28, 28)
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[:, :, 0]
    is_image = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))
    if not is_image or array.size == 0 or array.dtype.kind not in "buif":
        raise DigitlabError(
            "An image array holds numbers, as (height, width) or (height, width, 3 or 4), not "
            f"{array.dtype} as {array.shape}."
        )
    ANY_IMAGE.check(array.shape[1], array.shape[0])
    white = 65535 if array.dtype == np.uint16 and array.max() > 255 else 255
    if not (array.min() >= 0 and array.max() <= white):
        raise DigitlabError(
            f"Pixels run from 0 to 1 or from 0 to 255, with no NaN. These run from "
            f"{array.min()} to {array.max()}."
        )
    factor = np.float32(255 if array.max() <= 1 else 255 / white)
    return Image.fromarray(np.rint(array * factor).astype(np.uint8))
