"""Sharing a few worker processes fairly among everyone's runs, in short time slices.

Between slices a run is only a record and a checkpoint file. So a run that waits or is paused takes
next to no memory, any worker can train its next slice, and a worker that dies fails only one run.
"""

import atexit
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from threading import Condition, Lock, Thread
from time import perf_counter
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from nn.engine.shapes import shapes_through
from nn.lab.temporary import TemporaryFile, TemporaryFolder, remove_folders
from nn.lab.trainer import (
    RunRecord,
    SliceFiles,
    synthesise_handwriting,
    train_one_batch,
    train_time_slice,
)
from nn.speed.concurrency import Cache
from nn.speed.threads import usable_cores
from nn.speed.workers import JobCancelled, WorkerPool
from nn.text.errors import DigitlabError
from nn.text.messages import say

MAX_WORKERS = 8
SLICE_SECONDS = 0.25
CROWDED_SLICE_SECONDS = 0.5  # Longer slices spend less of the time on checkpoints.
MAX_SECONDS_TO_JOIN = 1
MAX_SECONDS_TO_WAIT = 0.5  # A request that waits holds one of the server's threads.
MAX_CACHED_NETWORK_BYTES = 64 * 2**20


class Ticket(NamedTuple):
    """An owner's place in the queue for a worker."""

    owner: object
    worker: SimpleQueue[WorkerPool]  # The worker is handed over through this.


class FairPool:
    """Lends each free worker to the waiting owner who has had workers for the least time.

    An owner is any object that stands for one person. Each has one worker at a time.
    """

    def __init__(self, size: int, cleanup: Callable[[], object] | None = None) -> None:
        self.workers = [WorkerPool(1, cleanup) for _ in range(size)]  # of one process each
        self.idle = self.workers.copy()  # a stack, so that one person starts only one process
        self.queue: list[Ticket] = []
        self.served: set[object] = set()  # the owners who have a worker now
        self.seconds: WeakKeyDictionary[object, float] = WeakKeyDictionary()
        self.baseline = 0.0  # the seconds of the owner who was served last
        self.lock = Lock()

    @contextmanager
    def borrow(self, owner: object, *, is_urgent: bool = False) -> Iterator[WorkerPool]:
        """Wait for a worker. An urgent job goes before the owner's other jobs, not others' jobs."""
        ticket = Ticket(owner, SimpleQueue())
        with self.lock:
            self.seconds[owner] = self.used_by(owner)
            self.queue.insert(0 if is_urgent else len(self.queue), ticket)
            self._assign_workers()
        worker = ticket.worker.get()
        start = perf_counter()
        try:
            yield worker
        finally:
            with self.lock:
                self.seconds[owner] += perf_counter() - start
                self.served.remove(owner)
                self.idle.append(worker)
                self._assign_workers()

    def warm_up(self, function: Callable[..., object], *args: object) -> None:
        """Have the idle worker that is next in line start and call a function. Do not wait."""
        for worker in self.idle[-1:]:
            worker.submit(function, *args)

    def _assign_workers(self) -> None:
        while self.idle and (ready := [t for t in self.queue if t.owner not in self.served]):
            ticket = min(ready, key=lambda each: self.seconds[each.owner])
            self.queue.remove(ticket)
            self.served.add(ticket.owner)
            self.baseline = self.used_by(ticket.owner)
            ticket.worker.put(self.idle.pop())

    def used_by(self, owner: object) -> float:
        """Return an owner's seconds, and at least the baseline, so idle time earns no credit."""
        return max(self.seconds.get(owner, 0), self.baseline)

    def is_waiting(self, owner: object) -> bool:
        """Return whether the owner is waiting because other people have all the workers."""
        with self.lock:
            return owner not in self.served and any(t.owner is owner for t in self.queue)

    def owners_per_worker(self) -> float:
        """Return how many people share each worker, or 1 if there are workers to spare."""
        with self.lock:
            return max(len(self.served | {t.owner for t in self.queue}) / len(self.workers), 1)


@dataclass(eq=False)
class ScheduledRun:
    """The part of a run that the scheduler needs."""

    record: RunRecord
    owner: object = None  # whose share of the workers the run trains on

    def advance(self, record: RunRecord) -> None:
        """Take the record of the time slice that has just ended."""
        self.record = record


