"""CSV files."""

import gzip
import tracemalloc

import numpy as np
import pytest

from nn import DigitlabError
from nn.data import Limits, load, table
from nn.reading.single import as_input
from tests.data.samples import HEADER, PIXEL_NAMES, assert_same, csv, names_in, put, rows_of
from tests.drawings import png

CSV_FORMS = {
    "Kaggle's": lambda rows: csv([HEADER, *rows]).encode(),
    "no header": lambda rows: csv(rows).encode(),
    "semicolons and CRLF": lambda rows: csv([HEADER, *rows], ";", "\r\n").encode("utf-8-sig"),
    "tabs in UTF-16": lambda rows: csv([HEADER, *rows], "\t").encode("utf-16"),
    "a title and empty rows": lambda rows: csv(
        [["My digits, 2026"], [], HEADER, *rows[:3], [""] * 785, *rows[3:], []]
    ).encode(),
    "quoted": lambda rows: csv([[f'"{cell}"' for cell in row] for row in [HEADER, *rows]]).encode(),
    "label last": lambda rows: csv([[*row[1:], row[0]] for row in [HEADER, *rows]]).encode(),
    "label last, no header": lambda rows: csv([[*row[1:], row[0]] for row in rows]).encode(),
    "label last, no header, and 0 in two spellings": lambda rows: csv(
        [["0.0E+00", *row[2:], row[0]] for row in rows]
    ).encode(),
    "an index": lambda rows: csv(
        [["", *HEADER], *([i, *row] for i, row in enumerate(rows))]
    ).encode(),
    "columns reversed": lambda rows: csv([row[::-1] for row in [HEADER, *rows]]).encode(),
    "a column of notes": lambda rows: csv(
        [[*HEADER, "note"], *([*r, '"fine,\nreally"'] for r in rows)]
    ).encode(),
    "an unknown heading": lambda rows: csv(
        [[*PIXEL_NAMES, "number"], *([*row[1:], row[0]] for row in rows)]
    ).encode(),
    "pandas's numbers and a name": lambda rows: csv(
        [["", *range(784), "name"], *([i, *row[1:], row[0]] for i, row in enumerate(rows))]
    ).encode(),
    "an index and no header": lambda rows: csv([[i, *row] for i, row in enumerate(rows)]).encode(),
    "numpy's savetxt": lambda rows: csv([[f"{v:.18e}" for v in row] for row in rows], " ").encode(),
    "numbered columns": lambda rows: csv([range(785), *rows]).encode(),
    "decimal commas": lambda rows: csv(
        [[row[0], *(f"{v / 255:.4f}".replace(".", ",") for v in row[1:])] for row in rows], ";"
    ).encode(),
}


@pytest.mark.parametrize("form", CSV_FORMS)
def test_a_csv_as_people_save_it(form, few, tmp_path):
    (tmp_path / "digits.csv").write_bytes(CSV_FORMS[form](rows_of(few)))
    assert_same(load(tmp_path / "digits.csv"), few)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ([3, 0, 0], "Row 4 has 3 values"),
        ([3, *[0] * 785], "Row 4 has 786 values"),
        ([3, "x", *[0] * 783], "Row 4, column 2"),
        ([12, *[0] * 784], "Row 4: its label"),
        (["", *[0] * 784], "Row 4 has no label"),
        (["n/a", *[0] * 784], "Row 4 has no label"),
        (["#DIV/0!", *[0] * 784], "Row 4 has no label"),
        (["star", 0, 0], "Row 4 has 3 values"),
        ([3, "nan", *[0] * 783], "Row 4: it has a pixel"),
    ],
)
def test_a_broken_row_is_named(row, cause, few, tmp_path):
    rows = rows_of(few)
    (tmp_path / "digits.csv").write_text(csv([HEADER, *rows[:2], row, *rows[2:]]))
    with pytest.raises(DigitlabError, match=f"digits.csv: {cause}"):
        load(tmp_path / "digits.csv")


