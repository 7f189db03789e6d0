import gzip
import json
import shutil
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ImageFont

from nn import DigitlabError
from nn.data import load
from nn.digits import OTHER
from nn.reading import read
from nn.reading.single import as_input
from nn.store.registry import open_model
from tests.drawings import png, write

HEADER = ["label", *(f"pixel{index}" for index in range(784))]


@pytest.fixture
def few(starter):
    return starter.subset(np.s_[:12])


def idx(array):
    return struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape) + array.tobytes()


def rows_of(data):
    return [[label, *image.ravel()] for image, label in zip(data.images, data.labels, strict=True)]


def csv(rows, separator=",", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows)


def assert_same(found, expected):
    assert np.array_equal(found.images, expected.images)
    assert np.array_equal(found.labels, expected.labels)


def test_the_starter_sample_says_what_it_is(starter, starter_test):
    assert (len(starter), len(starter_test)) == (10_000, 2_000)
    assert "starter" in starter.name


@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_an_idx_folder_has_two_parts(suffix, few, tmp_path, monkeypatch):
    parts = {"train": few.subset(np.s_[:8]), "t10k": few.subset(np.s_[8:])}
    for name, data in parts.items():
        for kind, array in (("images-idx3", data.images), ("labels-idx1", data.labels)):
            content = gzip.compress(idx(array)) if suffix else idx(array)
            (tmp_path / f"{name}-{kind}-ubyte{suffix}").write_bytes(content)
    assert_same(load(tmp_path), parts["train"])
    monkeypatch.setenv("DIGITLAB_MNIST", str(tmp_path))
    assert_same(load("mnist", part="test"), parts["t10k"])


def test_idx_files_of_one_name_stay_in_their_own_parts(few, tmp_path):
    parts = {"train": few.subset(np.s_[:8]), "test": few.subset(np.s_[8:])}
    for name, data in parts.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "images.idx3-ubyte").write_bytes(idx(data.images))
        (tmp_path / name / "labels.idx1-ubyte").write_bytes(idx(data.labels))
    for name, data in parts.items():
        assert_same(load(tmp_path, part=name), data)


def test_keras_npz_and_repeated_sources(few, tmp_path):
    path = tmp_path / "mnist.npz"
    np.savez(
        path,
        x_train=few.images,
        y_train=few.labels,
        x_test=few.images[:2] / 255,
        y_test=few.labels[:2],
    )
    assert_same(load(path, part="test"), few.subset(np.s_[:2]))
    assert_same(load(path, path), few.subset(np.tile(range(12), 2)))


def test_inverted_arrays_are_prepared(few, tmp_path):
    np.savez(tmp_path / "paper.npz", x=255 - few.images, y=few.labels)
    data = load(tmp_path / "paper.npz")
    assert np.array_equal(data.images, [as_input(image) for image in few.images])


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
    "an index": lambda rows: csv(
        [["", *HEADER], *([i, *row] for i, row in enumerate(rows))]
    ).encode(),
    "columns reversed": lambda rows: csv([row[::-1] for row in [HEADER, *rows]]).encode(),
    "a column of notes": lambda rows: csv(
        [[*HEADER, "note"], *([*r, "ok"] for r in rows)]
    ).encode(),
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
        ([3, "nan", *[0] * 783], "Row 4: it has a pixel"),
    ],
)
def test_a_broken_row_is_named(row, cause, few, tmp_path):
    rows = rows_of(few)
    (tmp_path / "digits.csv").write_text(csv([HEADER, *rows[:2], row, *rows[2:]]))
    with pytest.raises(DigitlabError, match=f"digits.csv: {cause}"):
        load(tmp_path / "digits.csv")


@pytest.fixture
def folder(tmp_path):
    for name in ("3/a.png", "7/writer1-b.PNG", "other/c.png"):
        path = tmp_path / "mine" / name
        path.parent.mkdir(parents=True)
        path.write_bytes(png("★" if name.startswith("other") else name[0]))
    for stray in (".DS_Store", "3/Thumbs.db", "3/._a.png", "notes.csv"):
        (tmp_path / "mine" / stray).write_text("stray")
    return tmp_path / "mine"


def test_a_folder_or_zip_of_images_is_prepared_as_predict_would(folder):
    data = load(folder)
    assert data.labels.tolist() == [3, 7, OTHER]
    assert data.writers.tolist() == ["", "writer1", ""]
    assert np.array_equal(data.images[0], read(png("3")).digits[0].scored.image)
    assert_same(load(shutil.make_archive(folder, "zip", folder.parent, "mine")), data)


def test_folders_named_train_and_test_are_parts(folder):
    (folder / "train").mkdir()
    (folder / "test").mkdir()
    (folder / "3").rename(folder / "train/3")
    (folder / "7").rename(folder / "test/7")
    assert [load(folder, part=part).labels.tolist() for part in ("train", "test")] == [[3], [7]]


def test_a_broken_image_is_named(folder):
    (folder / "7/broken.png").write_bytes(png("7")[:200])
    with pytest.raises(DigitlabError, match="7/broken.png: The image is truncated"):
        load(folder)


def stroke_line(digit):
    return json.dumps({"label": digit, "strokes": [stroke.tolist() for stroke in write(digit)]})


def test_stroke_files(tmp_path):
    path = tmp_path / "pen.jsonl.gz"
    path.write_bytes(gzip.compress("\r\n\r\n".join(map(stroke_line, "258")).encode("utf-8-sig")))
    data = load(path)
    assert open_model().classify(data.images).tolist() == data.labels.tolist() == [2, 5, 8]
    path.write_bytes(gzip.compress(f'{stroke_line("2")}\n{{"label": "2"}}'.encode()))
    with pytest.raises(DigitlabError, match="line 2.*strokes"):
        load(path)


def test_a_font_gives_digits_and_letters(tmp_path):
    (tmp_path / "font.ttf").write_bytes(ImageFont.load_default(20).font_bytes)
    assert set(load(tmp_path / "font.ttf").labels) == {*range(10), OTHER}


def test_what_is_missing_or_unknown_is_explained(tmp_path):
    with pytest.raises(DigitlabError, match="does not exist"):
        load(tmp_path / "nothing")
    with pytest.raises(DigitlabError, match="no data that digitlab reads"):
        load(tmp_path)


@given(
    st.sampled_from(["csv", "jsonl", "npz", "zip", "ttf"]),
    st.integers(0, 3000),
    st.binary(max_size=12),
)
def test_a_corrupted_source_is_refused_or_sound(few, tmp_path, suffix, place, noise):
    texts = {"csv": csv(rows_of(few)), "jsonl": stroke_line("2") + "\n" + stroke_line("8")}
    good, path = texts.get(suffix, "PK\3\4").encode(), tmp_path / f"data.{suffix}"
    path.write_bytes(good[:place] + noise + good[place + len(noise) :])
    try:
        data = load(path)
    except DigitlabError as error:
        assert path.name in str(error)
    else:
        assert data.images.shape == (len(data), 28, 28)
        assert data.labels.max() <= OTHER
