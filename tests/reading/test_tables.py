"""Ruled tables, and pages that are sideways or upside down."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from nn.reading import read
from nn.reading.grids import find_grids
from nn.text.errors import TooLarge
from tests.drawings import on_white, photo
from tests.sheets import LEFT, ROW_HEIGHT, STOCK, TOP, photograph, sheet, texts


def cells_of(table):
    return texts([[cell.text for cell in row] for row in table.rows])


def shapes(image):
    return [(len(grid) - 1, grid.shape[1] - 1) for grid in find_grids(image)]


def with_lines(page, lines, shade=70, width=2):
    for line in lines:
        ImageDraw.Draw(page).line(line, shade, width)
    return page


def test_a_table_keeps_its_blanks_marks_its_words_and_is_in_the_text_too():
    page = sheet()
    page.paste(on_white("521", scale=0.4, pen=3, margin=4), (300, 400))
    reading = read(page)
    (table,) = reading.tables
    assert cells_of(table) == texts(STOCK)
    assert all(cell.confidence <= 0.5 for cell in table.rows[0])
    assert all(cell.confidence > 0.8 for row in table.rows[1:] for cell in row[1:])
    assert table.rows[1][1].box == pytest.approx((LEFT + 190, TOP + ROW_HEIGHT, 150, 70), abs=3)
    assert reading.text.replace("?", "").split() == ["37", "452", "25", "7", "521"]
    assert [number.line for number in reading.numbers[-3:]] == [3, 3, 4]


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_photo_of_a_bent_sheet_is_read_any_way_up(rotation):
    reading = read(photograph(sheet()).rotate(rotation, expand=True))
    (table,) = reading.tables
    assert (reading.rotation, cells_of(table)) == (rotation, texts(STOCK))
    x, y, width, height = table.rows[2][2].box
    left, top, *_ = next(number.box for number in reading.numbers if number.text == "452")
    assert x < left < x + width and y < top < y + height


def test_a_large_table_is_turned_by_some_of_its_cells_and_read_in_full(monkeypatch):
    monkeypatch.setattr("nn.reading.page.SAMPLE_SHAPES", 12)
    rows = [["37", "452", "74"], ["43", "", "27"], ["347", "25", "734"]]
    reading = read(sheet(rows).rotate(90, expand=True))
    assert (reading.rotation, cells_of(reading.tables[0])) == (90, rows)


@pytest.mark.parametrize("rotation", [0, 90, 270])
def test_digits_on_their_sides_do_not_pass_for_numbers(rotation):
    rows = [["6", "9", "8", "3"], ["9", "6", "6", "8"], ["7", "8", "9", "6"], ["6", "4", "9", "3"]]
    reading = read(sheet(rows, [70] * 4).rotate(rotation, expand=True))
    assert (reading.rotation, cells_of(reading.tables[0])) == (rotation, rows)


def test_a_dot_in_a_cell_is_no_digit():
    page = sheet([["37", "", ""], ["", "", "452"]], [150] * 3)
    for x, y, radius in (210, 40, 2), (360, 40, 3), (60, 110, 4):
        ImageDraw.Draw(page).circle((LEFT + x, TOP + y), radius, 0)
    assert cells_of(read(page).tables[0]) == [["37", "", ""], ["", "", "452"]]


def test_two_tables_come_from_top_to_bottom_also_in_light_on_dark():
    below = [["2", "34", "5"], ["47", "", "3"], ["", "72", "4"]]
    page = sheet(below, top=260, page=sheet([["7", "2"], ["", "53"]], (120, 120), (700, 520)))
    tables = read(ImageOps.invert(page)).tables
    assert list(map(cells_of, tables)) == [[["7", "2"], ["", "53"]], below]


def test_a_number_in_a_column_of_words_is_never_sure():
    (table,) = read(sheet([*STOCK[:3], ["110", "25", "7"]])).tables
    assert table.rows[3][0].text == "110" and table.rows[3][0].confidence <= 0.5


def test_another_model_reads_the_cells_as_it_reads_the_text():
    reading = read(sheet(), "classic")
    last_of_row = [number for number in reading.numbers if number.line == 1][-1]
    assert reading.tables[0].rows[1][1].confidence == last_of_row.confidence


def test_broken_and_double_rules_a_frame_and_a_missing_border_change_nothing():
    gaps = [(x, 150, x, 240) for x in (130, 330, 500)] + [(240, 330, 260, 330)]
    assert shapes(with_lines(sheet(), gaps, 255, 14)) == [(4, 3)]
    assert shapes(with_lines(sheet(), [(60, 166, 620, 166), (54, 90, 54, 370)])) == [(4, 3)]
    assert shapes(with_lines(sheet(), [(30, 50, 660, 50, 660, 420, 30, 420, 30, 50)])) == [(4, 3)]
    assert shapes(with_lines(sheet(), [(620, 80, 620, 380)], 255, 6)) == [(4, 3)]
    too_long = [(x, 370, x, 400) for x in (60, 250, 400, 620)]
    assert shapes(with_lines(sheet(), too_long)) == [(4, 3)]


def test_squared_and_lined_paper_and_a_row_of_boxes_are_no_tables():
    assert shapes(photo(rules=(0.3, 0.02, True))) == []
    lined = [(0, y, 700, y) for y in range(40, 480, 50)] + [(90, 0, 90, 480)]
    assert shapes(with_lines(Image.new("L", (700, 480), 255), lined)) == []
    assert shapes(sheet([["4", "7", "2", "5"]], [70] * 4)) == []


def test_no_noise_or_sliver_breaks_the_search():
    noise = np.random.default_rng(0).integers(0, 256, (200, 300), np.uint8)
    for image in (Image.fromarray(noise), Image.new("L", (5000, 3)), Image.new("L", (60, 60))):
        assert shapes(image) == []


def test_too_many_cells_are_refused(monkeypatch):
    monkeypatch.setattr("nn.reading.page.MAX_CELLS", 11)
    with pytest.raises(TooLarge, match="11 cells"):
        read(sheet())


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_page_is_turned_and_its_boxes_are_not(rotation):
    page = photo("2847\n3574", size=(600, 450))
    x, y, width, height = read(page).numbers[0].box
    marked = Image.new("L", page.size)
    marked.paste(255, (x, y, x + width, y + height))
    reading = read(page.rotate(rotation, expand=True))
    assert (reading.text, reading.rotation) == ("2847\n3574", rotation)
    x, y, width, height = reading.numbers[0].box
    wanted = marked.rotate(rotation, expand=True).getbbox()
    assert (x, y, x + width, y + height) == pytest.approx(wanted, abs=3)


def test_a_lone_digit_a_drawing_and_digits_that_read_both_ways_are_never_turned():
    six, both_ways = (photo(text, size=(600, 450)) for text in ("6", "9080"))
    for image in (six, both_ways, on_white("3472")):
        assert read(image.rotate(180)).rotation == 0
