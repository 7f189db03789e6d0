"""Image files: which formats are read, up to what size, and the pages that a file may hold.

Pillow's settings belong to the program that imports digitlab, so nothing here changes them or
registers a plugin. Where Pillow would refuse a valid file, the file's bytes are adapted instead.
"""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageSequence, UnidentifiedImageError
from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import ImageFileDirectory_v2, TiffImageFile
from pillow_heif import HeifImageFile

from nn.pictures.memory import MAX_MEMORY, can_allocate, out_of_memory
from nn.pictures.pdf import is_pdf, render_page
from nn.text.errors import DigitlabError, TooLarge, UnsupportedFormat
from nn.text.messages import say

PILLOW_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
FORMATS = (*PILLOW_FORMATS, "HEIF")
SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".webp", ".gif", ".bmp", ".tif", ".tiff"),
    *(".heic", ".heif", ".hif", ".avif"),
)
# A file that starts like this but does not open is damaged, rather than of another format.
SIGNATURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8|II[*+]\0|MM\0[*+]|RIFF....WEBP|....ftyp(hei|avif|mif1)", re.DOTALL
)
# A PNG's colour profile and compressed text, except for EXIF, which says which way up it is.
UNUSED_PNG_CHUNK = re.compile(rb"iCCP|zTXt(?!Raw profile type exif\0)|iTXt[^\0]{1,79}\0\x01")

MAX_BYTES = 64 * 2**20
MAX_PAGES = 1000
MAX_SIDE = 65_535
THUMBNAIL_FLAG = 1  # in a TIFF's NewSubfileType


class SeveralPages(DigitlabError):
    """The file holds several images where one was expected. `pages` separates them."""


class Page(NamedTuple):
    """One page of a file that may have several."""

    data: bytes  # the whole file
    frame: int


class SizeLimit(NamedTuple):
    """The size at which one kind of image was measured to take MAX_MEMORY to unpack."""

    kind: str
    megapixels: int

    def check(self, width: int, height: int) -> None:
        """Raise an error if an image of this size is too large, or has no pixels."""
        if width * height > self.megapixels * 10**6 or max(width, height) > MAX_SIDE:
            raise self.error()
        if width * height == 0:
            raise DigitlabError(say("The image has no pixels."))

    def error(self) -> TooLarge:
        """Return the error for an image that is past this limit."""
        return TooLarge(
            say(
                "The image is past the limit for {kind}: {megapixels} megapixels, and {side:,} "
                "pixels a side. Scale it down.",
                kind=self.kind,
                megapixels=self.megapixels,
                side=MAX_SIDE,
            )
        )


ANY_IMAGE = SizeLimit(say("any image"), 65)


def size_limit(image: Image.Image) -> SizeLimit:
    """Return the image's limit, which is lower if its decoder holds several copies at once."""
    if image.format == "WEBP":
        return SizeLimit("WebP", 32)
    if image.format == "AVIF":
        return SizeLimit("AVIF", 25)
    if image.format == "HEIF" and not is_phone_heif(image):
        return SizeLimit(say("HEIC with transparency, over 8 bits or full chroma"), 25)
    if isinstance(image, TiffImageFile) and tiff_strip_bytes(image) > MAX_BYTES:
        return SizeLimit(say("TIFF in strips of over 64 MB"), 32)
    return ANY_IMAGE


def is_phone_heif(image: Image.Image) -> bool:
    """Return whether a HEIC is of the kind that phones save: opaque, 8 bits and 4:2:0."""
    depth, chroma = image.info.get("bit_depth"), image.info.get("chroma", 420)
    return (depth, chroma) == (8, 420) and not image.has_transparency_data


def tiff_strip_bytes(image: TiffImageFile) -> int:
    """Return the size of the strip or tile that is unpacked at once. It may be the whole image."""
    tags = image.tag_v2
    strip_rows = min(tags.get(Tag.RowsPerStrip, MAX_SIDE), tags[Tag.ImageLength])
    rows = tags.get(Tag.TileLength) or strip_rows
    columns = tags.get(Tag.TileWidth) or tags[Tag.ImageWidth]
    return rows * columns * sum(tags.get(Tag.BitsPerSample, (1,))) // 8


def memory_to_unpack(image: Image.Image) -> int:
    """Estimate how many bytes it takes to unpack the image."""
    return MAX_MEMORY * image.width * image.height // (size_limit(image).megapixels * 10**6)


def read_file(path: Path) -> bytes:
    """Read a file, but no more of it than shows that it is past MAX_BYTES."""
    try:
        with path.open("rb") as file:
            return file.read(min(path.stat().st_size or MAX_BYTES, MAX_BYTES) + 1)
    except IsADirectoryError:
        raise DigitlabError("That is a folder, with no image to read.") from None
    except OSError as error:
        raise DigitlabError(f"The file cannot be read: {error.strerror}.") from error


