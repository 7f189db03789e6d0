"""Why one class beat another: its head start, and which ink speaks for it and against."""

from typing import Any

import numpy as np

from nn.engine.arrays import Array
from nn.engine.sequential import ForwardPass
from nn.inside.tiles import tiles
from nn.model.network import Network
from nn.text.errors import DigitlabError
from nn.text.messages import say

STEPS = 24


def why(network: Network, image: Array, subject: int) -> dict[str, Any]:
    """The subject's lead over its best rival, as `head_start` + `for` + `against`."""
    if not 0 <= subject < network.outputs:
        raise DigitlabError(say("The network has no output {subject}.", subject=subject))
    blank, drawn = network.logits(np.stack([np.zeros_like(image), image]))
    rival = int(np.where(np.arange(len(drawn)) == subject, -np.inf, drawn).argmax())
    head_start, lead = blank[subject] - blank[rival], drawn[subject] - drawn[rival]

    shares = integrated_gradients(network, image, subject, rival)
    # So few steps miss a little of the integral. Each pixel takes its part of what is missing.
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
    """Fade the drawing in from a blank, and add up the lead's slope at each pixel on the way."""
    # Most happens while the ink is still faint, so the steps are closest together there.
    edges = np.linspace(0, 1, STEPS + 1, dtype=np.float32) ** 2
    fade = (edges[:-1] + edges[1:]) / 2
    forward = network.forward(fade[:, None, None] * image)
    dlogits = np.zeros_like(forward.logits)
    dlogits[subject], dlogits[rival] = 1, -1
    slopes = pixel_slopes(network, forward, dlogits)
    return image * (slopes @ np.diff(edges))


def pixel_slopes(network: Network, forward: ForwardPass, dlogits: Array) -> Array:
    """Backpropagation taken one layer further than training needs: (height, width, batch)."""
    *_, (_, dy) = network.chain_rule(forward, dlogits)
    slopes = network.layers[0].backward(network.params[0], forward.saved[0], dy)
    return slopes.reshape(*network.size, -1)
