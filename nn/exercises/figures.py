"""Show what a student's function does, mostly to their own drawing.

There is a function here for each exercise. It calls the student's version, `scene.call`, and
returns panels that static/js/code/figures.js draws: tiles, bars or a chart.
"""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.random import default_rng

from nn.exercises.trial import Array
from nn.text.messages import Message, say

Panel = dict[str, Any]

HIDDEN = 16


class Sample:
    """The starter sample of MNIST, and what the figures need that is made from it."""

    def __init__(self, path: str, solution: SimpleNamespace) -> None:
        with np.load(path) as arrays:
            self.images, self.labels = arrays["x_train"], arrays["y_train"].astype(int)
            self.test_images, self.test_labels = arrays["x_test"], arrays["y_test"].astype(int)
        self.solution = solution
        self.X, self.y = solution.as_rows(self.images[:2000]), self.labels[:2000]

    @cached_property
    def templates(self) -> list[Array]:
        """Return [W, b] of a layer whose ten neurons each look for the average of one digit."""
        means = np.array([self.X[self.y == digit].mean(axis=0) for digit in range(10)])
        W = (means - means.mean(axis=0)) / 4
        return [W, -(W * (means + means.mean(axis=0))).sum(axis=1) / 2]

    def untrained(self) -> list[Array]:
        """Return the parameters of a small network that has learned nothing."""
        return self.solution.initial_parameters(HIDDEN, default_rng(0))

    @cached_property
    def trained(self) -> list[Array]:
        """Return the parameters of a small network that reads most digits."""
        parameters, rng = self.untrained(), default_rng(0)
        X = self.solution.as_rows(self.images)
        for rate in 1.0, 0.3:
            self.solution.train_one_epoch(parameters, X, self.labels, rng, 20, rate)
        return parameters


@dataclass
class Scene:
    """What a figure is made from."""

    call: Callable[..., Any]  # the student's function
    solution: SimpleNamespace
    sample: Sample
    image: Array  # the drawing, as (28, 28) bytes
    label: int

    @property
    def x(self) -> Array:
        """The drawing as a row of 784 numbers."""
        return self.solution.as_rows(self.image[None])[0]


def tiles(
    caption: Message,
    values: Any,
    shape: tuple[int, int] = (28, 28),
    columns: int = 1,
    largest: float | None = None,
    **under: list[Any],
) -> Panel:
    """Return a panel of small pictures. A value of `largest` gets the brightest colour.

    `labels` or `scores` may be given, to stand under the pictures.
    """
    pictures = np.nan_to_num(np.asarray(values, float)).reshape(-1, *shape)
    shades = np.clip(pictures / (largest or np.abs(pictures).max() or 1), -1, 1) * 127
    return {
        "kind": "tiles",
        "caption": caption,
        "shape": pictures.shape,
        "values": shades.round().astype(int).ravel().tolist(),
        "columns": columns,
    } | under


def bars(caption: Message, shares: Any) -> Panel:
    """Return a panel with a bar for each digit."""
    return {"kind": "bars", "caption": caption, "shares": finite(np.reshape(shares, 10))}


def chart(caption: Message, x_label: str, x: Any, yours: Any, expected: Any) -> Panel:
    """Return a panel with the student's curve over the right one."""
    curves = {"yours": finite(np.reshape(yours, len(x))), "expected": finite(expected)}
    return {"kind": "chart", "caption": caption, "xLabel": x_label, "x": finite(x)} | curves


def finite(numbers: Any) -> list[float | None]:
    """Return numbers as JSON can hold them, with None for `nan` and `inf`."""
    return [float(number) if np.isfinite(number) else None for number in numbers]


def rounded(number: Any, digits: int = 2) -> float | str:
    """Return a number rounded for a caption, or as text if it is not finite."""
    value = round(float(np.asarray(number).item()), digits)
    return value if np.isfinite(value) else str(value)


def as_rows(scene: Scene) -> list[Panel]:
    """Show the drawing as a row, and folded back."""
    row = np.reshape(scene.call(scene.image[None].copy()), 784)
    caption = say(
        "Your row of 784 numbers, from {least} to {most}",
        least=rounded(row.min()),
        most=rounded(row.max()),
    )
    return [
        tiles(say("The digit"), scene.x),
        tiles(say("Your row, folded back into a square"), row, largest=1),
        tiles(caption, row, (1, 784), largest=1),
    ]


def sigmoid(scene: Scene) -> list[Panel]:
    """Plot the student's sigmoid."""
    z = np.linspace(-8, 8, 65)
    return [chart(say("Your sigmoid"), "z", z, scene.call(z.copy()), scene.solution.sigmoid(z))]


def neuron(scene: Scene) -> list[Panel]:
    """Show a neuron that looks for a 0 at work on the drawing."""
    W, b = scene.sample.templates
    output = rounded(scene.call(scene.x, W[0].copy(), b[0]))
    return [
        tiles(say("The weights of a neuron that looks for a 0"), W[0]),
        tiles(say("Each pixel times its weight"), scene.x * W[0], largest=np.abs(W[0]).max()),
        {"kind": "number", "caption": say("Your neuron's output. Draw a 0!"), "value": output},
    ]


