"""What is particular to a model of digits: its image size, its classes, and when it refuses."""

import numpy as np

from nn.engine.arrays import Array, Size

SIDE = 28  # MNIST's images are 28x28.

# A model of digits has ten outputs for the digits, and may have two more to refuse an image with.
DIGITS = 10
OTHER = 10
SEVERAL = 11
CLASS_NAMES = (*"0123456789", "not a digit", "several digits")
REFUSE_ABOVE = 0.5


def are_digit_classes(names: tuple[str, ...] | None, outputs: int, size: Size) -> bool:
    """Return whether these outputs, for images of this size, stand for CLASS_NAMES.

    Ten to twelve outputs that nobody has named are taken to be digits.
    """
    has_digit_outputs = DIGITS <= outputs <= len(CLASS_NAMES)
    return size == (SIDE, SIDE) and has_digit_outputs and names in (None, CLASS_NAMES[:outputs])


def digit_or_refusal(probabilities: Array) -> Array:
    """Return the likeliest digit for each image, or OTHER where it is more likely no digit."""
    is_refused = probabilities[:, DIGITS:].sum(axis=1) > REFUSE_ABOVE
    return np.where(is_refused, OTHER, probabilities[:, :DIGITS].argmax(axis=1))
