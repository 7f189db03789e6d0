"""Everyone's runs take turns on a few worker processes.

Between turns a run is only a record and a file. So a run that waits or is paused takes next to no
memory, any worker can give it its next turn, and a worker that dies takes only that turn with it.
"""

import atexit
import logging
from dataclasses import replace
from threading import RLock, Thread
from typing import Any
from weakref import WeakValueDictionary

from nn.engine.shapes import shapes_through
from nn.lab.jobs import Files, synthesise, take_step, take_turn
from nn.lab.pool import Pool
from nn.lab.record import Record
from nn.lab.run import Run
from nn.lab.scratch import Scratch
from nn.speed.threads import usable_cores
from nn.text.errors import DigitlabError
from nn.text.messages import say

MAX_WORKERS = 8
TURN_SECONDS = 0.25
CROWDED_TURN_SECONDS = 0.5  # Each turn costs a little to begin and to end.
JOINING_SECONDS = 1


class Scheduler:
    def __init__(self) -> None:
        cores = min(usable_cores(), MAX_WORKERS)
        self.turns = Pool(cores)
        # Teaching and synthesis cannot be cut into turns. Apart, they hold up no run.
        self.long_jobs = Pool(max(cores // 2, 1))
        self.running: set[Run] = set()
        self.charged_to: dict[Record, object] = {}  # the records that a thread is taking further
        self.synthesised: WeakValueDictionary[object, Scratch] = WeakValueDictionary()
        self.lock = RLock()
        atexit.register(self.close)

    def start(self, run: Run) -> None:
        """A new run joins an identical one that is under way, for it would get the same result."""
        with self.lock:
            if run.record.step == 0:
                twins = (other.record for other in self.running if other.order == run.order)
                run.record = next(filter(is_open_to_join, twins), run.record)
            self.running.add(run)
            if run.record not in self.charged_to:
                self.charged_to[run.record] = run.owner
                Thread(target=self.keep_training, args=[run.record], daemon=True).start()

    def halt(self, run: Run) -> None:
        """At once. A turn that is under way will not count for this run."""
        with self.lock:
            self.running.discard(run)

    def runs_at(self, record: Record) -> list[Run]:
        with self.lock:
            return [run for run in self.running if run.record is record]

    def keep_training(self, record: Record) -> None:
        """Turn after turn, for as long as some run follows this line of records."""
        while True:
            try:
                after = self.turn(record, self.charged_to[record])
            except Exception as error:  # Whatever it was, the page must hear of it.
                after = failed(record, error)
            with self.lock:
                runs = self.runs_at(record)
                del self.charged_to[record]
                for run in runs:
                    run.record = after
                if after.ending or not runs:
                    self.running.difference_update(runs)
                    return
                record = after
                self.charged_to[record] = min((run.owner for run in runs), key=self.turns.used_by)

    def turn(self, record: Record, owner: object) -> Record:
        ready, is_first = self.with_handwriting(record, owner), record.step == 0
        with self.turns.worker_for(owner, is_urgent=is_first) as worker:
            if not self.runs_at(record):
                return record  # It was paused or removed while it waited.
            seconds = CROWDED_TURN_SECONDS if self.turns.crowding() > 1 else TURN_SECONDS
            file = Scratch()
            # A first turn is one update, so that everyone soon has something to see.
            after = worker.call(
                take_turn, record.order, files(ready, file), 0 if is_first else seconds
            )
        return following(ready, after, file)

    def step(self, record: Record, owner: object) -> tuple[Record, dict[str, Any] | None]:
        """The record after one more update, and that update explained."""
        try:
            ready, file = self.with_handwriting(record, owner), Scratch()
            with self.turns.worker_for(owner, is_urgent=True) as worker:
                after, explanation = worker.call(take_step, record.order, files(ready, file))
        except Exception as error:
            return failed(record, error), None
        return following(ready, after, file), explanation

    def with_handwriting(self, record: Record, owner: object) -> Record:
        """With the handwriting that its recipe asks for. Runs that ask for the same share it."""
        recipe, data, _ = record.order
        if record.synthesised or not recipe.real_handwriting:
            return record
        asked = data, shapes_through(recipe.layers)[-1][0], recipe.seed
        with self.lock:
            file = self.synthesised.setdefault(asked, Scratch())
        with file.lock:
            if not file.path.exists():
                with self.long_jobs.worker_for(owner) as worker:
                    worker.call(synthesise, *asked, file.path)
        return replace(record, synthesised=file)

    def is_waiting(self, run: Run) -> bool:
        """Whether it would be training, were it not for other people."""
        owner = self.charged_to.get(run.record) if run.state == "running" else None
        return owner is not None and self.turns.is_waiting(owner)

    def close(self) -> None:
        atexit.unregister(self.close)
        with self.lock:
            self.running.clear()
        self.turns.close()
        self.long_jobs.close()


def is_open_to_join(record: Record) -> bool:
    """A race is only watched. A run of one's own must leave time to pause it near its start."""
    return bool(record.order.race) or record.seconds < JOINING_SECONDS


def files(record: Record, after: Scratch) -> Files:
    before, extra = record.checkpoint, record.synthesised
    return Files(before.path if before else None, after.path, extra.path if extra else None)


def following(before: Record, after: Record, checkpoint: Scratch) -> Record:
    synthesised = None if after.ending else before.synthesised
    return replace(after, checkpoint=checkpoint, synthesised=synthesised)


def failed(record: Record, error: Exception) -> Record:
    logging.getLogger(__name__).debug("A run failed", exc_info=error)
    is_worded = isinstance(error, DigitlabError)
    message = str(error) if is_worded else say("Training failed: {error}", error=repr(error))
    return replace(record, ending="failed", error=message, synthesised=None)
