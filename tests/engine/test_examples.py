"""Check that the programs in examples/ agree with the engine, and run on their own."""

import os
import subprocess
import sys

import numpy as np
from pytest import approx

from examples import convolution, from_scratch
from nn import RECIPES
from nn.engine.losses import cross_entropy
from nn.engine.training import loss_and_gradient
from tests.server import ROOT


def run(example, *arguments, **variables):
    """Run an example as a program, and return what it prints."""
    # Several threads of BLAS are very slow on a busy machine.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"} | variables
    command = [sys.executable, example.__file__, *arguments]
    return subprocess.check_output(command, text=True, env=environment)


def test_from_scratch_gives_the_engines_gradients(starter, rng):
    network, images, labels = RECIPES["classic"].build(), starter.images[:32], starter.labels[:32]

    def as_list(vector):
        return [array.squeeze() for layer in network.by_layer(vector) for array in layer.values()]

    parameters, X = as_list(network.vector), from_scratch.as_rows(images)
    engine = as_list(loss_and_gradient(network, cross_entropy, images, labels, rng)[1])
    batch = from_scratch.gradients_of_batch(parameters, X, labels)
    singles = [from_scratch.gradients_of_one(parameters, X[i], labels[i]) for i in range(32)]
    for expected, together, *alone in zip(engine, batch, *singles, strict=True):
        np.testing.assert_allclose(together, expected, atol=1e-6)
        np.testing.assert_allclose(np.mean(alone, axis=0), expected, atol=1e-6)


def test_from_scratch_learns_at_other_sizes(rng):
    parameters = [rng.normal(size=shape) for shape in [(4, 5), 4, (3, 4), 3]]
    X, labels = rng.normal(size=(7, 5)), np.arange(7) % 3
    H, before = from_scratch.forward(parameters, X)
    assert from_scratch.neuron(X[0], parameters[0][2], parameters[1][2]) == approx(H[0, 2])

    batches = [rows for _, rows in from_scratch.mini_batches(X, np.arange(7), 3, rng)]
    assert [len(rows) for rows in batches] == [3, 3, 1]
    assert sorted(np.concatenate(batches)) == list(range(7))

    from_scratch.train_one_epoch(parameters, X, labels, rng, batch_size=3, learning_rate=0.1)
    _, after = from_scratch.forward(parameters, X)
    assert from_scratch.cross_entropy(after, labels) < from_scratch.cross_entropy(before, labels)


def test_the_examples_run_on_their_own():
    assert float(run(from_scratch).split()[-2].rstrip("%")) > 85
    assert "3.  3.  0. -3. -3." in run(convolution)


def test_from_scratch_trains_on_the_copy_of_mnist_that_digitlab_finds(starter, tmp_path):
    images, labels = starter.images[:200], starter.labels[:200]
    path = tmp_path / "mnist.npz"
    # These test labels are all wrong, so a low score shows that this file was the one used.
    np.savez(path, x_train=images, y_train=labels, x_test=images, y_test=(labels + 1) % 10)
    output = run(from_scratch, "--mnist", DIGITLAB_MNIST=str(path), PYTHONPATH=str(ROOT))
    assert output.splitlines()[-1].startswith("epoch 10:")
    assert float(output.split()[-2].rstrip("%")) < 10
