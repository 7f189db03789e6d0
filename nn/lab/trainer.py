"""Training a run in a worker process, one time slice at a time.

A time slice loads the run's checkpoint, takes some updates from the ordinary training loop, and
saves a new checkpoint. The caches in this file fill only in workers, never in the server.
"""

import atexit
from collections.abc import Iterator
from contextlib import contextmanager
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
from nn.lab.datasets import DRAWN_TITLES, DatasetName, Datasets
from nn.lab.experiments import EXPERIMENTS
from nn.lab.temporary import TemporaryFile, read_pickles, write_pickles
from nn.lab.update import explain_update
from nn.model.digits import DIGITS, SIDE
from nn.model.network import Network
from nn.model.recipes import CLASSIC, Recipe
from nn.text.errors import Diverged
from nn.training.fitting import Synthesised, add_synthetic_digits, train

MAX_LOSSES = 1200  # A longer run charts only every nth batch's loss.
FIRST_LOSSES = 30  # These are always charted, since a run may diverge within a few updates.
VALIDATION_TIME_FRACTION = 0.02
EARLY_VALIDATIONS = (16, 64)  # The accuracy rises fastest in the first updates.
VALIDATIONS_PER_RACE = 30
MAX_WEIGHT_PICTURES = 32

X_AXES = [("step", int), ("images", int), ("seconds", float)]
LOSS_POINT = np.dtype([*X_AXES, ("loss", float), ("smoothed", float)])
ACCURACY_POINT = np.dtype([*X_AXES, ("accuracy", float)])

Outcome = Literal["done", "diverged", "failed"]
Updates = Iterator[Progress]


class Snapshot(NamedTuple):
    """The drawings that a run was started on, in a temporary file that its workers read."""

    file: TemporaryFile  # the pickled pair of Datasets: to train on, and held back
    classes: tuple[str, ...]
    held_back_keys: tuple[str, ...]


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
        self.request, self.network = request, request.build()
        self.state = TrainingState(self.network, request.recipe)
        self.first_weights = weight_pictures(self.network)
        self.step = self.steps = self.epoch = self.images = 0
        self.seconds = self.loss = self.smoothed_loss = 0.0
        self.losses: dict[int, tuple[float, ...]] = {}  # the charts' points, by step
        self.accuracies: dict[int, tuple[float, ...]] = {}
        self.ending: dict[str, Any] = {}  # the outcome, with its error or its measurements
        self.next_validation = 0.0  # in seconds of training
        self.validate()

    def record(self) -> RunRecord:
        """Return how far the run has come."""
        counts = self.step, self.steps or None, self.epoch, self.images
        losses = np.array(list(self.losses.values()), LOSS_POINT)
        accuracies = np.array(list(self.accuracies.values()), ACCURACY_POINT)
        return RunRecord(self.request, *counts, self.seconds, losses, accuracies, **self.ending)

    def updates(self, handwriting: Path | None, threads: int | None) -> Updates:
        """Go on with the training, and yield after each update."""
        recipe, data_name, race, drawings = self.request
        data = (load_drawings(drawings.file) if drawings else load_split(data_name))[0]
        synthesised = load_handwriting(handwriting) if handwriting else None
        loop = train(
            self.network, data, None, recipe, threads, state=self.state, synthesised=synthesised
        )
        try:
            for progress in loop:
                self.note_update(progress)
                if self.step == self.steps:
                    measured = EXPERIMENTS[race].measure(self.network, data) if race else {}
                    self.ending = {"outcome": "done", "measurements": measured}
                yield progress
        except Diverged as error:
            if self.step:
                self.chart_loss()
            self.ending = {"outcome": "diverged", "error": str(error)}

    def note_update(self, progress: Progress) -> None:
        """Count an update, and add the points that are due to the charts."""
        step, steps = self.step, self.steps = progress.step, progress.steps
        self.epoch, self.images = progress.epoch, progress.images_seen
        self.seconds, self.loss = progress.seconds, progress.loss
        # The moving average starts short, so that it follows the loss's steep early fall.
        window = 1 if step == 1 else min(1 + step / 8, max(steps / 100, 8))
        self.smoothed_loss += (self.loss - self.smoothed_loss) / window
        if step <= FIRST_LOSSES or (step - 1) % ceil(steps / MAX_LOSSES) == 0 or step == steps:
            self.chart_loss()
        if step == steps or self.is_validation_due():
            self.validate()

    def is_validation_due(self) -> bool:
        """Return whether to measure the accuracy after this update."""
        if self.request.race:  # Evenly spaced points make the runs of a race comparable.
            return self.step % ceil(self.steps / VALIDATIONS_PER_RACE) == 0
        return self.step in EARLY_VALIDATIONS or self.seconds > self.next_validation

    def chart_loss(self) -> None:
        """Add the latest update's loss to the chart."""
        self.losses[self.step] = self.step, self.images, self.seconds, self.loss, self.smoothed_loss

    def validate(self) -> None:
        """Add the accuracy on the held-back images to the chart."""
        _, data_name, race, drawings = self.request
        data = load_drawings(drawings.file)[1] if drawings else load_validation(data_name, race)
        start = perf_counter()
        with np.errstate(all="ignore"):  # The network may be about to diverge.
            accuracy = self.network.accuracy(data.images, data.labels)
        self.accuracies[self.step] = self.step, self.images, self.seconds, accuracy
        self.next_validation = self.seconds + (perf_counter() - start) / VALIDATION_TIME_FRACTION


