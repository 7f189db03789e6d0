"""The checks of the last six exercises, which train the network.

They are laid out as those of forward_checks.py are. The exercises that draw random numbers have no
single right result, so their checks look at what every right result has in common.
"""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import combinations, islice, pairwise
from math import ceil
from typing import Any

import numpy as np
from numpy.random import Generator, default_rng

from nn.exercises.forward_checks import SUM_FOR_MEAN, Examples
from nn.exercises.program import Mistake
from nn.exercises.trial import (
    GRADIENT_NAMES,
    PARAMETER_NAMES,
    Array,
    Trial,
    describe_difference,
    is_close,
    random_images,
    random_parameters,
    to_array,
    unpack,
)
from nn.text.messages import Message, say

DRAWS = 8  # how often a function that draws random numbers is called on one example
IGNORES_RNG = say("That is right. Still, draw from `rng`, so that a seed can repeat a run.")
NOT_IN_PLACE = say(
    "The parameters did not change. `p = p - step` makes a new array and leaves the caller's "
    "as it was. Change each array in place."
)
UPHILL = say("You step uphill. The gradient points to where the loss rises.")
NOT_SHUFFLED = say("The images stay in the order that they came in. Shuffle them.")
SAME_ORDER = say(
    "Every epoch has the same batches. Shuffle the images afresh each time, with the `rng` that "
    "you are given."
)
DROPPED = say("Some images are left out. Is the last, smaller batch dropped?")


def initial_parameters_examples(rng: Generator) -> Examples:
    """Yield several sizes of the hidden layer."""
    for hidden in 24, 7, 128:
        yield hidden, rng


def check_initial_parameters(trial: Trial, hidden: int, rng: Generator) -> None:
    """Check the shapes, the biases, and the statistics of several draws of the weights."""
    seeds = range(DRAWS if hidden < 100 else 2)  # A large layer is a large sample by itself.
    results = [trial.call(rng=default_rng(seed)) for seed in seeds]
    draws = [unpack(result, PARAMETER_NAMES) for result in results]
    for index, (name, expected) in enumerate(zip(PARAMETER_NAMES, trial.expected(), strict=True)):
        message: Message | None
        if draws[0][index].shape != expected.shape:
            message = describe_difference(draws[0][index], expected)
        elif np.issubdtype(getattr(results[0][index], "dtype", float), np.integer):
            message = say("It holds whole numbers, which a small step cannot change. Use floats.")
        elif expected.ndim == 1:
            message = say("A bias should start at zero.") if draws[0][index].any() else None
        else:
            message = describe_weights(np.stack([draw[index] for draw in draws]))
        if message:
            message = say("Look at `{part}`. {message}", part=name, message=message)
            raise Mistake(message, [(say("Input"), f"hidden = {hidden}")])
    if not np.array_equal(trial.call(rng=default_rng(0))[0], draws[0][0]):
        trial.remark = IGNORES_RNG


def describe_weights(draws: Array) -> Message | None:
    """Say what is wrong with several draws of one weight matrix, if anything is."""
    scale = np.sqrt(2 / draws.shape[-1])
    chance = 5 / np.sqrt(draws.size)  # Chance alone all but never moves a mean by more.
    if any(np.allclose(draws.std(axis=axis), 0) for axis in (1, 2)):
        return say("The weights are alike, so the neurons would all learn the same thing.")
    if np.array_equal(draws[0], draws[1]):
        return say("The weights are the same every time. Draw them from the `rng` you are given.")
    if abs(draws.mean()) > chance * draws.std():
        return say("The weights should lie around 0, as often below it as above.")
    if not abs(draws.std() / scale - 1) < max(chance / np.sqrt(2), 0.05):
        return say(
            "Its standard deviation is {actual}, but He's scale for {inputs} inputs is {expected}.",
            actual=float(f"{draws.std():.3g}"),
            inputs=draws.shape[-1],
            expected=float(f"{scale:.3g}"),
        )
    return None


