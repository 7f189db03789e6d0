"""From the last layer's scores, the logits, to probabilities and to a measure of their error."""

from collections.abc import Callable

import numpy as np

from nn.engine.arrays import Array

# A loss function takes the logits and the labels. It returns each image's loss, and the gradient
# of their sum with respect to the logits.
Loss = Callable[[Array, Array], tuple[Array, Array]]

NO_CLASS = -1  # the label of an image that belongs to none of the classes


def softmax(logits: Array, axis: int = -1) -> Array:
    """Return probabilities in proportion to e^logit, which sum to 1 along the axis."""
    # Subtracting the largest logit does not change the result, and keeps exp from overflowing.
    powers = np.exp(logits - logits.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def log_softmax(logits: Array, axis: int = -1) -> Array:
    """Return the logarithm of `softmax`, accurate even where the probability rounds to zero."""
    shifted = logits - logits.max(axis, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def cross_entropy(logits: Array, labels: Array, smoothing: float = 0) -> tuple[Array, Array]:
    """Return each image's loss, -log p(right class), and the gradient of the logits.

    The logits are (classes, batch), and their gradient is simply `probabilities - target`. The
    target is 1 for the right class and 0 for the others. Label smoothing spreads a little of it
    over all classes, so that the network is never pushed towards total certainty.
    """
    target = np.full_like(logits, smoothing / len(logits))
    target[labels, np.arange(len(labels))] += 1 - smoothing
    target[:, labels == NO_CLASS] = 1 / len(logits)
    log_p = log_softmax(logits, axis=0)
    return -(target * log_p).sum(axis=0), np.exp(log_p) - target
