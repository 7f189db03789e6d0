"""Training a run in a worker process, one time slice at a time.

A time slice loads the run's checkpoint, takes some updates from the ordinary training loop, and
saves a new checkpoint. The caches in this file fill only in workers, never in the server.
"""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from math import ceil
from pathlib import Path
from time import perf_counter
from typing import Any, Literal, NamedTuple

import numpy as np

from nn.data import Dataset
from nn.engine.arrays import Array
from nn.engine.progress import Progress, TrainingState
from nn.inside.stages import split_into_stages, weights_by_unit
from nn.lab.datasets import DatasetName, Datasets
from nn.lab.drawn_data import Snapshot
from nn.lab.experiments import EXPERIMENTS
from nn.lab.temporary import TemporaryFile, read_pickles, write_pickles
from nn.lab.update import explain_update
from nn.model.digits import DIGITS
from nn.model.network import Network
from nn.model.recipes import Recipe
from nn.text.errors import Diverged
from nn.training.fitting import Synthesised, add_synthetic_digits, train

MAX_LOSSES = 1200  # A longer run charts only every nth batch's loss.
FIRST_LOSSES = 30  # These are always charted, since a run may diverge within a few updates.
VALIDATION_TIME_FRACTION = 0.05
VALIDATIONS_PER_RACE = 30
MAX_WEIGHT_PICTURES = 32

X_AXES = [("step", int), ("images", int), ("seconds", float)]
LOSS_POINT = np.dtype([*X_AXES, ("loss", float), ("smoothed", float)])
ACCURACY_POINT = np.dtype([*X_AXES, ("accuracy", float)])

Outcome = Literal["done", "diverged", "failed"]


class RunRequest(NamedTuple):
    """What a run was asked to train. Equal requests give equal networks."""

    recipe: Recipe
    data: DatasetName
    race: str | None = None  # the name of the experiment that it is part of
    drawings: Snapshot | None = None  # if the data is drawn in the page

    @property
    def class_count(self) -> int:
        """How many classes the data has."""
        return len(self.drawings.classes) if self.drawings else DIGITS

    def build(self) -> Network:
        """Return the untrained network."""
        if not self.drawings:
            return self.recipe.build()
        network = self.recipe.build(classes=self.drawings.classes)
        network.about["held_back"] = list(self.drawings.held_back_keys)
        return network


@dataclass(frozen=True, eq=False)
class RunRecord:
    """How far a run has come. Records never change, so identical runs can share one."""

    request: RunRequest
    step: int = 0
    steps: int | None = None
    epoch: int = 0
    images: int = 0
    seconds: float = 0
    losses: Array = field(default_factory=lambda: np.empty(0, LOSS_POINT))
    accuracies: Array = field(default_factory=lambda: np.empty(0, ACCURACY_POINT))
    measurements: dict[str, Any] = field(default_factory=dict)  # an experiment's, at the end
    outcome: Outcome | None = None
    error: str | None = None
    # The scheduler fills these in. Holding on to a record keeps its files on disk.
    checkpoint: TemporaryFile | None = None
    handwriting: TemporaryFile | None = None


class SliceFiles(NamedTuple):
    """The files that one time slice reads and writes."""

    old_checkpoint: Path | None  # None for the first slice
    new_checkpoint: Path
    handwriting: Path | None  # synthesised, if the recipe asks for that


class Trainer:
    """Trains one run, and records the points for its charts. A checkpoint is a pickled trainer."""

    def __init__(self, request: RunRequest) -> None:
        self.request, self.record = request, RunRecord(request)
        self.network = request.build()
        self.state = TrainingState(self.network, request.recipe)
        self.first_weights = weight_pictures(self.network)
        self.loss = self.smoothed_loss = 0.0
        self.next_validation = 0.0  # in seconds of training
        self.validate()

    def updates(
        self, handwriting: Path | None, threads: int | None = None
    ) -> Generator[Progress, None, None]:
        """Go on with the training, and yield after each update."""
        recipe, data_name, race, drawings = self.request
        data = (load_drawings(drawings.path) if drawings else load_split(data_name))[0]
        synthesised = load_handwriting(handwriting) if handwriting else None
        loop = train(
            self.network, data, None, recipe, threads, state=self.state, synthesised=synthesised
        )
        try:
            for progress in loop:
                self.record_update(progress)
                if progress.step == progress.steps:
                    measured = EXPERIMENTS[race].measure(self.network, data) if race else {}
                    self.record = replace(self.record, outcome="done", measurements=measured)
                yield progress
        except Diverged as error:
            self.chart_loss()
            self.record = replace(self.record, outcome="diverged", error=str(error))

    def record_update(self, progress: Progress) -> None:
        """Bring the record up to date after an update."""
        step, steps = progress.step, progress.steps
        self.record = replace(
            self.record,
            step=step,
            steps=steps,
            epoch=progress.epoch,
            images=progress.images_seen,
            seconds=progress.seconds,
        )
        # The moving average starts short, so that it follows the loss's steep early fall.
        window = 1 if step == 1 else min(1 + step / 8, max(steps / 100, 8))
        self.loss = progress.loss
        self.smoothed_loss += (self.loss - self.smoothed_loss) / window
        if step <= FIRST_LOSSES or (step - 1) % ceil(steps / MAX_LOSSES) == 0 or step == steps:
            self.chart_loss()
        if step == steps or self.is_validation_due(progress):
            self.validate()

    def is_validation_due(self, progress: Progress) -> bool:
        """Return whether to measure the accuracy after this update."""
        if self.request.race:  # Evenly spaced points make the runs of a race comparable.
            return progress.step % ceil(progress.steps / VALIDATIONS_PER_RACE) == 0
        is_power_of_two = progress.step > 2 and progress.step.bit_count() == 1
        return is_power_of_two or progress.seconds > self.next_validation

    def chart_loss(self) -> None:
        """Add the latest update's loss to the chart, unless it is there already."""
        record = self.record
        if record.step and record.step not in record.losses["step"]:
            point = (record.step, record.images, record.seconds, self.loss, self.smoothed_loss)
            losses = np.append(record.losses, np.array(point, LOSS_POINT))
            self.record = replace(record, losses=losses)

    def validate(self) -> None:
        """Add the accuracy on the held-back images to the chart, unless it is there already."""
        record = self.record
        if record.step in record.accuracies["step"]:
            return
        _, data_name, race, drawings = self.request
        data = load_drawings(drawings.path)[1] if drawings else load_validation(data_name, race)
        start = perf_counter()
        with np.errstate(all="ignore"):  # The network may be about to diverge.
            accuracy = self.network.accuracy(data.images, data.labels)
        point = np.array((record.step, record.images, record.seconds, accuracy), ACCURACY_POINT)
        self.record = replace(record, accuracies=np.append(record.accuracies, point))
        self.next_validation = record.seconds + (perf_counter() - start) / VALIDATION_TIME_FRACTION