def gradients_of_one_examples(rng: Generator) -> Examples:
    """Yield small networks with one image. In one of them every matrix is square."""
    for inputs, hidden, label in (3, 2, 1), (10, 10, 9), (5, 7, 0), (4, 1, 6):
        yield random_parameters(rng, inputs, hidden), random_images(rng, inputs), np.int64(label)


def check_gradients_of_one(trial: Trial, parameters: list[Array], x: Array, label: int) -> None:
    """Check one image's gradients, as those of a batch of one."""
    check_gradients(trial, parameters, x[None], np.array([label]))


def gradients_of_batch_examples(rng: Generator) -> Examples:
    """Yield small networks with batches of several sizes."""
    for inputs, hidden, batch in (3, 2, 4), (10, 10, 10), (5, 7, 1), (4, 3, 33):
        parameters = random_parameters(rng, inputs, hidden)
        yield parameters, random_images(rng, batch, inputs), rng.integers(0, 10, batch)


def check_gradients(trial: Trial, parameters: list[Array], X: Array, labels: Array) -> None:
    """Check the four gradients in the order in which backpropagation finds them."""
    actual, expected = unpack(trial.call(), GRADIENT_NAMES), trial.expected()
    shapes = [gradient.shape for gradient in actual]
    right_shapes = [gradient.shape for gradient in expected]
    if shapes != right_shapes and sorted(shapes) == sorted(right_shapes):
        raise Mistake(say("The gradients are in the wrong order. It is dW1, db1, dW2, db2."))

    # For one image, the gradient of a layer's biases is that of its weighted sums.
    images = zip(X, labels, strict=True)
    each = [trial.solution.gradients_of_one(parameters, x, label) for x, label in images]
    H, P = trial.solution.forward(parameters, X)
    dH = np.array([gradients[1] for gradients in each]) / (H * (1 - H))
    twice = trial.solution.sigmoid(H)
    wrong_slope = say("The sigmoid's derivative is not quite right. It is h times (1 - h).")
    slips = {
        "db2": [
            (P.mean(axis=0), say("These are the probabilities. The target is not taken off.")),
        ],
        "db1": [
            (dH.mean(axis=0), say("The derivative of the sigmoid is missing on the way back.")),
            ((dH * H).mean(axis=0), wrong_slope),
            ((dH * (1 - H)).mean(axis=0), wrong_slope),
            (
                (dH * twice * (1 - twice)).mean(axis=0),
                say("You put h through the sigmoid again, but it has been through it already."),
            ),
        ],
    }
    for index in 3, 2, 1, 0:
        name, gradient = GRADIENT_NAMES[index], expected[index]
        of_any_gradient = [
            (gradient * len(X), SUM_FOR_MEAN),
            (gradient / len(X), say("You divide by the size of the batch twice.")),
            (each[-1][index] / len(X), say("Only the last image of the batch counts.")),
        ]
        trial.compare(actual[index], gradient, slips.get(name, []) + of_any_gradient, name)


def step_downhill_examples(rng: Generator) -> Examples:
    """Yield parameters with made-up gradients and several learning rates."""
    for inputs, hidden, outputs, rate in (2, 1, 2, 0.1), (5, 7, 10, 0.03), (3, 3, 3, 2.0):
        parameters, gradients = (random_parameters(rng, inputs, hidden, outputs) for _ in range(2))
        yield parameters, [gradient * 4 for gradient in gradients], rate


def check_step_downhill(
    trial: Trial, parameters: list[Array], gradients: list[Array], rate: float
) -> None:
    """Check what the step has made of each parameter."""
    actual = unpack(trial.call(changes="parameters"), PARAMETER_NAMES)
    if all(map(np.array_equal, actual, parameters)):
        raise Mistake(NOT_IN_PLACE)
    expected = deepcopy(parameters)
    trial.solution.step_downhill(expected, gradients, rate)
    for index, (before, gradient) in enumerate(zip(parameters, gradients, strict=True)):
        slips = [
            (before, say("It did not change, but all four parameters should.")),
            (before + rate * gradient, UPHILL),
            (before - gradient, say("The learning rate is not used.")),
        ]
        trial.compare(actual[index], expected[index], slips, PARAMETER_NAMES[index])


