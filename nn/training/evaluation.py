"""Measuring how well a network classifies labelled images."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nn.engine.arrays import Array
from nn.model.digits import CLASS_NAMES, DIGITS, OTHER, digit_or_refusal
from nn.model.network import Network
from nn.store.limits import check_classifier
from nn.text.reprs import Displayed, one_line
from nn.training.labels import Images, as_labelled


@dataclass(frozen=True)
class Evaluation(Displayed):
    """A network's answer and confidence for each image of a test, beside the right labels."""

    classes: tuple[str, ...]  # what the labels and the answers index
    labels: Array
    answers: Array
    confidences: Array

    def __repr__(self) -> str:
        counts = {"images": len(self.labels), "classes": len(self.classes)}
        return one_line(self, accuracy=self.accuracy, **counts)

    @property
    def accuracy(self) -> float:
        """The fraction of the images that were classified correctly."""
        return float(np.mean(self.answers == self.labels))

    @property
    def confusion(self) -> Array:
        """The confusion matrix, with a row for each label and a column for each answer."""
        size = len(self.classes)
        return np.bincount(self.labels * size + self.answers, minlength=size**2).reshape(size, size)

    def as_dict(self) -> dict[str, Any]:
        """Return the accuracy, in all and for each class, and the confusion matrix, for JSON."""
        confusion = self.confusion
        right, totals = confusion.diagonal().tolist(), confusion.sum(axis=1).tolist()
        per_class = [hits / n if n else None for hits, n in zip(right, totals, strict=True)]
        return {
            "accuracy": self.accuracy,
            "count": sum(totals),
            "per_class": per_class,
            "per_digit": per_class,
            "classes": self.classes,
            "confusion": confusion.tolist(),
        }


def evaluate(network: Network, images: Images, labels: ArrayLike | None = None) -> Evaluation:
    """Classify the images, and compare the answers with their labels.

    A Dataset may stand for both. Its classes are matched to the network's by name.
    """
    check_classifier(network)
    classes = CLASS_NAMES if network.reads_digits else network.classes
    data = as_labelled(images, labels, network.size)
    labels = data.indices(classes)
    return evaluate_probabilities(network, network.predict(data.images), labels)


def evaluate_probabilities(network: Network, probabilities: Array, labels: Array) -> Evaluation:
    """Evaluate the probabilities that the network gave, against labels that index its classes."""
    if network.reads_digits:
        return evaluate_digits(probabilities, labels)
    return Evaluation(network.classes, labels, probabilities.argmax(1), probabilities.max(1))


def evaluate_digits(probabilities: Array, labels: Array) -> Evaluation:
    """Evaluate a model of digits. A refusal counts as the answer OTHER, and so may be wrong."""
    answers, labels = digit_or_refusal(probabilities), np.minimum(labels, OTHER)
    as_digit, as_other = probabilities[:, :DIGITS].max(1), probabilities[:, DIGITS:].sum(1)
    classes = CLASS_NAMES[: max(DIGITS, labels.max() + 1, answers.max() + 1)]
    return Evaluation(classes, labels, answers, np.where(answers == OTHER, as_other, as_digit))
