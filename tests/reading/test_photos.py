"""Paper, light and dirt, all made up here."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from nn.reading import read
from tests.drawings import encode, mask

TEXT = "2847\n3510"


def photo(text=TEXT, size=(1200, 900), light=None, rules=None, ink=0.75, tint=(1, 1, 1), grain=3):
    """`light` is a function of x and y from 0 to 1. `rules` is (darkness, slope, squared)."""
    rng = np.random.default_rng(0)
    writing, unit = Image.new("L", size), size[0] / 1200
    writing.paste(mask(text, 1.3 * unit, round(6 * unit)), (size[0] // 4, size[1] // 5))
    darkness = np.asarray(writing.filter(ImageFilter.GaussianBlur(unit)), np.float32) / 255 * ink
    if rules:
        strength, slope, squared = rules
        lines = Image.new("L", size)
        for at in range(-400, 1600, 83):
            ImageDraw.Draw(lines).line([0, at, size[0], at + slope * size[0]], 255, 3)
            if squared:
                ImageDraw.Draw(lines).line([at, 0, at - slope * size[1], size[1]], 255, 3)
        darkness = np.maximum(darkness, np.asarray(lines) / 255 * strength)
    x, y = np.meshgrid(*(np.linspace(0, 1, side, dtype=np.float32) for side in size), sparse=True)
    grey = 225 * (1 - darkness) * (light(x, y) if light else 1 - 0.1 * x)
    grey += grain * rng.standard_normal(grey.shape, np.float32)
    channels = [Image.fromarray((grey * share).clip(0, 255).astype(np.uint8)) for share in tint]
    return Image.merge("RGB", channels)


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
    assert read(encode(photo(**SCENES[scene]), "JPEG", quality=85)).text == TEXT


def test_chalk_on_a_board():
    assert read(255 - np.asarray(photo())).text == TEXT


def test_specks_are_passed_over(rng):
    image = photo()
    for x, y in rng.random((150, 2)) * image.size:
        ImageDraw.Draw(image).circle((x, y), rng.uniform(0.5, 1.6), "#444")
    assert read(image).text == TEXT


def test_a_decimal_point_survives_in_a_photo():
    assert read(photo("3.14")).text == "3?14"


def test_a_stem_as_tall_as_the_photo_is_no_rule():
    image = photo("1")
    x, y, width, height = read(image).digits[0].box
    assert read(image.crop((x - 30, y - 8, x + width + 30, y + height + 8))).text == "1"


@pytest.mark.parametrize(
    "scene", ["uneven light", "a shadow across the digits", "ruled", "squared"]
)
def test_bare_paper_holds_no_digits(scene):
    assert read(photo(**SCENES[scene], ink=0)).text == ""
