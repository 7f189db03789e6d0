"""Reading made-up photos, with all kinds of paper, light and dirt."""

import numpy as np
import pytest
from PIL import ImageDraw

from nn.pictures.decode import decode
from nn.reading import read
from nn.reading.ink import find_ink
from tests.drawings import PAGE, encode, mask, photo, write

SCENES = {
    "uneven light": {"light": lambda x, y: 1 - 0.45 * x - 0.2 * y},
    "a shadow across the digits": {
        "light": lambda x, y: 0.72 + 0.28 * np.tanh((x - y / 3 - 0.3) * 60)
    },
    "a dark table around the sheet": {
        "light": lambda x, y: np.where((abs(x - 0.5) < 0.36) & (abs(y - 0.45) < 0.33), 1, 0.2)
    },
    "yellow paper": {"tint": (1, 0.95, 0.45)},
    "pencil": {"ink": 0.2},
    "grainy": {"grain": 12},
    "ruled": {"rules": (0.3, 0, False)},
    "ruled at a slant": {"rules": (0.3, 0.06, False)},
    "ruled as dark as the ink": {"rules": (0.7, 0.01, False)},
    "squared": {"rules": (0.25, -0.03, True)},
    "12 megapixels": {"size": (4000, 3000)},
}


@pytest.mark.parametrize("scene", SCENES)
def test_a_photo_is_read(scene):
    assert read(encode(photo(**SCENES[scene]), "JPEG", quality=85)).text == PAGE


def test_a_bold_pen_in_a_small_grainy_crop_is_not_hollowed_out(rng):
    ink = np.asarray(mask("0", 0.6, 11, margin=12)) / 255
    crop = (220 - 170 * ink + rng.normal(0, 5, ink.shape)).astype(np.uint8)
    assert np.quantile(find_ink(decode(crop)).strength[ink == 1], 0.1) > 128
    assert read(crop).text == "0"


def test_chalk_on_a_board():
    assert read(255 - np.asarray(photo())).text == PAGE


def test_specks_are_ignored(rng):
    image = photo()
    for x, y in rng.random((150, 2)) * image.size:
        ImageDraw.Draw(image).circle((x, y), rng.uniform(0.5, 1.6), "#444")
    assert read(image).text == PAGE


def test_a_decimal_point_survives_in_a_photo():
    assert read(photo("3.14")).text == "3.14"


def test_a_stem_as_tall_as_the_photo_is_not_a_ruled_line():
    image = photo("1")
    x, y, width, height = read(image).digits[0].box
    assert read(image.crop((x - 30, y - 8, x + width + 30, y + height + 8))).text == "1"


@pytest.mark.parametrize(
    "scene", ["uneven light", "a shadow across the digits", "ruled", "squared"]
)
def test_bare_paper_holds_no_digits(scene):
    assert read(photo(**SCENES[scene], ink=0)).text == ""


def test_a_pale_digit_counts_beside_bold_ones():
    bold, pale = (np.asarray(photo(text, ink=ink)) for text, ink in (("42", 0.85), ("427", 0.28)))
    assert read(np.minimum(bold, pale)).text == "427"


def test_ink_that_differs_from_the_paper_in_colour_alone():
    scene, ink = photo("427", ink=0, tint=(0, 0.58, 0)), mask("427", pen=6)
    scene.paste((240, 0, 0), (200, 200), ink)
    assert read(encode(scene, "JPEG", quality=90)).text == "427"


def test_an_amount_on_a_cheques_patterned_paper():
    ink = np.asarray(mask(write("25.300", gap=12), scale=0.4, pen=3, margin=8)) / 255
    y, x = np.indices(ink.shape)
    paper = 190 - 35 * np.sin(1.3 * y + 3 * np.sin(x / 14)) ** 4
    assert read((paper * (1 - 0.7 * ink)).astype(np.uint8)).text == "25.300"


@pytest.mark.parametrize("digit", "257")
def test_a_large_digit_in_a_fine_pen_beside_a_speck(digit):
    ink = np.asarray(mask(digit, scale=3, pen=4, margin=40)) / 255
    ink[60:72, -14:-11] = 1
    paper = np.random.default_rng(0).normal(180, 3, ink.shape)
    assert read((paper * (1 - 0.8 * ink)).astype(np.uint8)).text == digit
