import numpy as np

import nn
from nn.data import Dataset
from nn.reading import read
from tests.constant_model import always
from tests.drawings import png


def test_every_repr_fits_on_a_line(starter):
    long = "a long name\non two lines " * 9
    network, recipe = nn.load("cnn"), nn.RECIPES["classic"]
    progress = next(nn.train(recipe.build(), starter, recipe=recipe))
    readings = [read(png("3.14 2026\n17")), read(np.eye(9)), read(np.zeros((9, 9)))]
    readings.append(read(png("7"), always(0, [long, "other"])))
    things = [
        *(network, *network.layers, progress, progress.batch),
        *(*nn.RECIPES.values(), recipe.replace(name=long), nn.RECIPES["cnn"].augmentation),
        *(starter, Dataset.anonymous(long, starter.images[:0], starter.labels[:0])),
        nn.evaluate(network, starter.subset(slice(9))),
        *(part for each in readings for part in (each, *each.numbers, *each.digits)),
    ]
    for text in map(repr, things):
        assert len(text) <= 100 and "\n" not in text and "0x" not in text and "np." not in text


def test_a_repr_gives_the_main_facts():
    network = always(1, ["circle", "star"])
    evaluation = nn.evaluate(network, np.zeros((3, 20, 32)), ["star", "star", "circle"])
    assert repr(network) == "<Network size=(20, 32) layers=1 parameters=1282 classes=2>"
    assert repr(evaluation) == "<Evaluation accuracy=0.6667 images=3 classes=2>"
    assert repr(read(png("7"), network)) == "<Reading text='star' status='ok' confidence=0.9999>"