def mini_batches_examples(rng: Generator) -> Examples:
    """Yield data sets that the batch size divides, and others that it does not."""
    for count, batch_size in (7, 3), (6, 3), (70, 8), (70, 32), (5, 1), (4, 9):
        X = np.arange(count)[:, None] + np.array([0.1, 0.2])  # Row 3 is [3.1, 3.2].
        yield X, (3 * np.arange(count) + 1) % 10, batch_size, rng


def check_mini_batches(
    trial: Trial, X: Array, labels: Array, batch_size: int, rng: Generator
) -> None:
    """Check several epochs, each by itself and then for a fresh order."""
    rng = default_rng(0)
    epochs = [read_epoch(trial, X, labels, batch_size, rng) for _ in range(DRAWS)]
    orders = [sum(epoch, []) for epoch in epochs]
    if batch_size >= len(X):  # The order within one batch changes nothing.
        return
    if all(order == sorted(order) for order in orders):
        raise Mistake(NOT_SHUFFLED)
    if all(order == orders[0] for order in orders):
        raise Mistake(SAME_ORDER)
    if len(epochs[0]) > 8:  # With this many batches, a true shuffle moves and parts the images.
        first, second = (set(pairwise(order)) for order in orders[:2])
        if len(first & second) > len(X) / 2 or has_same_batches(epochs):
            raise Mistake(say("The same images keep sharing a batch. Shuffle before you cut."))
        if any(set.intersection(*map(set, nth)) for nth in zip(*epochs, strict=True)):
            raise Mistake(say("Some images are in the same batch every time. Shuffle them all."))
        if read_epoch(trial, X, labels, batch_size, default_rng(0)) != epochs[0]:
            trial.remark = IGNORES_RNG


def read_epoch(
    trial: Trial, X: Array, labels: Array, batch_size: int, rng: Generator
) -> list[list[int]]:
    """Check one epoch of the student's batches, and return the rows of X that each one holds."""

    def collect(batches: Any) -> list[Any]:
        pairs = islice(batches, len(X) + 2) if np.iterable(batches) else [batches]
        return [deepcopy(pair) for pair in pairs]

    def mistake(message: Message) -> Mistake:
        given = f"len(X) = {len(X)}\nbatch_size = {batch_size}"
        rows = "\n".join(map(str, epoch[:10]))
        return Mistake(message, [(say("Input"), given), (say("The rows in your batches"), rows)])

    epoch: list[list[int]] = []
    for pair in trial.call(collect=collect, rng=rng):
        if not isinstance(pair, list | tuple) or len(pair) != 2:
            raise Mistake(say("Give a pair `(images, labels)` for each batch, one after another."))
        images, their_labels = to_array(pair[0]), to_array(pair[1])
        if not images.size:
            raise mistake(say("One of your batches is empty."))
        if images.shape[1:] != X.shape[1:] or their_labels.ndim != 1:
            raise Mistake(say("A batch should hold rows of X first, and then their labels."))
        rows = np.abs(images[:, :1] - X[:, 0]).argmin(axis=1)
        epoch.append(rows.tolist())
        if not is_close(images, X[rows]):
            raise Mistake(say("Your batches hold images that are not in X. Keep each row whole."))
        if not np.array_equal(their_labels, labels[rows]):
            raise Mistake(say("Images have lost their labels. Shuffle both in the same order."))
        if np.asarray(pair[1]).dtype.kind == "f":
            raise Mistake(say("Your labels have become floats, which cannot index an array."))

    seen = sum(epoch, [])
    if len(set(seen)) < len(seen):
        raise mistake(say("Some images come more than once. Each should come once in an epoch."))
    if len(seen) < len(X):
        raise mistake(DROPPED)
    if max(map(len, epoch)) > batch_size or len(epoch) != ceil(len(X) / batch_size):
        raise mistake(say("Each batch but the last should hold `batch_size` images."))
    return epoch


