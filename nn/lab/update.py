"""One update of a run, taken apart for "Step one batch"."""

from typing import Any

import numpy as np

from nn.engine.arrays import Array
from nn.engine.losses import NO_CLASS, Loss, softmax
from nn.engine.progress import Progress
from nn.engine.sequential import ForwardPass
from nn.engine.training import loss_and_gradient
from nn.inside.stages import split_into_stages, weights_by_unit
from nn.inside.tiles import tiles
from nn.model.network import Network
from nn.model.recipes import Recipe
from nn.speed.data_parallel import data_parallel

IMAGES_SHOWN = 32
SINGLE_GRADIENTS = 5


class UpdateDetails:
    """The numbers inside an update, which the training loop does not keep.

    The batch goes through the network from before the update, in the same shards and with the
    same dropout as in training. So these are exactly the numbers that the update was made from.
    """

    def __init__(self, before: Network, progress: Progress, recipe: Recipe) -> None:
        self.first_layer = split_into_stages(before)[1].first
        self.batch_size = len(progress.batch.labels)
        self.logits: list[Array] = []  # for each image
        self.losses: list[float] = []
        self.squared_norms = np.zeros(len(before.layers))  # of the gradient of each layer's output
        self.single_gradients: list[Array] = []  # of the first layer, for each of the first images
        rng = recipe.dropout_rng(progress.step - 1)
        with data_parallel(self.record_shard, threads=1) as compute_gradient:
            self.loss, gradient, _ = compute_gradient(
                before, recipe.loss_function, *progress.batch, rng
            )
        self.mean_gradient = self.as_pictures(before, gradient)

    def record_shard(
        self, network: Network, loss: Loss, images: Array, labels: Array, rng: np.random.Generator
    ) -> tuple[float, Array, ForwardPass]:
        """Return what `loss_and_gradient` does, and note the numbers that lie behind it."""
        result = loss_and_gradient(network, loss, images, labels, rng)
        forward = result[2]
        losses, dlogits = loss(forward.logits, labels)
        self.logits.extend(forward.logits.T)
        self.losses.extend(losses)
        for index, dy in network.chain_rule(forward, dlogits / self.batch_size):
            self.squared_norms[index] += np.vdot(dy, dy)
            if index == self.first_layer and not self.single_gradients:
                for one_image in np.eye(len(images), dtype=dy.dtype)[:SINGLE_GRADIENTS]:
                    gradient = np.empty_like(network.vector)
                    out = network.by_layer(gradient)[index]
                    its_dy = dy * one_image * self.batch_size
                    network.layers[index].gradients(forward.saved[index], its_dy, out)
                    self.single_gradients.append(self.as_pictures(network, gradient))
        return result

    def as_pictures(self, network: Network, gradient: Array) -> Array:
        """Return the gradient of the first layer's weights, as a picture for each neuron."""
        weights = network.by_layer(gradient)[self.first_layer]["weights"]
        return weights_by_unit(network, self.first_layer, weights)[:, 0].copy()


def explain_update(
    before: Network, after: Network, progress: Progress, recipe: Recipe
) -> dict[str, Any]:
    """Describe an update for the page.

    `singles` and `mean` are gradients of `unit`, the neuron of the first layer that moves most.
    """
    (images, labels), details = progress.batch, UpdateDetails(before, progress, recipe)
    shown = slice(min(IMAGES_SHOWN, int(np.sum(labels != NO_CLASS))))
    probabilities = softmax(np.array(details.logits[shown]))
    unit = int(np.abs(details.mean_gradient).sum(axis=(1, 2)).argmax())
    layers = [
        {
            "name": type(layer).__name__,
            "shape": (*before.shapes[index + 1], len(labels)),
            "size": np.sqrt(details.squared_norms[index]),
            "gradients": before.parameter_shapes[index],
        }
        for index, layer in enumerate(before.layers)
    ]
    return {
        "step": progress.step,
        "size": len(labels),
        "loss": progress.loss,
        "learning_rate": progress.learning_rate,
        "moved": np.linalg.norm(after.vector - before.vector),
        "images": tiles(images[shown], images.size),
        "labels": labels[shown],
        "predictions": probabilities.argmax(axis=1),
        "confidences": probabilities.max(axis=1),
        "losses": details.losses[shown],
        "layers": layers[::-1],
        "unit": unit,
        "singles": [tiles(single[unit]) for single in details.single_gradients],
        "mean": tiles(details.mean_gradient[unit]),
    }
