"""Data as people hold it gives the same result as clean data, or a message that names the cause."""

import numpy as np
import pandas as pd
import pytest

import nn
from nn import Augmentation, Conv, Dense, DigitlabError, MaxPool, Recipe

RECIPE = Recipe([Dense(10)], epochs=3)
SHUFFLED_INDEX = np.random.default_rng(0).permutation(100)
IMAGE_FORMS = {
    "floats to 1": lambda x: x / 255,
    "floats to 255": lambda x: x.astype(float),
    "integers of 0 and 1": lambda x: x // 255,
    "booleans": lambda x: x > 0,
    "lists": lambda x: x.tolist(),
    "flat": lambda x: x.reshape(-1, 784),
    "a table": lambda x: pd.DataFrame(x.reshape(-1, 784), index=SHUFFLED_INDEX),
    "a channel last": lambda x: x[..., None],
    "a channel first": lambda x: x[:, None],
}
LABEL_FORMS = {
    "a shuffled Series": lambda y: pd.Series(y, index=SHUFFLED_INDEX),
    "a nullable Series": lambda y: pd.Series(y, dtype="Int64"),
    "categories": lambda y: pd.Series(y.astype(str), dtype="category"),
    "a column": lambda y: y[:, None],
    "a list": lambda y: y.tolist(),
    "floats": lambda y: y.astype(float),
    "one-hot": lambda y: np.eye(10)[y],
    "text": lambda y: [str(label) for label in y],
    "bytes": lambda y: y.astype("S"),
}


@pytest.fixture(scope="module")
def clean(starter):
    return np.where(starter.images[:100] > 127, 255, 0).astype(np.uint8), starter.labels[:100]


def assert_same_as_clean(images, labels, clean):
    expected, network = nn.fit(RECIPE, *clean, progress=False), RECIPE.build()
    list(nn.train(network, images, labels, RECIPE))
    for found in (network, nn.fit(RECIPE, images, labels, progress=False)):
        np.testing.assert_allclose(found.vector, expected.vector, atol=1e-5)
        assert found.classes == expected.classes
    assert expected.accuracy(images, labels) == expected.accuracy(*clean) > 0.2
    assert (
        nn.evaluate(expected, images, labels).as_dict() == nn.evaluate(expected, *clean).as_dict()
    )


@pytest.mark.parametrize("form", IMAGE_FORMS)
def test_images_in_any_form(form, clean):
    assert_same_as_clean(IMAGE_FORMS[form](clean[0]), clean[1], clean)


@pytest.mark.parametrize("form", LABEL_FORMS)
def test_labels_in_any_form(form, clean):
    assert_same_as_clean(clean[0], LABEL_FORMS[form](clean[1]), clean)


BLANK = np.zeros((2, 28, 28))


@pytest.mark.parametrize(
    ("images", "labels", "cause"),
    [
        (BLANK + 4000, [0, 1], "run from 4000 to 4000"),
        (BLANK - 0.42, [0, 1], "do not standardise"),
        (BLANK * np.nan, [0, 1], "NaN"),
        (np.zeros((2, 28, 28, 3)), [0, 1], "colour"),
        (np.zeros((2, 32, 32)), [0, 1], "reads 28x28"),
        ([np.zeros((28, 28)), np.zeros((28, 29))], [0, 1], "same shape"),
        (["a.png", "b.png"], [0, 1], "nn.data.load"),
        (BLANK, [0, 1, 2], "2 images and 3 labels"),
        (BLANK[:0], [], "0 images"),
        (BLANK, [0, np.nan], "missing"),
        (BLANK, ["cat", None], "missing"),
        (BLANK, pd.Series(["1", np.nan]), "missing"),
        (BLANK, [0, 0.5], "0.5"),
        (BLANK, [-1, 1], "astype"),
        (BLANK, [[1, 1], [0, 1]], "one-hot"),
        (BLANK, ["cat", "dog"], "2 classes .* 10 outputs"),
        (BLANK, None, "their labels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_data_is_named(images, labels, cause):
    with pytest.raises(DigitlabError, match=cause):
        next(nn.train(RECIPE.build(), images, labels, RECIPE))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Recipe([Dense(10)], optimiser="adam"), "'adam'. Choose from sgd, momentum, adamw"),
        (lambda: Recipe([Dense(10)], batch_size=0), "batch_size=0"),
        (lambda: Recipe([Dense(10)], initialisation="xavier"), "Choose from he, small"),
        (lambda: Recipe([Dense(10)], learning_rate=np.nan), "learning_rate"),
        (lambda: Recipe([nn.ReLU, Dense(10)]), "is not a layer"),
        (lambda: Recipe([]), "1 to 64"),
        (lambda: RECIPE.replace(lr=1), "no setting 'lr'"),
        (lambda: RECIPE.replace(layers=[{"kind": "dense", "units": 3}]), "units"),
        (lambda: RECIPE.replace(augmentation={"turn": 3}), "turn"),
        (lambda: Augmentation(rotate=-1), "rotate"),
        (lambda: Dense(0), "neurons"),
        (lambda: Conv(4, (3, 0)), "size"),
        (lambda: MaxPool((1, 2, 3)), "size"),
        (lambda: nn.fit("slow", BLANK, [0, 1]), "classic, quick, cnn"),
        (lambda: nn.fit("quick", BLANK, ["a", "a"]), "two classes"),
        (lambda: nn.fit("quick", BLANK, [0, 1], validation=(BLANK, [0, 2])), "validation"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_setting_is_named_where_it_is_given(make, cause):
    with pytest.raises(DigitlabError, match=cause):
        make()


def test_settings_may_be_numpy_numbers_and_lists():
    found = Recipe([Conv(np.int64(4), [3, 5]), Dense(10)], learning_rate=np.float32(0.5))
    assert found.as_dict() == Recipe((Conv(4, (3, 5)), Dense(10)), learning_rate=0.5).as_dict()
