"""From the last layer's scores (logits) to probabilities, and to how wrong they are."""

from collections.abc import Callable

import numpy as np

from nn.engine.arrays import Array

# (logits, labels) -> (each example's loss, the gradient of their sum by the logits)
Loss = Callable[[Array, Array], tuple[Array, Array]]


def log_softmax(logits: Array, axis: int = -1) -> Array:
    """The logarithm of `softmax`, exact even where the probability rounds to zero."""
    # Taking off each image's own largest logit changes nothing, and keeps exp from overflowing.
    shifted = logits - logits.max(axis, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def softmax(logits: Array, axis: int = -1) -> Array:
    """Probabilities in proportion to e^logit, row by row."""
    powers = np.exp(logits - logits.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def cross_entropy(logits: Array, labels: Array, smoothing: float = 0) -> tuple[Array, Array]:
    """Each image's loss, -log p(right class), and its gradient by the (classes, batch) logits.

    That gradient is simply `probabilities - target`. Label smoothing spreads a little of the
    target over all classes, so that the network is never pushed towards total certainty.
    """
    log_p = log_softmax(logits, axis=0)
    right = labels, np.arange(len(labels))
    losses, gradient = -log_p[right], np.exp(log_p)
    gradient[right] -= 1 - smoothing
    if smoothing:
        gradient -= smoothing / len(logits)
        losses = (1 - smoothing) * losses - smoothing * log_p.mean(axis=0)
    return losses, gradient
