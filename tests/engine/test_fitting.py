from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest

import nn
from nn import BatchNorm, Conv, Dense, DigitlabError, MaxPool, Recipe, ReLU
from nn.data.strokes import draw_strokes
from nn.engine.losses import cross_entropy
from nn.model.digits import CLASS_NAMES
from nn.reading.prepare import prepare
from nn.store.registry import open_model
from nn.synthesis import sketches
from nn.training.fingerprints import share_trained_on
from tests.engine import shapes

LINEAR = Recipe([Dense(10)])


def test_a_few_oblong_images_of_named_classes_are_learned_saved_and_loaded(rng, tmp_path):
    test = shapes.arrays(30, rng)
    nn.save(nn.fit("quick", *shapes.arrays(30, rng), validation=test), tmp_path / "shapes.npz")
    network = nn.load(tmp_path / "shapes.npz")
    assert (network.size, network.classes) == ((16, 24), shapes.NAMES)
    assert network.history[-1]["validation_accuracy"] == network.accuracy(*test) > 0.9
    assert network.history[-1]["validation_loss"] < network.history[0]["validation_loss"]
    assert network.about["recipe"]["layers"][-1]["neurons"] == 3


def test_a_model_of_own_drawings_is_unsure_of_anything_else(starter, starter_test):
    def three_classes(data, count):
        chosen = data.subset(np.flatnonzero(data.labels < 3)[:count])
        return replace(chosen, classes=("ring", "stick", "swan"))

    network = nn.fit("quick", three_classes(starter, 90), progress=False)
    own = nn.evaluate(network, three_classes(starter_test, 300))
    assert network.classes == ("ring", "stick", "swan")
    assert np.mean((own.answers == own.labels) & (own.confidences >= 0.8)) > 0.85
    rng = np.random.default_rng(1)
    doodles = [prepare(draw_strokes(sketches.scribble(rng))) for _ in range(100)]
    assert np.mean(network.predict(doodles).max(axis=1) >= 0.8) < 0.1


def test_a_model_knows_the_images_that_it_was_trained_on(starter, starter_test):
    network = nn.fit(LINEAR, starter.images[:200], starter.labels[:200], progress=False)
    assert share_trained_on(network, starter.images[:100]) == 1
    assert share_trained_on(network, starter_test.images) == 0


def test_a_run_of_a_few_updates_still_reads_as_it_trained(starter):
    recipe, data = (
        Recipe([Dense(20), BatchNorm(), Dense(10)], batch_size=100),
        starter.subset(np.s_[:100]),
    )
    network = nn.fit(recipe, data, progress=False)
    in_training = network.forward(data.images / np.float32(255), np.random.default_rng()).logits
    np.testing.assert_allclose(network.logits(data.images), in_training.T, atol=0.3)


def test_digits_keep_the_recipes_outputs_and_other_classes_get_their_own(starter):
    refusing, data = Recipe([Dense(12)]), starter.subset(np.s_[:60])
    assert nn.fit(refusing, data).classes == CLASS_NAMES
    assert nn.fit(refusing, data.images, data.labels).classes == CLASS_NAMES
    twelve = nn.fit(refusing, data.images, np.arange(60) % 12)
    assert (twelve.classes[-1], twelve.reads_digits) == ("11", False)
    assert nn.fit(LINEAR, data.images, data.labels % 2, classes=["even", "odd"]).outputs == 2
    pictures = nn.fit(refusing, replace(data, whole_pictures=True), real_handwriting=True)
    assert (pictures.outputs, pictures.reads_digits) == (10, False)
    assert not pictures.about["recipe"]["real_handwriting"]


@pytest.mark.parametrize(("classes", "answer"), [(None, 10), (list("abcdefghijkl"), 3)])
def test_only_a_model_of_digits_refuses(classes, answer, tmp_path):
    network = Recipe([Dense(12)]).build(classes=classes)
    network.params[0]["bias"][[3, 10, 11], 0] = 9.3, 9, 9
    nn.save(network, tmp_path / "m.npz")
    assert nn.load(tmp_path / "m.npz").copy().classify(np.zeros((28, 28))) == [answer]


def test_train_synthesises_handwriting_when_the_recipe_says_so(starter):
    recipe = LINEAR.replace(real_handwriting=True)
    *_, last = nn.train(recipe.build(), starter.images[:20] / 255, starter.labels[:20], recipe)
    assert last.images_seen > 30


def test_a_loaded_model_goes_on_by_its_own_recipe(starter, tmp_path):
    data = starter.subset(np.s_[:200])
    nn.save(nn.fit(LINEAR, data, epochs=2), tmp_path / "m.npz")
    network = nn.load(tmp_path / "m.npz")
    assert network.about["seed"] == 0
    list(nn.train(network, data))
    assert [epoch["epoch"] for epoch in network.history] == [1, 2, 3, 4]
    assert network.history[2]["loss"] < network.history[1]["loss"]


def test_a_datasets_classes_are_matched_by_name(starter):
    data = starter.subset(np.s_[:200])
    data = replace(data, labels=data.labels % 3, classes=("a", "b", "c"))
    network = nn.fit(LINEAR, data)
    reordered = replace(data, labels=3 - data.labels, classes=("unused", "c", "b", "a"))
    assert nn.evaluate(network, reordered).as_dict() == nn.evaluate(network, data).as_dict()
    with pytest.raises(DigitlabError, match="no class 'z'"):
        nn.evaluate(network, replace(data, classes=("a", "b", "z")))


def test_convolutions_alone_learn_by_a_loss_of_ones_own_and_read_any_width(rng, tmp_path):
    def strips(count, columns):
        """Each block of four columns has ink in its upper half, or else in its lower."""
        labels = rng.integers(2, size=(count, columns))
        return np.stack([labels, 1 - labels], axis=1).repeat(4, 1).repeat(4, 2), labels

    def by_column(logits, labels):
        _, classes, columns, _ = logits.shape
        losses, dlogits = cross_entropy(logits.reshape(classes, -1), labels.T.ravel())
        return losses.reshape(columns, -1).mean(axis=0), dlogits.reshape(logits.shape) / columns

    recipe = Recipe([Conv(6, 2, stride=2), ReLU(), MaxPool((1, 2)), Conv(2, (4, 1))], epochs=10)
    fitted = nn.fit(recipe, *strips(64, 5), loss=by_column, validation=strips(8, 5))
    nn.save(fitted, tmp_path / "m.npz")
    images, labels = strips(3, 11)
    assert np.array_equal(nn.load(tmp_path / "m.npz").classify(images)[:, 0], labels)
    with pytest.raises(DigitlabError, match="ends in a convolution"):
        nn.fit(recipe, images, [0, 1, 0])


def test_a_shared_model_is_refused_before_anything_of_it_changes(starter):
    shared = open_model("classic")
    about = deepcopy(shared.about)
    with pytest.raises(DigitlabError, match=r"read-only.*copy\(\)"):
        next(nn.train(shared, starter))
    assert shared.about == about


def test_a_model_records_each_change_of_its_data(starter):
    network, few = LINEAR.build(), starter.subset(np.s_[:32])
    for name in ("my-shapes", "shapes", "shapes"):
        list(nn.train(network, replace(few, name=name), recipe=LINEAR))
    assert network.about["data"] == "my-shapes, then shapes"