@pytest.mark.parametrize("header", [[], [[*PIXEL_NAMES, "shape"]]])
def test_text_labels(header, few, tmp_path):
    names = ["star", "a, b", "círculo"] * 4
    rows = [[*image.ravel(), f'"{name}"'] for image, name in zip(few.images, names, strict=True)]
    data = load(put(tmp_path / "shapes.csv", csv(header + rows)))
    assert data.classes == ("a, b", "círculo", "star")
    assert names_in(data) == names and np.array_equal(data.images, few.images)


@pytest.mark.parametrize("headings", [("writer", "number"), ("class", "digit")])
def test_of_two_likely_columns_the_user_chooses(headings, few, tmp_path):
    rows = [[*headings, *PIXEL_NAMES], *([5, *row] for row in rows_of(few))]
    path = put(tmp_path / "digits.csv", csv(rows))
    with pytest.raises(DigitlabError, match="--label {} or --label {}".format(*headings)):
        load(path)
    for label in (headings[1].upper(), "2"):
        assert_same(load(path, label=label), few)
    assert load(path, label="2").passed_over == (f"1 column in digits.csv ({headings[0]})",)
    with pytest.raises(DigitlabError, match="named 'colour'"):
        load(path, label="colour")


def test_with_no_header_a_corner_pixel_is_told_from_the_label(few, tmp_path):
    rows = [[*row[1:], row[0]] for row in rows_of(few)]
    rows[0][0] = 3
    path = put(tmp_path / "digits.csv", csv(rows))
    assert np.array_equal(load(path).labels, few.labels)
    put(path, csv([[1 + index % 3, *row[1:]] for index, row in enumerate(rows)]))
    with pytest.raises(DigitlabError, match="--label 1 or --label 785"):
        load(path)
    assert np.array_equal(load(path, label="785").labels, few.labels)


def test_a_column_of_file_names_is_not_taken_for_the_label(few, tmp_path):
    rows = [[f"{index}.png", *few.images[0].ravel()] for index in range(40)]
    with pytest.raises(DigitlabError, match="not certain"):
        load(put(tmp_path / "digits.csv", csv([["file", *PIXEL_NAMES], *rows])))


def test_other_square_sizes(few, tmp_path):
    large = few.images.repeat(2, axis=1).repeat(2, axis=2)
    rows = [[label, *image.ravel()] for image, label in zip(large, few.labels, strict=True)]
    data = load(put(tmp_path / "digits.csv", csv(rows)))
    assert np.array_equal(data.images, [as_input(image) for image in large])


def test_kaggles_folder_whose_test_part_has_no_labels(few, tmp_path):
    rows = [HEADER, *rows_of(few)]
    put(tmp_path / "train.csv", csv([["My digits"], *rows]))
    put(tmp_path / "test.csv", csv([row[1:] for row in rows]))
    put(tmp_path / "sample_submission.csv", "ImageId,Label\n1,0")
    put(tmp_path / "plots/loss.png", png("7"))
    assert_same(load(tmp_path), few)
    assert load(tmp_path).summary().splitlines()[1:] == [
        "Passed over 1 line of text in train.csv (line 1).",
        "Passed over 1 file outside the train part (sample_submission.csv).",
        "Passed over 1 file of another kind (plots/loss.png).",
    ]
    with pytest.raises(DigitlabError, match="test.csv.*no labels"):
        load(tmp_path, part="test")


def labelled_csv(images, names):
    return csv([HEADER, *([n, *image.ravel()] for n, image in zip(names, images, strict=True))])


@pytest.mark.parametrize(("name", "encoding"), [("niño", "cp1252"), ("круг", "cp1251")])
def test_a_label_in_an_old_encoding_is_not_guessed(name, encoding, few, tmp_path):
    text = labelled_csv(few.images, ["star", name] * 6)
    with pytest.raises(DigitlabError, match="Row 3.*Save the file as UTF-8"):
        load(put(tmp_path / "a.csv", text.encode(encoding)))
    for unicode in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be"):
        assert set(load(put(tmp_path / "a.csv", text.encode(unicode))).classes) == {"star", name}


