"""Reading several shapes: numbers, signs, and marks that are not digits."""

import numpy as np
import pytest
from scipy import ndimage

from nn import Dense, Network
from nn.reading import read
from nn.store.registry import open_model
from nn.text.errors import TooLarge
from tests.drawings import GLYPHS, arc, mask, write

RING = GLYPHS["0"][0]
REGIONAL = {
    "1 with a long flag": ("1", [[(0, 58), (44, 0), (42, 100)]]),
    "1 with a foot": ("1", [[(8, 22), (30, 0), (30, 100)], [(4, 100), (58, 100)]]),
    "1 in steps": ("1", [[(12, 0), (12, 30), (6, 36), (6, 66), (0, 72), (0, 100)]]),
    "crossed 7": ("7", [*GLYPHS["7"], [(16, 52), (66, 52)]]),
    "slashed 0": ("0", [RING, [(62, -12), (0, 114)]]),
    "square 0": ("0", [[(0, 0), (0, 100), (80, 100), (80, 0), (0, 0)]]),
    "closed 4": ("4", [[(46, 100), (46, 0), (0, 66), (66, 66)]]),
    "curled 9": ("9", [arc(28, 25, 27, 25), [(55, 20), *arc(28, 72, 28, 28, 0, 160)]]),
    "9 with a bent tail": ("9", [arc(26, 22, 25, 22), [(44, 38), (30, 50), (42, 74), (32, 100)]]),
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
    assert (reading.text, reading.prediction) == (text, None)
    only_lone_strokes = text == "1\n1"  # Each of these might be a border or a letter.
    assert reading.status == "ok" or model == "classic" or only_lone_strokes


@pytest.mark.parametrize("pen", [6, 10, 14])
@pytest.mark.parametrize("gap", [20, 30, 40])
def test_a_bare_1_is_not_taken_for_a_part_of_the_digit_before_it(gap, pen):
    texts = [f"{digit}1" for digit in range(10)]
    assert [read(mask(write(text, gap), pen=pen)).text for text in texts] == texts


def test_a_sloping_line_stays_one_line():
    sloping = [stroke + np.outer(stroke[:, 0], (0, 0.2)) for stroke in write("2345780")]
    assert read(mask(sloping)).text == "2345780"


@pytest.mark.parametrize(("text", "gap"), [("20", -6), ("00", 4), ("38", 0), ("56", 0), ("800", 4)])
@pytest.mark.parametrize("model", ["cnn", "classic"])
def test_digits_that_touch_are_cut_apart(text, gap, model):
    image = mask(write(text, gap))
    assert ndimage.label(np.asarray(image) > 127)[1] == 1
    assert read(image, model).text == text


def test_a_loose_stroke_stays_with_its_own_digit():
    five = REGIONAL["5 with a loose top"][1]
    assert read(mask([*five, *(stroke + (84, 0) for stroke in write("30"))], pen=8)).text == "530"


@pytest.mark.parametrize("gap", [18, 30])
@pytest.mark.parametrize(
    "text",
    [
        *("3.14", "-5", "-1", "0.1", ".5", "2,5", "8-3", "12:30", "-0"),
        *("17/20", "25%", "2+3=5", "(42)", "12/03/2026", "-3.5 17/20"),
    ],
)
@pytest.mark.parametrize("model", ["cnn", "classic"])
def test_signs_are_read_as_written(text, gap, model):
    reading, characters = read(mask(write(text, gap), pen=10), model), text.replace(" ", "")
    assert reading.text == text
    assert [each.character for each in reading.digits] == list(characters)
    assert [each.prediction is None for each in reading.digits] == [
        not character.isdigit() for character in characters
    ]


def test_numbers_are_the_runs_between_spaces():
    reading = read(mask("12 34\n56"))
    assert (reading.status, reading.text) == ("ok", "12 34\n56")
    assert [(each.text, each.line) for each in reading.numbers] == [("12", 0), ("34", 0), ("56", 1)]
    x, y, width, height = reading.numbers[1].box
    assert read(mask("12 34\n56").crop((x - 9, y - 9, x + width + 9, y + height + 9))).text == "34"


@pytest.mark.parametrize("gap", [15, 60, 110])
def test_digits_that_are_merely_loose_are_one_number(gap):
    assert read(mask(write("28473", gap), pen=8)).text == "28473"


@pytest.mark.parametrize(
    ("text", "expected"),
    [("7★", "7?"), ("7  ★", "7 ?"), ("☺42", "?42"), ("3K5", "3?5"), ("9'8", "9?8")],
)
def test_a_digit_beside_any_other_mark_is_partial(text, expected):
    reading = read(mask(text))
    assert (reading.status, reading.text) == ("partial", expected)


@pytest.mark.parametrize("text", ["-", "+", "=", "%", "+="])
def test_signs_with_no_digit_are_refused(text):
    reading = read(mask(text))
    assert (reading.status, reading.text, reading.numbers) == ("not_a_digit", "", [])


def test_every_model_is_given_the_same_ink():
    image = mask(write("20 38.5", gap=6))
    from_cnn, from_classic = (read(image, model).digits for model in ("cnn", "classic"))
    assert [each.box for each in from_cnn] == [each.box for each in from_classic]
    assert all(
        np.array_equal(a.image, b.image) for a, b in zip(from_cnn, from_classic, strict=True)
    )


def test_a_model_that_the_user_chose_decides_each_digit():
    always_7 = Network([Dense(10)])
    always_7.params[0]["weights"][:] = 0
    always_7.params[0]["bias"][7] = 9
    assert read(mask("3.14"), always_7).text == "7.77"


def test_text_and_bars_agree_when_the_line_network_tips_a_vote(rng):
    tipped = 0
    for _ in range(12):  # Digits that overlap so deeply are hard to read once they are cut apart.
        text = "".join(map(str, rng.integers(2, 10, 5)))
        for each in read(mask(write(text, gap=-14), pen=9)).digits:
            if each.prediction is not None:
                assert np.argmax(each.probabilities) == np.argmax(each.outputs) == each.prediction
                assert each.tipped == (open_model().classify(each.image)[0] != each.prediction)
                tipped += each.tipped
    assert tipped


def test_a_doubtful_reading_is_unsure():
    undecided = Network([Dense(10)])
    undecided.params[0]["weights"][:] = 0
    undecided.params[0]["bias"][[3, 8], 0] = 9, 8.5
    reading = read(mask("3"), undecided)
    assert (reading.status, reading.text, reading.prediction) == ("unsure", "3", 3)


@pytest.mark.parametrize("dot", [(110, -20), (-70, 10), (150, 99), (30, 170)])
def test_a_stray_dot_is_ignored(dot):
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


def test_digits_that_all_touch_count_towards_the_limit_too():
    row = np.asarray(mask(write("28473" * 20, gap=0), scale=0.15, pen=1, margin=3))
    with pytest.raises(TooLarge, match="2,000"):
        read(np.tile(row, (60, 1)))


@pytest.mark.parametrize("kind", ["noise", "checkerboard", "thread"])
def test_patterns_hold_no_number(kind, rng):
    patterns = {
        "noise": rng.integers(256, size=(600, 800)),
        "checkerboard": np.indices((600, 800)).sum(axis=0) % 2,
        "thread": np.arange(20000)[None] // 9000 % 2,
    }
    assert read(patterns[kind]).status in ("empty", "not_a_digit")


def test_one_click_is_no_digit():
    assert read(mask([[(0, 0), (0, 0)]], pen=18)).status == "empty"


def test_the_thinnest_pen_keeps_its_point():
    assert read(mask(write("3.14"), scale=2.5, pen=2)).text == "3.14"


def test_a_speck_far_before_a_digit_is_no_point():
    assert read(mask([[(-130, 97), (-130, 97)], *write("7")])).text == "7"


def test_a_gap_of_one_digits_width_is_a_space():
    strokes = [*write("52", 14), *(stroke + (204, 4) for stroke in write("34", 14))]
    assert read(mask(strokes, pen=10)).text == "52 34"
