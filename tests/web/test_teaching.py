"""Keeping examples of a visitor's handwriting, and learning from them."""

import shutil
from contextlib import nullcontext

import numpy as np
import pytest

from nn import Conv, Dense, Network, Tanh
from nn.data import load
from nn.lab.examples import FORMAT, Examples
from nn.lab.teaching import teach
from nn.reading import read
from nn.reading.single import as_input
from nn.speed.workers import WorkerPool
from nn.store import registry
from tests.drawings import data_url, png
from tests.web.lab_helpers import FIXTURES


@pytest.fixture(autouse=True)
def no_workers(monkeypatch):
    """Teach in this process, so that the familiar images are synthesised only once."""
    monkeypatch.setattr(WorkerPool, "call", lambda _, job, *args, **options: job(*args))


def loose_four(gap):
    """Return the strokes of an open 4 whose stem stands clear of its elbow."""
    elbow = [(30, 0), (8, 36), (0, 66), (12, 80), (34, 76), (42, 60)]
    return [elbow, [(42 + gap, 0), (38 + gap, 100)]]


def split_four(model):
    """Return the tightest loose 4 that the model takes for two digits."""
    fours = map(loose_four, range(10, 60, 2))
    return next(four for four in fours if len(read(png(four), model).digits) == 2)


def correct(lab, strokes, label, shape=None):
    correction = {"image": data_url(png(strokes)), "label": label, "shape": shape}
    return lab.post("/lab/examples", json=correction).json


def labels(lab):
    return [example["label"] for example in lab.get("/lab/examples").json["examples"]]


def test_nothing_is_stored_unless_the_visitor_asks(lab, home):
    pixels = lab.post("/inspect", data=png("7")).json["input"]
    lab.post("/predict", data=png("7"))
    assert [path.name for path in home.iterdir()] == ["key"]
    kept = lab.post("/lab/examples", json={"pixels": pixels, "label": 1}).json["id"]
    assert lab.get("/lab/examples").json["examples"] == [{"id": kept, "label": 1, "pixels": pixels}]
    lab.delete(f"/lab/examples/{kept}")
    assert not list(home.rglob("*.*"))
    assert lab.post("/lab/teach").status_code == 400


def test_the_same_ink_is_kept_once_under_its_latest_label(lab):
    first, again = correct(lab, "7", 5), correct(lab, "7", 5, shape=0)
    assert (first.pop("is_new"), again.pop("is_new")) == (True, False)
    assert first == again
    relabelled = correct(lab, "7", 1)
    assert (relabelled["replaced"], relabelled["is_new"]) == (5, False)
    assert labels(lab) == [1]


def test_a_drawing_is_one_digit_or_several_but_never_both(lab):
    correct(lab, "61", 6, shape=0)
    correct(lab, "61", 7, shape=1)
    assert labels(lab) == [6, 7]
    correct(lab, "61", 4)
    assert labels(lab) == [4]
    correct(lab, "61", 1, shape=1)
    assert labels(lab) == [1]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, '"image"'),
        ({"pixels": [0] * 784}, "no drawing"),
        ({"image": data_url(png("61")), "shape": 2}, "only 2 shapes"),
        ({"image": data_url(b"text")}, "not an image"),
    ],
)
def test_a_bad_correction_is_named_and_keeps_nothing(body, cause, lab):
    assert cause in lab.post("/lab/examples", json=body | {"label": 1}).json["error"]
    assert labels(lab) == []


def test_a_removal_can_be_undone_and_asking_twice_does_no_harm(lab, home):
    path = f"/lab/examples/{correct(lab, '61', 7, shape=1)['id']}"
    (file,) = home.rglob("*.png")
    before = file.read_bytes()
    assert [lab.delete(path).status_code for _ in range(2)] == [200, 200]
    assert labels(lab) == []
    assert [lab.post(f"{path}/restore").status_code for _ in range(2)] == [200, 200]
    assert (labels(lab), file.read_bytes()) == ([7], before)


