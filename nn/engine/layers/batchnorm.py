"""Batch normalisation, which keeps a layer's inputs at a steady size while the network learns."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from nn.engine.arrays import Array, Shape
from nn.engine.layers.base import Arrays, Initialisation, Layer

EPSILON = 1e-5
MOMENTUM = 0.1  # How far one batch moves the running statistics.
MIN_VALUES = 4  # Fewer values say nothing of the variance, so the running statistics are used.


class Saved(NamedTuple):
    """What the forward pass keeps for the backward pass."""

    centred: Array  # x - mean
    mean: Array
    variance: Array
    from_batch: bool


class BatchNorm(Layer, frozen=True):
    """Brings each channel or neuron to mean 0 and variance 1, and then learns a gain and a bias.

        y = gain (x - mean) / √variance + bias

    Training takes the mean and variance from the batch. Prediction uses their running averages,
    so that an image's answer does not depend on the other images.
    """

    def parameter_shapes(self, shape: Shape) -> dict[str, Shape]:
        channels = shape[1] if len(shape) == 3 else shape[0]
        return {"gain": (channels, 1), "bias": (channels, 1)}

    def statistic_shapes(self, shape: Shape) -> dict[str, Shape]:
        return dict.fromkeys(("mean", "variance"), self.parameter_shapes(shape)["gain"])

    def initialise(self, params: Arrays, rng: Generator, scheme: Initialisation) -> None:
        params["gain"][:] = params["variance"][:] = 1

    def forward(self, params: Arrays, x: Array, rng: Generator | None) -> tuple[Array, Saved]:
        values = by_channel(x)
        count = values[:, 0].size
        from_batch = rng is not None and count >= MIN_VALUES

        mean = channel_sum(values) / count if from_batch else params["mean"]
        centred = values - mean
        variance = channel_dot(centred, centred) / count if from_batch else params["variance"]
        y = centred * (params["gain"] / np.sqrt(variance + EPSILON))
        y += params["bias"]
        return y.reshape(x.shape), Saved(centred, mean, variance, from_batch)

    def backward(self, params: Arrays, saved: Saved, dy: Array) -> Array:
        dx, variance = by_channel(dy), saved.variance + EPSILON
        if saved.from_batch:
            # Each input also moved the batch's mean and variance, and so every other output.
            count = dx[:, 0].size
            through_mean = channel_sum(dx) / count
            through_variance = saved.centred * (channel_dot(dx, saved.centred) / count / variance)
            dx = dx - through_mean - through_variance
        return (dx * (params["gain"] / np.sqrt(variance))).reshape(dy.shape)

    def gradients(self, saved: Saved, dy: Array, out: Arrays) -> None:
        dy = by_channel(dy)
        out["gain"][:] = channel_dot(dy, saved.centred) / np.sqrt(saved.variance + EPSILON)
        out["bias"][:] = channel_sum(dy)

    def track(self, params: Arrays, saved: Saved) -> None:
        params["mean"] += MOMENTUM * (saved.mean - params["mean"])
        params["variance"] += MOMENTUM * (saved.variance - params["variance"])


def by_channel(x: Array) -> Array:
    """Return feature maps or neurons as (rows, channels, values)."""
    return x.reshape(len(x), x.shape[1], -1) if x.ndim == 4 else x[np.newaxis]


def channel_sum(values: Array) -> Array:
    """Return the sum of each channel's values, as (channels, 1)."""
    return np.einsum("rcv->c", values)[:, np.newaxis]


def channel_dot(a: Array, b: Array) -> Array:
    """Return the sum of `a * b` in each channel, as (channels, 1)."""
    return np.vecdot(a, b).sum(axis=0)[:, np.newaxis]
