"""What came with the paper is not writing, and print is read as handwriting is."""

import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

from nn.reading import read
from tests.drawings import mask, on_white, write

CELL = 110
TABLE = (("12", "7", "130"), ("5", "", "48"), ("", "64", "9"))


def write_on(page, text, x, y):
    page.paste(0, (x, y), mask(write(text, 22), scale=0.55, pen=4, margin=5))


def in_cells(digits, outline):
    """Return a form with a digit in each cell. `outline(pen, x)` draws the cell at x."""
    page = Image.new("L", (CELL * len(digits) + 40, CELL + 40), 255)
    for index, digit in enumerate(digits):
        outline(ImageDraw.Draw(page), 20 + CELL * index)
        if digit != " ":
            write_on(page, digit, 52 + CELL * index, 42)
    return page


CELLS = {
    "joined boxes": lambda pen, x: pen.rectangle((x, 20, x + CELL + 1, 20 + CELL), None, 0, 2),
    "separate boxes": lambda pen, x: pen.rectangle(
        (x + 8, 20, x + CELL - 8, 20 + CELL), None, 0, 2
    ),
    "a comb": lambda pen, x: pen.line((x, 90, x, 112, x + CELL, 112, x + CELL, 90), 0, 2),
    "an underline": lambda pen, x: pen.line((x, 104, x + CELL, 104), 0, 2),
}


@pytest.mark.parametrize("kind", CELLS)
def test_a_forms_cells_are_not_digits_even_when_empty(kind):
    assert read(in_cells("2817 ", CELLS[kind])).text == "2817"


@pytest.mark.parametrize("text", ["7", "1", "427"])
@pytest.mark.parametrize(
    "border", [(5, 0, 0, 0), (0, 0, 0, 4), (0, 6, 6, 0), (12, 12, 12, 12)], ids=str
)
def test_a_dark_edge_is_not_a_1(text, border):
    assert read(ImageOps.expand(on_white(text), border, 0)).text == text


def test_a_1_at_the_edge_of_a_tight_crop_is_not_a_dark_edge():
    ink = mask([[(0, 0), (0, 100)], *(stroke + (30, 0) for stroke in write("2345"))])
    assert read(ImageOps.invert(ink.crop(ink.getbbox()))).text == "12345"


@pytest.mark.parametrize("text", ["7", "17", "308"])
@pytest.mark.parametrize("shape", ["ellipse", "rectangle"])
def test_a_ring_or_a_frame_round_a_number_is_ignored(text, shape):
    page = on_white(text, pen=9, margin=130)
    getattr(ImageDraw.Draw(page), shape)((25, 25, page.width - 25, page.height - 25), None, 0, 7)
    assert read(page).text == text


@pytest.mark.parametrize(("ruled", "angle"), [(True, 0), (True, 4), (False, 0), (False, -3)])
def test_a_table_is_read_row_by_row(ruled, angle):
    page = Image.new("L", (900, 500), 255)
    for row, cells in enumerate(TABLE):
        for column, text in enumerate(cells):
            x, y = 70 + 250 * column, 80 + CELL * row
            if ruled:
                ImageDraw.Draw(page).rectangle((x, y, x + 251, y + CELL + 1), None, 60, 2)
            if text:
                write_on(page, text, x + 25, y + 22)
    page = page.rotate(angle, Image.Resampling.BICUBIC, fillcolor=255)
    assert read(page).text == "12 7 130\n5 48\n64 9"


@pytest.mark.parametrize("size", [16, 60])
@pytest.mark.parametrize("text", ["7,480.15", "-38.06", "09/31 47", "12:45", "(3+4)=7", "387 423"])
def test_print_is_read(text, size):
    page = Image.new("L", (8 * size, 2 * size), 255)
    ImageDraw.Draw(page).text((size // 2, size // 3), text, 0, ImageFont.load_default(size))
    assert read(page).text == text


def test_dirt_between_printed_digits_that_stand_in_cells_is_not_a_sign():
    page = Image.new("L", (760, 120), 255)
    pen = ImageDraw.Draw(page)
    for cell, digit in ((1, "4"), (2, "9"), (4, "6"), (5, "5"), (7, "7")):
        pen.text((20 + 80 * cell, 30), digit, 0, ImageFont.load_default(48))
    pen.ellipse((272, 50, 276, 54), 60)
    assert read(page).text.replace(" ", "") == "49657"


def test_a_page_with_words_on_it_still_gives_its_numbers():
    page = Image.new("L", (700, 400), 255)
    for row, (name, mark) in enumerate((("Maple", "17"), ("Cedar", "8"), ("Walnut", "20"))):
        ImageDraw.Draw(page).text((40, 55 + CELL * row), name, 0, ImageFont.load_default(40))
        write_on(page, mark, 450, 45 + CELL * row)
    reading = read(page)
    assert reading.status == "partial"
    assert [each.text for each in reading.numbers if each.text.strip("?")] == ["17", "8", "20"]
