"""Test images: the sample that an experiment uses, and the files that visitors upload."""

from dataclasses import replace
from math import prod
from pathlib import Path

import numpy as np

from nn.data import Dataset, Limits, load
from nn.data.files import temporary_copy
from nn.model.network import Network
from nn.store.limits import (
    TEST_FILE_MAX_BYTES,
    TEST_FILE_MAX_IMAGES,
    TEST_FILE_MAX_PIXELS,
)
from nn.text.errors import DigitlabError
from nn.text.messages import say
from nn.training.labels import as_labelled

MIN_IMAGES, MAX_IMAGES = 20, 600
MAX_PIXELS = 2_500_000  # of the whole sample, which is sent to the page
WORK_PER_STEP = 8e9  # This many multiplications take about a fifth of a second.
MIN_UPLOADED_IMAGES = 5
MAX_UPLOADED_PIXELS_KEPT = 4_000_000


def images_per_step(network: Network) -> int:
    """Return how many images the network can read without keeping other visitors waiting."""
    return max(int(WORK_PER_STEP / network.work_per_image), MIN_IMAGES)


def sample_for(network: Network, data: Dataset) -> Dataset:
    """Return the images to test the network on. All models get the same, but large ones fewer."""
    count = min(MAX_IMAGES, images_per_step(network), MAX_PIXELS // prod(network.size))
    return random_subset(data, count)


def read_test_images(content: bytes, file_name: str, network: Network) -> Dataset:
    """Return some of an uploaded file's test images, in the network's size and class numbers."""
    pixels = prod(network.size)
    if Path(file_name).suffix.lower() not in (".zip", ".npz", ".csv"):
        raise DigitlabError(say("Test images come as a .zip of class folders, an .npz or a .csv."))
    # A small file can unpack to gigabytes, so `load` checks these before it decodes any image.
    limits = Limits(
        max_bytes=TEST_FILE_MAX_BYTES,
        max_images=min(TEST_FILE_MAX_IMAGES, TEST_FILE_MAX_PIXELS // pixels),
        max_pixels=TEST_FILE_MAX_PIXELS,
        max_decoded=MAX_UPLOADED_PIXELS_KEPT // pixels,
    )
    with temporary_copy(file_name, content) as path:
        data = load(path, part="test", size=network.size, limits=limits)
    labels = as_labelled(data, None).indices(network.classes)
    data = replace(data, labels=labels, classes=network.classes)
    if len(data) < MIN_UPLOADED_IMAGES:
        raise DigitlabError(say("Send at least {fewest} test images.", fewest=MIN_UPLOADED_IMAGES))
    return random_subset(data, limits.max_decoded)


def random_subset(data: Dataset, count: int) -> Dataset:
    """Return the same `count` images each time. They are random, as many sets are sorted."""
    return data.subset(np.random.default_rng(0).permutation(len(data))[:count])
