"""Adversarial examples: the smallest change to an image that makes a network misread it.

Training moves the weights down the gradient of the loss. Here the weights stay, and the pixels
move. The change is held to a length, which shrinks while the network is fooled and grows while it
is not. This is the "decoupled direction and norm" attack, by Rony and others.
"""

import numpy as np

from nn.engine.arrays import Array, as_bytes, as_float
from nn.engine.losses import cross_entropy
from nn.inside.evidence import input_gradient
from nn.model.network import Network

STEPS = 70
MIN_TARGET_PROBABILITY = 0.55  # This is more than all the other classes get together.
INITIAL_CHANGE = 0.03  # for each pixel, as a root mean square
LENGTH_STEP = 0.12  # At first, the length grows or shrinks by this fraction in each step.


def find_adversarial_example(network: Network, image: Array, target: int) -> Array | None:
    """Return the nearest image found that is read as `target`, or None if none is found.

    Both images are grey levels from 0 to 255, so the result still works when saved as a file.
    """
    original = as_float(image)
    change, best, best_distance = np.zeros_like(original), None, np.inf
    max_length = np.sqrt(image.size)
    length = INITIAL_CHANGE * max_length
    for decay in np.linspace(1, 0.05, STEPS):
        attempt = as_bytes(original + change)
        forward = network.forward(as_float(attempt))
        (loss,), dlogits = cross_entropy(forward.logits, np.array([target]))
        is_fooled = loss < -np.log(MIN_TARGET_PROBABILITY)
        distance = float(np.linalg.norm(as_float(attempt) - original))
        if is_fooled and distance < best_distance:
            best, best_distance = attempt, distance

        downhill = -input_gradient(network, forward, dlogits)[..., 0]
        # A pixel cannot get darker than black or lighter than white, so no step is spent on that.
        downhill[np.where(downhill < 0, attempt == 0, attempt == 255)] = 0
        length = min(length * (1 + LENGTH_STEP * decay * (-1 if is_fooled else 1)), max_length)
        change = rescale(change + rescale(downhill, 0.5 * decay * length), length)
        change = (original + change).clip(0, 1) - original
    return best


def rescale(vector: Array, length: float) -> Array:
    """Return a vector that has the same direction and the given length."""
    return vector * np.float32(length / (np.linalg.norm(vector) or 1))
