"""Training runs as their owner sees them: starting, pausing, stepping, saving and removing."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from threading import Lock
from time import monotonic, time
from typing import Any, Literal
from uuid import uuid4

from nn.engine.arrays import Array
from nn.engine.shapes import count_parameters
from nn.lab.datasets import data_title
from nn.lab.descriptions import diagnose, summarise
from nn.lab.results import Facts, Result, Results, as_stored
from nn.lab.scheduler import ScheduledRun, Scheduler
from nn.lab.trainer import Outcome, RunRecord, RunRequest, load_network, weight_pictures
from nn.model.network import Network
from nn.text.errors import DigitlabError, NotFound, TooLarge
from nn.text.messages import say

MAX_ACTIVE = 6
MAX_KEPT = 24
MAX_KEPT_PARAMETERS = 12_000_000
SECONDS_BETWEEN_RESULTS = 10  # A server that is killed loses no more of a running run's curves.

Command = Literal["pause", "resume", "stop"]
Mode = Literal["running", "paused", "stopped"]
MODE_AFTER: dict[Command, Mode] = {"pause": "paused", "resume": "running", "stop": "stopped"}


class Run(ScheduledRun):
    """One training run. Another thread replaces its `record`, so read that once for each use."""

    def __init__(self, scheduler: Scheduler, request: RunRequest, label: str) -> None:
        super().__init__(RunRecord(request))
        self.scheduler, self.id, self.label = scheduler, uuid4().hex[:12], label
        self.request = request  # Unlike a worker's copy, this keeps its drawings on disk.
        self.recipe, self.race = request.recipe, request.race
        self.parameters = count_parameters(self.recipe.layers)
        self.fixed_facts = {
            "id": self.id,
            "label": label,
            "race": self.race,
            "request": {"recipe": self.recipe.name, "data": request.data},
            "recipe": as_stored(self.recipe),
            "summary": summarise(self.recipe),
            "data": data_title(request.data),
            "started": time(),
            "has_network": True,
        }
        self.mode: Mode = "running"  # what its owner last asked for
        self.saved_steps: dict[str, int] = {}  # for each model that was saved from it
        self.stepping = Lock()
        self.results: Results | None = None  # A guest's results are not kept.
        self.result_due = monotonic() + 1  # A shorter run is written to disk only as it ends.

    @property
    def state(self) -> Mode | Outcome:
        """How the training ended, or else what the owner last asked for."""
        return self.record.outcome or self.mode

    @property
    def is_active(self) -> bool:
        """Whether the run may still learn more."""
        return self.state in ("running", "paused")

    @property
    def saved_as(self) -> str | None:
        """The name of a saved model that holds the network as it is now, if there is one."""
        saves = self.saved_steps.copy().items()
        return next((name for name, step in saves if step == self.record.step), None)

    @property
    def is_disposable(self) -> bool:
        """Whether removing the run loses nothing, because its network is saved or of no use."""
        return not self.is_active and bool(self.saved_as or self.record.error)

    def snapshot(self) -> Network:
        """Return the network after the latest time slice. It is shared, and so read-only."""
        if self.state == "diverged":
            raise DigitlabError(say("{run} diverged, so its network is of no use.", run=self.label))
        return self._load()[0]

    def weights(self) -> tuple[Array, Array]:
        """Return the first layer's weights as pictures, now and before training."""
        network, first_weights = self._load()
        return weight_pictures(network), first_weights

    def _load(self) -> tuple[Network, Array]:
        if file := self.record.checkpoint:
            return self.scheduler.networks.get(file.path, partial(load_network, file.path))
        untrained = self.request.build()
        return untrained, weight_pictures(untrained)

    def save(self, name: str, store: Callable[[Network, str], object]) -> None:
        """Save the network with `store`, unless it is already saved under this name."""
        step = self.record.step  # Read first, so that a slice that ends meanwhile is unsaved.
        if self.saved_steps.get(name) != step:
            store(self.snapshot(), name)
            self.saved_steps[name] = step

    def advance(self, record: RunRecord) -> None:
        """Take a new record. Its result is kept first, so no crash can undo what a page shows."""
        if record.outcome or monotonic() > self.result_due:
            self.keep_result(record)
        self.record = record

    def keep_result(self, record: RunRecord) -> None:
        """Write the run's settings, scores and curves to disk."""
        if self.results:
            self.results.keep(self.as_dict(record), (record.losses, record.accuracies))
            self.result_due = monotonic() + SECONDS_BETWEEN_RESULTS

    def curves(self) -> tuple[Array, Array]:
        """Return the points of the loss chart and of the accuracy chart."""
        record = self.record
        return record.losses, record.accuracies

    def as_dict(self, record: RunRecord | None = None) -> Facts:
        """Return what the page shows of the run, apart from its charts."""
        record = record or self.record
        accuracy = float(record.accuracies["accuracy"][-1]) if len(record.accuracies) else None
        diagnosis = speed = seconds_left = None
        if record.outcome == "done" and accuracy is not None:
            losses = record.losses["smoothed"]
            diagnosis = diagnose(self.recipe, accuracy, losses, self.request.class_count)
        if record.steps:
            speed = record.images / record.seconds
            seconds_left = record.seconds * (record.steps / record.step - 1)
            if self.state == "running":
                seconds_left *= self.scheduler.slices.owners_per_worker()
        return {
            **self.fixed_facts,
            "state": record.outcome or self.mode,
            "waiting": self.scheduler.is_waiting(self),
            "error": record.error,
            "saved_as": self.saved_as,
            "diagnosis": diagnosis,
            "step": record.step,
            "steps": record.steps,
            "epoch": record.epoch,
            "seconds": record.seconds,
            "images_per_second": speed,
            "seconds_left": seconds_left,
            "accuracy": accuracy,
            **record.measurements,
        }


