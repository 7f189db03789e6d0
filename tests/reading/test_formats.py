"""Files as cameras, scanners and editors save them, and what it may cost to unpack them."""

import struct
import subprocess
import sys
import weakref
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import ExifTags, Image, PngImagePlugin

from nn.pictures import formats
from nn.pictures.decode import MAX_PICTURE_PIXELS, decode
from nn.pictures.formats import SeveralPages, pages
from nn.reading import read, read_many
from nn.text.errors import DigitlabError, TooLarge
from tests.drawings import encode, mask, on_white
from tests.server import ROOT

SEVEN = on_white("7")
GREY = np.asarray(SEVEN)


def png_with_text(size, compressed):
    notes = PngImagePlugin.PngInfo()
    notes.add_itxt("XML:com.adobe.xmp", "x" * size, zip=compressed)
    return encode(SEVEN, pnginfo=notes)


def float_tiff_with(values, odd_value):
    values = values.astype(np.float32)
    values[5, 5] = odd_value
    return encode(Image.fromarray(values), "TIFF")


def tiff_of_12_bits(values):
    """Return a big-endian TIFF of a kind that Pillow does not write."""
    bits = np.unpackbits(values.astype(">u2")[..., None].view(np.uint8), axis=2)[..., 4:]
    strip = np.packbits(bits.reshape(len(values), -1), axis=1).tobytes()
    tags = {256: values.shape[1], 257: len(values), 258: 12, 262: 1, 273: 8, 279: len(strip)}
    entries = b"".join(struct.pack(">HHII", tag, 4, 1, value) for tag, value in tags.items())
    head = b"MM\0*" + struct.pack(">I", 8 + len(strip))
    return head + strip + struct.pack(">H", len(tags)) + entries + bytes(4)


AWKWARD_FILES = {
    **{
        f"{kind} with {damage}": lambda kind=kind, exif=exif: encode(SEVEN, kind, exif=exif)
        for kind in ("JPEG", "PNG", "WEBP")
        for damage, exif in {
            "a damaged EXIF header": b"Exif\0\0garbage!" + bytes(20),
            "EXIF cut short": b"Exif\0\0II*\0\x08",
        }.items()
    },
    "1.2 MB of compressed metadata": lambda: png_with_text(1_200_000, True),
    "1.2 MB of plain metadata": lambda: png_with_text(1_200_000, False),
    "17 MB of compressed metadata": lambda: png_with_text(17 * 2**20, True),
    "a huge colour profile": lambda: encode(SEVEN, icc_profile=bytes(2**21)),
    "12 bits in 16, big-endian": lambda: encode(
        Image.fromarray((GREY * np.uint16(16)).astype(">u2")), "TIFF"
    ),
    "12 bits packed, big-endian": lambda: tiff_of_12_bits(GREY * np.uint16(16)),
    "floats with a NaN": lambda: float_tiff_with(GREY / 255, np.nan),
    "floats with an infinity": lambda: float_tiff_with(GREY, np.inf),
    "pale floats with a NaN": lambda: float_tiff_with(GREY / 5 + 204, np.nan),
    "floats on NaN": lambda: float_tiff_with(np.where(GREY < 128, 3.0, np.nan), np.nan),
}


@pytest.mark.parametrize("name", AWKWARD_FILES)
def test_an_awkward_file_reads_as_a_clean_one(name):
    (shape,) = read(AWKWARD_FILES[name]()).digits
    assert shape.prediction == 7
    np.testing.assert_allclose(shape.box, read(SEVEN).digits[0].box, atol=2)


def test_an_orientation_in_a_pngs_compressed_text_is_kept():
    exif, notes = Image.Exif(), PngImagePlugin.PngInfo()
    exif[ExifTags.Base.Orientation] = 3
    notes.add_text("Raw profile type exif", f"\nexif\n32\n{exif.tobytes().hex()}", zip=True)
    assert read(encode(SEVEN.rotate(180), pnginfo=notes)).text == "7"


