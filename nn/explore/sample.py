"""The test images that an experiment uses: as many as the network reads in a fifth of a second."""

from math import prod

import numpy as np

from nn.data import Dataset
from nn.engine.arrays import Array
from nn.model.network import Network
from nn.store.limits import work_per_image

MIN_IMAGES, MAX_IMAGES = 20, 600
MAX_PIXELS = 2_500_000  # of the whole sample, which is sent to the page
WORK_PER_STEP = 8e9  # This many multiplications take about a fifth of a second.


def images_per_step(network: Network) -> int:
    """Return how many images the network can read without keeping other visitors waiting."""
    return max(int(WORK_PER_STEP / work_per_image(network)), MIN_IMAGES)


def sample_for(network: Network, data: Dataset) -> Dataset:
    """Return the images to test the network on. All models get the same, but large ones fewer."""
    count = min(MAX_IMAGES, images_per_step(network), MAX_PIXELS // prod(network.size))
    return random_subset(data, count)


def random_subset(data: Dataset, count: int) -> Dataset:
    """Return the same `count` images each time. They are random, as many sets are sorted."""
    return data.subset(np.random.default_rng(0).permutation(len(data))[:count])


def to_grey_levels(images: Array) -> Array:
    """Convert floats from 0 to 1 to the bytes that an image file holds."""
    return np.rint(255 * images.clip(0, 1)).astype(np.uint8)