class Scheduler:
    """Keeps the running runs training. One thread follows each distinct record to its end."""

    def __init__(self) -> None:
        self.folder = TemporaryFolder()
        cores = min(usable_cores(), MAX_WORKERS)
        cleanup = partial(remove_folders, self.folder.prefix)
        self.slices = FairPool(cores, cleanup)
        # Teaching and synthesis cannot be cut into slices, so they have workers of their own.
        self.long_jobs = FairPool(max(cores // 2, 1), cleanup)
        self.running: set[ScheduledRun] = set()
        self.charged_to: dict[RunRecord, object] = {}  # the owner of each record that has a thread
        self.networks = Cache(MAX_CACHED_NETWORK_BYTES)  # those read from checkpoints
        self.is_closed = False
        self.lock = Condition()  # It is notified when a run moves on, or stops training.
        atexit.register(self.close)

    def start(self, run: ScheduledRun) -> None:
        """Start or resume a run. A new run shares the training of an identical one if it can."""
        with self.lock:
            if run.record.step == 0:
                records = (other.record for other in self.running)
                run.record = next((r for r in records if can_join(run.record, r)), run.record)
            self.running.add(run)
            if run.record not in self.charged_to:
                self.charged_to[run.record] = run.owner
                Thread(target=self._keep_training, args=[run.record], daemon=True).start()

    def halt(self, run: ScheduledRun) -> None:
        """Stop training the run now, and discard the time slice in progress."""
        with self.lock:
            self.running.discard(run)
            self.lock.notify_all()

    def step(
        self, run: ScheduledRun, is_wanted: Callable[[], bool]
    ) -> tuple[RunRecord, dict[str, Any] | None]:
        """Return a paused run's record after one more update, and that update explained."""
        record = run.record
        try:
            handwriting = self._handwriting_for(record, run.owner, is_wanted)
            with self.slices.borrow(run.owner, is_urgent=True) as worker:
                checkpoint = self.folder.new_file()
                files = slice_files(record, checkpoint, handwriting)
                after, explanation = worker.call(train_one_batch, record.request, files)
        except JobCancelled:
            return record, None
        except Exception as error:
            return as_failed(record, error), None
        return with_files(after, checkpoint, handwriting), explanation

    def is_waiting(self, run: ScheduledRun) -> bool:
        """Return whether the run would be training now, were it not for other people."""
        owner = self.charged_to.get(run.record) if run in self.running else None
        return owner is not None and self.slices.is_waiting(owner)

    def wait_past(self, run: ScheduledRun, step: int) -> None:
        """Wait a moment for a run that is training to get past this step, or to stop."""

        def has_news() -> bool:
            return run.record.step != step or run not in self.running or self.is_waiting(run)

        with self.lock:
            self.lock.wait_for(has_news, MAX_SECONDS_TO_WAIT)

    def close(self) -> None:
        """Stop every run and every worker, and delete the temporary files."""
        atexit.unregister(self.close)
        with self.lock:
            self.is_closed = True
            self.running.clear()
        for worker in (*self.slices.workers, *self.long_jobs.workers):
            worker.stop()
        self.folder.remove()

    def _runs_at(self, record: RunRecord) -> list[ScheduledRun]:
        with self.lock:
            return [run for run in self.running if run.record is record]

    def _keep_training(self, record: RunRecord) -> None:
        """Train slice after slice, for as long as some running run is at the latest record."""
        while True:
            try:
                after = self._train_slice(record, self.charged_to[record])
            except JobCancelled:
                after = record
            except Exception as error:  # Whatever went wrong, the page must hear of it.
                after = as_failed(record, error)
            with self.lock:
                runs = self._runs_at(record)
                del self.charged_to[record]
                for run in runs:
                    run.advance(after)
                self.lock.notify_all()
                if after.outcome or not runs:
                    self.running.difference_update(runs)
                    return
                record = after
                self.charged_to[record] = min((run.owner for run in runs), key=self.slices.used_by)

    def _train_slice(self, record: RunRecord, owner: object) -> RunRecord:
        handwriting = self._handwriting_for(record, owner, lambda: bool(self._runs_at(record)))
        is_first = record.step == 0
        with self.slices.borrow(owner, is_urgent=is_first) as worker:
            if not self._runs_at(record):
                raise JobCancelled  # The run was paused or removed while it waited.
            is_crowded = self.slices.owners_per_worker() > 1
            seconds = CROWDED_SLICE_SECONDS if is_crowded else SLICE_SECONDS
            if is_first:
                seconds = 0  # One update is enough to give the page something to show.
            threads = 1 if len(self.slices.served) > 1 else None  # Alone, it may use every core.
            checkpoint = self.folder.new_file()
            files = slice_files(record, checkpoint, handwriting)
            after = worker.call(train_time_slice, record.request, files, seconds, threads)
        return with_files(after, checkpoint, handwriting)

    def _handwriting_for(
        self, record: RunRecord, owner: object, is_wanted: Callable[[], bool]
    ) -> TemporaryFile | None:
        """Return the synthesised handwriting that a recipe asks for. Runs share it if they can."""
        recipe, data, *_ = record.request
        if not recipe.real_handwriting:
            return None
        settings = data, shapes_through(recipe.layers)[-1][0], recipe.seed

        def synthesise(path: Path) -> None:
            with self.long_jobs.borrow(owner) as worker:
                worker.call(synthesise_handwriting, *settings, path, is_wanted=is_wanted)

        return self.folder.shared_file(settings, synthesise)


def can_join(new: RunRecord, other: RunRecord) -> bool:
    """Return whether a new run may skip ahead to another run's record.

    A race is only watched, but a run of one's own must leave time to pause it near its start.
    """
    is_early_enough = bool(new.request.race) or other.seconds < MAX_SECONDS_TO_JOIN
    is_intact = not other.checkpoint or other.checkpoint.path.exists()
    return new.request == other.request and is_early_enough and is_intact


def slice_files(
    record: RunRecord, checkpoint: TemporaryFile, handwriting: TemporaryFile | None
) -> SliceFiles:
    """Return the paths for the time slice that follows `record`."""
    old = record.checkpoint.path if record.checkpoint else None
    return SliceFiles(old, checkpoint.path, handwriting.path if handwriting else None)


def with_files(
    record: RunRecord, checkpoint: TemporaryFile, handwriting: TemporaryFile | None
) -> RunRecord:
    """Return a worker's record along with the files that the run still needs."""
    return replace(
        record, checkpoint=checkpoint, handwriting=None if record.outcome else handwriting
    )


def as_failed(record: RunRecord, error: Exception) -> RunRecord:
    """Return the record of a run that has met an error."""
    logging.getLogger(__name__).debug("A run failed", exc_info=error)
    return replace(record, outcome="failed", error=failure_message(error), handwriting=None)


def failure_message(error: Exception) -> str:
    """Return the words in which the page reports an error from a worker."""
    if isinstance(error, DigitlabError):
        return str(error)
    return say("Training failed: {error}", error=repr(error))
