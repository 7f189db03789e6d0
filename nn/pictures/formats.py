"""Image files: which formats are read, up to what size, and the pages that one may hold."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, cast

from PIL import (
    ExifTags,
    Image,
    ImageSequence,
    PngImagePlugin,
    TiffImagePlugin,
    UnidentifiedImageError,
)
from pillow_heif import register_heif_opener

from nn.pictures.memory import MAX_MEMORY, is_free, out_of_memory
from nn.text.errors import DigitlabError, TooLarge, UnsupportedFormat
from nn.text.messages import say

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF")
SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".webp", ".gif", ".bmp", ".tif", ".tiff"),
    *(".heic", ".heif", ".hif", ".avif"),
)
SIGNATURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8|II[*+]\0|MM\0[*+]|RIFF....WEBP|....ftyp(hei|avif|mif1)", re.DOTALL
)
MAX_BYTES = 64 * 2**20
MAX_METADATA = 16 * 2**20  # of a PNG, unpacked
MAX_PAGES = 1000
LONGEST_SIDE = 65_535
IS_THUMBNAIL = 1  # a bit of a TIFF's NewSubfileType

register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY = MAX_METADATA
# Samples of 12 bits are packed alike in both byte orders, but Pillow lists them for only one.
TiffImagePlugin.OPEN_INFO[TiffImagePlugin.MM, 1, (1,), 1, (12,), ()] = ("I;16", "I;12")
# We have limits of our own, and damaged metadata is no reason to refuse a photo.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", category=UserWarning, module="PIL")


class SeveralPages(DigitlabError):
    """The file holds several images where one was expected. `pages` parts them."""


class Page(NamedTuple):
    """One page of a TIFF."""

    data: bytes  # of the whole file
    frame: int


class Limit(NamedTuple):
    """The size at which a kind of image takes MAX_MEMORY to unpack, as measured."""

    kind: str
    megapixels: int

    def check(self, width: int, height: int) -> None:
        if width * height > self.megapixels * 10**6 or max(width, height) > LONGEST_SIDE:
            raise self.passed()
        if width * height == 0:
            raise DigitlabError(say("The image has no pixels."))

    def passed(self) -> TooLarge:
        return TooLarge(
            say(
                "The image is past the limit for {kind}: {megapixels} megapixels, and {side:,} "
                "pixels a side. Scale it down.",
                kind=self.kind,
                megapixels=self.megapixels,
                side=LONGEST_SIDE,
            )
        )


ANY_IMAGE = Limit(say("any image"), 65)


def limit_for(image: Image.Image) -> Limit:
    """Some decoders hold several copies of the image at once, or wider ones."""
    match image.format:
        case "WEBP":
            return Limit("WebP", 32)
        case "AVIF":
            return Limit("AVIF", 25)
        case "HEIF" if not is_plain_heif(image):
            return Limit(say("HEIC with transparency, over 8 bits or full chroma"), 25)
        case "TIFF" if strip_bytes(image) > MAX_BYTES:
            return Limit(say("TIFF in strips of over 64 MB"), 32)
    return ANY_IMAGE


def is_plain_heif(image: Image.Image) -> bool:
    """As phones save it."""
    depth, chroma = image.info.get("bit_depth"), image.info.get("chroma", 420)
    return (depth, chroma) == (8, 420) and not image.has_transparency_data


def strip_bytes(image: Image.Image) -> int:
    """A TIFF is unpacked a strip or a tile at a time, and one of them may be the whole image."""
    tags, tag = cast(TiffImagePlugin.TiffImageFile, image).tag_v2, ExifTags.Base
    rows = tags.get(tag.TileLength) or min(
        tags.get(tag.RowsPerStrip, LONGEST_SIDE), tags[tag.ImageLength]
    )
    columns = tags.get(tag.TileWidth) or tags[tag.ImageWidth]
    return rows * columns * sum(tags.get(tag.BitsPerSample, (1,))) // 8


def memory_to_unpack(image: Image.Image) -> int:
    return MAX_MEMORY * image.width * image.height // (limit_for(image).megapixels * 10**6)


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(min(path.stat().st_size or MAX_BYTES, MAX_BYTES) + 1)
    except IsADirectoryError:
        raise DigitlabError("That is a folder, with no image to read.") from None
    except OSError as error:
        raise DigitlabError(f"The file cannot be read: {error.strerror}.") from error


def open_image(source: bytes | Page) -> Image.Image:
    """A file's one image, within its limit and not yet unpacked. Of an animation, the first."""
    with naming_the_cause():
        image = open_file(source.data if isinstance(source, Page) else source)
        frames = [source.frame] if isinstance(source, Page) else page_frames(image)
        if len(frames) > 1:
            raise SeveralPages(
                say(
                    "The TIFF has {count} pages. Send each as an image of its own, or read them "
                    "all with `digitlab predict`.",
                    count=len(frames),
                )
            )
        image.seek(frames[0])
        limit_for(image).check(*image.size)
        return image


def pages(data: bytes) -> list[Page]:
    """A source for each page of a file. Only a TIFF has more than one."""
    with naming_the_cause():
        return [Page(data, frame) for frame in page_frames(open_file(data))]


def open_file(data: bytes) -> Image.Image:
    if not data:
        raise DigitlabError(say("The image is empty: it has no bytes."))
    if len(data) > MAX_BYTES:
        raise TooLarge(
            say("The image is past the limit of {most} MB. Scale it down.", most=MAX_BYTES >> 20)
        )
    try:
        return Image.open(io.BytesIO(data), formats=FORMATS)
    except UnidentifiedImageError:
        if SIGNATURE.match(data):
            raise ValueError(say("its header cannot be read")) from None
        raise UnsupportedFormat(
            say(
                "That is not an image in a supported format. Use PNG, JPEG, WebP, HEIC, AVIF, GIF, "
                "BMP or TIFF."
            )
        ) from None


def page_frames(image: Image.Image) -> list[int]:
    if not isinstance(image, TiffImagePlugin.TiffImageFile):
        return [image.tell()]
    frames = []
    for frame, _ in enumerate(ImageSequence.Iterator(image)):
        if frame == MAX_PAGES:
            raise TooLarge(
                say("The TIFF is past the limit of {most:,} pages. Split it.", most=MAX_PAGES)
            )
        if not image.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & IS_THUMBNAIL:
            frames.append(frame)
    return frames or [0]


@contextmanager
def naming_the_cause(memory_needed: int = MAX_MEMORY) -> Iterator[None]:
    """Turns each decoder's own ways to fail into errors that a user can act on."""
    try:
        yield
    except DigitlabError:
        raise
    except Image.DecompressionBombError as error:
        raise ANY_IMAGE.passed() from error
    except Exception as error:
        if "MAX_TEXT" in str(error):
            raise TooLarge(
                say(
                    "The PNG's metadata is past the limit of {most} MB. Save it without.",
                    most=MAX_METADATA >> 20,
                )
            ) from error
        # Most decoders fail in the same words whether the data or the memory ran short.
        if isinstance(error, MemoryError) or not is_free(memory_needed):
            raise out_of_memory() from error
        raise DigitlabError(
            say("The image is truncated or damaged ({cause}). Save or send it again.", cause=error)
        ) from error
