"""Batch normalisation."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from nn.engine.arrays import Array, Shape
from nn.engine.layers.base import Arrays, Initialisation, Layer

EPSILON = 1e-5
TRACKING_RATE = 0.1
MIN_VALUES = 4  # With fewer, a batch says nothing of the spread, and the running values serve.


class Saved(NamedTuple):
    values: Array  # Already centred, if the mean is from the batch.
    mean: Array
    variance: Array
    from_batch: bool

    @property
    def centred(self) -> Array:
        return self.values if self.from_batch else self.values - self.mean


class BatchNorm(Layer, frozen=True):
    """Brings each channel or neuron to mean 0 and variance 1, then learns a gain and a bias:

        y = gain (x - mean) / √variance + bias

    Training takes the mean and variance from the batch, and reading uses their running averages.
    """

    def parameter_shapes(self, shape: Shape) -> dict[str, Shape]:
        return dict.fromkeys(("gain", "bias"), (shape[1] if len(shape) == 3 else shape[0], 1))

    def statistic_shapes(self, shape: Shape) -> dict[str, Shape]:
        return dict.fromkeys(("mean", "variance"), self.parameter_shapes(shape)["gain"])

    def initialise(self, params: Arrays, rng: Generator, scheme: Initialisation) -> None:
        params["gain"][:] = params["variance"][:] = 1

    def forward(self, params: Arrays, x: Array, rng: Generator | None) -> tuple[Array, Saved]:
        values = by_channel(x)
        if rng is None or (count := len(values) * values.shape[2]) < MIN_VALUES:
            scale, shift = scale_and_shift(params)
            y = values * spread(scale, values)
            y += spread(shift, values)
            return y.reshape(x.shape), Saved(values, params["mean"], params["variance"], False)
        mean = total(values) / count
        centred = values - spread(mean, values)
        variance = total_product(centred, centred) / count
        y = centred * spread(params["gain"] / np.sqrt(variance + EPSILON), values)
        y += spread(params["bias"], values)
        return y.reshape(x.shape), Saved(centred, mean, variance, True)

    def backward(self, params: Arrays, saved: Saved, dy: Array) -> Array:
        dx, variance = by_channel(dy), saved.variance + EPSILON
        if saved.from_batch:
            # Each input also moved the batch's mean and variance: take out those two effects.
            count = dx.shape[0] * dx.shape[2]
            slope = total_product(dx, saved.centred) / (count * variance)
            effects = saved.centred * spread(slope, dx)
            effects += spread(total(dx) / count, dx)
            dx = np.subtract(dx, effects, out=effects)
        scale = spread(params["gain"] / np.sqrt(variance), dx)
        return np.multiply(dx, scale, out=dx if saved.from_batch else None).reshape(dy.shape)

    def gradients(self, saved: Saved, dy: Array, out: Arrays) -> None:
        dy = by_channel(dy)
        out["gain"][:] = total_product(dy, saved.centred) / np.sqrt(saved.variance + EPSILON)
        out["bias"][:] = total(dy)

    def track(self, params: Arrays, saved: Saved) -> None:
        params["mean"] += TRACKING_RATE * (saved.mean - params["mean"])
        params["variance"] += TRACKING_RATE * (saved.variance - params["variance"])


def scale_and_shift(params: Arrays) -> tuple[Array, Array]:
    """With the mean and variance fixed, the formula is one product and one sum."""
    scale = params["gain"] / np.sqrt(params["variance"] + EPSILON)
    return scale, params["bias"] - params["mean"] * scale


def by_channel(x: Array) -> Array:
    """Feature maps or neurons as (rows, channels, values)."""
    return x.reshape(len(x), x.shape[1], -1) if x.ndim == 4 else x[np.newaxis]


def spread(numbers: Array, values: Array) -> Array:
    """Each channel's number, written out along a row: numpy broadcasts rows twice as fast."""
    return numbers if len(values) < 3 else np.full(values.shape[1:], numbers)


def total(values: Array) -> Array:
    return np.einsum("rcv->c", values)[:, np.newaxis]


def total_product(a: Array, b: Array) -> Array:
    return np.vecdot(a, b).sum(axis=0)[:, np.newaxis]
