"""Which ink speaks for a digit, and which against."""

import numpy as np

from nn.digits import DIGITS, SIDE
from nn.engine.arrays import Array
from nn.engine.network import Network

STEPS = 24


def evidence(network: Network, image: Array, digit: int) -> Array:
    """Each pixel's share in how far the digit's logit stands above the ten digits' mean.

    This is integrated gradients: fade the drawing in from a blank, and add up the slope at each
    pixel on the way. The shares sum, nearly, to the lead gained between blank and drawing.
    """
    # Most happens while the ink is still faint, so the steps are closest together there.
    edges = np.linspace(0, 1, STEPS + 1, dtype=np.float32) ** 2
    fade = (edges[:-1] + edges[1:]) / 2
    forward = network.forward(fade[:, None, None] * image)
    lead = np.zeros_like(forward.logits)
    lead[:DIGITS] = -1 / DIGITS
    lead[digit] += 1
    *_, (_, dy) = network.chain_rule(forward, lead)
    slopes = network.layers[0].backward(network.params[0], forward.saved[0], dy)
    return image * (slopes.reshape(SIDE, SIDE, STEPS) @ np.diff(edges))
