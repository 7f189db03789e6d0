"""Map the real loss of a half-trained network over two directions, and run gradient descent on it.

Each of two "dials" adds a fixed random pattern to the last layer's weights, and a position on the
map is a setting of both. The hidden layer stays as it is, so the scores are linear in the dials,
and the loss at any position costs only a softmax.
"""

from typing import Any, NamedTuple

import numpy as np

from nn.data import load
from nn.engine.arrays import Array, as_float
from nn.engine.augmentation import Augmentation
from nn.engine.losses import cross_entropy
from nn.lesson.experiments import train_network
from nn.model.recipes import CLASSIC

MAP_IMAGES = 1024  # The map's height is the mean loss of this many images.
TRAINING_IMAGES = 6400
DIAL_SCALES = (0.11, 0.25)  # They differ, because real valleys are steeper in some directions.
MAP_LIMITS = (3.0, 2.0)  # The map reaches this far on each side of the minimum.
STEPS = 40
CONTOURS = 20
SETTLED_DISTANCE = 0.12  # A path that ends this close to the minimum has settled.


class Scores(NamedTuple):
    """The scores of some images, as a function of the position on the map."""

    at_centre: Array  # (classes, images)
    per_dial: Array  # (2, classes, images): what a turn of each dial adds
    labels: Array

    def subset(self, indices: Array) -> "Scores":
        """Return the scores of some of the images."""
        return Scores(self.at_centre[:, indices], self.per_dial[..., indices], self.labels[indices])

    def losses_and_gradients(self, position: Array) -> tuple[Array, Array]:
        """Return each image's loss, and its gradient with respect to the two dials."""
        first, second = map(float, position)
        logits = self.at_centre + first * self.per_dial[0] + second * self.per_dial[1]
        losses, dlogits = cross_entropy(logits, self.labels)
        return losses, np.einsum("dci,ci->id", self.per_dial, dlogits)

    def loss(self, position: Array) -> float:
        """Return the mean loss."""
        return float(self.losses_and_gradients(position)[0].mean())

    def gradients(self, position: Array) -> Array:
        """Return each image's gradient, as (images, 2)."""
        return self.losses_and_gradients(position)[1]


