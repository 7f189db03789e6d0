"""Why one class beat another, by integrated gradients: which ink speaks for it and against it."""

from typing import Any

import numpy as np

from nn.engine.arrays import Array
from nn.engine.sequential import ForwardPass
from nn.inside.tiles import tiles
from nn.model.network import Network
from nn.store.limits import check_explainable, measure_cost
from nn.text.errors import DigitlabError
from nn.text.messages import say

STEPS = 24
MAX_BATCH_VALUES = 8_000_000  # A large network takes the steps a few at a time, to bound memory.


def explain_lead(network: Network, image: Array, subject: int) -> dict[str, Any]:
    """Explain by how much the score of the class `subject` leads that of its best rival.

    The lead is the sum of three parts: the head start on a blank image, the ink that speaks for
    the subject, and the ink that speaks against it.
    """
    if not 0 <= subject < network.outputs:
        raise DigitlabError(say("The network has no output {subject}.", subject=subject))
    check_explainable(network)
    blank, drawn = network.logits(np.stack([np.zeros_like(image), image]))
    rival = int(np.where(np.arange(len(drawn)) == subject, -np.inf, drawn).argmax())
    head_start, lead = blank[subject] - blank[rival], drawn[subject] - drawn[rival]

    shares = integrated_gradients(network, image, subject, rival)
    # So few steps miss a little of the integral. The pixels share the error in proportion.
    sizes = np.abs(shares)
    shares += (lead - head_start - shares.sum()) * sizes / (sizes.sum() or 1)
    return {
        "subject": subject,
        "rival": rival,
        "lead": lead,
        "head_start": head_start,
        "for": shares.clip(min=0).sum(),
        "against": shares.clip(max=0).sum(),
        "shares": tiles(shares),
    }


def integrated_gradients(network: Network, image: Array, subject: int, rival: int) -> Array:
    """Return each pixel's share of the subject's lead over the rival.

    The image is faded in from a blank one, and the lead's gradient is added up along the way.
    """
    # Most changes happen while the ink is still faint, so the steps are shortest there.
    edges = np.linspace(0, 1, STEPS + 1, dtype=np.float32) ** 2
    brightness, step_lengths = (edges[:-1] + edges[1:]) / 2, np.diff(edges)
    cost = measure_cost(network.layers, network.size)
    batch_size = max(int(MAX_BATCH_VALUES / (cost.activations + cost.patch_values)), 1)

    integral = np.zeros(network.size, np.float32)
    for start in range(0, STEPS, batch_size):
        batch = slice(start, start + batch_size)
        forward = network.forward(brightness[batch, None, None] * image)
        dlogits = np.zeros_like(forward.logits)
        dlogits[subject], dlogits[rival] = 1, -1
        integral += input_gradient(network, forward, dlogits) @ step_lengths[batch]
    return image * integral


def input_gradient(network: Network, forward: ForwardPass, dlogits: Array) -> Array:
    """Return the gradient with respect to the input, as (height, width, batch).

    This is backpropagation, taken one layer further than training needs.
    """
    *_, (_, dy) = network.chain_rule(forward, dlogits)
    gradient = network.layers[0].backward(network.params[0], forward.saved[0], dy)
    return gradient.reshape(*network.size, -1)
