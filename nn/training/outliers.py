"""Teaching a model of a user's own drawings to be unsure when it is shown something else.

A network that has only seen stars and moons calls everything a star or a moon. So each batch gets a
few made-up scribbles, for which the right answer is the same probability for every class. This is
called outlier exposure. Afterwards the confidence is scaled so that few scribbles reach "ok".
"""

from collections.abc import Iterator
from functools import lru_cache
from math import ceil, prod

import numpy as np

from nn.data.dataset import Strokes
from nn.data.strokes import normalise
from nn.engine.arrays import Array, Size, as_float
from nn.engine.batches import Batch, mini_batches
from nn.engine.hyperparameters import Hyperparameters
from nn.engine.losses import NO_CLASS, softmax
from nn.model.network import Network
from nn.reading.prepare import prepare
from nn.reading.result import MIN_OK_CONFIDENCE
from nn.synthesis import sketches
from nn.synthesis.curves import spline
from nn.synthesis.hand import draw_with_random_pen
from nn.training.calibration import TEMPERATURES, apply_temperature, best_temperature

SCRIBBLES = 1800
MAX_SCRIBBLE_PIXELS = 30_000_000  # in all, so large images get fewer scribbles
SCRIBBLES_PER_DRAWING = 0.25  # in a batch
MAX_SHARE_OK = 0.025  # of the held-back scribbles. Real doodles pass about twice as often.
SAMPLE_SIZE = 1000  # This many of the user's drawings stand for all of them.


class Outliers:
    """Scribbles that belong to none of the classes: most to train on, and a third held back."""

    def __init__(self, images: Array, labels: Array, recipe: Hyperparameters) -> None:
        self.recipe, rng = recipe, np.random.default_rng(recipe.seed)
        sample = rng.permutation(len(images))[:SAMPLE_SIZE]
        self.drawings = Batch(as_float(images[sample]), labels[sample])
        scribbles = draw_scribbles(images.shape[1:])
        self.held_back, for_training = np.split(scribbles, [len(scribbles) // 3])
        # If only the user's drawings were warped, the blur would give the scribbles away.
        self.for_training = recipe.augmentation.apply(for_training, rng)

    def mini_batches(
        self, images: Array, labels: Array, recipe: Hyperparameters, epoch: int, skip: int
    ) -> Iterator[Batch]:
        """Yield the engine's mini-batches, each with some scribbles after its own images."""
        batches_per_epoch = ceil(len(images) / recipe.batch_size)
        for number, batch in enumerate(mini_batches(images, labels, recipe, epoch, skip), skip):
            count = ceil(SCRIBBLES_PER_DRAWING * len(batch.images))
            first = (epoch * batches_per_epoch + number) * count
            scribbles = self.for_training.take(range(first, first + count), axis=0, mode="wrap")
            yield Batch(
                np.concatenate([batch.images, scribbles]),
                np.concatenate([batch.labels, np.full(count, NO_CLASS)]),
            )

    def calibrate(self, network: Network) -> None:
        """Make the network as confident as its drawings allow, while few scribbles are "ok"."""
        warped = self.recipe.augmentation.apply(self.drawings.images, np.random.default_rng(0))
        for_drawings = best_temperature(network, warped, self.drawings.labels)
        logits = network.logits(self.held_back)
        share_ok = np.array(
            [np.mean(softmax(logits / t).max(1) >= MIN_OK_CONFIDENCE) for t in TEMPERATURES]
        )
        for_scribbles = TEMPERATURES[share_ok <= MAX_SHARE_OK].min(initial=TEMPERATURES[-1])
        apply_temperature(network, max(for_drawings, for_scribbles))


@lru_cache(maxsize=1)
def draw_scribbles(size: Size) -> Array:
    """Return the same random scribbles every time, prepared as a network's input."""
    rng, count = np.random.default_rng(0), min(SCRIBBLES, MAX_SCRIBBLE_PIXELS // prod(size))
    shapes = (draw_with_random_pen(random_strokes(rng), rng) for _ in range(count))
    return np.array([prepare(shape, size) for shape in shapes])


def random_strokes(rng: np.random.Generator) -> Strokes:
    """Return a few curves, corners and letters at random places.

    No one shape is common among them, because the user may well have a class of just that shape.
    """
    strokes: Strokes = []
    for _ in range(rng.integers(1, 5)):
        points, chance = rng.random((rng.integers(3, 9), 2)), rng.random()
        if chance < 0.6:
            part = normalise(sketches.letter_or_sign(rng))
        else:
            part = [spline(points) if chance < 0.85 else points]
        size = rng.uniform(0.3, 1) if strokes else 1
        corner = rng.uniform(-0.2, 1.2 - size, 2)
        strokes += [size * stroke + corner for stroke in part]
    return sketches.vary_doodle(strokes, rng)
