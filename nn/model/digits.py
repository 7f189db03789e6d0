"""Models of digits: what they take in and put out, and when they refuse."""

import numpy as np

from nn.engine.arrays import Array, Size

SIDE = 28  # MNIST's images are 28x28.

# It has the ten digits as outputs, and may have these two after them.
DIGITS = 10
OTHER = 10
SEVERAL = 11
CLASS_NAMES = (*"0123456789", "not a digit", "several digits")
REFUSE_ABOVE = 0.5


def are_digit_classes(names: tuple[str, ...] | None, outputs: int, size: Size) -> bool:
    """Return whether these outputs, for images of this size, stand for CLASS_NAMES."""
    has_digit_outputs = DIGITS <= outputs <= len(CLASS_NAMES)
    return size == (SIDE, SIDE) and has_digit_outputs and names in (None, CLASS_NAMES[:outputs])


def verdicts(probabilities: Array) -> Array:
    """The likeliest digit for each image, or OTHER where it is more likely no digit."""
    refused = probabilities[:, DIGITS:].sum(axis=1) > REFUSE_ABOVE
    return np.where(refused, OTHER, probabilities[:, :DIGITS].argmax(axis=1))
