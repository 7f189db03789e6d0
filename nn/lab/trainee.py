"""A run in training: the loop, with the points for its charts taken on the way."""

from collections.abc import Generator
from dataclasses import replace
from functools import cache
from math import ceil
from time import perf_counter

import numpy as np

from nn.data import Dataset
from nn.engine.arrays import Array
from nn.engine.progress import Progress, TrainingState
from nn.inside.stages import incoming, stages_of
from nn.lab.datasets import Datasets, Name
from nn.lab.experiments import EXPERIMENTS
from nn.lab.record import ACCURACY_POINT, LOSS_POINT, Order, Record
from nn.model.network import Network
from nn.text.errors import Diverged
from nn.training.fitting import Synthesised, train

MAX_LOSSES = 1200  # Beyond that, every nth batch's loss is kept.
CHECKING_FRACTION = 0.05  # of the time, at most, goes into validation
RACE_CHECKS = 30


class Trainee:
    """A run, with all that it needs to go on. Pickled, it is a checkpoint."""

    def __init__(self, order: Order) -> None:
        self.order, self.record = order, Record(order)
        self.network = order.recipe.build()
        self.state = TrainingState(self.network, order.recipe)
        self.first_weights = weight_pictures(self.network)
        self.smoothed = self.next_check = 0.0

    def updates(
        self, synthesised: "Synthesised | None", is_stepping: bool
    ) -> Generator[Progress, None, None]:
        """Trains, and keeps the record."""
        (recipe, name, race), network = self.order, self.network
        if self.record.step == 0:
            self.check((0, 0, 0))
        data = split(name)[0]
        loop = train(network, data, None, recipe, state=self.state, synthesised=synthesised)
        try:
            for now in loop:
                self.note(now, must_check=is_stepping)
                if now.step == now.steps:
                    findings = EXPERIMENTS[race].measure(network, data) if race else {}
                    self.record = replace(self.record, ending="done", findings=findings)
                yield now
        except Diverged as error:
            self.record = replace(self.record, ending="diverged", error=str(error))

    def note(self, now: Progress, must_check: bool) -> None:
        memory = min(1 + now.step / 8, max(now.steps / 100, 8))  # updates that it averages
        self.smoothed += (now.loss - self.smoothed) / (1 if now.step == 1 else memory)
        where, losses = (now.step, now.images_seen, now.seconds), self.record.losses
        if (now.step - 1) % ceil(now.steps / MAX_LOSSES) == 0 or now.step == now.steps:
            losses = np.append(losses, np.array((*where, now.loss, self.smoothed), LOSS_POINT))
        accuracies = self.record.accuracies
        self.record = Record(
            self.order, now.step, now.steps, now.epoch, *where[1:], losses, accuracies
        )
        is_race_check = now.step % ceil(now.steps / RACE_CHECKS) == 0
        has_doubled = now.step > 2 and now.step.bit_count() == 1  # Most happens early on.
        is_due = is_race_check if self.order.race else has_doubled or now.seconds > self.next_check
        if is_due or must_check or now.step == now.steps:
            self.check(where)

    def check(self, where: tuple[int, int, float]) -> None:
        """Measure the accuracy, and settle the training time at which to do so again."""
        held_back, start = validation(self.order.data, self.order.race), perf_counter()
        with np.errstate(all="ignore"):
            accuracy = self.network.accuracy(held_back.images, held_back.labels)
        point = np.array((*where, accuracy), ACCURACY_POINT)
        self.record = replace(self.record, accuracies=np.append(self.record.accuracies, point))
        self.next_check = where[-1] + (perf_counter() - start) / CHECKING_FRACTION


def weight_pictures(network: Network) -> Array:
    """The first layer's weights, as one picture for each of its first neurons."""
    first = stages_of(network)[1].first
    return incoming(network, first, network.params[first]["weights"])[:32, 0].copy()


@cache
def split(name: Name) -> tuple[Dataset, Dataset]:
    return Datasets().split(name)


@cache
def validation(name: Name, race: str | None) -> Dataset:
    held_back = split(name)[1]
    if race and (moved := EXPERIMENTS[race].validation_moved):
        return replace(held_back, images=moved.apply(held_back.images, np.random.default_rng(0)))
    return held_back
