"""Several shapes: numbers, marks, and what is no digit."""

import numpy as np
import pytest
from scipy import ndimage

from nn.errors import TooLarge
from nn.reading import read
from tests.drawings import GLYPHS, arc, mask, write

RING = GLYPHS["0"][0]
REGIONAL = {
    "1 with a long flag": ("1", [[(0, 58), (44, 0), (42, 100)]]),
    "1 with a foot": ("1", [[(8, 22), (30, 0), (30, 100)], [(4, 100), (58, 100)]]),
    "1 in steps": ("1", [[(12, 0), (12, 30), (6, 36), (6, 66), (0, 72), (0, 100)]]),
    "crossed 7": ("7", [*GLYPHS["7"], [(16, 52), (66, 52)]]),
    "slashed 0": ("0", [RING, [(62, -12), (0, 114)]]),
    "closed 4": ("4", [[(46, 100), (46, 0), (0, 66), (66, 66)]]),
    "curled 9": ("9", [arc(28, 25, 27, 25), [(55, 20), *arc(28, 72, 28, 28, 0, 160)]]),
    "boxy 6": ("6", [[(50, 0), (0, 2), (1, 100), (54, 99), (53, 52), (0, 53)]]),
    "4 of two strokes": ("4", [[(22, 0), (0, 58), (36, 58)], [(50, 22), (46, 100)]]),
    "5 with a loose top": (
        "5",
        [[(9, 14), (7, 44), *arc(26, 69, 31, 31, 235, 505)], [(20, 4), (66, 0)]],
    ),
    "7 of two strokes": ("7", [[(0, 0), (46, 0)], [(60, 0), (24, 100)]]),
    "8 of two rings": ("8", [arc(30, 20, 22, 20), arc(30, 76, 27, 25)]),
}
DOODLES = {
    "face": "☺",
    "star": "★",
    "K": "K",
    "W": "W",
    "scribble": [np.random.default_rng(1).random((25, 2)) * 100],
    "cart with wheels": [
        [(0, 0), (150, 0), (140, 50), (10, 50), (0, 0)],
        arc(35, 76, 17, 18),
        arc(115, 76, 17, 18),
    ],
    "flag by its pole": [[(0, 0), (0, 130)], [(10, 0), (90, 28), (10, 56), (10, 0)]],
    "sun": [
        arc(0, 0, 28, 28),
        *([(40 * x, 40 * y), (68 * x, 68 * y)] for x, y in arc(0, 0, 1, 1)[::3]),
    ],
    "bow tie": [[(0, 0), (130, 70), (130, 0), (0, 70), (0, 0)], arc(65, 35, 12, 12)],
    "stitches": [[(0, 20), (200, 22)], *([(x, 0), (x, 42)] for x in range(25, 200, 30))],
}


@pytest.mark.parametrize("form", REGIONAL)
def test_regional_and_broken_forms_are_one_digit(form):
    digit, strokes = REGIONAL[form]
    assert read(mask(strokes, pen=10)).text == digit


@pytest.mark.parametrize(
    "text", ["10", "11", "101", "2027", "1234567890", "1234\n56", "7\n3", "1\n1"]
)
@pytest.mark.parametrize("model", ["cnn", "classic"])
def test_numbers_are_read_in_order(text, model):
    reading = read(mask(text), model)
    assert (reading.status, reading.text, reading.prediction) == ("ok", text, None)


def test_a_sloping_line_stays_one_line():
    sloping = [stroke + np.outer(stroke[:, 0], (0, 0.2)) for stroke in write("2345780")]
    assert read(mask(sloping)).text == "2345780"


@pytest.mark.parametrize(("text", "gap"), [("20", -8), ("00", 4), ("38", 0), ("56", 0), ("800", 4)])
def test_digits_that_touch_are_parted(text, gap):
    image = mask(write(text, gap))
    assert ndimage.label(np.asarray(image) > 127)[1] == 1
    assert read(image).text == text


def test_a_loose_stroke_stays_with_its_own_digit():
    five = REGIONAL["5 with a loose top"][1]
    assert read(mask([*five, *(stroke + (84, 0) for stroke in write("30"))], pen=8)).text == "530"


@pytest.mark.parametrize("gap", [16, 30])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3.14", "3?14"),
        ("-5", "?5"),
        ("-1", "?1"),
        ("0.1", "0?1"),
        (".5", "?5"),
        ("2,5", "2?5"),
        ("8-3", "8?3"),
        ("0;8", "0?8"),
        ("12:30", "12?30"),
        ("-0", "?0"),
    ],
)
@pytest.mark.parametrize("model", ["cnn", "classic"])
def test_a_mark_is_never_passed_over(text, expected, gap, model):
    reading = read(mask(write(text, gap)), model)
    assert (reading.status, reading.text) == ("partial", expected)
    assert [shape.prediction is None for shape in reading.digits] == [c == "?" for c in expected]


@pytest.mark.parametrize(("text", "expected"), [("7★", "7?"), ("☺42", "?42"), ("3K5", "3?5")])
def test_a_digit_beside_a_doodle_is_partial(text, expected):
    assert read(mask(text)).text == expected


@pytest.mark.parametrize("dot", [(110, -20), (-70, 10), (150, 99), (30, 170)])
def test_a_stray_dot_is_passed_over(dot):
    assert read(mask([*write("2"), [dot, dot]])).text == "2"


@pytest.mark.parametrize("name", DOODLES)
def test_doodles_and_letters_are_refused(name):
    reading = read(mask(DOODLES[name], pen=8))
    assert (reading.status, reading.text, reading.prediction) == ("not_a_digit", "", None)
    assert all(shape.prediction is None for shape in reading.digits)
    assert sum(reading.probabilities) == pytest.approx(1)


@pytest.mark.parametrize("name", DOODLES)
def test_a_ten_class_model_never_refuses(name):
    reading = read(mask(DOODLES[name], pen=8), "classic")
    assert reading.status != "not_a_digit"
    assert all(shape.not_a_digit == 0 for shape in reading.digits)


def test_a_number_is_no_surer_than_its_digits():
    reading = read(mask("358"))
    assert reading.confidence <= np.prod([shape.confidence for shape in reading.digits]) + 1e-9


def test_a_page_of_500_digits(rng):
    text = "\n".join("".join(map(str, line)) for line in rng.integers(10, size=(20, 25)))
    assert read(mask(text, scale=0.5, pen=4)).text == text


def test_too_many_shapes_are_refused():
    tile = np.asarray(mask("7", scale=0.2, pen=2, margin=5))
    with pytest.raises(TooLarge, match="2,000 separate shapes"):
        read(np.tile(tile, (46, 46)))


@pytest.mark.parametrize("kind", ["noise", "checkerboard", "thread"])
def test_patterns_hold_no_number(kind, rng):
    patterns = {
        "noise": rng.integers(256, size=(600, 800)),
        "checkerboard": np.indices((600, 800)).sum(axis=0) % 2,
        "thread": np.arange(20000)[None] // 9000 % 2,
    }
    assert read(patterns[kind]).status in ("empty", "not_a_digit")
