"""Checks that find the mistakes in a layer that you have written, above all wrong gradients."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from nn.engine.arrays import Array, Shape, as_float, batch_last
from nn.engine.layers import Arrays, Layer
from nn.engine.layers.base import as_layer
from nn.engine.sequential import Sequential
from nn.text.errors import DigitlabError

TOLERANCE = 1e-5
TRIAL_SHAPES = ((7,), (6, 2, 7), (12, 2, 13), (32, 1, 32))  # neurons, then ever larger maps


def check_gradients(
    layer: Layer, shape: Shape | None = None, *, batch: int = 5, training: bool = True
) -> float:
    """Compare the layer's `backward` and `gradients` with finite differences, in float64.

    `shape` is that of one image: (neurons,) or (height, channels, width). Return the largest
    relative error, or raise a DigitlabError that says what is wrong.
    """
    layer = as_layer(layer)
    rng, kind = np.random.default_rng(0), type(layer).__name__
    shape = shape or accepted_shape(layer)
    learned = {name: rng.normal(size=at) for name, at in layer.parameter_shapes(shape).items()}
    measured = {name: rng.uniform(1, 2, at) for name, at in layer.statistic_shapes(shape).items()}
    params, x = learned | measured, rng.normal(size=(*shape, batch))

    def forward() -> tuple[Array, Any]:
        return checked_forward(layer, params, x, training)

    y, saved = forward()
    if y.shape != (promised := (*layer.output_shape(shape), batch)):
        raise DigitlabError(f"{kind}.forward gives {y.shape}, but output_shape means {promised}.")
    check_independence(layer, params, x)

    dy = rng.normal(size=y.shape)
    out = {name: np.full_like(array, np.nan) for name, array in learned.items()}
    layer.gradients(saved, dy, out)
    claims = [("backward", "the input", x, layer.backward(params, saved, dy.copy()))]
    claims += [("gradients", repr(name), learned[name], out[name]) for name in learned]

    errors = []
    for method, name, array, claimed in claims:
        # The sum of y·dy is a loss whose gradient with respect to y is dy.
        slopes = finite_differences(lambda: np.sum(forward()[0] * dy), array)
        if np.shape(claimed) != slopes.shape:
            raise DigitlabError(f"{kind}.{method} gives {np.shape(claimed)}, not {slopes.shape}.")
        errors.append(float(np.abs(claimed - slopes).max() / max(np.abs(slopes).max(), 1)))
        if not errors[-1] < TOLERANCE:
            raise DigitlabError(
                f"{kind}.{method} gets the gradient with respect to {name} wrong: its relative "
                f"error against finite differences is {errors[-1]:.2g}."
            )
    return max(errors)


@np.errstate(all="ignore")
def check_layers(network: Sequential, images: Array) -> None:
    """Try each layer's `forward` on a few images, and refuse the mistakes that this shows."""
    x = batch_last(as_float(images[:3]))
    for layer, params in zip(network.layers, network.params, strict=True):
        checked_forward(layer, params, x, training=True)
        check_independence(layer, params, x)
        x = checked_forward(layer, params, x)[0]


def checked_forward(
    layer: Layer, params: Arrays, x: Array, training: bool = False
) -> tuple[Array, Any]:
    """Call the layer's `forward`, and explain the habits from other libraries that do not work."""
    kind = type(layer).__name__
    try:
        result = layer.forward(params, x.copy(), np.random.default_rng(1) if training else None)
    except AttributeError as error:
        if "immutable" not in str(error):
            raise
        raise DigitlabError(
            f"{kind}.forward cannot store anything on `self`, because all batches share one layer. "
            "Return `output, saved` instead, and `backward` is given `saved`."
        ) from error
    if not (isinstance(result, tuple | list) and len(result) == 2):
        raise DigitlabError(f"{kind}.forward must return two things: `output, saved`.")
    return result


def check_independence(layer: Layer, params: Arrays, x: Array) -> None:
    """Refuse a layer whose prediction for one image depends on the other images in the batch.

    The gradients of such a layer can be right, and yet the network that has it hardly learns.
    """
    others_changed = x + np.random.default_rng(0).random(x.shape).astype(x.dtype)
    others_changed[..., 0] = x[..., 0]
    first, again, changed = (
        checked_forward(layer, params, batch)[0][..., 0] for batch in (x, x, others_changed)
    )
    is_random = not np.array_equal(first, again)
    if not is_random and not np.allclose(first, changed, rtol=1e-3, atol=1e-5):
        raise DigitlabError(
            f"{type(layer).__name__}.forward mixes the images of a batch: the output for one image "
            "changes when the others do. The batch is the last axis of x, so work along axis=0 for "
            "neurons, and not axis=-1. A layer may mix the batch only in training, as BatchNorm "
            "does, when `rng` is not None."
        )


def finite_differences(loss: Callable[[], float], array: Array, nudge: float = 1e-6) -> Array:
    """Return the loss's slope along each value of `array`, by nudging that value up and down."""
    slopes = np.zeros_like(array)
    for index in np.ndindex(array.shape):
        original = array[index]
        array[index] = original + nudge
        above = loss()
        array[index] = original - nudge
        slopes[index] = (above - loss()) / (2 * nudge)
        array[index] = original
    return slopes


def accepted_shape(layer: Layer) -> Shape:
    """Return a small input shape that the layer accepts."""
    for shape in TRIAL_SHAPES:
        with suppress(ValueError, IndexError):
            layer.output_shape(shape)
            layer.parameter_shapes(shape)
            return shape
    raise DigitlabError(f"Give the shape of an input that {type(layer).__name__} takes.")