def train_time_slice(
    request: RunRequest, files: SliceFiles, seconds: float, threads: int | None
) -> RunRecord:
    """Train for about so many seconds, and for one update at least."""
    trainer = load_checkpoint(request, files.old_checkpoint)
    deadline = perf_counter() + seconds
    with closing(trainer.updates(files.handwriting, threads)) as updates:
        for _ in updates:
            if perf_counter() >= deadline:
                break
    save_checkpoint(trainer, files.new_checkpoint)
    return trainer.record


def train_one_batch(
    request: RunRequest, files: SliceFiles
) -> tuple[RunRecord, dict[str, Any] | None]:
    """Make one update. Return the new record, and the update explained unless it diverged."""
    trainer = load_checkpoint(request, files.old_checkpoint)
    before, explanation = trainer.network.copy(), None
    with closing(trainer.updates(files.handwriting)) as updates:
        progress = next(updates, None)
    if progress:
        trainer.validate()
        explanation = explain_update(before, trainer.network, progress, request.recipe)
        explanation["classes"] = request.drawings and request.drawings.classes
    save_checkpoint(trainer, files.new_checkpoint)
    return trainer.record, explanation


def save_checkpoint(trainer: Trainer, path: Path) -> None:
    """Write a checkpoint. The network goes first, so that the server need not read the rest."""
    rest = None if trainer.record.outcome else trainer
    write_pickles(path, (trainer.network, trainer.first_weights), rest)


def load_checkpoint(request: RunRequest, path: Path | None) -> Trainer:
    """Return the trainer in a checkpoint, or a new one if there is no checkpoint yet."""
    return read_pickles(path, 2)[1] if path else Trainer(request)


def load_network(path: Path) -> tuple[Network, Array]:
    """Return a checkpoint's network, read-only, and its `weight_pictures` before training."""
    network, first_weights = read_pickles(path, 1)[0]
    return network.locked(), first_weights


def weight_pictures(network: Network) -> Array:
    """Return the first layer's weights, as one picture for each of its first neurons."""
    first = split_into_stages(network)[1].first
    pictures = weights_by_unit(network, first, network.params[first]["weights"])
    return pictures[:MAX_WEIGHT_PICTURES, 0].copy()


def synthesise_handwriting(name: DatasetName, outputs: int, seed: int, path: Path) -> None:
    """Synthesise a run's extra handwriting once, and write it to a file for all of its slices."""
    data, rng = load_split(name)[0], np.random.default_rng(seed)
    write_pickles(path, add_synthetic_digits(data, data.images, data.labels, outputs, rng))


@lru_cache(maxsize=1)
def load_handwriting(path: Path) -> Synthesised:
    """Return what `synthesise_handwriting` wrote."""
    return read_pickles(path, 1)[0]


@lru_cache(maxsize=4)
def load_drawings(path: Path) -> tuple[Dataset, Dataset]:
    """Return a snapshot's training images and its held-back images."""
    return read_pickles(path, 1)[0]


@cache
def load_split(name: DatasetName) -> tuple[Dataset, Dataset]:
    """Return a dataset's training images and its held-back images."""
    return Datasets().split(name)


@cache
def load_validation(name: DatasetName, race: str | None) -> Dataset:
    """Return the images on which a run's accuracy is measured."""
    data = load_split(name)[1]
    if race and (augmentation := EXPERIMENTS[race].validation_augmentation):
        return replace(data, images=augmentation.apply(data.images, np.random.default_rng(0)))
    return data