PILLOW_IS_LEFT_ALONE = """
import sys, warnings
from PIL import Image, PngImagePlugin, TiffImagePlugin
import pillow_heif

def settings():
    tables = Image.OPEN, Image.SAVE, Image.EXTENSION, Image.MIME, TiffImagePlugin.OPEN_INFO
    limits = Image.MAX_IMAGE_PIXELS, PngImagePlugin.MAX_TEXT_CHUNK, PngImagePlugin.MAX_TEXT_MEMORY
    filters = [each for each in warnings.filters if "PIL" in str(each)]
    return [dict(table) for table in tables], limits, filters, dict(vars(pillow_heif.options))

Image.init()
before = settings()
import nn.reading
assert nn.reading.read(sys.stdin.buffer.read()).text == "7"
assert settings() == before
"""


def test_importing_and_reading_leave_pillows_settings_alone():
    command = [sys.executable, "-c", PILLOW_IS_LEFT_ALONE]
    subprocess.run(command, input=encode(SEVEN, "HEIF"), cwd=ROOT, check=True)


def test_inks_on_a_transparent_ground_keep_their_colours():
    image = Image.new("RGBA", (90, 90))
    image.paste("navy", (10, 10, 15, 80))
    image.paste("yellow", (70, 10, 75, 80))
    colours = {colour for _, colour in decode(image).image.getcolors()}
    assert colours == {(0, 0, 128), (255, 255, 0), (255, 255, 255)}


def test_several_pages_are_never_taken_for_one():
    tiff = encode(SEVEN, "TIFF", save_all=True, append_images=[mask("42").convert("RGB")])
    with pytest.raises(SeveralPages, match="2 pages"):
        read(tiff)
    assert [reading.text for reading in read_many(pages(tiff))] == ["7", "42"]


def test_a_thumbnail_is_not_a_page():
    thumbnail = SEVEN.resize((9, 9))
    thumbnail.encoderinfo = {"tiffinfo": {ExifTags.Base.NewSubfileType: 1}}
    assert read(encode(SEVEN, "TIFF", save_all=True, append_images=[thumbnail])).text == "7"


@pytest.mark.parametrize("kind", ["WEBP", "AVIF", "HEIF"])
def test_half_a_file_is_called_truncated(kind):
    whole = encode(SEVEN, kind)
    with pytest.raises(DigitlabError, match=r"truncated or damaged\. Save"):
        read(whole[: len(whole) // 2])


def blank_webp(side):
    """Return a lossless WebP of one colour. Its pixels take no bits, so only the header differs."""
    small = encode(Image.new("RGB", (1, 1)), "WEBP", lossless=True)
    return small[:21] + struct.pack("<I", (side - 1) * (1 + 2**14)) + small[25:]


def test_a_webp_too_large_to_unpack_is_refused():
    assert decode(blank_webp(100)).size == (100, 100)
    with pytest.raises(TooLarge, match="WebP: 32 megapixels"):
        decode(blank_webp(8000))


def test_a_large_image_is_scaled_down_and_freed_before_the_next_is_let_in(monkeypatch):
    open_file, opened, seen = formats.open_file, [], []

    def open_and_watch(data):
        opened.append(weakref.ref(image := open_file(data)))
        return image

    @contextmanager
    def hold():
        yield
        seen.append(opened[0]())

    monkeypatch.setattr(formats, "open_file", open_and_watch)
    monkeypatch.setattr("nn.pictures.memory.LARGE_JOBS", SimpleNamespace(hold=hold))
    picture = decode(blank_webp(3000))
    assert (picture.size, picture.image.mode, seen) == ((3000, 3000), "RGB", [None])
    assert picture.image.width * picture.image.height <= MAX_PICTURE_PIXELS


WITH_LITTLE_MEMORY = """
import resource, sys
from nn.pictures.decode import decode
data = sys.stdin.buffer.read()
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 40 * 2**20,) * 2)
decode(data)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on address space")
@pytest.mark.parametrize("kind", ["WEBP", "JPEG"])
def test_running_out_of_memory_is_not_called_damage(kind):
    image = Image.new("L", (5000, 5000))
    data = blank_webp(5000) if kind == "WEBP" else encode(image, kind, progressive=True)
    result = subprocess.run(
        [sys.executable, "-c", WITH_LITTLE_MEMORY], input=data, cwd=ROOT, capture_output=True
    )
    assert b"not enough free memory" in result.stderr.splitlines()[-1]
