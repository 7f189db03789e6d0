"""A user's own layers and optimisers, written outside the package."""

import subprocess
import sys

import numpy as np
import pytest

import nn
from nn import Dense, DigitlabError, Recipe
from nn.store.onnx_export import to_onnx
from tests.server import ROOT


class Scale(nn.Layer):
    start: float = 1

    def parameter_shapes(self, shape):
        return {"factor": (*shape, 1)}

    def initialise(self, params, rng, scheme):
        params["factor"][:] = self.start

    def forward(self, params, x, rng):
        return x * params["factor"].astype(np.float64), x

    def backward(self, params, x, dy):
        return dy * params["factor"].astype(np.float64)

    def gradients(self, x, dy, out):
        out["factor"][:] = (x * dy).sum(axis=-1, keepdims=True)


class BySign(nn.Optimiser):
    def step(self, gradient, rate):
        self.weights -= rate * np.sign(gradient)


def test_they_train_and_save_and_load_only_once_imported(starter, tmp_path):
    recipe = Recipe([Dense(16), Scale(0.5), Dense(10)], optimiser=BySign, learning_rate=0.003)
    network, path = nn.fit(recipe, starter.subset(np.s_[:2000])), tmp_path / "own.npz"
    assert network.accuracy(starter.images, starter.labels) > 0.6
    assert (network.params[1]["factor"] != 0.5).any()
    nn.save(network, path)
    again = nn.load(path)
    assert again.layers == network.layers
    assert np.array_equal(again.logits(starter.images[:5]), network.logits(starter.images[:5]))
    assert next(nn.train(again, starter)).loss < 1.5

    script = "import nn, sys; nn.load(sys.argv[1])"
    bare = subprocess.run([sys.executable, "-c", script, path], capture_output=True, cwd=ROOT)
    assert b"no layer named 'scale'" in bare.stderr
    with pytest.raises(DigitlabError, match="Scale is your own layer"):
        to_onnx(network)


def test_check_gradients_says_which_is_wrong():
    class WrongInput(Scale):
        def backward(self, params, x, dy):
            return dy

    class Forgetful(Scale):
        def gradients(self, x, dy, out):
            pass

    assert nn.check_gradients(Scale()) < 1e-6
    assert nn.check_gradients(nn.Conv(2, 9)) < 1e-6
    with pytest.raises(DigitlabError, match="WrongInput.backward .* the input"):
        nn.check_gradients(WrongInput())
    with pytest.raises(DigitlabError, match="Forgetful.gradients .* 'factor'"):
        nn.check_gradients(Forgetful())


def test_a_layer_that_mixes_the_batch_is_refused_although_its_gradient_is_right(starter):
    class Centre(nn.Layer):
        axis: int

        def forward(self, params, x, rng):
            return x - x.mean(axis=self.axis, keepdims=True), None

        def backward(self, params, saved, dy):
            return dy - dy.mean(axis=self.axis, keepdims=True)

    assert nn.check_gradients(Centre(0)) < 1e-6
    with pytest.raises(DigitlabError, match="Centre.forward mixes the images of a batch"):
        nn.check_gradients(Centre(-1))
    with pytest.raises(DigitlabError, match="Centre.forward mixes the images of a batch"):
        nn.fit(Recipe([Dense(16), Centre(-1), Dense(10)]), starter)


def test_habits_from_other_libraries_get_a_message_that_helps():
    class Stores(nn.Layer):
        def forward(self, params, x, rng):
            self.x = x

    class SavesNothing(nn.Layer):
        def forward(self, params, x, rng):
            return x

    with pytest.raises(DigitlabError, match=r"cannot store anything on `self`.*`output, saved`"):
        nn.check_gradients(Stores())
    with pytest.raises(DigitlabError, match="must return two things"):
        nn.check_gradients(SavesNothing())
    for no_layer in (Scale, np.tanh, Recipe([Dense(10)]).build()):
        with pytest.raises(DigitlabError, match="is not a layer.*subclass of nn.Layer"):
            nn.check_gradients(no_layer)


def test_a_layer_of_ours_cannot_be_impersonated():
    with pytest.raises(DigitlabError, match="MyReLU"):

        class ReLU(nn.Layer):
            pass
