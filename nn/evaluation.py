"""How a network does on labelled images."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nn.digits import CLASS_NAMES, DIGITS, OTHER, verdicts
from nn.engine.arrays import Array
from nn.engine.network import Network


@dataclass(frozen=True)
class Evaluation:
    labels: Array
    answers: Array  # A refusal is OTHER, so refusing a digit counts as an error.
    confidences: Array

    @property
    def confusion(self) -> Array:
        """Counts, with a row for each label and a column for each answer."""
        size = OTHER + 1 if max(self.labels.max(), self.answers.max()) == OTHER else DIGITS
        cells = self.labels.astype(np.intp) * size + self.answers
        return np.bincount(cells, minlength=size * size).reshape(size, size)

    def as_dict(self) -> dict[str, Any]:
        confusion = self.confusion
        right, totals = confusion.diagonal().tolist(), confusion.sum(axis=1).tolist()
        return {
            "accuracy": sum(right) / sum(totals),
            "count": sum(totals),
            "per_digit": [hits / n if n else None for hits, n in zip(right, totals, strict=True)],
            "classes": CLASS_NAMES[: len(confusion)],
            "confusion": confusion.tolist(),
        }


def evaluate(network: Network, images: Array, labels: Array) -> Evaluation:
    probabilities = network.predict(images)
    answers = verdicts(probabilities)
    as_digit, as_other = (
        probabilities[:, :DIGITS].max(axis=1),
        probabilities[:, DIGITS:].sum(axis=1),
    )
    return Evaluation(labels, answers, np.where(answers == OTHER, as_other, as_digit))
