"""The checks of the first seven exercises, which take an image to its loss.

Each exercise has a function that yields examples, smallest first, and one that checks an example.
A check lists the classic slips: what each would give, and what to tell the student who made it.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from nn.exercises.program import Mistake
from nn.exercises.trial import (
    Array,
    Trial,
    is_close,
    random_array,
    random_images,
    random_parameters,
    to_array,
    unpack,
)
from nn.text.messages import say

Examples = Iterator[tuple[Any, ...]]

MAX_EPSILON = 2e-5  # Any smaller constant may be added inside the logarithm.
NO_BIAS = say("The bias is missing from the sum.")
SUM_FOR_MEAN = say("You have the sum over the batch, but it should be the mean.")


def as_rows_examples(rng: Generator) -> Examples:
    """Yield stacks of images, some of them with only faint ink."""
    for count, darkest in (2, 200), (1, 255), (28, 255), (5, 1):
        yield (rng.integers(0, darkest, (count, 28, 28), np.uint8, endpoint=True),)


def check_as_rows(trial: Trial, images: Array) -> None:
    """Check the scale of the pixels and their order."""
    rows = trial.expected()
    by_columns = trial.solution.as_rows(images.transpose(0, 2, 1))
    slips = [
        (rows * 255, say("Your numbers still go up to 255, but they should go from 0 to 1.")),
        (rows * 255 / 256, say("Very close, but the darkest ink, 255, should become exactly 1.")),
        (rows / rows.max(), say("You scale by the darkest pixel here, so faint ink turns dark.")),
        (np.floor(rows), say("Your numbers are rounded down to whole ones, so greys are lost.")),
        (1 - rows, say("Paper and ink are swapped: paper should be 0.")),
        (by_columns, say("You read each image column by column. Read it row by row.")),
        (images / 255, say("The scale is right, but each image is still a square, not a row.")),
        (rows.ravel(), say("All the pixels are in one long list. Each image needs its own row.")),
    ]
    trial.compare(trial.call(), rows, slips)


def sigmoid_examples(rng: Generator) -> Examples:
    """Yield arrays, a single number, and numbers far from 0."""
    yield (np.array([-2.0, 0.0, 1.0]),)
    yield (4 * random_array(rng, 2, 3),)
    yield (np.float64(0.5),)
    yield (np.array([-500.0, -12.0, 12.0, 1000.0]),)


def check_sigmoid(trial: Trial, z: Array) -> None:
    """Check the curve, and that it survives an overflow."""
    result, expected = trial.call(), trial.expected()
    if z.max() > 100 and np.isnan(to_array(result)).any():
        overflow = say("For a large z, a power of e overflows to `inf`, and you end with `nan`.")
        raise Mistake(overflow, trial.describe_example(result, expected))
    slips = [
        (1 - expected, say("Your curve falls, but it should rise. Check the sign of the power.")),
        (1 + np.exp(-z), say("Your numbers are above 1. Python divides before it adds.")),
    ]
    trial.compare(result, expected, slips)


def neuron_examples(rng: Generator) -> Examples:
    """Yield neurons with different numbers of inputs."""
    yield np.array([1.0, 0.5, 0.2]), np.array([2.0, -1.0, 0.5]), np.float64(-1.0)
    for inputs, bias in (2, -2.5), (7, 0.3), (784, 0.7):
        yield random_images(rng, inputs), random_array(rng, inputs) / inputs**0.5, np.float64(bias)


def check_neuron(trial: Trial, x: Array, w: Array, b: float) -> None:
    """Check one neuron's output."""
    sigmoid = trial.solution.sigmoid
    slips = [
        (x @ w + b, say("That is the weighted sum. It still has to go through the sigmoid.")),
        (sigmoid(x @ w), NO_BIAS),
        (sigmoid(x @ w - b), say("The bias has the wrong sign.")),
        (sigmoid(x @ w) + b, say("You add the bias after the sigmoid, but it belongs inside.")),
        (sigmoid(x @ w + len(x) * b), say("You add the bias for every input. Add it once.")),
        (sigmoid(x * w + b), say("You have a number for each input. Add up the products.")),
    ]
    trial.compare(trial.call(), trial.expected(), slips)


