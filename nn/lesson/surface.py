"""The real loss of a young `classic`, over a plane in the space of its weights.

Two dials each add a fixed random pattern to the last layer's weights. The hidden neurons then
stay as they are, and the scores are linear in the dials, so a place costs one softmax to visit.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from nn.engine.arrays import Array
from nn.engine.batches import Batch
from nn.engine.losses import cross_entropy
from nn.lesson.specimens import PLAIN, first, trained_on
from nn.model.network import Network

IMAGES = 1024
YOUTH = 6400  # the images that the network has learned from
GEARS = (0.11, 0.25)  # Unequal, since real valleys are steeper one way than another.
SEED = 0
EDGES = (3.0, 2.0)  # The map runs this far either side of the bottom.
STEPS = 40
CONTOURS = 20
SETTLED = 0.12  # from the bottom


class Slice(NamedTuple):
    """Some images' scores in the middle of the map, and what a turn of each dial adds to them."""

    logits: Array  # (classes, images)
    turns: Array  # (2, classes, images)
    labels: Array

    def of(self, chosen: Array) -> "Slice":
        return Slice(self.logits[:, chosen], self.turns[..., chosen], self.labels[chosen])

    def at(self, place: Array) -> tuple[Array, Array]:
        """Each image's loss, and its gradient by the two dials: (images,) and (images, 2)."""
        a, b = map(float, place)
        logits = self.logits + a * self.turns[0] + b * self.turns[1]
        losses, dlogits = cross_entropy(logits, self.labels)
        return losses, np.einsum("dci,ci->id", self.turns, dlogits)

    def loss(self, place: Array) -> float:
        return float(self.at(place)[0].mean())

    def gradient(self, place: Array) -> Array:
        return self.at(place)[1].mean(axis=0)


class Plane(NamedTuple):
    network: Network
    dials: Array  # (2, classes, hidden neurons)

    def slice(self, batch: Batch) -> Slice:
        *_, hidden, logits = self.network.forward(batch.images).outputs
        return Slice(logits, self.dials @ hidden, batch.labels)


@cache
def plane() -> Plane:
    """Its network is the one at the bottom of the valley."""
    network = trained_on(first(YOUTH), PLAIN)
    weights = network.params[-1]["weights"]
    patterns = np.random.default_rng(SEED).standard_normal((2, *weights.shape))
    found = Plane(network, (np.reshape(GEARS, (2, 1, 1)) * patterns).astype(np.float32))
    everything, bottom = found.slice(first(IMAGES)), np.zeros(2)
    for _ in range(60):
        bottom -= 0.5 * everything.gradient(bottom)
    weights += np.tensordot(bottom, found.dials, 1)
    return found


@cache
def whole() -> Slice:
    return plane().slice(first(IMAGES))


def own(image: Array, label: int) -> Slice:
    return plane().slice(Batch(image, np.array([label])))


@cache
def contours() -> dict[str, Any]:
    """Rings of equal loss. The valley is convex, so a ray from its bottom crosses each once."""
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    rays = np.column_stack([np.cos(angles), np.sin(angles)]) / GEARS
    reaches = np.linspace(0, 1.05 * np.hypot(*np.multiply(EDGES, GEARS)), 10)
    losses = np.array([[whole().loss(reach * ray) for reach in reaches] for ray in rays])
    bottom = losses[0, 0]
    # Near its bottom the valley is a parabola, so roots of heights are close to straight lines.
    roots = np.sqrt(losses - bottom)
    levels = np.linspace(0, roots.max(), CONTOURS + 1)[1:]
    crossings = np.array([np.interp(levels, along, reaches) for along in roots])
    rings = crossings.T[..., None] * rays
    return {"edges": EDGES, "bottom": bottom, "levels": bottom + levels**2, "rings": rings.round(3)}


def is_on_map(place: Array) -> bool:
    return bool(np.all(np.abs(place) <= EDGES))


def descend(start: Array, rate: float, batches: list[Array]) -> dict[str, Any]:
    """A step for each batch of indices, for as long as the ball stays on the map."""
    path = [start]
    for chosen in batches:
        path.append(path[-1] - rate * whole().of(chosen).gradient(path[-1]))
        if not is_on_map(path[-1]):
            break
    steps = len(path) - 1
    return {
        "path": np.array(path),
        "steps": steps,
        "images": steps * len(batches[0]),
        "loss": whole().loss(path[-1]),
    }


def downhill(image: Array, label: int, start: Array, rate: float) -> dict[str, Any]:
    walk, yours = descend(start, rate, [np.arange(IMAGES)] * STEPS), own(image, label)
    losses = [whole().loss(place) for place in walk["path"]]
    return walk | {
        "losses": losses,
        "yours": [yours.loss(place) for place in walk["path"]],
        "outcome": outcome(walk["path"]),
    }


def outcome(path: Array) -> str:
    if not is_on_map(path[-1]):
        return "flies"
    if np.hypot(*path[-1]) < SETTLED:
        return "settles"
    before, last = np.diff(path[-3:], axis=0)
    return "bounces" if before @ last < 0 else "crawls"


def three_paths(start: Array, rate: float, size: int, seed: int) -> dict[str, Any]:
    """The same number of steps with one image at a time, with `size`, and with all."""
    rng = np.random.default_rng(seed)
    return {
        "walks": [
            {"size": each}
            | descend(start, rate, [rng.permutation(IMAGES)[:each] for _ in range(STEPS)])
            for each in (1, size, IMAGES)
        ]
    }


def arrows(image: Array, label: int, place: Array, size: int, seed: int) -> dict[str, Any]:
    """Which way is down for each image of a batch, the learner's first, and for all images."""
    rng = np.random.default_rng(seed)
    everyones = -whole().at(place)[1]
    yours = -own(image, label).at(place)[1]
    singles = np.concatenate([yours, rng.permutation(everyones)[: size - 1]])
    return {
        "singles": singles,
        "mean": singles.mean(axis=0),
        "all": everyones.mean(axis=0),
        # The root mean square of the gap between those two, over all batches drawn at random.
        "typical_miss": np.sqrt(everyones.var(axis=0).sum() / size),
    }


def one_epoch(start: Array, rate: float, size: int, shuffle: bool) -> dict[str, Any]:
    """Every image once. Unshuffled, they come as a tidy person would file them: by digit."""
    order = np.random.default_rng(0).permutation(IMAGES)
    if not shuffle:
        order = order[np.argsort(whole().labels[order], kind="stable")]
    batches = [order[at : at + size] for at in range(0, IMAGES, size)]
    return descend(start, rate, batches) | {"rate": rate, "size": size}
