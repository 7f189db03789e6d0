"""Models of digits: what they take in and put out, and when they refuse."""

import numpy as np

from nn.engine.arrays import Array
from nn.engine.network import Network
from nn.messages import say

SIDE = 28  # MNIST's images are 28x28.

# It has the ten digits as outputs, and may have these two after them.
DIGITS = 10
OTHER = 10
SEVERAL = 11
CLASS_NAMES = (*"0123456789", "not a digit", "several digits")
REFUSE_ABOVE = 0.5


def is_digit_model(network: Network) -> bool:
    """Whether it reads MNIST's kind of image into CLASS_NAMES. Unnamed outputs are taken to."""
    fits = network.size == (SIDE, SIDE) and not network.scores_places
    are_drawings = not network.about.get("whole_pictures")  # Fashion-MNIST is labelled 0 to 9 too.
    named_so = network.class_names in (None, CLASS_NAMES[: network.outputs])
    return fits and are_drawings and named_so and DIGITS <= network.outputs <= len(CLASS_NAMES)


def shown_classes(network: Network) -> tuple[str, ...]:
    """The class names for the page, which translates our own and leaves a user's as they are."""
    ours = (*"0123456789", say("not a digit"), say("several digits"))
    return ours[: network.outputs] if is_digit_model(network) else network.classes


def verdicts(probabilities: Array) -> Array:
    """The likeliest digit for each image, or OTHER where it is more likely no digit."""
    refused = probabilities[:, DIGITS:].sum(axis=1) > REFUSE_ABOVE
    return np.where(refused, OTHER, probabilities[:, :DIGITS].argmax(axis=1))


def apply_digit_rules(network: Network) -> None:
    """Give a model of digits its class names and its refusals. Any other is left as it is."""
    if is_digit_model(network):
        network.class_names, network.decide = CLASS_NAMES[: network.outputs], verdicts