def layer_examples(rng: Generator) -> Examples:
    """Yield batches and layers of several sizes, and last a single image."""
    # The first example is square, so a transposed matrix gives numbers to recognise, not an error.
    yield np.array([[1.0, 2], [3, 4]]), np.array([[1.0, 0], [2, -1]]), np.array([10.0, 20])
    for batch, inputs, neurons in (2, 3, 4), (1, 5, 2), (33, 6, 1):
        W, b = random_array(rng, neurons, inputs), random_array(rng, neurons)
        yield random_images(rng, batch, inputs), W, b
    yield random_images(rng, 3), random_array(rng, 4, 3), random_array(rng, 4)


def check_layer(trial: Trial, X: Array, W: Array, b: Array) -> None:
    """Check a layer's weighted sums."""
    sums = trial.expected()
    if X.ndim == 1:  # The exercise asks only for a batch, so this is advice.
        try:
            trial.compare(trial.call(), sums)
        except Mistake:
            trial.remark = say(
                "That is right for a batch. Still, `forward` may hand it one image, of shape "
                "(inputs,), and for that it should give (neurons,)."
            )
        return
    slips = [
        (sums - b, NO_BIAS),
        (trial.solution.sigmoid(sums), say("Leave out the sigmoid: a layer gives the bare sums.")),
    ]
    if X.shape == W.shape == W.T.shape:
        transposed = say("A matrix is the wrong way round. Each row of `W` is one neuron.")
        slips += [(A + b, transposed) for A in (X @ W, W @ X, W @ X.T, W.T @ X, X.T @ W)]
        slips += [
            (X * W + b, say("`*` multiplies number by number. A matrix product is `@`.")),
            (X * W.T + b, say("`*` multiplies number by number. A matrix product is `@`.")),
            (sums - b + b[:, None], say("You add a bias to each image, not to each neuron.")),
        ]
    trial.compare(trial.call(), sums, slips)


def softmax_examples(rng: Generator) -> Examples:
    """Yield batches of scores, single rows, and scores that would overflow."""
    yield (np.array([[1.0, 2, 3], [1, 1, 1], [0, 4, 2]]),)
    for shape in (2, 4), (1, 10), (33, 10), (3,):
        yield (3 * random_array(rng, *shape),)
    yield (np.array([[1000.0, 999, 998]]),)
    yield (np.array([[1000.0, -1000, -1000], [1, 2, 3], [-1000, -1001, -1002]]),)
    yield (np.array([1000.0, 0, 998]),)


def check_softmax(trial: Trial, Z: Array) -> None:
    """Check the probabilities, and tell from their sums which axis was used."""
    P, expected = to_array(trial.call()), trial.expected()
    if P.shape == Z.shape and not is_close(P, expected):
        is_extreme, rows = np.abs(Z).max() > 100, np.atleast_2d(P)
        symptoms = [
            (
                is_extreme and len(rows) > 1,
                say(
                    "It works for one row of large scores, but not when they lie far apart. "
                    "Shift each row by its own amount, so that none of its scores is above 0."
                ),
            ),
            (
                is_extreme,
                say(
                    "It works for small scores, but e to the power of 1000 overflows. Adding the "
                    "same number to all of a row's scores changes none of its probabilities."
                ),
            ),
            (np.allclose(rows.sum(axis=1), 1), None),
            (np.allclose(rows.sum(axis=0), 1), say("Your columns sum to 1, but each row should.")),
            (np.isclose(P.sum(), 1), say("Your whole array sums to 1, but each row should.")),
        ]
        if message := next((message for is_seen, message in symptoms if is_seen), None):
            raise Mistake(message, trial.describe_example(P, expected))
    slips = [
        (
            Z / Z.sum(axis=-1, keepdims=True),
            say("You share out the scores, not their powers of e."),
        ),
        (trial.solution.softmax(-Z), say("Your lowest score gets the highest probability.")),
    ]
    if Z.shape == (3, 3):
        shifts = 0, Z.max(), Z.max(axis=1), Z.max(axis=1, keepdims=True)
        lost_axis = say(
            "One row's sum or maximum is being used on a column. Look up `keepdims` in numpy."
        )
        for powers in (np.exp(Z - shift) for shift in shifts):
            slips += [
                (powers / powers.sum(axis=1), lost_axis),
                (powers / powers.sum(axis=1, keepdims=True), lost_axis),
                (powers, say("You have the powers of e, but each row should sum to 1.")),
            ]
    trial.compare(P, expected, slips)


