import pickle
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nn import RECIPES, BatchNorm, Conv, Dense, DigitlabError, MaxPool, Network, Recipe, ReLU, Tanh
from nn.engine.losses import cross_entropy
from nn.engine.training import descend
from nn.speed import data_parallel
from nn.store.onnx_export import to_onnx
from nn.store.registry import open_model
from nn.training.calibration import calibrate

SMALL_CNN = (Conv(24, 5), MaxPool(), Tanh(), Conv(16, 3, padding=1), ReLU(), Dense(10))
OBLONG = (Conv(4, (5, 3), (2, 0), stride=(1, 2)), MaxPool((3, 1)), Dense(3))


def mean_gradient(network, images, labels, threads=1):
    """The loss, and how far one step of plain descent at a rate of 1 moves the weights."""
    moved, recipe = network.copy(), Recipe(network.layers, learning_rate=1)
    (progress,) = descend(moved, [(images, labels)], 1, recipe, threads=threads)
    return progress.loss, network.vector - moved.vector


def test_backpropagation_gives_the_slope_of_the_mean_loss(rng):
    network = Network([Conv(3, 5), Tanh(), Dense(8), Tanh(), Dense(10)])
    images, labels = rng.random((6, 28, 28), np.float32), np.arange(6)
    _, gradient = mean_gradient(network, images, labels)
    start, direction = network.vector.copy(), gradient / np.linalg.norm(gradient)

    def loss_at(step):
        network.vector[:] = start + step * direction
        return cross_entropy(network.logits(images).T, labels)[0].mean()

    slope = (loss_at(0.003) - loss_at(-0.003)) / 0.006
    assert slope == pytest.approx(np.linalg.norm(gradient), rel=0.01)


def test_a_batch_gives_the_mean_of_its_images_gradients_in_any_shards(rng, monkeypatch):
    monkeypatch.setattr(data_parallel, "SHARD_MULTIPLICATIONS", 1)
    monkeypatch.setattr(data_parallel, "MIN_SHARD_IMAGES", 16)
    network = Network(SMALL_CNN)
    images, labels = rng.random((49, 28, 28), np.float32), rng.integers(10, size=49)
    alone = [mean_gradient(network, images[[i]], labels[[i]])[1] for i in range(49)]
    for threads in (1, 3):
        together = mean_gradient(network, images, labels, threads)[1]
        np.testing.assert_allclose(together, np.mean(alone, axis=0), atol=2e-4)


def test_one_image_and_a_batch_give_the_same_probabilities(starter_test):
    network, images = open_model("cnn"), starter_test.images[:150]
    alone = np.concatenate([network.predict(image) for image in images])
    np.testing.assert_allclose(network.predict(images), alone, atol=1e-5)


@given(st.randoms(), st.integers(1, 3))
def test_prediction_is_the_forward_pass_with_the_latest_weights(random, count):
    def block():
        pool = MaxPool(random.choice([2, (1, 3)]))
        size, stride = random.choice([3, (2, 4)]), random.choice([1, (2, 1)])
        conv = Conv(3, size, random.randrange(2), random.random() < 0.5, stride)
        after = [pool, BatchNorm(), ReLU(), Tanh(), BatchNorm()]
        return [conv, *(layer for layer in after if random.random() < 0.6)]

    network = Network([*block(), *block(), Dense(5), BatchNorm(), Dense(4)], size=(27, 40))
    rng = np.random.default_rng(0)
    images = rng.random((count, 27, 40), np.float32)
    for name in ("gain", "mean", "weights", "bias"):  # It must notice each change.
        for params in network.params:
            if name in params:
                params[name][:] = rng.normal(0, 0.3, params[name].shape)
        expected = network.forward(images).logits.T
        np.testing.assert_allclose(network.logits(images), expected, atol=1e-4)


def test_an_edited_layer_is_what_runs_for_one_image_as_for_a_batch(starter_test, monkeypatch):
    network, images = open_model("cnn"), starter_test.images[:20]
    usual = network.logits(images)
    monkeypatch.setattr(ReLU, "forward", lambda self, params, x, rng: (np.abs(x), None))
    alone = np.concatenate([network.logits(image) for image in images])
    np.testing.assert_allclose(alone, network.logits(images), rtol=1e-3, atol=1e-3)
    assert not np.allclose(alone, usual, atol=0.1)


