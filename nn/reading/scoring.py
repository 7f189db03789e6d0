"""Asking the network about shapes.

The code that groups and cuts shapes never calls the network. It is written as generators that
yield the images that they are curious about, and are sent the probabilities. So `answer_all` can
put the questions of many pictures through the network together.
"""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from nn.digits import DIGITS, OTHER, SEVERAL
from nn.engine.arrays import Array
from nn.engine.losses import softmax
from nn.engine.network import Network
from nn.errors import DigitlabError
from nn.reading.pieces import Piece
from nn.reading.prepare import prepare

Result = TypeVar("Result")
Asking = Generator[list[Array], Array, Result]


@dataclass(frozen=True, eq=False)
class Scored:
    """A shape, the 28x28 image made of it, and what the network says."""

    piece: Piece
    image: Array
    logits: Array
    classes: list[float]  # the softmax over all of the network's outputs

    @property
    def can_refuse(self) -> bool:
        return len(self.classes) > DIGITS

    @property
    def digit(self) -> int:
        return self.classes.index(self.best)

    @property
    def best(self) -> float:
        """The probability that the shape is its likeliest digit."""
        return max(self.classes[:DIGITS])

    @property
    def not_a_digit(self) -> float:
        return min(sum(self.classes[DIGITS:], 0.0), 1.0)

    @property
    def other(self) -> float:
        return sum(self.classes[OTHER : OTHER + 1])

    @property
    def several(self) -> float:
        return sum(self.classes[SEVERAL:])


def score(pieces: Sequence[Piece]) -> Asking[list[Scored]]:
    if not pieces:
        return []
    images = [prepare(piece) for piece in pieces]
    logits = yield images
    return list(map(Scored, pieces, images, logits, softmax(logits).tolist()))


def answer_all(network: Network, askers: Sequence[Asking[Result]]) -> list[Result | DigitlabError]:
    """Run the generators side by side to their results. One that fails gives its error."""
    results: dict[int, Result | DigitlabError] = {}
    answers: dict[int, Array | None] = dict.fromkeys(range(len(askers)))
    while answers:
        questions: dict[int, list[Array]] = {}
        for index, answer in answers.items():
            try:
                asker = askers[index]
                questions[index] = next(asker) if answer is None else asker.send(answer)
            except StopIteration as finished:
                results[index] = finished.value
            except DigitlabError as error:
                results[index] = error.with_traceback(None)
        answers, start = {}, 0
        if questions:
            logits = finite_logits(network, [i for images in questions.values() for i in images])
            for index, images in questions.items():
                answers[index] = logits[start : start + len(images)]
                start += len(images)
    return [results[index] for index in range(len(askers))]


def finite_logits(network: Network, images: list[Array]) -> Array:
    with np.errstate(all="ignore"):
        logits = network.logits(np.array(images)).astype(np.float64)
    if not np.isfinite(logits).all():
        raise DigitlabError("This model's numbers overflow. Train it with a lower learning rate.")
    return logits
