"""Fair shares: a worker that comes free goes to whoever has had the least of the workers' time."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from queue import SimpleQueue
from threading import Lock
from time import process_time
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from nn.lab.scratch import scratch_folder
from nn.speed.workers import WorkerPool


class Worker:
    def __init__(self) -> None:
        self.process: WorkerPool | None = None
        self.cpu_seconds = 0.0

    def call(self, function: Callable[..., Any], *args: Any) -> Any:
        tidy = partial(shutil.rmtree, scratch_folder(), ignore_errors=True)
        self.process = self.process or WorkerPool(1, tidy)
        result, seconds = self.process.call(timed, function, *args)
        self.cpu_seconds += seconds
        return result

    def close(self) -> None:
        if self.process:
            self.process.stop()


def timed(function: Callable[..., Any], *args: Any) -> tuple[Any, float]:
    start = process_time()
    return function(*args), process_time() - start


class Ticket(NamedTuple):
    owner: object
    worker: SimpleQueue[Worker]  # where it arrives


class Pool:
    """An owner is any object that stands for one person. Each has one worker at a time."""

    def __init__(self, size: int) -> None:
        self.workers = [Worker() for _ in range(size)]
        self.idle = self.workers.copy()  # a stack, so that one person starts only one process
        self.queue: list[Ticket] = []
        self.served: set[object] = set()  # the owners who have a worker now
        self.used: WeakKeyDictionary[object, float] = WeakKeyDictionary()  # in CPU seconds
        self.level = 0.0  # what had been used by the last to be served
        self.lock = Lock()

    @contextmanager
    def worker_for(self, owner: object, *, is_urgent: bool = False) -> Iterator[Worker]:
        """Waits for the owner's turn. What is urgent goes before their own work, not others'."""
        ticket = Ticket(owner, SimpleQueue())
        with self.lock:
            self.used[owner] = self.used_by(owner)
            self.queue.insert(0 if is_urgent else len(self.queue), ticket)
            self.hand_out()
        worker = ticket.worker.get()
        before = worker.cpu_seconds
        try:
            yield worker
        finally:
            with self.lock:
                self.used[owner] += worker.cpu_seconds - before
                self.served.remove(owner)
                self.idle.append(worker)
                self.hand_out()

    def hand_out(self) -> None:
        while self.idle and (ready := [t for t in self.queue if t.owner not in self.served]):
            ticket = min(ready, key=lambda each: self.used[each.owner])
            self.queue.remove(ticket)
            self.served.add(ticket.owner)
            self.level = self.used_by(ticket.owner)
            ticket.worker.put(self.idle.pop())

    def used_by(self, owner: object) -> float:
        """A newcomer starts level with the others: time away cannot be saved up."""
        return max(self.used.get(owner, 0), self.level)

    def is_waiting(self, owner: object) -> bool:
        """For others, that is, and not just for their own work."""
        with self.lock:
            return owner not in self.served and any(t.owner is owner for t in self.queue)

    def crowding(self) -> float:
        """How many people share each worker."""
        with self.lock:
            return max(len(self.served | {t.owner for t in self.queue}) / len(self.workers), 1)

    def close(self) -> None:
        for worker in self.workers:
            worker.close()
