"""Reading every digit as the page's pad would post it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from nn.reading import read
from tests.drawings import GLYPHS, mask

PAD = 600, 400
PENS = range(2, 41, 2)
MIN_HEIGHT_IN_PENS = 7  # In a smaller digit, the pen fills in the loops.
STRAIGHT = {
    "0": [[(0, 0), (56, 0), (56, 100), (0, 100), (0, 0)]],
    "1": [[(0, 0), (0, 100)]],
    "2": [[(0, 0), (56, 0), (56, 50), (0, 50), (0, 100), (56, 100)]],
    "3": [[(0, 0), (56, 0), (56, 100), (0, 100)], [(6, 50), (56, 50)]],
    "4": [[(0, 0), (0, 55), (56, 55)], [(56, 0), (56, 100)]],
    "5": [[(56, 0), (0, 0), (0, 50), (56, 50), (56, 100), (0, 100)]],
    "6": [[(56, 0), (0, 0), (0, 100), (56, 100), (56, 50), (0, 50)]],
    "7": [[(0, 0), (60, 0), (24, 100)]],
    "8": [[(0, 0), (56, 0), (56, 100), (0, 100), (0, 0)], [(0, 50), (56, 50)]],
    "9": [[(56, 50), (0, 50), (0, 0), (56, 0), (56, 100), (0, 100)]],
}
fractions = st.floats(0, 1)


def on_pad(strokes, pen, size, across, down):
    """Draw the strokes on a pad. `size` runs from 0, barely legible, to 1, barely fitting."""
    height = np.interp(size, (0, 1), (max(MIN_HEIGHT_IN_PENS * pen, 30), PAD[1] - pen - 6))
    ink = mask(strokes, height / 100, pen, margin=pen // 2 + 2)
    pad = Image.new("RGBA", PAD)
    corner = round(across * (PAD[0] - ink.width)), round(down * (PAD[1] - ink.height))
    pad.paste("black", corner, ink)
    return pad


@pytest.mark.parametrize("glyphs", [STRAIGHT, GLYPHS], ids=["straight", "curved"])
@pytest.mark.parametrize("digit", STRAIGHT)
@given(st.sampled_from(PENS), fractions, fractions, fractions)
def test_every_digit_at_any_pen_size_and_place(digit, glyphs, pen, size, across, down):
    assert read(on_pad(glyphs[digit], pen, size, across, down)).text == digit


@pytest.mark.parametrize("model", ["cnn", "classic"])
def test_a_drag_straight_down_is_a_1_with_every_pen(model):
    for pen in PENS:
        for size in (0, 0.3, 1):
            assert read(on_pad(STRAIGHT["1"], pen, size, 0.5, 0.5), model).text == "1", (pen, size)
