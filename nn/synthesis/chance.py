"""A random choice."""

from collections.abc import Sequence
from typing import TypeVar

from numpy.random import Generator

Item = TypeVar("Item")


def pick(items: Sequence[Item], rng: Generator) -> Item:
    """Ten times quicker than `rng.choice`, which first makes an array."""
    return items[int(rng.random() * len(items))]