def test_keeping_an_example_reads_none_of_the_others(lab, monkeypatch):
    first = correct(lab, "7", 7)
    monkeypatch.delattr("nn.lab.examples.load_example")
    assert correct(lab, "1", 1)["is_new"]
    assert correct(lab, "7", 7)["id"] == first["id"]


def test_a_damaged_example_can_be_deleted(lab, home):
    (home / "examples/4").mkdir(parents=True)
    (home / "examples/4/17.png").write_text("oops")
    assert lab.get("/lab/examples").json["unreadable"] == ["4/17.png"]
    assert lab.delete("/lab/examples/17").status_code == 200
    assert lab.get("/lab/examples").json["unreadable"] == []


def test_a_model_that_is_slow_without_multiplying_is_taught_on_few_images(monkeypatch):
    seen = []
    monkeypatch.setattr("nn.lab.teaching.train", lambda _, images, *rest: seen.append(images) or ())
    slow = Network([Conv(20, 1), *[Tanh()] * 55, Dense(10)])
    for network in (slow, registry.open_model("cnn"), registry.open_model("classic")):
        teach(network, np.zeros((1, 28, 28), np.uint8), np.array([1]))
    assert len(seen[0]) < 2500
    assert [len(images) for images in seen[1:]] == [8620, 120_000]


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_every_format_of_example_opens_here_and_as_data(version, tmp_path, starter):
    (tmp_path / "4").mkdir()
    shutil.copy(FIXTURES / f"example-format-{version}.png", tmp_path / "4/1.png")
    assert len(load(tmp_path)) == 1
    (tmp_path / "4/2.png").write_text("oops")
    (example,), unreadable = Examples(tmp_path, nullcontext).load_all()
    assert (example.label, unreadable) == (4, ["4/2.png"])
    assert example.read_with(registry.open_model()) == "4"
    if version == 1:
        assert np.array_equal(example.image, starter.images[starter.labels == 4][0])
    else:
        assert (read(example.drawing).text, example.is_part) == ("74", True)


@pytest.mark.parametrize("name", ["classic", "cnn"])
def test_strokes_taught_as_one_digit_then_read_as_that_digit(name, lab, monkeypatch):
    monkeypatch.setattr("nn.lab.teaching.MAX_IMAGES", 30_000)
    four = split_four(name)
    correct(lab, four, 4)
    taught = lab.post(f"/lab/teach?model={name}").json
    assert (taught["right"], taught["misread"]) == ([0, 1], {})
    assert [read(png(each), taught["name"]).text for each in (four, "61")] == ["4", "61"]


def test_success_is_counted_by_reading_the_drawings_again(lab, monkeypatch):
    """Whatever the network makes of their 28x28 image, a point and a 5 stay two characters."""
    monkeypatch.setattr("nn.lab.teaching.MAX_IMAGES", 30_000)
    hopeless = correct(lab, ".5", 5)["id"]
    correct(lab, "23", 3, shape=1)
    taught = lab.post("/lab/teach?model=classic").json
    assert (taught["count"], taught["right"]) == (2, [1, 1])
    assert taught["misread"] == {hopeless: read(png(".5"), taught["name"]).text}
    assert registry.open_model(taught["name"]).classify(as_input(png(".5"))) == 5


@pytest.mark.parametrize("name", ["classic", "cnn"])
def test_teaching_learns_a_new_form_in_a_copy_and_keeps_the_rest(name, starter_test):
    original = registry.open_model(name)
    before = original.vector.copy()
    ones = [read(png("W", pen=pen)).digits[0].image for pen in (8, 12, 16)]
    taught = teach(original, np.array(ones), np.array([3, 3, 3]))
    assert read(png("W", pen=10, scale=1.7), taught).text == "3"
    assert np.array_equal(original.vector, before)
    scores = [net.accuracy(starter_test.images, starter_test.labels) for net in (original, taught)]
    assert scores[1] > scores[0] - 0.006
    assert name == "classic" or read(png("★"), taught).status == "not_a_digit"
