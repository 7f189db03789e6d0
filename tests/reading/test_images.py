"""However a digit is saved, it reads the same."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

from nn import DigitlabError
from nn.pictures.decode import UNDO_ORIENTATION
from nn.reading import read, read_many
from nn.store.registry import open_model
from nn.text.errors import TooLarge, UnsupportedFormat
from tests.drawings import encode, mask, on_white, png


def coloured(ink, colour, paper):
    image = Image.new("RGBA", ink.size, paper)
    image.paste(colour, mask=ink)
    return image


def transparent(ink, colour):
    image = Image.new("RGBA", ink.size, colour)
    image.putalpha(ink)
    return image


def in_corner(image, size, paper):
    page = Image.new(image.mode, size, paper)
    page.paste(image, (8, 8))
    return page


def crop_tightly(ink):
    return ink.crop(ink.getbbox())


WAYS_TO_SAVE = {
    "light on dark": lambda d: encode(mask(d)),
    "dark on light": png,
    "black on transparent": lambda d: encode(transparent(mask(d), "black")),
    "white on transparent": lambda d: encode(transparent(mask(d), "white")),
    "grey and alpha": lambda d: encode(transparent(mask(d), "black").convert("LA")),
    "yellow on white": lambda d: encode(coloured(mask(d), "yellow", "white")),
    "red on equally bright green": lambda d: encode(coloured(mask(d), (255, 0, 0, 255), "#008200")),
    "faint": lambda d: encode(coloured(mask(d), "#ddd", "white")),
    "2 px pen": lambda d: png(d, pen=2),
    "30 px pen": lambda d: png(d, pen=30),
    "small, in a corner": lambda d: encode(in_corner(mask(d, 0.3, 3, 4), (900, 700), 0)),
    "tight crop": lambda d: encode(ImageOps.invert(crop_tightly(mask(d)))),
    "tight crop, thick": lambda d: encode(crop_tightly(mask(d, pen=30))),
    "tight crop, thin": lambda d: encode(crop_tightly(mask(d, pen=2))),
    "palette": lambda d: encode(on_white(d).convert("P")),
    "transparent palette": lambda d: encode(
        mask(d).point(lambda v: v > 127).convert("P"), transparency=0
    ),
    "one bit": lambda d: encode(on_white(d).convert("1", dither=None)),
    "16-bit": lambda d: encode(
        Image.fromarray(np.asarray(on_white(d)).astype(np.uint16) * 200 + 9000)
    ),
    "CMYK": lambda d: encode(on_white(d).convert("CMYK"), "JPEG"),
    "rough JPEG": lambda d: encode(on_white(d), "JPEG", quality=25),
    "framed": lambda d: encode(ImageOps.expand(on_white(d), 3, 0)),
    "in a screenshot": lambda d: encode(ImageOps.expand(mask(d), 150, 255)),
    "sheet on transparent": lambda d: encode(
        ImageOps.expand(on_white(d).convert("RGBA"), 60, (0, 0, 0, 0))
    ),
    **{
        kind: lambda d, kind=kind: encode(on_white(d), kind)
        for kind in ("WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF")
    },
}


@pytest.mark.parametrize("form", WAYS_TO_SAVE)
@pytest.mark.parametrize("model", ["cnn", "classic"])
def test_every_form_gives_the_same_answer(form, model):
    readings = read_many([WAYS_TO_SAVE[form](digit) for digit in "01234578"], model)
    assert [reading.text for reading in readings] == list("01234578")


def test_drawings_go_through_the_network_together_and_read_as_they_do_alone(monkeypatch):
    files, network, batches = [*map(png, "7★25"), b"text"], open_model().copy(), []
    alone = [read(file) for file in files[:-1]]
    logits = network.logits
    monkeypatch.setattr(
        network, "logits", lambda batch: batches.append(len(batch)) or logits(batch)
    )
    *together, error = read_many(files, network)
    assert (batches, type(error)) == ([4], UnsupportedFormat)
    for one, other in zip(alone, together, strict=True):
        assert (one.text, one.digits[0].box) == (other.text, other.digits[0].box)
        assert one.probabilities == pytest.approx(other.probabilities, abs=1e-5)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", UNDO_ORIENTATION)
def test_exif_rotation_is_undone_and_boxes_are_upright(orientation, kind):
    upright, exif = in_corner(on_white("27"), (700, 400), 255), Image.Exif()
    exif[0x0112] = orientation
    stored = upright.transpose(UNDO_ORIENTATION[{6: 8, 8: 6}.get(orientation, orientation)])
    reading = read(encode(stored, kind, exif=exif.tobytes()))
    assert reading.text == "27"
    np.testing.assert_allclose(reading.digits[1].box, read(upright).digits[1].box, atol=3)


def test_a_box_is_in_the_original_pixels_however_large():
    page = Image.new("L", (6000, 4000), 255)
    ink = mask("5", scale=8, pen=50)
    page.paste(0, (3000, 1000), ink)
    left, top, right, bottom = ink.getbbox()
    for kind in ("PNG", "JPEG"):
        (shape,) = read(encode(page, kind)).digits
        np.testing.assert_allclose(
            shape.box, (3000 + left, 1000 + top, right - left, bottom - top), atol=14
        )


def test_the_input_is_made_as_mnist_was():
    for pen in (2, 12, 30):
        image = read(png("2", pen=pen)).digits[0].image.astype(float)
        assert 19 <= np.count_nonzero(image.max(axis=1) > 64) <= 21
        for axis in (0, 1):
            assert image.sum(axis) @ np.arange(28) / image.sum() == pytest.approx(14, abs=0.4)
        assert 60 < image.sum() / 255 < 150


@pytest.mark.parametrize(
    "image",
    [
        *(
            Image.new("RGBA", (90, 60), colour)
            for colour in ("white", "black", "teal", (9, 9, 9, 0))
        ),
        Image.new("L", (1, 1)),
        Image.new("L", (1, 20000), 255),
        Image.linear_gradient("L"),
        Image.fromarray(np.random.default_rng(0).normal(200, 4, (300, 400)).astype(np.uint8)),
    ],
)
def test_a_blank_or_evenly_filled_image_is_empty(image):
    reading = read(encode(image))
    assert (reading.status, reading.text, reading.confidence) == ("empty", "", None)


def test_python_reads_a_path_bytes_an_image_or_an_array(tmp_path):
    image, path = on_white("7"), tmp_path / "7.png"
    image.save(path)
    grey, colour = np.asarray(image), np.asarray(image.convert("RGB"))
    for source in (path, str(path), path.read_bytes(), image, grey, grey / 255, colour, grey > 99):
        assert read(source).prediction == 7


def test_printed_digits_are_read():
    image = Image.new("L", (520, 90), 255)
    ImageDraw.Draw(image).text((20, 10), "1234567890", 0, ImageFont.load_default(64))
    assert read(image).text == "1234567890"


@pytest.mark.parametrize(
    ("source", "kind", "cause"),
    [
        (png("7")[:300], DigitlabError, "truncated"),
        (png("7")[:20], DigitlabError, "truncated"),
        (encode(on_white("7"), "JPEG")[:1500], DigitlabError, "truncated"),
        (b"<svg/>", UnsupportedFormat, "PNG, JPEG, WebP, HEIC, AVIF, GIF, BMP, TIFF or PDF"),
        (encode(Image.new("1", (9000, 9000))), TooLarge, "65 megapixels"),
        (np.full((28, 28), np.nan), DigitlabError, "NaN"),
        (np.zeros((2, 3, 5)), DigitlabError, "height, width"),
        ("no-such-file.png", DigitlabError, "No such file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_its_cause(source, kind, cause):
    with pytest.raises(kind, match=cause):
        read(source)
