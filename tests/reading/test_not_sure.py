"""Marks that change what a number means. Each must be read right, or not be called ok."""

import re

import numpy as np
import pytest

from nn.reading import read
from tests.drawings import mask, write


def placed(text, x, y=0, scale=1):
    return [scale * stroke + (x, y) for stroke in write(text)]


S = [(56, 16), (30, 4), (4, 22), (28, 48), (56, 72), (32, 96), (2, 84)]
ZIGZAG = [(8 * turn, 100 * (turn % 2)) for turn in range(19)]
CASES = {
    "struck out": ([*write("36"), [(-10, 58), (160, 44)], *placed("52", 290)], r"\?+ 52"),
    "scribbled out": ([*write("36"), ZIGZAG, *placed("52", 290)], r"\?+ 52"),
    "an exponent": ([*write("20"), *placed("4", 170, -28, 0.5)], r"20\?"),
    "raised cents": ([*write("27"), *placed("95", 175, -20, 0.5)], r"27\?+"),
    "a half": (
        [
            *write("3"),
            *placed("1", 95, -5, 0.45),
            [(140, -5), (100, 110)],
            *placed("2", 130, 60, 0.45),
        ],
        r"3\?+",
    ),
    "dollars": ([S, [(32, -12), (28, 112)], *placed("25", 88)], r"\?25"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_mark_that_is_no_plain_digit_is_unknown_and_spares_the_number(case):
    strokes, expected = CASES[case]
    reading = read(mask(strokes, pen=8))
    assert re.fullmatch(expected, reading.text)
    assert reading.status == "partial"


def test_a_seven_segment_display_is_read():
    corners = {"a": (0, 0, 1, 0), "b": (1, 0, 1, 1), "c": (1, 1, 1, 2), "d": (0, 2, 1, 2)}
    corners |= {"e": (0, 1, 0, 2), "f": (0, 0, 0, 1), "g": (0, 1, 1, 1)}
    shorten = np.array([[0.82, 0.18], [0.18, 0.82]])
    bars = [
        shorten @ np.reshape(corners[name], (2, 2)) * 50 + (85 * place, 0)
        for place, lit in enumerate(("abdeg", "acdfg", "abcdefg", "bcfg"))
        for name in lit
    ]
    assert read(mask(bars, pen=18)).text == "2584"
