"""One mini-batch's update, taken apart."""

from typing import Any

import numpy as np

from nn.engine.arrays import Array
from nn.engine.losses import cross_entropy, softmax
from nn.engine.network import Forward, Network
from nn.engine.progress import Progress
from nn.engine.recipes import Recipe
from nn.inside.stages import incoming, stages_of
from nn.inside.tiles import tiles

IMAGES_SHOWN = 32
SINGLE_GRADIENTS = 5


def explain_update(
    before: Network, after: Network, progress: Progress, recipe: Recipe
) -> dict[str, Any]:
    """Replay the batch through the network as it was, in one piece and keeping every array."""
    images, labels = progress.batch
    forward = before.forward(images, np.random.default_rng(progress.step))
    losses, dlogits = cross_entropy(forward.logits, labels, recipe.label_smoothing)
    flowing = dict(before.chain_rule(forward, dlogits / len(labels)))
    gradients = before.by_layer(np.empty_like(before.vector))
    for index, dy in flowing.items():
        before.layers[index].gradients(forward.saved[index], dy, gradients[index])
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
        "layers": [
            {
                "name": type(before.layers[index]).__name__,
                "shape": dy.shape,
                "size": np.linalg.norm(dy),
                "gradients": {name: array.shape for name, array in gradients[index].items()},
            }
            for index, dy in flowing.items()
        ],
    } | single_gradients(before, forward, flowing)


def single_gradients(
    network: Network, forward: Forward, flowing: dict[int, Array]
) -> dict[str, Any]:
    """For the first-layer neuron that moves most: what some images ask for, and the mean of all."""
    first = stages_of(network)[1].first
    dy, out = flowing[first], network.by_layer(np.empty_like(network.vector))[first]
    count = dy.shape[-1]

    def gradient(weighting: Array) -> Array:
        network.layers[first].gradients(forward.saved[first], dy * weighting.astype(dy.dtype), out)
        return incoming(network, first, out["weights"])[:, 0].copy()

    mean = gradient(np.ones(count))
    unit = int(np.abs(mean).sum(axis=(1, 2)).argmax())
    alone = [
        gradient(count * (np.arange(count) == i))[unit] for i in range(min(count, SINGLE_GRADIENTS))
    ]
    return {"unit": unit, "singles": [tiles(each) for each in alone], "mean": tiles(mean[unit])}