def test_faint_images_get_the_same_answer_wherever_they_stand_in_a_large_batch(starter):
    network, faint = open_model("classic"), (starter.images[:1500] > 127).astype(np.uint8)
    images = np.concatenate([starter.images[:1], faint, faint[:1]])
    probabilities = network.predict(images)
    np.testing.assert_allclose(probabilities[1], probabilities[-1], atol=1e-5)
    np.testing.assert_allclose(probabilities, network.predict(images / 255), atol=1e-5)


def test_four_plain_arrays_become_a_model_of_digits(rng):
    W1, b1, W2, b2 = (rng.normal(0, 0.1, shape) for shape in [(5, 784), 5, (10, 5), 10])
    network, X = Network.from_arrays([W1, b1, W2, b2]), rng.random((3, 784))
    expected = 1 / (1 + np.exp(-(X @ W1.T + b1))) @ W2.T + b2
    np.testing.assert_allclose(network.logits(X), expected, atol=1e-5)
    assert network.reads_digits
    for wrong in ([W1.T, b1, W2.T, b2], [W1, b1, W2], [W1[0], b1, W2, b2]):
        with pytest.raises(DigitlabError, match=r"\[W1, b1, W2, b2\], shaped"):
            Network.from_arrays(wrong)
    with pytest.raises(DigitlabError, match="NaN"):
        Network.from_arrays([W1 * np.nan, b1, W2, b2])


def test_a_shared_model_cannot_be_changed_but_its_copies_can():
    shared = open_model("cnn")
    with pytest.raises(ValueError, match="read-only"):
        shared.params[0]["weights"][:] = 0
    for own in (shared.copy(), pickle.loads(pickle.dumps(shared, 5))):
        own.params[0]["weights"][:] = own.params[2]["mean"][:] = 0
        assert own.vector[0] == 0 != shared.vector[0]


def test_initialisation_has_the_stated_spread():
    for kind, spread in (("he", np.sqrt(2 / 784)), ("small", 0.01)):
        weights = Network([Dense(256), Dense(10)], initialisation=kind).params[0]["weights"]
        assert weights.std() == pytest.approx(spread, rel=0.02)


@pytest.mark.parametrize(
    ("layers", "cause"),
    [
        ([Dense(32), Conv(4), Dense(10)], "before the dense"),
        ([MaxPool(), MaxPool(), Conv(4, 9), Dense(10)], "does not fit"),
        ([Dense(10), ReLU()], "must end in"),
    ],
)
def test_layers_that_do_not_fit_are_named(layers, cause):
    with pytest.raises(DigitlabError, match=cause):
        Network(layers)


def test_calibration_undoes_overconfidence(starter_test):
    network = open_model("classic").copy()
    usual = calibrate(network.copy(), starter_test.images, starter_test.labels)
    for array in network.params[-1].values():
        array *= 3
    found = calibrate(network, starter_test.images, starter_test.labels)
    assert found == pytest.approx(3 * usual, rel=0.05)


@pytest.mark.parametrize("name", ["classic", "cnn", "quick", "other"])
def test_onnx_runtime_gives_the_same_probabilities(name, starter_test):
    builders = {"quick": RECIPES["quick"].build, "other": lambda: Network(OBLONG)}
    network = builders[name]() if name in builders else open_model(name)
    images = starter_test.images[:50]
    session = onnxruntime.InferenceSession(to_onnx(network).SerializeToString())
    (found,) = session.run(["probabilities"], {"images": images[:, None] / np.float32(255)})
    np.testing.assert_allclose(found, network.predict(images), atol=1e-5)


@pytest.mark.parametrize(("name", "least"), [("classic", 0.96), ("cnn", 0.985)])
def test_the_shipped_weights_read_mnist_and_came_from_their_recipe(name, least, starter_test):
    network = open_model(name)
    assert network.accuracy(starter_test.images, starter_test.labels) > least
    assert RECIPES[name].replace(**network.about["recipe"]) == RECIPES[name]
    assert len(network.history) == RECIPES[name].epochs


def test_the_network_needs_neither_flask_nor_pillow():
    check = "import nn, sys; sys.exit('flask' in sys.modules or 'PIL' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
