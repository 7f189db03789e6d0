import base64
import io
import re
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image, ImageColor

import nn
from nn.data import Dataset
from nn.display.tags import BLUE, ORANGE
from nn.reading import read
from nn.training.evaluation import Evaluation
from tests.constant_model import always
from tests.drawings import on_white, png

TINY = nn.Recipe([nn.Dense(10)], epochs=2)


def shown(thing):
    as_xml = re.sub(r'(<img(?: \w+="[^"]*")*)>', r"\1/>", thing._repr_html_())
    return ElementTree.fromstring(as_xml)


def words(element):
    return "".join(element.itertext())


def rows(element):
    return [list(map(words, row)) for row in element.findall("table/tbody/tr")]


def images(element):
    encoded = (image.get("src").partition(",")[2] for image in element.iter("img"))
    return [np.asarray(Image.open(io.BytesIO(base64.b64decode(each)))) for each in encoded]


@pytest.fixture
def trained(starter):
    few = starter.subset(slice(100))
    return nn.fit(TINY, few, validation=few, progress=False)


@pytest.fixture
def plotted(monkeypatch):
    """The points of each line in each chart of the last figure."""
    charts, save = {}, Figure.savefig

    def noting(figure, *arguments, **options):
        for chart in figure.axes:
            charts[chart.get_ylabel()] = [line.get_xydata().tolist() for line in chart.lines]
        save(figure, *arguments, **options)

    monkeypatch.setattr(Figure, "savefig", noting)
    return charts


def test_a_network_shows_its_layers():
    layers = [nn.Conv(4, 3), nn.MaxPool(), nn.BatchNorm(), nn.Dense(3)]
    display = shown(nn.Network(layers, size=(20, 32)))
    assert [row[0] for row in rows(display)] == ["input", *map(repr, layers)]
    assert [row[1:] for row in rows(display)] == [
        ["20×32", ""],
        ["4 maps of 18×30", "40"],
        ["4 maps of 9×15", ""],
        ["4 maps of 9×15", "8"],
        ["3", "1,623"],
    ]
    assert ("1,671 parameters" in words(display), images(display)) == (True, [])


def test_a_trained_network_shows_its_history(trained, plotted):
    def points(key):
        return [[epoch["epoch"], epoch[key]] for epoch in trained.history]

    assert len(images(shown(trained))) == 1
    assert plotted == {
        "loss": [points("loss"), points("validation_loss")],
        "accuracy": [points("validation_accuracy")],
    }


def test_a_history_with_gaps_is_plotted_where_it_has_values(trained, starter, plotted, tmp_path):
    list(nn.train(trained, starter.subset(slice(100))))
    trained.history[0]["validation_loss"] = np.nan
    nn.save(trained, tmp_path / "twice.npz")
    shown(nn.load(tmp_path / "twice.npz"))
    assert [[epoch for epoch, _ in line] for line in plotted["loss"]] == [[1, 2, 3, 4], [2]]


def test_without_matplotlib_it_shows_the_rest_and_says_what_to_install(trained, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    display = shown(trained)
    assert (len(rows(display)), images(display)) == (2, [])
    assert f"validation accuracy {trained.history[-1]['validation_accuracy']:.2%}" in words(display)
    assert "pip install matplotlib" in words(display)


def test_a_recipe_shows_every_setting():
    settings = dict(rows(shown(nn.RECIPES["quick"].replace(seed=7))))
    assert {"name", *settings} == set(TINY.as_dict())
    assert (settings["seed"], settings["optimiser"]) == ("7", "'adamw'")


def test_a_dataset_shows_each_class_its_own_images():
    labels = np.array([7] * 25 + [2])
    flat = np.broadcast_to(labels[:, None, None], (26, 4, 6)).astype(np.uint8)
    data = Dataset.anonymous("flat", flat, labels)
    assert rows(shown(data)) == [["2", "1", ""], ["7", "25", ""]]
    assert [np.unique(tile).item() for tile in images(shown(data))] == [2] + [7] * 10
    assert "0 images" in words(shown(data.subset(slice(0))))


def test_an_evaluation_has_a_row_for_each_label():
    display = shown(Evaluation(tuple("abc"), np.array([0, 0, 0, 1]), np.array([0, 1, 1, 1]), None))
    assert "50.00% right, with 2 mistakes in 4 images" in words(display)
    assert rows(display) == [
        ["a", "1", "2", "·", "33.3%"],
        ["b", "·", "1", "·", "100.0%"],
        ["c", "·", "·", "·", ""],
    ]


def test_of_many_classes_an_evaluation_keeps_those_with_mistakes():
    labels = np.arange(300)
    answers = np.where(labels == 250, 299, labels)
    display = shown(Evaluation(tuple(map(str, labels)), labels, answers, None))
    assert [row[0] for row in rows(display)[-3:]] == ["27", "250", "299"]
    assert "Of 300, these are the 30" in words(display)


@pytest.mark.parametrize("scale", [0.4, 9])
def test_a_reading_shows_its_picture_with_boxes_round_the_ink(scale):
    source = on_white("42", scale=scale, pen=round(6 * scale), margin=round(50 * scale))
    reading = read(source)
    assert np.prod(reading.picture.image.size) < 260_000
    display = shown(reading)
    picture, *characters = images(display)
    assert (rows(display)[0][:2], len(characters)) == (["0", "42"], 2)

    def extent(mask):
        places = np.argwhere(mask)
        return [*places.min(axis=0), *places.max(axis=0)]

    boxes = sum((picture == ImageColor.getrgb(colour)).all(axis=2) for colour in (BLUE, ORANGE))
    np.testing.assert_allclose(extent(boxes), extent(picture.max(axis=2) < 60), atol=12)


def test_a_blank_reading_shows_its_picture():
    display = shown(read(np.zeros((1, 3000))))
    assert (words(display), len(images(display))) == ("Reading: empty", 1)


def test_users_words_stay_text(starter):
    name = '"><b onclick="x">$\\frac{星$ &amp;'
    data = replace(starter.subset(slice(2)), name=name, labels=np.arange(2), classes=(name, "b"))
    recipe = TINY.replace(name=name)
    network = nn.fit(recipe, data, progress=False)
    reading = read(png("7"), always(0, data.classes))
    for thing in (data, recipe, network, nn.evaluate(network, data), reading):
        display = shown(thing)
        assert name in words(display)
        assert not any(part.tag == "b" or "onclick" in part.attrib for part in display.iter())


def test_nothing_for_notebooks_is_imported_until_it_is_used():
    script = (
        "import sys, nn, nn.data, nn.reading; repr(nn.load('cnn'));"
        "sys.exit(sorted({'nn.display', 'matplotlib', 'sklearn'} & set(sys.modules)) or 0)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
