"""The test images that an experiment works on: as many as a network reads in a moment."""

from math import prod

import numpy as np

from nn.data import Dataset
from nn.engine.arrays import Array
from nn.engine.shapes import count_activations, count_multiplications
from nn.model.network import Network
from nn.store.modelfile import MAX_MULTIPLICATIONS
from nn.text.errors import DigitlabError, TooLarge
from nn.text.messages import say

MAX_IMAGES, MIN_IMAGES = 600, 20
MAX_PIXELS = 2_500_000  # of all the images, which are sent to the page
MAX_CLASSES = 100
MOMENT = 8e9  # multiplications: about a fifth of a second
ACTIVATION_COST = 40  # Storing a value takes about as long as this many multiplications.


def check_explorable(network: Network) -> None:
    if network.is_fully_convolutional:
        raise DigitlabError(say("This network scores each place, so an image has no one answer."))
    for what, count, most in (
        (say("classes"), network.outputs, MAX_CLASSES),
        (say("pixels an image"), prod(network.size), MAX_PIXELS // MIN_IMAGES),
        (
            say("multiplications an image"),
            count_multiplications(network.layers, network.size),
            MAX_MULTIPLICATIONS,
        ),
    ):
        if count > most:
            raise TooLarge(
                say(
                    "Explore takes models with at most {most:,} {what}, and this has {count:,}.",
                    most=most,
                    what=what,
                    count=count,
                )
            )


def read_in_a_moment(network: Network) -> int:
    """How many images."""
    design = network.layers, network.size
    cost = count_multiplications(*design) + ACTIVATION_COST * count_activations(*design)
    return max(int(MOMENT / cost), MIN_IMAGES)


def sample_for(network: Network, data: Dataset) -> Dataset:
    """Every model gets the same images, but for one that is too large to read them all."""
    count = min(MAX_IMAGES, read_in_a_moment(network), MAX_PIXELS // prod(network.size))
    return some_of(data, count)


def some_of(data: Dataset, count: int) -> Dataset:
    """Picked at random, since many sets are sorted by class, but the same ones each time."""
    return data.subset(np.random.default_rng(0).permutation(len(data))[:count])


def as_grey(images: Array) -> Array:
    """Floats as the levels from 0 to 255 that an image file holds."""
    return np.rint(255 * images.clip(0, 1)).astype(np.uint8)