class Runs:
    """One person's runs. However many they are, together they get one share of the workers."""

    def __init__(self, scheduler: Scheduler) -> None:
        self.scheduler, self.lock = scheduler, scheduler.lock
        self.by_id: dict[str, Run | Result] = {}  # A run from before a restart is only a result.
        self.results: Results | None = None

    def keep_in(self, results: Results) -> None:
        """Keep these runs' results from now on, and list the earlier ones among the runs."""
        self.results = results
        self.by_id |= {result.id: result for result in results.all() if not result.is_removed}

    def retry_saving(self) -> bool:
        """Write any results for which the disk had no room. Return whether all are on disk now."""
        if (results := self.results) and results.unsaved:
            with self.lock:
                if self.results:  # The workspace may have been deleted meanwhile.
                    results.save()
        return not (results and results.unsaved)

    def all(self) -> list[Run | Result]:
        """Return the runs, oldest first."""
        return list(self.by_id.values())

    def history(self) -> dict[str, Run | Result]:
        """Return the runs by their ids, and the results that have outlasted removed runs."""
        return {**(self.results.by_id if self.results else {}), **self.by_id}

    def get(self, run_id: str) -> Run | Result:
        """Return the run with this id, or raise NotFound."""
        if (run := self.by_id.get(run_id)) is None:
            raise NotFound(say("There is no such run."))
        return run

    def start(self, requests: dict[str, RunRequest]) -> list[Run]:
        """Start a run for each label and request, or none if they do not all fit.

        A new race takes the place of the last one.
        """
        new = [Run(self.scheduler, request, label) for label, request in requests.items()]
        with self.lock:
            staying = [run for run in self.all() if not (run.race and new[0].race)]
            if sum(run.is_active for run in staying) + len(new) > MAX_ACTIVE:
                raise TooLarge(
                    say(
                        "At most {most} runs can be under way. Stop one under Train first.",
                        most=MAX_ACTIVE,
                    )
                )
            while is_too_much_to_keep([*staying, *new]):
                staying.remove(oldest_disposable(staying))
            for run in set(self.all()) - set(staying):
                self.remove(run.id)
            for run in new:
                run.owner, run.results, self.by_id[run.id] = self, self.results, run
                self.scheduler.start(run)
        return new

    def command(self, run_id: str, command: Command) -> Run:
        """Pause, resume or stop a run, and return it."""
        with self.lock:
            run = self.get(run_id)
            if not (isinstance(run, Run) and run.is_active):
                raise DigitlabError(say("That run is over."))
            run.mode = MODE_AFTER[command]
            if command == "resume":
                self.scheduler.start(run)
            else:
                self.scheduler.halt(run)
                run.keep_result(run.record)
            if command == "stop":  # Let go of the synthesised handwriting, which is a large file.
                run.record = replace(run.record, handwriting=None)
            return run

    def step(self, run_id: str) -> dict[str, Any]:
        """Make one update in a paused run, and return it explained."""
        if not isinstance(run := self.get(run_id), Run):
            raise DigitlabError(say("That run is over."))
        with run.stepping:
            before = paused_record(run)
            after, explanation = self.scheduler.step(run, lambda: run.state == "paused")
            with self.lock:
                if paused_record(run) is before:  # It may have been resumed meanwhile.
                    run.advance(after)
        if explanation is None:
            raise DigitlabError(after.error or say("Only a paused run can be stepped."))
        return explanation

    def remove(self, run_id: str) -> None:
        """Stop a run and forget it. Its result stays if a ranking holds it."""
        with self.lock:
            if self.get(run_id).is_active:
                self.command(run_id, "stop")
            del self.by_id[run_id]
            if self.results:
                self.results.mark_removed(run_id)

    def remove_all(self) -> None:
        """Stop and forget every run, and write no more results."""
        with self.lock:
            self.results = None
            for run in self.all():
                if isinstance(run, Run):
                    run.results = None
                self.remove(run.id)

    def take_over(self, other: "Runs", new_names: dict[str, str]) -> None:
        """Take all of another's runs, even past the limits. Their models now have `new_names`."""
        with self.lock:
            for run in other.all():
                self.by_id[run.id] = other.by_id.pop(run.id)
                if isinstance(run, Run):
                    run.owner, run.results = self, self.results
                    run.keep_result(run.record)
                elif self.results:
                    self.by_id[run.id] = self.results.keep(run.as_dict(), run.curves())
                if other.results:
                    other.results.mark_removed(run.id)
                saves = run.saved_steps.items()
                run.saved_steps = {new_names.get(name, name): step for name, step in saves}


def paused_record(run: Run) -> RunRecord:
    """Return the run's record, or raise an error if the run is not paused."""
    if run.state != "paused":
        raise DigitlabError(say("Only a paused run can be stepped."))
    return run.record


def is_too_much_to_keep(runs: Sequence[Run | Result]) -> bool:
    """Return whether these runs are too many, or too large together, for one workspace."""
    return len(runs) > MAX_KEPT or sum(run.parameters for run in runs) > MAX_KEPT_PARAMETERS


def oldest_disposable(runs: Sequence[Run | Result]) -> Run | Result:
    """Return the run to remove in order to make room, or raise TooLarge if none can go."""
    for run in runs:
        if run.is_disposable:
            return run
    raise TooLarge(
        say(
            "You can keep {most} runs, with {parameters:,} parameters in all. Under Train, save "
            "or remove a run that has ended.",
            most=MAX_KEPT,
            parameters=MAX_KEPT_PARAMETERS,
        )
    )
