import os
import subprocess
import sys

import numpy as np

from examples import convolution, from_scratch
from nn import RECIPES
from nn.engine.losses import cross_entropy
from nn.engine.training import loss_and_gradient


def test_from_scratch_gives_the_engines_gradients(starter, rng):
    network, images, labels = RECIPES["classic"].build(), starter.images[:32], starter.labels[:32]

    def in_rows(vector):
        return [array.squeeze() for layer in network.by_layer(vector) for array in layer.values()]

    parameters, rows = in_rows(network.vector), images.reshape(32, 784) / 255
    engine = in_rows(loss_and_gradient(network, cross_entropy, images, labels, rng)[1])
    batch = from_scratch.gradients_of_batch(parameters, rows, labels)
    singles = [from_scratch.gradients_of_one(parameters, rows[i], labels[i]) for i in range(32)]
    for expected, together, *alone in zip(engine, batch, *singles, strict=True):
        np.testing.assert_allclose(together, expected, atol=1e-6)
        np.testing.assert_allclose(np.mean(alone, axis=0), expected, atol=1e-6)


def printed_by(example):
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # Its threads crawl on a busy machine.
    return subprocess.check_output([sys.executable, example.__file__], text=True, env=one_thread)


def test_they_run_on_their_own():
    assert float(printed_by(from_scratch).split()[-2].rstrip("%")) > 85
    assert "3.  3.  0. -3. -3." in printed_by(convolution)
