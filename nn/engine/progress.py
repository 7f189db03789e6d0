"""The training loop's bookkeeping: counts, times, the history, and noticing a run that blows up."""

from dataclasses import dataclass
from math import ceil
from time import perf_counter
from typing import NamedTuple

import numpy as np

from nn.engine.batches import Batch, Place
from nn.engine.optimisers import OPTIMISERS
from nn.model.network import Network
from nn.model.recipes import Recipe
from nn.speed.threads import default_threads
from nn.text.errors import Diverged
from nn.text.messages import say
from nn.text.reprs import one_line

HOPELESS_LOSS = 1000  # Guessing among ten scores 2.3. This far off, the steps are overshooting.


class Progress(NamedTuple):
    """One update, just made. Steps and epochs count from 1."""

    step: int
    steps: int
    epoch: int
    epoch_done: bool
    images_seen: int
    seconds: float  # Spent training. Time between records, such as a pause, is not counted.
    loss: float
    learning_rate: float
    batch: Batch

    def __repr__(self) -> str:
        return one_line(self, step=self.step, steps=self.steps, epoch=self.epoch, loss=self.loss)


@dataclass
class Tally:
    steps: int = 0
    seen: int = 0
    seconds: float = 0
    epoch_seen: int = 0
    epoch_loss: float = 0


class Logbook:
    def __init__(self, network: Network, recipe: Recipe, steps: int, tally: Tally) -> None:
        self.network, self.recipe, self.steps, self.tally = network, recipe, steps, tally
        self.steps_an_epoch = ceil(steps / recipe.epochs)
        as_trained = recipe.replace(layers=network.layers)
        network.about |= {"recipe": as_trained.as_dict(), "seed": recipe.seed}
        self.resume()

    def resume(self) -> None:
        self.resumed = perf_counter()

    def record(self, step: int, loss: float, rate: float, batch: Batch) -> Progress:
        epoch = ceil(step / self.steps_an_epoch)
        done = step % self.steps_an_epoch == 0 or step == self.steps
        if not loss < HOPELESS_LOSS or (done and not np.isfinite(self.network.vector).all()):
            raise Diverged(
                say(
                    "Training diverged at update {step}: the learning rate of {rate:g} is too "
                    "high. Try one ten times smaller.",
                    step=step,
                    rate=self.recipe.learning_rate,
                )
            )
        tally = self.tally
        tally.steps = step
        tally.seen += len(batch.labels)
        tally.seconds += perf_counter() - self.resumed
        tally.epoch_seen += len(batch.labels)
        tally.epoch_loss += loss * len(batch.labels)
        if done:
            history, mean = self.network.history, tally.epoch_loss / tally.epoch_seen
            history.append({"epoch": len(history) + 1, "loss": mean, "seconds": tally.seconds})
            tally.epoch_seen, tally.epoch_loss = 0, 0.0
        return Progress(step, self.steps, epoch, done, tally.seen, tally.seconds, loss, rate, batch)


class TrainingState:
    """All that the training loop changes, apart from the network. The loop keeps it up to date.

    A generator cannot be pickled, but this and its network can, together. A new loop that is given
    them, in any process, makes the very updates that the old one would have made.
    """

    def __init__(self, network: Network, recipe: Recipe, threads: int | None = None) -> None:
        for_batches, for_dropout = np.random.default_rng(recipe.seed).spawn(2)
        self.place = Place(for_batches)
        self.rngs = for_dropout.spawn(threads or default_threads())  # one for each thread
        self.optimiser = OPTIMISERS[recipe.optimiser](network.vector)
        self.tally = Tally()
        self.began_untrained = not network.history
