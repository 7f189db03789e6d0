"""What a run was asked to do, and how far it has come."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from nn.engine.arrays import Array
from nn.lab.datasets import Name
from nn.lab.scratch import Scratch
from nn.model.recipes import Recipe

Ending = Literal["done", "diverged", "failed"]

WHERE = [("step", int), ("images", int), ("seconds", float)]
LOSS_POINT = np.dtype([*WHERE, ("loss", float), ("smoothed", float)])
ACCURACY_POINT = np.dtype([*WHERE, ("accuracy", float)])


class Order(NamedTuple):
    """Equal orders train alike."""

    recipe: Recipe
    data: Name
    race: str | None = None


@dataclass(frozen=True, eq=False)
class Record:
    """A turn of training makes a new record and leaves the old one, so runs can share one."""

    order: Order
    step: int = 0
    steps: int | None = None
    epoch: int = 0
    images: int = 0
    seconds: float = 0
    losses: Array = field(default_factory=lambda: np.empty(0, LOSS_POINT))
    accuracies: Array = field(default_factory=lambda: np.empty(0, ACCURACY_POINT))
    findings: dict[str, Any] = field(default_factory=dict)
    ending: Ending | None = None
    error: str | None = None
    checkpoint: Scratch | None = None  # None before the first turn
    synthesised: Scratch | None = None  # the handwriting that its recipe asks for
