"""One mini-batch's update, taken apart."""

from typing import Any

import numpy as np

from nn.engine.arrays import Array
from nn.engine.losses import cross_entropy, softmax
from nn.engine.network import Network
from nn.engine.progress import Progress
from nn.engine.recipes import Recipe
from nn.inside.stages import incoming, stages_of
from nn.inside.tiles import tiles

IMAGES_SHOWN = 32
SINGLE_GRADIENTS = 5


def explain_update(
    before: Network, after: Network, progress: Progress, recipe: Recipe
) -> dict[str, Any]:
    """Replay the batch through the network as it was, in one piece."""
    images, labels = progress.batch
    forward = before.forward(images, np.random.default_rng(progress.step))
    losses, dlogits = cross_entropy(forward.logits, labels, recipe.label_smoothing)
    first, layers = stages_of(before)[1].first, []
    for index, dy in before.chain_rule(forward, dlogits / len(labels)):
        name, shapes = type(before.layers[index]).__name__, before.parameter_shapes[index]
        size = np.linalg.norm(dy)
        layers.append({"name": name, "shape": dy.shape, "size": size, "gradients": shapes})
        if index == first:
            singles = single_gradients(before, first, forward.saved[first], dy)
    probabilities = softmax(forward.logits.T[:IMAGES_SHOWN])
    return {
        "step": progress.step,
        "size": len(labels),
        "loss": losses.mean(),
        "learning_rate": progress.learning_rate,
        "moved": np.linalg.norm(after.vector - before.vector),
        "images": tiles(images[:IMAGES_SHOWN], images.size),
        "labels": labels[:IMAGES_SHOWN],
        "predictions": probabilities.argmax(axis=1),
        "confidences": probabilities.max(axis=1),
        "losses": losses[:IMAGES_SHOWN],
        "layers": layers,
    } | singles


def single_gradients(network: Network, first: int, saved: Any, dy: Array) -> dict[str, Any]:
    """For the first-layer neuron that moves most: what some images ask for, and the mean of all."""
    out = network.by_layer(np.empty_like(network.vector))[first]
    count = dy.shape[-1]

    def gradient(weighting: Array) -> Array:
        network.layers[first].gradients(saved, dy * weighting.astype(dy.dtype), out)
        return incoming(network, first, out["weights"])[:, 0].copy()

    mean = gradient(np.ones(count))
    unit = int(np.abs(mean).sum(axis=(1, 2)).argmax())
    alone = [
        gradient(count * (np.arange(count) == i))[unit] for i in range(min(count, SINGLE_GRADIENTS))
    ]
    return {"unit": unit, "singles": [tiles(each) for each in alone], "mean": tiles(mean[unit])}
