"""What holds for sources of every format, and for stroke and font files."""

import gzip
import json
import tracemalloc
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont
from sklearn.datasets import load_digits

from nn import DigitlabError
from nn.data import Limits, files, load
from nn.model.digits import CLASS_NAMES, OTHER
from nn.reading.single import as_input
from nn.store.registry import open_model
from nn.training.fingerprints import record_fingerprints, share_trained_on
from tests.data.samples import assert_same, csv, names_in, put, rows_of
from tests.drawings import encode, png, write


def test_the_starter_sample_says_what_it_is(starter, starter_test):
    assert (len(starter), len(starter_test)) == (10_000, 2_000)
    assert "starter" in starter.name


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


def test_strokes_of_other_classes_are_prepared_as_predict_would(tmp_path):
    stroke, dot = [[0, 0], [0, 100], [50, 100]], [[120, 0]]
    drawings = [("ell", [stroke]), ("dotted", [stroke, dot])]
    lines = [json.dumps({"label": name, "strokes": strokes}) for name, strokes in drawings]
    data = load(put(tmp_path / "pen.jsonl", "\n".join(lines)), size=(20, 32))
    assert names_in(data) == ["ell", "dotted"]
    canvas = Image.new("L", (300, 300), "white")
    ImageDraw.Draw(canvas).line([(90, 50), (90, 250), (190, 250)], "black", 14, joint="curve")
    assert np.abs(data.images - as_input(canvas, (20, 32)).astype(int)).mean() < 4


def test_sources_and_parts_agree_on_the_classes(few, tmp_path):
    images = few.images[:2]
    np.savez(
        tmp_path / "a.npz",
        x_train=images,
        y_train=["c10", "C9"],
        x_test=images,
        y_test=["c10", "b"],
    )
    np.savez(tmp_path / "b.npz", x=images, y=["other", "7"])
    train, test = (load(tmp_path / "a.npz", tmp_path / "b.npz", part=p) for p in ("train", "test"))
    assert train.classes == test.classes == ("7", "b", "C9", "c10", "other")
    assert names_in(train) == ["c10", "C9", "other", "7"]
    assert names_in(test) == ["c10", "b", "other", "7"]
    digits = load(tmp_path / "b.npz")
    assert (digits.classes, digits.labels.tolist()) == (CLASS_NAMES[:11], [OTHER, 7])


def test_many_classes(starter, tmp_path):
    np.savez(tmp_path / "many.npz", x=starter.images[:300], y=np.arange(300))
    data = load(tmp_path / "many.npz")
    assert data.labels.tolist() == list(range(300))
    assert data.summary().startswith("Found 300 examples of 300 classes in many.npz: 0 (1), 1 (1)")
    assert len(data.summary()) < 160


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
        assert data.labels.max() < len(data.classes)


@pytest.mark.parametrize(("name", "pack"), [("pen.jsonl", bytes), ("pen.jsonl.gz", gzip.compress)])
def test_a_small_file_asks_for_little_memory(name, pack, tmp_path):
    with files.open_source(put(tmp_path / name, pack(b"small")), Limits()) as (file,):
        tracemalloc.start()
        content, peak = file.read(), tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert content == b"small"
    assert peak < 10**7


def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10**6)
    with pytest.raises(DigitlabError, match="past the limit"):
        load(put(tmp_path / "huge.csv.gz", gzip.compress(bytes(10**6 + 1))))
    with pytest.raises(DigitlabError, match="past the limit"):
        load(put(tmp_path / "huge.csv", bytes(10**6 + 1)))


def test_a_decomposed_accent_is_the_same_class_in_every_format(few, tmp_path):
    names, images = ["caf\u00e9", "cafe\u0301"], few.images[:2]
    np.savez(tmp_path / "a.npz", x=images, y=names)
    put(tmp_path / "a.csv", csv([name, *images[0].ravel()] for name in names))
    put(tmp_path / "a.jsonl", json.dumps({"label": names[1], "strokes": [[[0, 0], [5, 9]]]}))
    put(tmp_path / "folder" / names[1] / "a.png", png("7"))
    data = load(*(tmp_path / name for name in ("a.npz", "a.csv", "a.jsonl", "folder")))
    assert (data.classes, len(data)) == (("caf\u00e9",), 6)


