"""Train a network with a student's own functions, race them, and use what they have learned."""

import base64
import io
import time
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import numpy as np
from numpy.random import default_rng

from nn.exercises.figures import Sample, finite
from nn.exercises.program import Mistake, Program
from nn.exercises.trial import Array, is_close
from nn.text.messages import say

POINTS_PER_EPOCH = 10
CURVE_IMAGES = 200  # test images on which the curve's loss is measured
RACE_IMAGES = 500  # test images on which the racers are measured
# Each racer has a rate that suits it, since one image's gradient is noisier than a batch's.
SINGLE_RATE, BATCH_RATE, RACE_BATCH_SIZE = 0.1, 1.0, 20


class Network:
    """Parameters, and the student's program that they are used with."""

    def __init__(self, program: Program, parameters: Any) -> None:
        self.program, self.parameters = program, list(parameters)

    @classmethod
    def untrained(cls, program: Program, hidden: int) -> "Network":
        """Return a network made by the student's `initial_parameters`."""
        return cls(program, program.function("initial_parameters")(hidden, default_rng(0)))

    @classmethod
    def from_text(cls, program: Program, text: str) -> "Network":
        """Return the network whose parameters `to_text` wrote."""
        with np.load(io.BytesIO(base64.b64decode(text))) as arrays:
            return cls(program, [array.astype(float) for array in arrays.values()])

    def to_text(self) -> str:
        """Return the parameters as text, which the page keeps in case Python is restarted."""
        file = io.BytesIO()
        np.savez(file, *(np.asarray(array, np.float32) for array in self.parameters))
        return base64.b64encode(file.getvalue()).decode()

    def rows(self, images: Array) -> Array:
        """Return the images as the student's `as_rows` prepares them."""
        return np.asarray(self.program.function("as_rows")(images.copy()))

    def probabilities(self, X: Array) -> Array:
        """Return the last thing that the student's `forward` gives."""
        return np.asarray(self.program.function("forward")(self.parameters, X)[-1])

    def accuracy(self, X: Array, labels: Array) -> float:
        """Return the share of the images that the network reads right."""
        return float(np.mean(self.probabilities(X).argmax(axis=1) == labels))

    def for_engine(self, sample: Sample) -> str:
        """Return W1, b1, W2 and b2 as float32 bytes in base64, if the engine can run them."""
        parameters = [np.asarray(array) for array in self.parameters]
        shapes = [array.shape for array in parameters]
        hidden = len(parameters[0])
        if shapes != [(hidden, 784), (hidden,), (10, hidden), (10,)]:
            raise Mistake(
                say(
                    "This network cannot be saved. A model is made from W1, b1, W2 and b2 of one "
                    "hidden layer, but your parameters have the shapes {shapes}.",
                    shapes=", ".join(map(str, shapes)),
                )
            )
        images = sample.test_images[:20]
        _, expected = sample.solution.forward(parameters, sample.solution.as_rows(images))
        if not is_close(self.probabilities(self.rows(images)), expected):
            raise Mistake(
                say(
                    "This network cannot be saved. A saved model takes pixels from 0 to 1 through "
                    "a sigmoid layer and softmax. Your code computes something else, so the model "
                    "would give other answers than yours does."
                )
            )
        numbers = np.concatenate([array.ravel() for array in parameters])
        return base64.b64encode(numbers.astype("<f4").tobytes()).decode()


def train(
    program: Program,
    sample: Sample,
    report: Callable[[Any], None],
    hidden: int,
    batch_size: int,
    rate: float,
) -> Iterator[dict[str, Any]]:
    """Train with the student's `train_one_epoch`, and yield a summary after each epoch.

    Points of the loss curve are reported during an epoch, as it calls `step_downhill`.
    """
    network, rng = Network.untrained(program, hidden), default_rng(0)
    X, X_test = network.rows(sample.images), network.rows(sample.test_images)
    step_downhill, steps = program.function("step_downhill"), count(1)
    steps_per_epoch = -(-len(X) // batch_size)

    def report_loss(epochs: float) -> float | None:
        P = network.probabilities(X_test[:CURVE_IMAGES])
        loss = program.function("cross_entropy")(P, sample.test_labels[:CURVE_IMAGES])
        point = finite([epochs, np.asarray(loss).item()])
        report(point)
        return point[1]

    def step_and_report(*arguments: Any, **options: Any) -> Any:
        result = step_downhill(*arguments, **options)
        step = next(steps)
        if step % steps_per_epoch and step % (steps_per_epoch // POINTS_PER_EPOCH) == 0:
            report_loss(step / steps_per_epoch)
            program.restart_clock()
        return result

    report_loss(0)
    for epoch in count(1):
        with program.replacing({"step_downhill": step_and_report}):
            train_one_epoch = program.function("train_one_epoch")
            train_one_epoch(network.parameters, X, sample.labels.copy(), rng, batch_size, rate)
        yield {
            "loss": report_loss(epoch),
            "accuracy": network.accuracy(X_test, sample.test_labels),
            "weights": network.to_text(),
        }


def race(
    program: Program, sample: Sample, hidden: int, seconds: float
) -> Iterator[list[dict[str, float]]]:
    """Give each way of training `seconds` in turn, and yield how far both have come."""
    function = program.function
    networks = [Network.untrained(program, hidden) for _ in range(2)]
    X, labels = networks[0].rows(sample.images), sample.labels
    X_test = networks[0].rows(sample.test_images[:RACE_IMAGES])

    def one_at_a_time(parameters: list[Array]) -> Iterator[int]:
        rng = default_rng(0)
        while True:
            for row in rng.permutation(len(X)):
                gradients = function("gradients_of_one")(parameters, X[row], labels[row])
                function("step_downhill")(parameters, gradients, SINGLE_RATE)
                yield 1

    def in_batches(parameters: list[Array]) -> Iterator[int]:
        rng = default_rng(0)
        while program.check_clock():
            for images, answers in function("mini_batches")(X, labels, RACE_BATCH_SIZE, rng):
                gradients = function("gradients_of_batch")(parameters, images, answers)
                function("step_downhill")(parameters, gradients, BATCH_RATE)
                yield len(images)

    racers = one_at_a_time(networks[0].parameters), in_batches(networks[1].parameters)
    standings = [{"seconds": 0.0, "images": 0} for _ in racers]
    for lap in count():
        for racer, network, standing in zip(racers, networks, standings, strict=True):
            while standing["seconds"] < lap * seconds:
                start = time.perf_counter()
                standing["images"] += next(racer)
                standing["seconds"] += time.perf_counter() - start
            standing["accuracy"] = network.accuracy(X_test, sample.test_labels[:RACE_IMAGES])
        yield standings