def test_ascii_labels_load_whatever_the_encoding_of_the_title(few, tmp_path):
    text = csv([["Dígitos – año 2026"], HEADER, *rows_of(few)])
    assert_same(load(put(tmp_path / "a.csv", text.encode("cp1252"))), few)


@pytest.mark.parametrize("names", [["ring", "star"], ["3", "7"]])
@pytest.mark.parametrize("word", ["Total", "TOTAL:", "Suma"])
def test_a_row_of_totals_is_passed_over(names, word, few, tmp_path):
    totals = [word, *few.images.reshape(12, -1).sum(axis=0)]
    data = load(put(tmp_path / "a.csv", labelled_csv(few.images, names * 6) + csv([totals])))
    assert names_in(data) == names * 6
    assert data.passed_over == ("1 row of totals in a.csv (line 14)",)


def test_a_slip_in_a_label_makes_no_new_class(few, tmp_path):
    path = put(tmp_path / "a.csv", labelled_csv(few.images, ["ring", "ring\0", "\u200bring"] * 4))
    assert load(path).classes == ("ring",)
    for slip in ("Ring", "ring.", "ｒｉｎｇ"):
        with pytest.raises(DigitlabError, match="Spell them alike"):
            load(put(path, labelled_csv(few.images, ["ring", slip] * 6)))


def test_a_class_may_be_called_sum(few, tmp_path):
    data = load(put(tmp_path / "a.csv", labelled_csv(few.images, ["pi", "sum"] * 6)))
    assert names_in(data) == ["pi", "sum"] * 6


def test_a_long_run_of_digits_is_only_a_label(few, tmp_path):
    names = ["1" * 100_000 + "x", "star"] * 6
    assert names_in(load(put(tmp_path / "a.csv", labelled_csv(few.images, names)))) == names


def test_a_csv_takes_little_more_memory_than_its_images(few, tmp_path, monkeypatch):
    monkeypatch.setattr(table, "CHUNK_CHARACTERS", 2**15)
    monkeypatch.setattr(table, "MAX_SAMPLE_CELLS", 1)
    path = put(tmp_path / "a.csv", csv(rows_of(few)) * 300)
    tracemalloc.start()
    data, peak = load(path), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(data.images, np.tile(few.images, (300, 1, 1)))
    assert peak < 2 * data.images.nbytes


def test_the_scale_is_that_of_the_whole_file_and_not_of_a_chunk(few, tmp_path, monkeypatch):
    monkeypatch.setattr(table, "CHUNK_CHARACTERS", 1)
    monkeypatch.setattr("nn.data.examples.CHUNK_PIXELS", 1)
    rows = rows_of(few)
    rows[0][1:] = np.sign(rows[0][1:])  # Alone, this row would run from 0 to 1.
    rows[5][1] = 0.25
    images = load(put(tmp_path / "a.csv", csv(rows)), label="1").images
    assert np.array_equal(images.reshape(12, -1), np.rint(rows)[:, 1:])


def test_a_gzipped_csv_counts_once_towards_an_uploads_limit(few, tmp_path):
    text = csv([HEADER, *rows_of(few), HEADER]).encode()
    path = put(tmp_path / "a.csv.gz", gzip.compress(text))
    assert_same(load(path, limits=Limits(max_bytes=len(text))), few)


@pytest.mark.parametrize("row", [[3, 0, 0], [3, 999, *[0] * 783], [0.5, *[0] * 784]])
def test_a_refused_csv_is_closed_so_that_windows_can_delete_it(row, few, tmp_path, monkeypatch):
    monkeypatch.setattr(table, "CHUNK_CHARACTERS", 1)
    path, opened = put(tmp_path / "a.csv", csv([HEADER, row, *rows_of(few)])), []
    monkeypatch.setattr(
        "nn.data.files.open_on_disk", lambda path: opened.append(path.open("rb")) or opened[-1]
    )
    with pytest.raises(DigitlabError) as refusal:
        load(path)
    assert "Row 2" in str(refusal.value) and all(file.closed for file in opened)
