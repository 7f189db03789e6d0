"""One training run, and the record that the page charts."""

import logging
from collections.abc import Callable, Iterator
from math import ceil
from threading import Lock
from time import perf_counter
from typing import Any, Literal, NamedTuple
from uuid import uuid4

import numpy as np

from nn.data import Dataset
from nn.engine.arrays import Array
from nn.engine.network import Network
from nn.engine.progress import Progress
from nn.engine.recipes import Recipe
from nn.errors import DigitlabError, Diverged
from nn.fitting import train
from nn.inside.stages import incoming, stages_of
from nn.lab.diagnosis import diagnosis
from nn.lab.update import explain_update
from nn.lab.wording import summary

State = Literal["running", "paused", "done", "stopped", "diverged", "failed"]

TURN_SECONDS = 0.05
MOST_LOSSES = 1200  # Beyond that, every nth batch's loss is kept.
CHECKING_FRACTION = 0.06  # of the time, at most, goes into validation
RACE_CHECKS = 30


class LossPoint(NamedTuple):
    step: int
    images: int
    seconds: float
    loss: float
    smoothed: float


class AccuracyPoint(NamedTuple):
    step: int
    images: int
    seconds: float
    accuracy: float


class Run:
    """It trains only when it is given a turn, so that runs never compete for the cores."""

    def __init__(
        self,
        label: str,
        recipe: Recipe,
        data: Dataset,
        validation: Dataset,
        race: str | None = None,
    ) -> None:
        self.id, self.label, self.race = uuid4().hex[:12], label, race
        self.recipe, self.data_name, self.validation = recipe, data.name, validation
        self.network = recipe.build()
        self.first_weights = self.weights()
        self.state: State = "running"
        self.error: str | None = None
        self.revision = 0  # goes up whenever the network may have changed
        self.saves: dict[str, int] = {}  # the revision that each model was saved from
        self.latest: Progress | None = None
        self.losses: list[LossPoint] = []
        self.accuracies: list[AccuracyPoint] = []
        self.findings: dict[str, Any] = {}
        self.lock = Lock()  # held while the network is being changed
        self.updates = self.work(data)

    @property
    def is_active(self) -> bool:
        return self.state in ("running", "paused")

    @property
    def saved_as(self) -> str | None:
        """A model that holds the network as it is now, not as it was at some pause."""
        return next((name for name, at in [*self.saves.items()] if at == self.revision), None)

    @property
    def is_expendable(self) -> bool:
        """Whether removing it loses nothing: its network is saved, or of no use."""
        return not self.is_active and bool(self.saved_as or self.error)

    @property
    def diagnosis(self) -> str | None:
        if self.state != "done":
            return None
        losses = [point.smoothed for point in self.losses]
        return diagnosis(self.recipe, self.accuracies[-1].accuracy, losses)

    def work(self, data: Dataset) -> Iterator[None]:
        """Yields after each update."""
        next_check, smoothed = self.check(0, 0, 0), None
        for now in train(self.network, data, recipe=self.recipe):
            self.latest = now
            memory = min(1 + now.step / 8, max(now.steps / 100, 8))  # updates that it averages
            smoothed = now.loss if smoothed is None else smoothed + (now.loss - smoothed) / memory
            where = now.step, now.images_seen, now.seconds
            if (now.step - 1) % ceil(now.steps / MOST_LOSSES) == 0 or now.step == now.steps:
                self.losses.append(LossPoint(*where, now.loss, smoothed))
            is_race_check = now.step % ceil(now.steps / RACE_CHECKS) == 0
            has_doubled = now.step > 2 and now.step.bit_count() == 1  # Most happens early on.
            is_due = is_race_check if self.race else has_doubled or now.seconds > next_check
            if is_due or now.step == now.steps or self.state == "paused":
                next_check = self.check(*where)
            yield

    def check(self, step: int, images: int, seconds: float) -> float:
        """Measure the accuracy. Returns the training time at which to do so again."""
        start = perf_counter()
        with np.errstate(all="ignore"):
            accuracy = self.network.accuracy(self.validation.images, self.validation.labels)
        self.accuracies.append(AccuracyPoint(step, images, seconds, accuracy))
        return seconds + (perf_counter() - start) / CHECKING_FRACTION

    def take_turn(self) -> None:
        with self.lock:
            until = perf_counter() + TURN_SECONDS
            while self.state == "running" and perf_counter() < until:
                self.advance()
            if not self.is_active:
                self.updates = iter(())  # Lets go of the data and the threads.

    def advance(self) -> None:
        try:
            next(self.updates)
        except StopIteration:
            self.state = "done"
        except Diverged as error:
            self.state, self.error = "diverged", str(error)
        except Exception as error:  # Whatever it was, the page must hear of it.
            logging.getLogger(__name__).debug("Run %s failed", self.id, exc_info=True)
            self.state, self.error = "failed", f"Training failed: {error!r}"
        self.revision += 1

    def step(self) -> dict[str, Any]:
        """Make one update, and explain it."""
        with self.lock:
            if self.state != "paused":
                raise DigitlabError(f"Only a paused run can be stepped. This one is {self.state}.")
            before, last = self.network.copy(), self.latest
            self.advance()
            if self.latest is None or self.latest is last:
                raise DigitlabError(self.error or "That was the run's last update.")
            return explain_update(before, self.network, self.latest, self.recipe)

    def snapshot(self) -> Network:
        """The network as it is now. An update may land during the copy, which does no harm."""
        if self.state == "diverged":
            raise DigitlabError(f"{self.label} diverged, so its network is of no use.")
        return self.network.copy()

    def save(self, name: str, store: Callable[[Network, str], object]) -> None:
        """Asking again for what has been done is no error."""
        revision = self.revision  # Read first, so that an update during the copy counts as unsaved.
        if self.saves.get(name) != revision:
            store(self.snapshot(), name)
            self.saves[name] = revision

    def weights(self) -> Array:
        """The first layer's weights, as one picture for each of its first neurons."""
        first = stages_of(self.network)[1].first
        return incoming(self.network, first, self.network.params[first]["weights"])[:32, 0].copy()

    def as_dict(self) -> dict[str, Any]:
        now = self.latest
        return {
            "id": self.id,
            "label": self.label,
            "race": self.race,
            "state": self.state,
            "error": self.error,
            "saved_as": self.saved_as,
            "diagnosis": self.diagnosis,
            "recipe": self.recipe,
            "summary": summary(self.recipe),
            "data": self.data_name,
            "step": now.step if now else 0,
            "steps": now and now.steps,
            "epoch": now.epoch if now else 0,
            "seconds": now.seconds if now else 0,
            "images_per_second": now and now.images_seen / now.seconds,
            "seconds_left": now and now.seconds * (now.steps / now.step - 1),
            "accuracy": self.accuracies[-1].accuracy if self.accuracies else None,
        } | self.findings