def test_scikit_learns_digits_are_read_although_their_pixels_stop_at_16(tmp_path):
    x, y = (array[:60] for array in load_digits(return_X_y=True))
    np.savez(tmp_path / "digits.npz", data=x, target=y)
    np.savetxt(tmp_path / "digits.csv", np.column_stack([x, y]), "%d", ",")
    data = load(tmp_path / "digits.npz")
    assert open_model().accuracy(data.images, y) > 0.85
    assert_same(load(tmp_path / "digits.csv"), data)


def zip_of(path, entries, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("content", [b"broken", png("7")], ids=["bad", "good"])
def test_a_zip_is_closed_so_that_windows_can_delete_it(content, tmp_path, monkeypatch):
    path, opened = zip_of(tmp_path / "a.zip", {"7/a.png": content}), []

    class RecordedZip(zipfile.ZipFile):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            opened.append(self)

    monkeypatch.setattr(zipfile, "ZipFile", RecordedZip)
    with suppress(DigitlabError):
        load(path)
    assert [archive.fp for archive in opened] == [None]


def test_an_upload_is_refused_before_the_work_that_would_pass_a_limit(tmp_path, monkeypatch):
    monkeypatch.delattr("nn.data.folders.prepare_file")  # No image may be decoded.
    limits = Limits(max_bytes=2**20, max_images=50, max_pixels=2 * 10**6)
    megapixel, half = encode(Image.new("1", (1000, 1000)), "PNG"), bytes(2**19)
    np.savez_compressed(tmp_path / "large.npz", x=np.zeros(2**20))
    np.savez(tmp_path / "many.npz", x=np.zeros((51, 8, 8)), y=np.arange(51))
    rows = gzip.compress(csv([[7, *[0] * 2**14]] * 10).encode())
    causes = {
        zip_of(tmp_path / "large.zip", {f"7/{n}.png": half for n in range(3)}): "1 MB, unpacked",
        zip_of(tmp_path / "nested.zip", {f"{n}.csv.gz": rows for n in range(4)}): "1 MB, unpacked",
        zip_of(tmp_path / "many.zip", {f"7/{n}.png": "" for n in range(51)}): "than 50 images",
        zip_of(tmp_path / "big.zip", {f"7/{n}.png": megapixel for n in range(3)}): "2 megapixels",
        zip_of(tmp_path / "odd.zip", {"7/a.png": ""}, zipfile.ZIP_BZIP2): "an unusual way",
        zip_of(tmp_path / "pen.zip", {"a.jsonl": stroke_line("2")}): "holds no data",
        tmp_path / "large.npz": "1 MB, unpacked",
        tmp_path / "many.npz": "than 50 images",
        put(tmp_path / "many.csv", "1\n" * 52): "than 50 images",
    }
    for path, cause in causes.items():
        with pytest.raises(DigitlabError, match=f"^{path.name}: .*{cause}"):
            load(path, limits=limits)


def test_of_many_uploaded_image_files_only_a_sample_is_loaded(tmp_path):
    seven = png("7")
    path = zip_of(tmp_path / "a.zip", {f"{n % 2}/{n}.png": seven for n in range(30)})
    data = load(path, limits=Limits(max_decoded=8))
    assert (len(data), set(data.labels)) == (8, {0, 1})


def test_fingerprints_tell_what_share_of_the_images_was_trained_on(starter, starter_test):
    network = open_model("classic").copy()  # Its file is older than fingerprints.
    assert share_trained_on(network, starter.images) is None
    record_fingerprints(network, starter.images[:5000])
    assert share_trained_on(network, starter.images[:5000]) == 1
    assert share_trained_on(network, starter.images) == pytest.approx(0.5, abs=0.05)
    record_fingerprints(network, starter.images[5000:])
    assert share_trained_on(network, starter.images) == 1
    assert share_trained_on(network, starter_test.images) == 0