class LossSurface:
    """The map of the loss, with its minimum at (0, 0). Making one trains a network briefly."""

    def __init__(self) -> None:
        starter = load("starter")
        recipe = CLASSIC.replace(augmentation=Augmentation(), epochs=1)
        self.network = train_network(recipe, starter.subset(slice(TRAINING_IMAGES)))
        weights = self.network.params[-1]["weights"]
        patterns = np.random.default_rng(0).standard_normal((2, *weights.shape))
        self.dials = (np.reshape(DIAL_SCALES, (2, 1, 1)) * patterns).astype(np.float32)

        # Find the minimum by gradient descent, and move the weights there to centre the map on it.
        images, labels = as_float(starter.images[:MAP_IMAGES]), starter.labels[:MAP_IMAGES]
        scores, minimum = self.score(images, labels), np.zeros(2)
        for _ in range(60):
            minimum -= 0.5 * scores.gradients(minimum).mean(axis=0)
        weights += np.tensordot(minimum, self.dials, 1)
        self.scores = self.score(images, labels)
        self.contours = find_contours(self.scores)

    def score(self, images: Array, labels: Array) -> Scores:
        """Run images through the network, and return their scores at every position."""
        *_, hidden, logits = self.network.forward(images).outputs
        return Scores(logits, self.dials @ hidden, labels)

    def descend(self, start: Array, rate: float, batches: list[Array]) -> dict[str, Any]:
        """Take a step for each batch of image indices, stopping if the path leaves the map."""
        path = [start]
        for batch in batches:
            gradient = self.scores.subset(batch).gradients(path[-1]).mean(axis=0)
            path.append(path[-1] - rate * gradient)
            if not is_on_map(path[-1]):
                break
        steps = len(path) - 1
        return {
            "path": np.array(path),
            "steps": steps,
            "images": steps * len(batches[0]),
            "loss": self.scores.loss(path[-1]),
        }

    def downhill(self, image: Array, label: int, start: Array, rate: float) -> dict[str, Any]:
        """Descend on all the images, and return their loss and the learner's digit's on the way."""
        walk = self.descend(start, rate, [np.arange(MAP_IMAGES)] * STEPS)
        digit = self.score(image, np.array([label]))
        return walk | {
            "losses": [self.scores.loss(position) for position in walk["path"]],
            "digit_losses": [digit.loss(position) for position in walk["path"]],
            "outcome": describe_outcome(walk["path"]),
        }

    def compare_batches(self, start: Array, rate: float, size: int, seed: int) -> dict[str, Any]:
        """Descend three times: with one image for each step, with `size`, and with all of them."""
        rng, walks = np.random.default_rng(seed), []
        for batch_size in (1, size, MAP_IMAGES):
            batches = [rng.permutation(MAP_IMAGES)[:batch_size] for _ in range(STEPS)]
            walks.append(self.descend(start, rate, batches) | {"size": batch_size})
        return {"walks": walks}

    def arrows(
        self, image: Array, label: int, position: Array, size: int, seed: int
    ) -> dict[str, Any]:
        """Return the way down for each image of a batch (the learner's first), and overall."""
        everyone = -self.scores.gradients(position)
        digit = -self.score(image, np.array([label])).gradients(position)
        others = np.random.default_rng(seed).permutation(everyone)[: size - 1]
        batch = np.concatenate([digit, others])
        return {
            "singles": batch,
            "mean": batch.mean(axis=0),
            "all": everyone.mean(axis=0),
            # This is the standard error of a batch's mean.
            "typical_miss": np.sqrt(everyone.var(axis=0).sum() / size),
        }

    def epoch(self, start: Array, rate: float, size: int, shuffle: bool) -> dict[str, Any]:
        """Descend through every image once, either shuffled or sorted by digit."""
        order = np.random.default_rng(0).permutation(MAP_IMAGES)
        if not shuffle:
            order = order[np.argsort(self.scores.labels[order], kind="stable")]
        batches = [order[first : first + size] for first in range(0, MAP_IMAGES, size)]
        return self.descend(start, rate, batches)


def find_contours(scores: Scores) -> dict[str, Any]:
    """Return rings of equal loss around the minimum, as polygons.

    The loss is convex in the dials, so a ray from the minimum crosses each ring exactly once.
    """
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    rays = np.column_stack([np.cos(angles), np.sin(angles)]) / DIAL_SCALES
    distances = np.linspace(0, 1.05 * np.hypot(*np.multiply(MAP_LIMITS, DIAL_SCALES)), 10)
    losses = np.array([[scores.loss(distance * ray) for distance in distances] for ray in rays])
    minimum = losses[0, 0]
    # The valley is nearly a parabola, so the square root of its height interpolates well.
    roots = np.sqrt(losses - minimum)
    levels = np.linspace(0, roots.max(), CONTOURS + 1)[1:]
    crossings = np.array([np.interp(levels, ray_roots, distances) for ray_roots in roots])
    return {
        "limits": MAP_LIMITS,
        "minimum": minimum,
        "levels": minimum + levels**2,
        "rings": (crossings.T[..., None] * rays).round(3),
    }


def is_on_map(position: Array) -> bool:
    """Return whether a position lies within the map's limits."""
    return bool(np.all(np.abs(position) <= MAP_LIMITS))


def describe_outcome(path: Array) -> str:
    """Return how a descent ended: "flies", "settles", "bounces" or "crawls"."""
    if not is_on_map(path[-1]):
        return "flies"
    if np.hypot(*path[-1]) < SETTLED_DISTANCE:
        return "settles"
    previous_step, last_step = np.diff(path[-3:], axis=0)
    return "bounces" if previous_step @ last_step < 0 else "crawls"
