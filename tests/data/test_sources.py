"""What holds for sources of every format, and for stroke and font files."""

import gzip
import json
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from nn import DigitlabError
from nn.data import Limits, files, load
from nn.model.digits import CLASS_NAMES, OTHER
from nn.reading.single import as_input
from nn.store.registry import open_model
from tests.data.samples import csv, names_in, put, rows_of
from tests.drawings import write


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