def forward_examples(rng: Generator) -> Examples:
    """Yield small networks with a batch, and last with a single image."""
    yield random_parameters(rng, 2, 2, 3), random_images(rng, 2, 2)
    for shape in (4, 5), (1, 5), (33, 5), (5,):
        yield random_parameters(rng, 5, 7), 2 * random_images(rng, *shape)


def check_forward(trial: Trial, parameters: list[Array], X: Array) -> None:
    """Check H first and then P, since a wrong H spoils P."""
    W1, b1, W2, b2 = parameters
    layer, sigmoid, softmax = trial.solution.layer, trial.solution.sigmoid, trial.solution.softmax
    H, P = trial.expected()
    Z, scores = layer(X, W1, b1), layer(H, W2, b2)
    their_H, their_P = unpack(trial.call(), ["H", "P"])
    slips = [
        (P, say("You return P first. The order is H, P.")),
        (Z, say("These are the weighted sums. They still have to go through the sigmoid.")),
        (sigmoid(Z - b1), NO_BIAS),
    ]
    trial.compare(their_H, H, slips, "H")
    slips = [
        (scores, say("These are the scores. They still have to become probabilities.")),
        (sigmoid(scores), say("Your rows do not sum to 1. The last layer needs no sigmoid.")),
        (softmax(sigmoid(scores)), say("Your scores go through a sigmoid, and should not.")),
        (softmax(layer(Z, W2, b2)), say("The second layer should get H, not the bare sums.")),
        (softmax(scores - b2), NO_BIAS),
    ]
    trial.compare(their_P, P, slips, "P")


def cross_entropy_examples(rng: Generator) -> Examples:
    """Yield batches of probabilities, and last a sure answer that is wrong."""
    P = np.full((2, 10), 0.05)
    P[0, 1], P[1, 0], P[1, 3] = 0.55, 0.4, 0.2
    yield P, np.array([1, 3])
    for batch in 1, 10, 33:
        yield rng.dirichlet(np.full(10, 5), batch), rng.integers(0, 10, batch)
    yield np.array([[0.991] + [0.001] * 9]), np.array([9])


def check_cross_entropy(trial: Trial, P: Array, labels: Array) -> None:
    """Check the loss, which may have a tiny constant inside its logarithm."""
    result, loss = to_array(trial.call()), trial.expected()
    lowest = trial.solution.cross_entropy(P + MAX_EPSILON, labels)
    if result.size == 1 and lowest <= result.item() <= loss:
        return
    right = P[np.arange(len(P)), labels]
    wrong_base = say("Use the natural logarithm, whose base is e.")
    slips = [
        (loss * len(P), SUM_FOR_MEAN),
        (-np.log(right), say("You have each image's loss. Return their mean.")),
        (loss / 10, say("You average over all ten digits, not only over the images.")),
        (loss * len(P) / 32, say("You divide by 32, but a batch can have any size.")),
        (loss / np.log(2), wrong_base),
        (loss / np.log(10), wrong_base),
        (-np.log(right.mean()), say("Take each logarithm first, and the mean afterwards.")),
        (-np.log(P.max(axis=1)).mean(), say("You use the top digit, not the right one.")),
        (-np.log(P).mean(), say("You use every probability, not only the right digit's.")),
        (
            -np.log(P[:, labels]).mean(),
            say("You pair every image with every label. Each image has only its own."),
        ),
    ]
    trial.compare(result, loss, slips)
