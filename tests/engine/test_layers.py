import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nn import BatchNorm, Conv, Dense, Dropout, MaxPool, ReLU, Sigmoid, Tanh
from nn.engine.losses import cross_entropy, softmax

MAPS, ODD_MAPS, NEURONS = (6, 2, 6), (5, 2, 5), (7,)


def slope_by_differences(loss, array, step=1e-6):
    slopes = np.zeros_like(array)
    for index in np.ndindex(array.shape):
        original = array[index]
        array[index] = original + step
        above = loss()
        array[index] = original - step
        slopes[index] = (above - loss()) / (2 * step)
        array[index] = original
    return slopes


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
def test_gradients_match_finite_differences(layer, shape, batch, training, rng):
    learned = {n: rng.normal(size=size) for n, size in layer.parameter_shapes(shape).items()}
    measured = {n: rng.uniform(1, 2, size) for n, size in layer.statistic_shapes(shape).items()}
    params, x = learned | measured, rng.normal(size=(*shape, batch))

    def forward():
        return layer.forward(params, x, np.random.default_rng(1) if training else None)

    y, saved = forward()
    assert y.shape == (*layer.output_shape(shape), batch)
    dy = rng.normal(size=y.shape)
    gradients = {name: np.empty_like(array) for name, array in learned.items()}
    layer.gradients(saved, dy, gradients)
    pairs = [(x, layer.backward(params, saved, dy))] + [(learned[n], gradients[n]) for n in learned]
    for array, found in pairs:
        expected = slope_by_differences(lambda: np.sum(forward()[0] * dy), array)
        np.testing.assert_allclose(found, expected, atol=1e-6)


def naive_convolution(x, weights, bias, padding):
    x = np.pad(x, ((padding, padding), (0, 0), (padding, padding), (0, 0)))
    size = weights.shape[1]
    y = np.zeros((len(x) - size + 1, len(weights), len(x) - size + 1, x.shape[-1]))
    for row, kernel, column, image in np.ndindex(y.shape):
        patch = x[row : row + size, :, column : column + size, image]
        y[row, kernel, column, image] = np.sum(patch * weights[kernel]) + bias[kernel, 0]
    return y


@given(
    st.integers(1, 5), st.integers(0, 2), st.integers(1, 3), st.integers(1, 3), st.integers(5, 8)
)
def test_fast_convolution_matches_the_naive_one(size, padding, channels, batch, side):
    rng, padding = np.random.default_rng(0), min(padding, size - 1)
    x = rng.normal(size=(side, channels, side, batch))
    params = {
        "weights": rng.normal(size=(2, size, channels, size)),
        "bias": rng.normal(size=(2, 1)),
    }
    found, _ = Conv(2, size, padding).forward(params, x, None)
    np.testing.assert_allclose(found, naive_convolution(x, **params, padding=padding), atol=1e-12)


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
    expected = slope_by_differences(
        lambda: cross_entropy(logits, labels, smoothing)[0].sum(), logits
    )
    np.testing.assert_allclose(cross_entropy(logits, labels, smoothing)[1], expected, atol=1e-6)


def test_softmax_is_stable_row_by_row():
    logits = np.array([[1000, 1001], [-1000, -999], [0, 1]], np.float32)
    np.testing.assert_allclose(softmax(logits), [[0.26894, 0.73106]] * 3, atol=1e-5)
