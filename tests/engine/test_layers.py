from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from examples import convolution
from nn import BatchNorm, Conv, Dense, Dropout, MaxPool, ReLU, Sigmoid, Tanh, check_gradients
from nn.engine.gradcheck import finite_differences
from nn.engine.layers.conv import Im2colConvolution
from nn.engine.losses import cross_entropy, softmax
from nn.speed import winograd

MAPS, ODD_MAPS, NEURONS = (6, 2, 6), (5, 2, 5), (7,)


@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize("batch", [1, 5])
@pytest.mark.parametrize(
    ("layer", "shape"),
    [
        *((layer, NEURONS) for layer in (Dense(4), Sigmoid(), Tanh(), ReLU(), BatchNorm())),
        *((layer, MAPS) for layer in (Dense(4), BatchNorm(), Dropout(0.4), MaxPool())),
        *((layer, MAPS) for layer in (Conv(3), Conv(2, 5, 2), Conv(2, 1), Conv(3, 4, 1, False))),
        *((MaxPool(size), ODD_MAPS) for size in (2, 3, (2, 1), (1, 2))),
        *((Conv(2, (4, 3), (0, 1), stride=stride), MAPS) for stride in (1, 2, (3, 1), (1, 4))),
        *((layer, ODD_MAPS) for layer in (Conv(2, 5, 2, stride=2), Conv(2, 1, stride=3))),
        *((layer, MAPS) for layer in (Conv(2, (1, 5), (0, 2)), Conv(2, 3, 1, stride=2))),
    ],
    ids=str,
)
def test_gradients_match_finite_differences(layer, shape, batch, training):
    assert check_gradients(layer, shape, batch=batch, training=training) < 1e-6


def pairs(least, most):
    return st.tuples(st.integers(least, most), st.integers(least, most))


@given(pairs(1, 5), pairs(0, 2), pairs(1, 3), pairs(5, 8), pairs(1, 3), st.none() | pairs(0, 9))
def test_fast_convolution_matches_the_plain_one(size, padding, stride, sides, counts, tiles):
    rng, (channels, batch) = np.random.default_rng(0), counts
    layer = Conv(2, size, np.minimum(padding, np.subtract(size, 1)), stride=stride)
    x = rng.normal(size=(sides[0], channels, sides[1], batch))
    params = {n: rng.normal(size=at) for n, at in layer.parameter_shapes(x.shape[:3]).items()}
    ways = [list(winograd.ways_to_tile(*each)) for each in zip(sides, *layer.geometry, strict=True)]
    axes = tiles and [way[pick % len(way)] for way, pick in zip(ways, tiles, strict=True)]
    with patch.object(winograd, "best_tiles", lambda *_: axes):
        y, saved = layer.forward(params, x, None)
    assert isinstance(saved, winograd.WinogradConvolution) == bool(tiles)
    dy, out = rng.normal(size=y.shape), {name: np.empty_like(params[name]) for name in params}
    layer.gradients(saved, dy, out)

    def batch_first(maps):
        return maps.transpose(3, 1, 0, 2)

    plain = batch_first(x), params["weights"].swapaxes(1, 2)
    expected = convolution.forward(*plain, params["bias"][:, 0], layer.padding, stride)
    np.testing.assert_allclose(batch_first(y), expected, atol=1e-10)
    dx, dweights, dbias = convolution.backward(*plain, batch_first(dy), layer.padding, stride)
    np.testing.assert_allclose(batch_first(layer.backward(params, saved, dy)), dx, atol=1e-10)
    np.testing.assert_allclose(out["weights"].swapaxes(1, 2), dweights, atol=1e-10)
    np.testing.assert_allclose(out["bias"][:, 0], dbias, atol=1e-10)


@pytest.mark.parametrize("layer", [Conv(64, 3, 1), Conv(64, 4, 1, stride=2), Conv(96, (1, 7))])
def test_a_large_batch_goes_by_tiles_and_loses_little_precision(layer, rng):
    x = rng.random((16, 64, 16, 32), np.float32)
    shapes = layer.parameter_shapes(x.shape[:3])
    params = {name: rng.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    params["bias"][:] = 0
    y, saved = layer.forward(params, x, None)
    exact = Im2colConvolution(x.astype(float), layer.geometry).forward(params["weights"])
    assert isinstance(saved, winograd.WinogradConvolution)
    assert np.abs(y - exact).max() < 3e-5 * np.abs(exact).max()


@given(pairs(1, 3), pairs(3, 7))
def test_pooling_keeps_the_largest_of_each_block(size, sides):
    x = np.random.default_rng(0).normal(size=(sides[0], 2, sides[1], 3))
    y, _ = MaxPool(size).forward({}, x, None)
    assert y.shape[:3] == MaxPool(size).output_shape(x.shape[:3])
    for row, channel, column, image in np.ndindex(y.shape):
        block = x[row * size[0] :, channel, column * size[1] :, image][: size[0], : size[1]]
        assert y[row, channel, column, image] == block.max()


def test_a_tie_in_pooling_passes_the_gradient_on_once():
    y, saved = MaxPool().forward({}, np.ones((4, 1, 4, 1)), None)
    assert MaxPool().backward({}, saved, y).sum() == 4


def test_dropout_keeps_the_mean_and_does_nothing_when_reading(rng):
    x = np.ones((200, 200))
    assert Dropout(0.3).forward({}, x, rng)[0].mean() == pytest.approx(1, abs=0.02)
    assert Dropout(0.3).forward({}, x, None)[0] is x


@pytest.mark.parametrize("smoothing", [0, 0.1])
def test_the_loss_gradient_matches_finite_differences(smoothing, rng):
    logits, labels = rng.normal(size=(10, 4)), np.array([3, 0, 9, 3])
    expected = finite_differences(lambda: cross_entropy(logits, labels, smoothing)[0].sum(), logits)
    np.testing.assert_allclose(cross_entropy(logits, labels, smoothing)[1], expected, atol=1e-6)


def test_softmax_is_stable_row_by_row():
    logits = np.array([[1000, 1001], [-1000, -999], [0, 1]], np.float32)
    np.testing.assert_allclose(softmax(logits), [[0.26894, 0.73106]] * 3, atol=1e-5)
