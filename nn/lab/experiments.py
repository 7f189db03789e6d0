"""The experiments of the Race view. They train on the starter sample, so that they are quick."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from nn.data import Dataset
from nn.engine.arrays import Array, as_float
from nn.engine.augmentation import Augmentation
from nn.engine.losses import cross_entropy
from nn.model.network import Network
from nn.model.recipes import AUGMENTED, CLASSIC, PLAIN, Recipe
from nn.text.messages import say

SHALLOW = CLASSIC.replace(augmentation=Augmentation(), epochs=5)
DEEP = PLAIN.replace(epochs=5)
NOISE_BATCH_SIZES = (1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024)
NOISE_SAMPLES = 40


def measure_gradient_noise(network: Network, data: Dataset) -> dict[str, Any]:
    """Measure how well the gradient of a batch points the way of the whole dataset's gradient.

    For each batch size, give the mean cosine between the two, and its 10th and 90th percentiles.
    """
    images, rng = as_float(data.images), np.random.default_rng(0)

    def direction(chosen: Array) -> Array:
        forward = network.forward(images[chosen])
        gradient = network.backward(forward, cross_entropy(forward.logits, data.labels[chosen])[1])
        return gradient / np.linalg.norm(gradient)

    whole, measured = direction(np.arange(len(data))), []
    for size in NOISE_BATCH_SIZES:
        batches = (rng.choice(len(data), size, replace=False) for _ in range(NOISE_SAMPLES))
        cosines = [direction(batch) @ whole for batch in batches]
        measured.append([size, np.mean(cosines), *np.percentile(cosines, (10, 90))])
    return {"noise": measured}


class Experiment(NamedTuple):
    """A few runs to compare, and the words that go with them."""

    title: str
    look_for: str
    axis: str  # the chart's first x axis
    runs: dict[str, Recipe]  # by label
    measure: Callable[[Network, Dataset], dict[str, Any]] = lambda *_: {}  # after the training
    validation_augmentation: Augmentation | None = None  # to measure accuracy on varied images


EXPERIMENTS = {
    "batch-size": Experiment(
        say("One image, or many at once?"),
        say(
            "All three see the same images. One at a time makes the most updates, so it learns "
            "most from each image and ends best, though its loss is the noisiest. The batch of 256 "
            "makes so few updates that it ends last. Now chart them against time, and see what "
            "all those updates cost: a matrix product does 32 images for the price of a few."
        ),
        "images",
        {
            say("1 image, rate 0.01"): SHALLOW.replace(batch_size=1, learning_rate=0.01),
            say("32 images, rate 0.1"): SHALLOW,
            say("256 images, rate 0.1"): SHALLOW.replace(batch_size=256),
        },
    ),
    "learning-rate": Experiment(
        say("Batch size and learning rate"),
        say(
            "A batch of 32 makes 32 times fewer updates than single images do. Keep their rate of "
            "0.01 and it crawls. The mean gradient is steadier, so it can take ten times the step."
        ),
        "images",
        {
            say("32 images, rate 0.01"): SHALLOW.replace(learning_rate=0.01),
            say("32 images, rate 0.1"): SHALLOW,
        },
    ),
    "gradient-noise": Experiment(
        say("How good is a batch's gradient?"),
        say(
            "After one epoch, each batch's gradient is compared with that of all the images: 1 is "
            "the same direction, and 0 is a right angle. One image is barely better than a guess. "
            "The noise shrinks only with the square root of the size, so halving it takes four "
            "times the images."
        ),
        "step",
        {say("One epoch, then measured"): SHALLOW.replace(epochs=1)},
        measure=measure_gradient_noise,
    ),
    "initialisation": Experiment(
        say("Where the weights start"),
        say(
            "The same four-layer network, twice. With weights times 0.01 the signal shrinks at "
            "every layer, the gradient with it, and the loss sits at 2.3, which is guessing. He's "
            "scale keeps the signal's size, and the loss falls at once."
        ),
        "step",
        {"He": DEEP, say("Weights times 0.01"): DEEP.replace(initialisation="small")},
    ),
    "augmentation": Experiment(
        say("Learning from varied images"),
        say(
            "Accuracy here is on digits that were shifted and rotated. The plain run drives its "
            "loss far lower, by learning where each stroke sits, and then fails when the strokes "
            "move. The augmented run sees each image varied afresh, and reads the moved digits "
            "well."
        ),
        "images",
        {
            say("Plain images"): PLAIN,
            say("Augmented"): AUGMENTED,
        },
        validation_augmentation=AUGMENTED.augmentation,
    ),
}
