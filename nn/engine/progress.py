"""The training loop's bookkeeping: where a run has got to, and whether it has diverged."""

from math import ceil, isfinite
from time import perf_counter
from typing import NamedTuple

import msgspec
import numpy as np

from nn.engine.batches import Batch
from nn.engine.hyperparameters import Hyperparameters
from nn.engine.optimisers import OPTIMISERS
from nn.engine.sequential import Sequential
from nn.text.errors import Diverged
from nn.text.messages import say
from nn.text.reprs import one_line

# Guessing among ten classes has a loss of 2.3, so a loss of 1,000 means that the steps overshoot.
USUAL_FIRST_LOSS, MAX_LOSS_GROWTH = 2.5, 400


class Progress(NamedTuple):
    """The record of one update. Steps and epochs count from 1."""

    step: int
    steps: int
    epoch: int
    epoch_done: bool
    images_seen: int
    seconds: float  # Time between records, such as a pause, is not counted.
    loss: float
    learning_rate: float
    batch: Batch

    def __repr__(self) -> str:
        return one_line(self, step=self.step, steps=self.steps, epoch=self.epoch, loss=self.loss)


class TrainingState:
    """A network in training, with its optimiser and the count of updates so far.

    Pickled, it is a checkpoint: a loop that is given it, in any process, makes the same updates
    that the stopped loop would have made.
    """

    def __init__(self, network: Sequential, recipe: Hyperparameters) -> None:
        self.network = network
        self.optimiser = OPTIMISERS[recipe.optimiser](network.vector)
        self.began_untrained = not network.history
        self.step = self.images_seen = self.epoch_images = 0
        self.seconds = self.epoch_loss = self.first_loss = 0.0
        self.first_norm = float(np.linalg.norm(network.vector))

    def start(self, recipe: Hyperparameters, steps: int) -> None:
        """Begin or resume a run of so many updates, and note its recipe in the network."""
        self.recipe, self.steps, self.steps_per_epoch = recipe, steps, ceil(steps / recipe.epochs)
        settings = msgspec.to_builtins(recipe)
        settings["layers"] = msgspec.to_builtins(self.network.layers)
        self.network.about |= {"recipe": settings, "seed": recipe.seed}
        self.restart_clock()

    @property
    def epoch(self) -> int:
        """The number of epochs that are finished."""
        return self.step // self.steps_per_epoch

    @property
    def batch(self) -> int:
        """The number of batches that are finished in the current epoch."""
        return self.step % self.steps_per_epoch

    def restart_clock(self) -> None:
        """Count the time from now, so that what the caller did between updates is left out."""
        self.clock_started = perf_counter()

    def record(self, batch: Batch, loss: float, rate: float) -> Progress:
        """Count one update, and add each finished epoch to the network's history."""
        if self.step == 0:
            self.first_loss = loss
        epoch = self.epoch + 1
        self.step += 1
        epoch_done = self.batch == 0 or self.step == self.steps
        self.check_divergence(loss, check_weights=epoch_done)

        self.seconds += perf_counter() - self.clock_started
        self.images_seen += len(batch.images)
        self.epoch_images += len(batch.images)
        self.epoch_loss += loss * len(batch.images)
        if epoch_done:
            history, mean_loss = self.network.history, self.epoch_loss / self.epoch_images
            history.append({"epoch": len(history) + 1, "loss": mean_loss, "seconds": self.seconds})
            self.epoch_images, self.epoch_loss = 0, 0.0
        counts = self.step, self.steps, epoch, epoch_done, self.images_seen
        return Progress(*counts, self.seconds, loss, rate, batch)

    def check_divergence(self, loss: float, check_weights: bool) -> None:
        """Raise Diverged if the numbers have overflowed, or the steps have blown the loss up."""
        if not isfinite(self.first_loss):
            raise Diverged(
                say(
                    "The loss is {loss} before any update, so the learning rate is not the cause. "
                    "Check the labels, and any layer or loss of your own.",
                    loss=loss,
                )
            )
        weights = self.network.vector
        # A user's loss may be large from the start, or on some batches, without the steps' doing.
        has_blown_up = (
            loss > MAX_LOSS_GROWTH * max(self.first_loss, USUAL_FIRST_LOSS)
            and np.linalg.norm(weights) > 2 * self.first_norm
        )
        has_overflowed = not isfinite(loss) or (check_weights and not np.isfinite(weights).all())
        if has_blown_up or has_overflowed:
            raise Diverged(
                say(
                    "Training diverged at update {step}: the learning rate of {rate:g} is too "
                    "high. Try one ten times smaller.",
                    step=self.step,
                    rate=self.recipe.learning_rate,
                )
            )