def layer(scene: Scene) -> list[Panel]:
    """Show ten neurons with their sums for the drawing."""
    W, b = deepcopy(scene.sample.templates)
    sums = finite(np.reshape(scene.call(scene.x[None], W, b), 10))
    caption = say("The weights of ten neurons, and your sum for each. Which is the highest?")
    return [tiles(caption, W, columns=5, scores=sums)]


def softmax(scene: Scene) -> list[Panel]:
    """Turn ten neurons' scores for the drawing into bars."""
    W, b = scene.sample.templates
    scores = scene.solution.layer(scene.x[None], W, b)
    return [
        tiles(say("Ten neurons' scores for the digit"), W, columns=5, scores=finite(scores[0])),
        bars(say("Your probabilities"), scene.call(scores)),
    ]


def forward(scene: Scene) -> list[Panel]:
    """Run the drawing through a small trained network."""
    H, P = scene.call(deepcopy(scene.sample.trained), scene.x[None])
    return [
        tiles(say("Your H, in a small trained network"), H, (1, 1), HIDDEN, largest=1),
        bars(say("Your probabilities"), P),
    ]


def cross_entropy(scene: Scene) -> list[Panel]:
    """Plot the loss against the probability of the right digit."""
    shares = np.linspace(0.02, 0.98, 49)
    batches = [np.array([[p] + [(1 - p) / 9] * 9] * 2) for p in shares]
    losses = [scene.call(P, np.array([0, 0])) for P in batches]
    x_label = say("The probability of the right digit")
    return [chart(say("Your loss"), x_label, shares, losses, -np.log(shares))]


def initial_parameters(scene: Scene) -> list[Panel]:
    """Show new weights, and their guess at the drawing."""
    parameters = scene.call(HIDDEN, default_rng(1))
    _, P = scene.solution.forward([np.asarray(array) for array in parameters], scene.x)
    caption = say("Your W1: the weights of 16 new neurons")
    return [
        tiles(caption, parameters[0], columns=8, largest=0.2),
        bars(say("Untrained, your network can only guess"), P),
    ]


def gradients_of_one(scene: Scene) -> list[Panel]:
    """Show the drawing's gradient beside the true one."""
    arguments = scene.sample.untrained(), scene.x, np.int64(scene.label)
    return beside(scene.solution.gradients_of_one(*arguments)[0], scene.call(*arguments)[0])


def gradients_of_batch(scene: Scene) -> list[Panel]:
    """Show a batch's gradient beside the true one."""
    X = np.vstack([scene.x, scene.sample.X[:7]])
    arguments = scene.sample.untrained(), X, np.append(scene.label, scene.sample.y[:7])
    batch = tiles(say("A batch: the digit, and seven others"), X, columns=8)
    expected = scene.solution.gradients_of_batch(*arguments)[0]
    return [batch, *beside(expected, scene.call(*arguments)[0])]


def beside(expected: Array, yours: Any) -> list[Panel]:
    """Return two gradients of W1 on one scale of colours, with a tile for each neuron."""
    largest = np.abs(expected).max()
    return [
        tiles(say("Your dW1, with a tile for each neuron"), yours, columns=4, largest=largest),
        tiles(say("The true dW1"), expected, columns=4, largest=largest),
    ]


def step_downhill(scene: Scene) -> list[Panel]:
    """Plot the loss over thirty of the student's steps."""
    solution, X, labels = scene.solution, scene.sample.X[:30], scene.sample.y[:30]

    def losses(step: Callable[..., Any]) -> Any:
        parameters = scene.sample.untrained()
        for _ in range(31):
            yield solution.cross_entropy(solution.forward(parameters, X)[1], labels)
            step(parameters, solution.gradients_of_batch(parameters, X, labels), 1.0)

    curves = list(losses(scene.call)), list(losses(solution.step_downhill))
    return [chart(say("The loss as you step downhill"), say("Steps"), range(31), *curves)]


def mini_batches(scene: Scene) -> list[Panel]:
    """Show the batches of two epochs side by side."""
    rng, panels = default_rng(0), []
    X = np.vstack([scene.x, scene.sample.X[:9]])
    labels = np.append(scene.label, scene.sample.y[:9])
    for epoch in 1, 2:
        batches = islice(scene.call(X.copy(), labels.copy(), 4, rng), 3)
        for number, (images, their_labels) in enumerate(batches, 1):
            caption = say("Epoch {epoch}, batch {number}", epoch=epoch, number=number)
            panels.append(tiles(caption, images, columns=4, labels=list(map(str, their_labels))))
    return sorted(panels, key=lambda panel: panel["caption"].values["number"])


def train_one_epoch(scene: Scene) -> list[Panel]:
    """Show what a small network learns in one short epoch."""
    sample, parameters = scene.sample, scene.sample.untrained()
    scene.call(parameters, sample.X[:1000].copy(), sample.y[:1000].copy(), default_rng(0), 10, 0.5)
    learned = parameters[0] - sample.untrained()[0]
    _, P = scene.solution.forward(parameters, scene.x)
    return [
        tiles(say("What 16 neurons learned in your epoch of 1,000 images"), learned, columns=8),
        bars(say("What they make of the digit"), P),
    ]
