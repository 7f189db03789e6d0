"""Checking a backward pass against the definition of a slope."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from nn.engine.arrays import Array, Shape
from nn.engine.layers import Layer
from nn.text.errors import DigitlabError

TOLERANCE = 1e-5
SHAPES = ((7,), (6, 2, 7), (12, 2, 13), (32, 1, 32))  # Neurons, and then ever larger maps.


def check_gradients(
    layer: Layer, shape: Shape | None = None, *, batch: int = 5, training: bool = True
) -> float:
    """Compare the layer's `backward` and `gradients` with finite differences, in float64.

    `shape` is one image's: (neurons,) or (height, channels, width). Returns the largest relative
    error, or raises a DigitlabError that says which gradient is wrong.
    """
    rng, shape, kind = np.random.default_rng(0), shape or fitting_shape(layer), type(layer).__name__
    learned = {name: rng.normal(size=at) for name, at in layer.parameter_shapes(shape).items()}
    measured = {name: rng.uniform(1, 2, at) for name, at in layer.statistic_shapes(shape).items()}
    params, x = learned | measured, rng.normal(size=(*shape, batch))

    def forward() -> tuple[Array, Any]:
        return layer.forward(params, x.copy(), np.random.default_rng(1) if training else None)

    y, saved = forward()
    if y.shape != (promised := (*layer.output_shape(shape), batch)):
        raise DigitlabError(f"{kind}.forward gives {y.shape}, but output_shape means {promised}.")
    dy = rng.normal(size=y.shape)
    out = {name: np.full_like(array, np.nan) for name, array in learned.items()}
    layer.gradients(saved, dy, out)
    claims = [("backward", "the input", x, layer.backward(params, saved, dy.copy()))]
    claims += [("gradients", repr(name), learned[name], out[name]) for name in learned]

    errors = []
    for method, by, array, claimed in claims:
        # The sum of y·dy is a loss whose gradient by y is dy.
        slopes = finite_differences(lambda: np.sum(forward()[0] * dy), array)
        if np.shape(claimed) != slopes.shape:
            raise DigitlabError(f"{kind}.{method} gives {np.shape(claimed)}, not {slopes.shape}.")
        errors.append(float(np.abs(claimed - slopes).max() / max(np.abs(slopes).max(), 1)))
        if not errors[-1] < TOLERANCE:
            raise DigitlabError(
                f"{kind}.{method} gets the gradient by {by} wrong: its relative error against "
                f"finite differences is {errors[-1]:.2g}."
            )
    return max(errors)


def finite_differences(loss: Callable[[], float], array: Array, nudge: float = 1e-6) -> Array:
    """The loss's slope along each value of `array`, found by nudging that value up and down."""
    slopes = np.zeros_like(array)
    for index in np.ndindex(array.shape):
        original = array[index]
        array[index] = original + nudge
        above = loss()
        array[index] = original - nudge
        slopes[index] = (above - loss()) / (2 * nudge)
        array[index] = original
    return slopes


def fitting_shape(layer: Layer) -> Shape:
    for shape in SHAPES:
        with suppress(ValueError, IndexError):
            layer.output_shape(shape)
            layer.parameter_shapes(shape)
            return shape
    raise DigitlabError(f"Give the shape of an input that {type(layer).__name__} takes.")