def has_same_batches(epochs: Sequence[Sequence[Sequence[int]]]) -> bool:
    """Return whether every epoch groups the images alike, in whatever order."""
    return len({frozenset(map(frozenset, epoch)) for epoch in epochs}) == 1


def train_one_epoch_examples(rng: Generator) -> Examples:
    """Yield data sets so small that every shuffle of them can be tried."""
    for count, batch_size, rate in (5, 2, 0.8), (5, 3, 0.5), (3, 1, 0.3), (4, 9, 1.5):
        X, labels = random_images(rng, count, 4), rng.permutation(10)[:count]
        yield random_parameters(rng, 4, 3), X, labels, rng, batch_size, rate


def check_train_one_epoch(
    trial: Trial,
    parameters: list[Array],
    X: Array,
    labels: Array,
    rng: Generator,
    batch_size: int,
    rate: float,
) -> None:
    """Check that the result is what some shuffle leads to. So few images have few shuffles."""

    def flatten(arrays: Sequence[Array]) -> Array:
        return np.concatenate([array.ravel() for array in arrays])

    def change_after(batches: Sequence[Sequence[int]], rate: float) -> Array:
        trained = deepcopy(parameters)
        for rows in map(list, batches):
            gradients = trial.solution.gradients_of_batch(trained, X[rows], labels[rows])
            trial.solution.step_downhill(trained, gradients, rate)
        return flatten(trained) - flatten(parameters)

    rng, epochs = default_rng(0), []
    possible = list(possible_epochs(tuple(range(len(X))), batch_size))
    changes = [change_after(epoch, rate) for epoch in possible]
    for _ in range(DRAWS):
        trained = unpack(trial.call(changes="parameters", rng=rng), PARAMETER_NAMES)
        if all(map(np.array_equal, trained, parameters)):
            raise Mistake(NOT_IN_PLACE)
        is_whole = [array.shape for array in trained] == [array.shape for array in parameters]
        change = flatten(trained) - flatten(parameters) if is_whole else np.zeros(0)
        matches = [index for index, right in enumerate(changes) if is_close(change, right)]
        if matches:
            epochs.append(possible[matches[0]])
            continue
        one_step = say(
            "You take only one step, but there should be one for every batch. Check what is "
            "inside your loop."
        )
        slips = [([tuple(range(len(X)))], rate, one_step)]
        for epoch in possible:
            slips += [(epoch[:1], rate, one_step), (epoch, -rate, UPHILL)]
            slips += [(epoch[:-1], rate, DROPPED)] if len(epoch) > 2 else []
        known = (words for run, step, words in slips if is_close(change, change_after(run, step)))
        unknown = say(
            "No order of the images leads to your parameters. For each batch, find the gradients "
            "of that batch's images and labels, and take one step at the given learning rate."
        )
        raise Mistake(next(known, unknown), [(say("It was given"), trial.describe_shapes())])
    if 1 < batch_size < len(X) and has_same_batches(epochs):
        raise Mistake(NOT_SHUFFLED if epochs[0] == possible[0] else SAME_ORDER)


def possible_epochs(rows: tuple[int, ...], batch_size: int) -> Iterator[list[tuple[int, ...]]]:
    """Yield every way to deal the rows into batches. The smaller batch may come at any point."""
    if not rows:
        yield []
    for size in dict.fromkeys([batch_size, len(rows) % batch_size or batch_size]):
        for batch in combinations(rows, size):
            rest = tuple(row for row in rows if row not in batch)
            yield from ([batch, *others] for others in possible_epochs(rest, batch_size))
