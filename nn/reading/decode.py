"""From a file, a Pillow image or an array to an upright, opaque, 8-bit picture."""

import io
import warnings
from contextlib import nullcontext
from os import PathLike
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from nn.engine.arrays import Array
from nn.errors import DigitlabError, TooLarge, UnsupportedFormat

Source = str | PathLike[str] | bytes | Image.Image | Array

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".webp", ".gif", ".bmp", ".tif", ".tiff"),
    *(".heic", ".heif", ".hif", ".avif"),
)
SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*")
MOST_BYTES = 64 * 2**20
MOST_PIXELS = 65_000_000
LONGEST_SIDE = 65_535
WORKING_PIXELS = 1_500_000  # A large picture is scaled down to about this before it is read.
BAND = 64  # rows
ONE_AT_A_TIME = Lock()  # The largest images take hundreds of megabytes each to unpack.
UPRIGHT = {  # What undoes each EXIF orientation.
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

# We have a limit of our own, and a damaged EXIF block is no reason to refuse a photo.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", category=UserWarning, module="PIL")


class Picture(NamedTuple):
    image: Image.Image  # mode L or RGB
    size: tuple[int, int]  # of the upright original, which may be larger


def decode(source: Source) -> Picture:
    if isinstance(source, str | PathLike):
        source = read_file(Path(source))
    if isinstance(source, np.ndarray):
        source = from_array(source)
    if not isinstance(source, bytes | Image.Image):
        raise DigitlabError(f"An image is a path, bytes, a PIL image or an array: {type(source)}.")
    try:
        image = open_file(source) if isinstance(source, bytes) else source
        width, height = check_size(*image.size)
        if image is not source:
            shrink = max((width * height / WORKING_PIXELS) ** 0.5, 1)
            image.draft(None, (max(int(width / shrink), 1), max(int(height / shrink), 1)))
        with ONE_AT_A_TIME if image.width * image.height > 16 * WORKING_PIXELS else nullcontext():
            image.load()
            if image.format == "TIFF":  # Pillow turns these upright while it loads them.
                width, height = image.size
            orientation = image.getexif().get(ExifTags.Base.Orientation)
            image = manageable(image)
        if orientation in UPRIGHT:
            image = image.transpose(UPRIGHT[orientation])
            width, height = (height, width) if orientation >= 5 else (width, height)
        return Picture(opaque(image), (width, height))
    except DigitlabError:
        raise
    except (Image.DecompressionBombError, MemoryError) as error:
        raise too_many_pixels() from error
    except Exception as error:  # Each of Pillow's decoders has its own ways to fail.
        raise DigitlabError(
            f"The image is truncated or damaged ({error}). Save or send it again."
        ) from error


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(min(path.stat().st_size or MOST_BYTES, MOST_BYTES) + 1)
    except IsADirectoryError:
        raise DigitlabError("That is a folder, not an image.") from None
    except OSError as error:
        raise DigitlabError(f"The file cannot be read: {error.strerror}.") from error


def open_file(data: bytes) -> Image.Image:
    if not data:
        raise DigitlabError("The image is empty: it has no bytes.")
    if len(data) > MOST_BYTES:
        raise TooLarge(f"The image is past the limit of {MOST_BYTES >> 20} MB. Scale it down.")
    try:
        return Image.open(io.BytesIO(data), formats=FORMATS)
    except UnidentifiedImageError:
        if data.startswith(SIGNATURES):
            raise ValueError("its header cannot be read") from None
        raise UnsupportedFormat(
            "That is not an image in a supported format. Use PNG, JPEG, WebP, GIF, BMP or TIFF."
        ) from None


def check_size(width: int, height: int) -> tuple[int, int]:
    if width * height > MOST_PIXELS or max(width, height) > LONGEST_SIDE:
        raise too_many_pixels()
    if width * height == 0:
        raise DigitlabError("The image has no pixels.")
    return width, height


def too_many_pixels() -> TooLarge:
    return TooLarge(
        f"The image is past the limit of {MOST_PIXELS // 10**6} megapixels, or of "
        f"{LONGEST_SIDE:,} pixels a side. Scale it down."
    )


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
    check_size(array.shape[1], array.shape[0])
    top = 65535 if array.dtype == np.uint16 and array.max() > 255 else 255
    if not (array.min() >= 0 and array.max() <= top):
        raise DigitlabError(
            f"Pixels run from 0 to 1 or from 0 to 255, with no NaN. These run from "
            f"{array.min()} to {array.max()}."
        )
    factor = np.float32(255 if array.max() <= 1 else 255 / top)
    return Image.fromarray(np.rint(array * factor).astype(np.uint8))


def manageable(image: Image.Image) -> Image.Image:
    """Eight-bit, and of a few megapixels at most. Going band by band keeps every copy small."""
    extremes = image.getextrema() if image.mode in ("I", "F", "I;16") else (0, 65535)
    factor = int((image.width * image.height / WORKING_PIXELS / 2) ** 0.5)
    if factor < 2:
        return eight_bit(image, extremes)
    bands = []
    for top in range(0, image.height, BAND * factor):
        band = image.crop((0, top, image.width, min(top + BAND * factor, image.height)))
        bands.append(np.asarray(eight_bit(band, extremes).reduce(factor)))
    return Image.fromarray(np.concatenate(bands))


def eight_bit(image: Image.Image, extremes: tuple[Any, ...]) -> Image.Image:
    """As L, LA, RGB or RGBA. Pillow's own conversion would clip 16-bit and float greys."""
    if image.mode.startswith(("I", "F")):
        low, high = min(extremes[0], 0), extremes[1]
        with np.errstate(all="ignore"):
            shares = np.nan_to_num((np.asarray(image, np.float32) - low) / (high - low))
        return Image.fromarray((255 * shares.clip(0, 1)).astype(np.uint8))
    if image.has_transparency_data:
        return image if image.mode in ("LA", "RGBA") else image.convert("RGBA")
    if image.mode in ("L", "RGB"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def opaque(image: Image.Image) -> Image.Image:
    """Put a backdrop behind what is transparent, of a shade that shows the ink."""
    if image.mode in ("L", "RGB"):
        return image
    alpha = image.getchannel("A")
    box = alpha.getbbox()
    if box is None:
        return alpha
    visible, cover = image.crop(box), alpha.crop(box)
    counts = np.array(visible.convert("L").histogram(cover))
    area = int(counts.sum())
    if area == image.width * image.height and alpha.getextrema()[0] == 255:
        return image.convert(image.mode[:-1])
    shades = np.flatnonzero(counts > area / 5000)
    if shades[-1] - shades[0] < 64:
        return alpha  # All that shows is ink of one shade, so its opacity is the drawing.
    # Otherwise it is a sheet with writing on it, or inks of several shades.
    darkest, usual = np.searchsorted(counts.cumsum(), (0.05 * area, 0.5 * area))
    is_sheet = area > 0.7 * cover.width * cover.height
    backdrop = Image.new("L", image.size, int(usual) if is_sheet else 255 * int(darkest < 128))
    backdrop.paste(visible.convert("L"), box, cover)
    return backdrop
