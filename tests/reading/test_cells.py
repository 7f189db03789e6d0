"""Reading one cell that was cut out of a photo of a form, with what is left of its borders."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from nn.reading import read
from tests.drawings import mask, write

BORDERS = {
    "left": [(3, 0, 6, 160)],
    "right, tilted": [(146, 0, 154, 160)],
    "a corner": [(0, 6, 160, 3), (155, 0, 157, 160)],
    "all": [(0, 4, 160, 4), (0, 154, 160, 156), (4, 0, 4, 160), (155, 0, 155, 160)],
}


def cell(text, borders, rng, shade=80):
    """Return a grainy photo of a cell, 40 pixels square."""
    image = Image.new("L", (160, 160), 185)
    for line in BORDERS[borders]:
        ImageDraw.Draw(image).line(line, 60, 5)
    if text:
        image.paste(shade, (50, 40), mask(write(text), scale=0.7, pen=5, margin=4))
    small = np.asarray(image.filter(ImageFilter.GaussianBlur(1.5)).reduce(4))
    return (small + rng.normal(0, 2.5, small.shape)).astype(np.uint8)


@pytest.mark.parametrize("borders", BORDERS)
def test_a_blank_cell_is_empty(borders, rng):
    assert read(cell("", borders, rng)).status == "empty"


@pytest.mark.parametrize("shade", [60, 130])
@pytest.mark.parametrize("borders", BORDERS)
def test_a_mark_is_read_without_the_borders(borders, shade, rng):
    assert [read(cell(digit, borders, rng, shade)).text for digit in "01357"] == list("01357")
