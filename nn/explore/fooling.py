"""An adversarial image: the smallest change that the gradient finds to get another answer.

Training moves the weights down the loss's slope. Here the weights stay, and the pixels move. The
change is held to a length, which shrinks while the network is fooled and grows while it is not
("decoupled direction and norm", by Rony and others).
"""

import numpy as np

from nn.engine.arrays import Array, as_float
from nn.engine.losses import cross_entropy
from nn.explore.sample import as_grey
from nn.inside.evidence import pixel_slopes
from nn.model.network import Network

STEPS = 70
CONVINCED = 0.55  # The target must get this much: more than all the other classes together.
FIRST_LENGTH = 0.03  # for each pixel, as a root mean square
GROWTH = 0.12  # at first; both this and the step fade towards the end


def fooled(network: Network, image: Array, target: int) -> Array | None:
    """The nearest image found that is read as `target`. Both are grey levels, as in a file."""
    original = as_float(image)
    change, best, shortest = np.zeros_like(original), None, np.inf
    length = FIRST_LENGTH * np.sqrt(image.size)
    for fade in np.linspace(1, 0.05, STEPS):
        attempt = as_grey(original + change)
        forward = network.forward(as_float(attempt))
        (loss,), dlogits = cross_entropy(forward.logits, np.array([target]))
        is_fooled = loss < -np.log(CONVINCED)
        if is_fooled and (size := np.linalg.norm(as_float(attempt) - original)) < shortest:
            best, shortest = attempt, float(size)
        downhill = -pixel_slopes(network, forward, dlogits)[..., 0]
        # A pixel cannot get darker than black or lighter than white, so no step is spent on that.
        downhill[np.where(downhill < 0, attempt == 0, attempt == 255)] = 0
        length = min(length * (1 + GROWTH * fade * (-1 if is_fooled else 1)), np.sqrt(image.size))
        change = with_length(change + with_length(downhill, 0.5 * fade * length), length)
        change = (original + change).clip(0, 1) - original
    return best


def with_length(vector: Array, length: float) -> Array:
    return vector * np.float32(length / (np.linalg.norm(vector) or 1))
