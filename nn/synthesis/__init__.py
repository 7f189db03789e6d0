"""Synthesise the handwriting that public datasets lack, to train the shipped readers on.

enrichment.py makes single characters for the `cnn` recipe, lines/ makes whole lines for the line
network, and pages/ makes cells and pieces of pages for the mask network. All start from the paths
in glyphs/. training.py trains the last two networks.

The shipped weights came from this code. The order of its random draws decides which images a seed
gives, so even swapping two harmless lines changes them.
"""

from collections.abc import Sequence
from typing import TypeVar

from numpy.random import Generator

Item = TypeVar("Item")


def pick(items: Sequence[Item], rng: Generator) -> Item:
    """Return a random item. This is ten times quicker than `rng.choice`, which makes an array."""
    return items[int(rng.random() * len(items))]
