"""The settings of a training run that are chosen by hand, and not learned."""

from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta

from nn.engine.augmentation import Augmentation
from nn.engine.losses import Loss, cross_entropy
from nn.engine.optimisers import OPTIMISERS, SCHEDULES
from nn.engine.settings import Fraction, Settings

# Each use of chance has its own stream of random numbers, which follows from the seed and from the
# place in the run. So a run that was stopped can go on exactly as it would have.
SHUFFLING, AUGMENTATION, DROPOUT = 1, 2, 3


class Hyperparameters(Settings, frozen=True, kw_only=True):
    """The settings that the training loop follows. A `Recipe` adds the layers to these."""

    optimiser: str = "sgd"  # The name of an Optimiser. Its class may be given instead.
    learning_rate: Annotated[float, Meta(gt=0, le=1e30)] = 0.1
    schedule: Literal["constant", "linear", "cosine"] = "constant"
    weight_decay: Fraction = 0
    label_smoothing: Fraction = 0
    batch_size: Annotated[int, Meta(ge=1)] = 32
    epochs: Annotated[int, Meta(ge=1)] = 1
    shuffle: bool = True
    augmentation: Augmentation = Augmentation()
    seed: Annotated[int, Meta(ge=0)] = 0

    @property
    def loss_function(self) -> Loss:
        """The loss to minimise, unless the caller brings one of their own."""
        return partial(cross_entropy, smoothing=self.label_smoothing)

    def learning_rate_at(self, step: int, steps: int) -> float:
        """Return the learning rate for an update, counted from 0, in a run of `steps` updates."""
        return self.learning_rate * SCHEDULES[self.schedule]((step + 0.5) / steps)

    def shuffling_rng(self, epoch: int) -> np.random.Generator:
        """Return the random generator that orders an epoch's images."""
        return np.random.default_rng((self.seed, SHUFFLING, epoch))

    def augmentation_rng(self, epoch: int, start: int) -> np.random.Generator:
        """Return the random generator that augments an epoch's images from `start` on."""
        return np.random.default_rng((self.seed, AUGMENTATION, epoch, start))

    def dropout_rng(self, step: int) -> np.random.Generator:
        """Return the random generator that the layers use in an update, counted from 0."""
        return np.random.default_rng((self.seed, DROPOUT, step))

    def convert(self, name: str, value: Any, annotation: Any) -> Any:
        if name == "optimiser":
            return OPTIMISERS[getattr(value, "__name__", str(value))].__name__.lower()
        return super().convert(name, value, annotation)
