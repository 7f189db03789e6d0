"""From a file, a Pillow image or an array to an upright, opaque, 8-bit picture."""

from collections.abc import Iterator
from math import ceil, sqrt
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image

from nn.engine.arrays import Array
from nn.pictures import formats, tones
from nn.pictures.formats import ANY_IMAGE, SUFFIXES, Page
from nn.pictures.memory import room_for
from nn.text.errors import DigitlabError

__all__ = ["SUFFIXES", "WORKING_PIXELS", "Picture", "Source", "decode", "from_array"]

Source = str | PathLike[str] | bytes | Page | Image.Image | Array

WORKING_PIXELS = 1_500_000  # Enough to read a page by. No picture is scaled down below it.
PICTURE_PIXELS = 4 * WORKING_PIXELS  # the most that a picture keeps
BAND_PIXELS = 250_000
UPRIGHT = {  # What undoes each EXIF orientation.
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
SIDEWAYS = {UPRIGHT[orientation] for orientation in (5, 6, 7, 8)}


class Picture(NamedTuple):
    image: Image.Image  # mode L or RGB, of PICTURE_PIXELS at most
    size: tuple[int, int]  # of the upright original, which may be larger


def decode(source: Source) -> Picture:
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
    with room_for(memory), formats.naming_the_cause(memory):
        picture = unpack(image, may_draft=image is not source)
        del image  # Its memory must be free before the next large image has its turn.
    return picture


def unpack(image: Image.Image, may_draft: bool) -> Picture:
    width, height = image.size
    if may_draft:  # A JPEG can be unpacked straight to a half, a quarter or an eighth of its size.
        shrink = max(sqrt(width * height / WORKING_PIXELS), 1)
        image.draft(None, (max(int(width / shrink), 1), max(int(height / shrink), 1)))
    image.load()
    if image.format == "TIFF":  # Pillow turns these upright while it loads them.
        width, height = image.size
    turn = turn_to_upright(image)
    image = manageable(image)
    if turn is not None:
        image = image.transpose(turn)
        width, height = (height, width) if turn in SIDEWAYS else (width, height)
    return Picture(tones.opaque(image), (width, height))


def turn_to_upright(image: Image.Image) -> Image.Transpose | None:
    try:
        return UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # The EXIF block is damaged. Viewers then show the pixels as they stand.
        return None


def manageable(image: Image.Image) -> Image.Image:
    """Eight-bit, and of PICTURE_PIXELS at most. Going band by band keeps every copy small."""
    factor = ceil(sqrt(image.width * image.height / PICTURE_PIXELS))
    if factor == 1 and not tones.is_deep(image):
        return tones.eight_bit(image, tones.Levels())
    levels = tones.levels_of(bands(image, factor) if tones.is_deep(image) else ())
    reduced = (tones.eight_bit(band, levels).reduce(factor) for band in bands(image, factor))
    return Image.fromarray(np.concatenate([np.asarray(band) for band in reduced]))


def bands(image: Image.Image, factor: int) -> Iterator[Image.Image]:
    """The image from the top down, in bands whose height `factor` divides."""
    rows = factor * ceil(BAND_PIXELS / image.width / factor)
    for top in range(0, image.height, rows):
        yield image.crop((0, top, image.width, min(top + rows, image.height)))


def from_array(array: Array) -> Image.Image:
    """Grey, RGB or RGBA values. A maximum of 1 or less means a scale of 0 to 1, else 0 to 255."""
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
    top = 65535 if array.dtype == np.uint16 and array.max() > 255 else 255
    if not (array.min() >= 0 and array.max() <= top):
        raise DigitlabError(
            f"Pixels run from 0 to 1 or from 0 to 255, with no NaN. These run from "
            f"{array.min()} to {array.max()}."
        )
    factor = np.float32(255 if array.max() <= 1 else 255 / top)
    return Image.fromarray(np.rint(array * factor).astype(np.uint8))
