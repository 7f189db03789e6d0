"""One mini-batch's update, taken apart."""

from math import ceil
from typing import Any

import numpy as np

from nn.engine.arrays import Array
from nn.engine.losses import cross_entropy, softmax
from nn.engine.progress import Progress
from nn.engine.shapes import count_activations
from nn.inside.stages import incoming, stages_of
from nn.inside.tiles import tiles
from nn.model.network import Network
from nn.model.recipes import Recipe
from nn.speed.shards import MAX_VALUES, cut

IMAGES_SHOWN = 32
SINGLE_GRADIENTS = 5


class Replay:
    """A batch through the network once more. It goes in shards, so its size costs no memory."""

    def __init__(self, network: Network, progress: Progress, smoothing: float) -> None:
        (images, labels), rng = progress.batch, np.random.default_rng(progress.step)
        self.network, self.first, count = network, stages_of(network)[1].first, len(labels)
        self.logits, self.losses = np.empty((count, network.outputs)), np.empty(count)
        self.squares = np.zeros(len(network.layers))  # of the gradient that arrives at each layer
        self.singles: list[Array] = []  # what each of the first images asks of the first layer
        self.mean: Array = np.zeros(())  # and what the whole batch asks
        shards = ceil(count * count_activations(network.layers) / MAX_VALUES)
        for shard in cut(count, min(shards, count)):
            forward = network.forward(images[shard], rng)
            self.logits[shard] = forward.logits.T
            self.losses[shard], dlogits = cross_entropy(forward.logits, labels[shard], smoothing)
            for index, dy in network.chain_rule(forward, dlogits / count):
                self.squares[index] += np.vdot(dy, dy)
                if index == self.first:
                    self.note_first_layer(forward.saved[index], dy)

    def note_first_layer(self, saved: Any, dy: Array) -> None:
        out = self.network.by_layer(np.empty_like(self.network.vector))[self.first]

        def pictures(dy: Array) -> Array:
            self.network.layers[self.first].gradients(saved, dy, out)
            return incoming(self.network, self.first, out["weights"])[:, 0].copy()

        self.mean = self.mean + pictures(dy)
        if not self.singles:
            alone = len(self.losses) * np.eye(dy.shape[-1], dtype=dy.dtype)[:SINGLE_GRADIENTS]
            self.singles = [pictures(dy * weighting) for weighting in alone]


def explain_update(
    before: Network, after: Network, progress: Progress, recipe: Recipe
) -> dict[str, Any]:
    """`singles` and `mean` are for the first layer's neuron that moves most, `unit`."""
    (images, labels), replay = progress.batch, Replay(before, progress, recipe.label_smoothing)
    probabilities = softmax(replay.logits[:IMAGES_SHOWN])
    unit = int(np.abs(replay.mean).sum(axis=(1, 2)).argmax())
    layers = [
        {
            "name": type(layer).__name__,
            "shape": (*before.shapes[index + 1], len(labels)),
            "size": np.sqrt(replay.squares[index]),
            "gradients": before.parameter_shapes[index],
        }
        for index, layer in enumerate(before.layers)
    ]
    return {
        "step": progress.step,
        "size": len(labels),
        "loss": replay.losses.mean(),
        "learning_rate": progress.learning_rate,
        "moved": np.linalg.norm(after.vector - before.vector),
        "images": tiles(images[:IMAGES_SHOWN], images.size),
        "labels": labels[:IMAGES_SHOWN],
        "predictions": probabilities.argmax(axis=1),
        "confidences": probabilities.max(axis=1),
        "losses": replay.losses[:IMAGES_SHOWN],
        "layers": layers[::-1],
        "unit": unit,
        "singles": [tiles(single[unit]) for single in replay.singles],
        "mean": tiles(replay.mean[unit]),
    }