def open_image(source: bytes | Page) -> Image.Image:
    """Open a file's image and check its size. Only a PDF's pixels are unpacked at this point.

    An animation gives its first frame. A TIFF or a PDF of several pages raises SeveralPages.
    """
    with decoder_errors():
        data, frame = source if isinstance(source, Page) else (source, None)
        image, frames = open_frame(data, frame)
        if len(frames) > 1:
            raise SeveralPages(
                say(
                    "The {kind} has {count} pages. Send each as an image of its own, or read them "
                    "all with `digitlab predict`.",
                    kind=image.format or "PDF",
                    count=len(frames),
                )
            )
        size_limit(image).check(*image.size)
        return image


def pages(data: bytes) -> list[Page]:
    """Return each page of a file, ready to be read. A TIFF or a PDF can have more than one."""
    with decoder_errors():
        return [Page(data, frame) for frame in open_frame(data, None)[1]]


def open_frame(data: bytes, frame: int | None) -> tuple[Image.Image, Sequence[int]]:
    """Open a file at one frame, or at its first page. Return that and the frames asked for."""
    if not data:
        raise DigitlabError(say("The image is empty: it has no bytes."))
    if len(data) > MAX_BYTES:
        raise TooLarge(
            say("The image is past the limit of {most} MB. Scale it down.", most=MAX_BYTES >> 20)
        )
    if is_pdf(data):
        image, count = render_page(data, frame or 0)
        if count > MAX_PAGES:
            raise too_many_pages("PDF")
        return image, range(count) if frame is None else [frame]
    image = open_file(data)
    frames = page_frames(image) if frame is None else [frame]
    image.seek(frames[0])
    return image, frames


def too_many_pages(kind: str) -> TooLarge:
    """Return the error for a file of more than MAX_PAGES."""
    return TooLarge(
        say("The {kind} is past the limit of {most:,} pages. Split it.", kind=kind, most=MAX_PAGES)
    )


def page_frames(image: Image.Image) -> list[int]:
    """Return the numbers of the frames that are pages. A TIFF's thumbnails are left out."""
    if not isinstance(image, TiffImageFile):
        return [image.tell()]
    frames = []
    for frame, _ in enumerate(ImageSequence.Iterator(image)):
        if frame == MAX_PAGES:
            raise too_many_pages("TIFF")
        if not image.tag_v2.get(Tag.NewSubfileType, 0) & THUMBNAIL_FLAG:
            frames.append(frame)
    return frames or [0]


def open_file(data: bytes) -> Image.Image:
    """Recognise a file's format and read its header."""
    if data.startswith(b"\x89PNG"):
        data = strip_png_metadata(data)
    with suppress(UnidentifiedImageError):
        return Image.open(io.BytesIO(data), formats=PILLOW_FORMATS)
    if data.startswith(b"MM\0*"):
        return TiffImageFile(convert_12_bit_tiff(data))
    if data[4:8] == b"ftyp":
        with suppress(SyntaxError):  # This is how Pillow's plugins say "not my format".
            return HeifImageFile(io.BytesIO(data))  # type: ignore[no-untyped-call]
    if SIGNATURE.match(data):
        raise ValueError("The header cannot be read.")
    raise UnsupportedFormat(
        say(
            "That is not an image in a supported format. Use PNG, JPEG, WebP, HEIC, AVIF, GIF, "
            "BMP, TIFF or PDF."
        )
    )


def strip_png_metadata(data: bytes) -> bytes:
    """Remove a PNG's compressed metadata. Editors write more of it than Pillow will unpack."""
    kept, start = bytearray(data[:8]), 8
    while start < len(data):
        # A chunk is its length, its type, its contents and a checksum.
        end = start + 12 + int.from_bytes(data[start : start + 4])
        if not UNUSED_PNG_CHUNK.match(data, start + 4):
            kept += data[start:end]
        start = end
    return bytes(kept)


def convert_12_bit_tiff(data: bytes) -> io.BytesIO:
    """Give a big-endian TIFF of 12-bit greys the little-endian header that Pillow needs.

    Such samples are packed in the same way in both byte orders, so the pixels stay as they are.
    """
    tags, original = ImageFileDirectory_v2(data[:8]), io.BytesIO(data)
    original.seek(tags.next)
    tags.load(original)
    if tags.get(Tag.BitsPerSample) != (12,) or Tag.StripOffsets not in tags or tags.next:
        raise ValueError("The file is not one page of 12-bit strips.")
    header, converted = ImageFileDirectory_v2(prefix=b"II"), io.BytesIO()
    header.update({tag: value for tag, value in tags.items() if tag <= Tag.PlanarConfiguration})
    header.save(converted)  # This moves the strips' offsets on by the new header's length.
    converted.write(data)
    converted.seek(0)
    return converted


@contextmanager
def decoder_errors(memory_needed: int = MAX_MEMORY) -> Iterator[None]:
    """Turn the many ways in which a decoder fails into errors that a user can act on."""
    try:
        yield
    except DigitlabError:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise ANY_IMAGE.error() from error
    except Exception as error:
        # Most decoders fail in the same words whether the data or the memory ran short.
        if isinstance(error, MemoryError) or not can_allocate(memory_needed):
            raise out_of_memory() from error
        raise DigitlabError(
            say("The image is truncated or damaged. Save or send it again.")
        ) from error
