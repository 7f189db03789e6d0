"""Images in class folders."""

import io
import shutil
import zipfile
from concurrent.futures import wait

import numpy as np
import pytest

from nn import DigitlabError
from nn.data import load
from nn.model.digits import CLASS_NAMES, OTHER
from nn.reading import read
from nn.speed.workers import WorkerPool
from tests.data.samples import assert_same, names_in, put
from tests.drawings import png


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
    assert np.array_equal(data.images[0], read(png("3")).digits[0].image)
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


@pytest.fixture(scope="module")
def picture():
    return png("7")


@pytest.fixture
def tree(tmp_path, picture):
    def make(paths):
        for path in paths.split():
            put(tmp_path / "data" / (path if "." in path else f"{path}/a.png"), picture)
        return tmp_path / "data"

    return make


@pytest.mark.parametrize(
    ("paths", "train", "test"),
    [
        ("star circle/a.jfif", "circle star", "circle star"),
        ("3/test.png 3/train.png 7", "3 3 7", "3 3 7"),
        ("train/3 train/4 val/3", "3 4", "3"),
        ("TrainData/3 TestData/4", "3", "4"),
        ("traindata/3 valid/4 testing_set/5", "3", "5"),
        ("3 4 test/5", "3 4", "5"),
        ("train/train/3 train/test/4", "3", "4"),
        ("car train test_tube", "car test_tube train", "car test_tube train"),
        ("train/car train/train test/train", "car train", "train"),
        ("circle/train star/train star/test", "circle star", "star"),
        ("ann/3 bob/3 bob/4", "3 3 4", "3 3 4"),
        (
            "all/circle all/circle/old all/star all/x.png",
            "circle circle star",
            "circle circle star",
        ),
        ("circle/images star/images", "circle star", "circle star"),
    ],
)
def test_layouts(paths, train, test, tree):
    parts = [load(tree(paths), part=part) for part in ("train", "test")]
    assert [" ".join(names_in(data)) for data in parts] == [train, test]
    assert parts[0].classes == parts[1].classes


@pytest.mark.parametrize(
    ("paths", "cause"),
    [
        ("a.png b.png", "one sub-folder for each class"),
        ("train/3 test/1.png", "test/1.png have no class"),
        ("ann/circle ann/star bob/star", "either 'ann' or 'circle'"),
        ("train/Star train/ring test/star test/ring", "'Star' and 'star'"),
        ("train/3 unseen/3", "nothing for testing"),
    ],
)
def test_an_ambiguous_layout_is_explained(paths, cause, tree):
    with pytest.raises(DigitlabError, match=cause):
        load(tree(paths), part="test")


def test_an_unlabelled_test_part_adds_no_class(tree):
    assert load(tree("train/3 train/7 test/unknown")).classes == CLASS_NAMES[:10]


def test_links_are_followed_but_not_in_circles(tree, tmp_path, picture):
    folder = tree("circle")
    put(tmp_path / "elsewhere/a.png", picture)
    (folder / "star").symlink_to(tmp_path / "elsewhere")
    (folder / "circle/up").symlink_to(tmp_path)
    (folder / "square").symlink_to(tmp_path / "gone")
    data = load(folder)
    assert names_in(data) == ["circle", "star"]
    assert "square" in data.passed_over[0]


def test_the_summary_says_what_was_found_and_passed_over(tree):
    data = load(tree("circle circle/b.png star star/c.svg cover.png .git/d.png"), size=(16, 24))
    assert data.images.shape == (3, 16, 24)
    assert data.summary().splitlines() == [
        "Found 3 examples of 2 classes in data: circle (2), star (1).",
        "Passed over 1 file outside the class folders (cover.png).",
        "Passed over 1 file of another kind (star/c.svg).",
    ]


def test_a_zip_from_macos_keeps_its_accents(tmp_path, picture):
    packed, name = io.BytesIO(), "ci\u0301rculo".encode()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(f"{'X' * len(name)}/a.png", picture)
    path = put(tmp_path / "mac.zip", packed.getvalue().replace(b"X" * len(name), name))
    assert load(path).classes == ("círculo",)


@pytest.mark.parametrize("encoding", ["cp850", "cp866", "cp1252"])
def test_a_class_name_in_an_old_encoding_is_not_guessed(encoding, tmp_path, picture):
    name = ("круг" if encoding == "cp866" else "niño").encode(encoding)

    def zip_with(entry):
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr(entry, picture)
            archive.writestr("star/a.png", picture)
        return put(tmp_path / "windows.zip", packed.getvalue().replace(b"XXXX", name))

    with pytest.raises(DigitlabError, match="not in UTF-8.*Unpack the zip"):
        load(zip_with("XXXX/a.png"))
    assert load(zip_with("ring/XXXX.png")).classes == ("ring", "star")


@pytest.mark.parametrize(
    "name", ["New folder", "New folder (2)", "untitled folder", "Nueva carpeta"]
)
def test_a_folder_that_nobody_named_is_no_class(name, tree, picture):
    folder = tree("3 7")
    for image in "ab":
        put(folder / name / f"{image}.png", picture)
    data = load(folder)
    assert (names_in(data), data.classes) == (["3", "7"], CLASS_NAMES[:10])
    assert name in data.passed_over[0]


def test_a_stray_or_copied_folder_is_refused(tree, picture):
    folder = tree(" ".join(f"{digit}/{image}.png" for digit in range(6) for image in "ab"))
    stray = put(folder / "old/a.png", picture)
    with pytest.raises(DigitlabError, match="old/a.png: its label, 'old', stands alone"):
        load(folder)
    stray.parent.rename(folder / "3 - Copy")
    with pytest.raises(DigitlabError, match="'3 - Copy' seems to be a copy of '3'"):
        load(folder)


def test_files_that_are_only_in_icloud_are_named(tree):
    folder = tree("3 7 7/.b.png.icloud .shapes.csv.icloud")
    assert load(folder).passed_over == (
        "2 files that iCloud has not downloaded (.shapes.csv.icloud, 7/.b.png.icloud)",
    )
    (folder / "7/a.png").unlink()
    for source in ("7", "shapes.csv"):
        with pytest.raises(DigitlabError, match="only in iCloud"):
            load(folder / source)


def test_workers_prepare_a_folder_in_order_and_name_a_broken_file(tmp_path, monkeypatch):
    paths = [put(tmp_path / f"{digit}/a.png", png(str(digit))) for digit in range(4)]
    alone, shares = load(tmp_path), []
    submit = WorkerPool.submit

    def submit_and_wait(pool, function, share, *rest):  # So the worker is sure to start in time.
        shares.append(len(share))
        wait([job := submit(pool, function, share, *rest)])
        return job

    monkeypatch.setattr(WorkerPool, "submit", submit_and_wait)
    monkeypatch.setattr("nn.speed.workers.BATCH_SIZE", 2)
    monkeypatch.setattr("nn.data.folders.default_threads", lambda: 2)
    assert np.array_equal(load(tmp_path).images, alone.images)
    assert sum(shares) == 2
    paths[3].write_bytes(b"broken")
    with pytest.raises(DigitlabError, match="3/a.png"):
        load(tmp_path)