# A worker's last time slice leaves its training loop open here, by its checkpoint and its number
# of threads. A run that has the worker to itself then goes on without setting the loop up again.
open_loop: dict[tuple[Path | None, int | None], tuple[Trainer, Updates]] = {}
atexit.register(open_loop.clear)  # Any later, the loop could no longer close cleanly.


@contextmanager
def resume(
    request: RunRequest, files: SliceFiles, threads: int | None
) -> Iterator[tuple[Trainer, Updates]]:
    """Give a run's trainer and its updates from the old checkpoint on, and then save a new one."""
    old = files.old_checkpoint
    kept = open_loop.pop((old, threads), None)
    open_loop.clear()
    if kept:
        trainer, updates = kept
    else:
        trainer = read_pickles(old, 2)[1] if old else Trainer(request)
        updates = trainer.updates(files.handwriting, threads)
    yield trainer, updates
    # The network goes first, so that the server need not read the rest.
    rest = None if trainer.ending else trainer
    write_pickles(files.new_checkpoint, (trainer.network, trainer.first_weights), rest)
    if not trainer.ending:
        open_loop[files.new_checkpoint, threads] = trainer, updates


def train_time_slice(
    request: RunRequest, files: SliceFiles, seconds: float, threads: int | None
) -> RunRecord:
    """Train for about so many seconds, and for one update at least."""
    with resume(request, files, threads) as (trainer, updates):
        deadline = perf_counter() + seconds
        for _ in updates:
            if perf_counter() >= deadline:
                break
    return trainer.record()


def train_one_batch(
    request: RunRequest, files: SliceFiles
) -> tuple[RunRecord, dict[str, Any] | None]:
    """Make one update. Return the new record, and the update explained unless it diverged."""
    with resume(request, files, threads=1) as (trainer, updates):
        before, explanation = trainer.network.copy(), None
        if progress := next(updates, None):
            trainer.validate()
            explanation = explain_update(before, trainer.network, progress, request.recipe)
            explanation["classes"] = request.drawings and request.drawings.classes
    return trainer.record(), explanation


@cache
def warm_up(name: DatasetName) -> None:
    """Do what is slow in a worker's first run on some data, so that the run starts at once."""
    if name in DRAWN_TITLES:
        from nn.training.outliers import draw_scribbles  # Digits need none of its imports.

        draw_scribbles((SIDE, SIDE))
    else:
        next(Trainer(RunRequest(CLASSIC, name)).updates(None, threads=1))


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
def load_drawings(file: TemporaryFile) -> tuple[Dataset, Dataset]:
    """Return a snapshot's training images and its held-back images."""
    return read_pickles(file.path, 1)[0]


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
