"""Workspaces: one person's runs, models, examples and drawings, and the guests who have one."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from time import monotonic
from typing import Any, Literal

from nn.lab.drawings import Drawings, OwnSet
from nn.lab.examples import Examples
from nn.lab.pool import MAX_PER_WRITER
from nn.lab.runs import Runs
from nn.lab.scheduler import Scheduler, failure_message
from nn.lab.teaching import teach_and_score
from nn.model.network import Network
from nn.speed.workers import JobCancelled
from nn.store import registry
from nn.store.modelfile import saved_size
from nn.text.errors import DigitlabError, NotFound, TooLarge
from nn.text.messages import say

MAX_BYTES = 50 * 2**20
MAX_TEACHING_SECONDS = 120  # Teaching is sized to take a few seconds, so this is a last resort.
MAX_GUESTS = 120
# When every place is taken, a guest who has saved nothing keeps theirs for this long.
IDLE_SECONDS_WITH_RUNS = 3600
IDLE_SECONDS_WITHOUT_RUNS = 10


@dataclass
class TeachingJob:
    """A workspace's latest "Learn my handwriting", kept so that a reloaded page can show it."""

    state: Literal["idle", "running", "done", "failed"] = "idle"
    model: str | None = None  # the name of the model that it starts from
    result: dict[str, Any] | None = None
    error: str | None = None


class Workspace:
    """One person's part of the lab. Its folder appears with the first thing that is saved."""

    def __init__(self, folder: Path, scheduler: Scheduler, max_bytes: int | None) -> None:
        self.folder, self.scheduler, self.max_bytes = folder, scheduler, max_bytes
        self.runs = Runs(scheduler)
        self.models = folder / "models"
        self.examples = Examples(folder / "examples", self.reserve)
        self.own_set = OwnSet(folder / "drawings", self.reserve)
        self.pooled = Drawings(folder / "pool", self.reserve, MAX_PER_WRITER)  # for the class
        self.teaching = TeachingJob()
        self.last_seen = monotonic()
        self.is_deleted = False
        self.moved_to: Workspace | None = None
        self.lock = Lock()  # held while the folder grows or goes

    @property
    def idle_seconds(self) -> float:
        """The time since its owner's last request."""
        return monotonic() - self.last_seen

    def visited(self) -> "Workspace":
        """Note that the owner is here, and return the workspace."""
        self.last_seen = monotonic()
        return self

    def current(self) -> "Workspace":
        """Return the workspace that has taken over this one's contents, or else this one."""
        return self.moved_to.current() if self.moved_to else self

    def used_bytes(self) -> int:
        """Return the disk space that the models, the examples and the drawings take."""
        folders = self.examples, self.own_set.drawings, self.pooled
        used = sum(each.used_bytes() for each in folders)
        for path in registry.model_files(self.models):
            with suppress(FileNotFoundError):  # The file has just been deleted.
                used += path.stat().st_size
        return used

    @contextmanager
    def reserve(self, size: int) -> Iterator[None]:
        """Reserve `size` bytes for the `with` block to write, or raise TooLarge."""
        with self.lock:
            if self.is_deleted:
                raise closed_error()
            if self.max_bytes and (used := self.used_bytes()) + size > self.max_bytes:
                raise TooLarge(
                    say(
                        "You can keep {most} MB here. You have {used:.1f} MB, and this takes "
                        "{size:.1f} MB. Under Models, download and delete a model to make room.",
                        most=self.max_bytes >> 20,
                        used=used / 2**20,
                        size=size / 2**20,
                    )
                )
            yield

    def save_model(self, network: Network, name: str, *, numbered: bool = False) -> str:
        """Save a model and return its name, which if `numbered` is the first free "name-1"."""
        save = registry.save_numbered if numbered else registry.save_new
        with self.reserve(saved_size(network)):
            return save(network, name, self.models).stem

    def teach(self, network: Network, model: str, new_name: str) -> dict[str, Any]:
        """Fine-tune a copy of a model on the examples, save it, and return its name and scores."""
        with self.lock:
            if self.teaching.state == "running":
                raise DigitlabError(say("A model is already learning your handwriting."))
            job = self.teaching = TeachingJob("running", model)
        try:
            taught, scores = self._teach_in_worker(network)
            name = self.current().save_model(taught, new_name, numbered=True)
        except Exception as error:
            job.error, job.state = failure_message(error), "failed"
            raise
        result = {"name": name} | scores
        job.result, job.state = result, "done"
        return result

    def _teach_in_worker(self, network: Network) -> tuple[Network, dict[str, Any]]:
        if not (examples := self.examples.load_all()[0]):
            raise DigitlabError(
                say("There are no examples yet. Draw a digit and correct its answer first.")
            )

        def is_open() -> bool:
            return not (self.current().is_deleted or self.scheduler.is_closed)

        with self.scheduler.long_jobs.borrow(self.runs) as worker, suppress(JobCancelled):
            deadline = monotonic() + MAX_TEACHING_SECONDS
            return worker.call(
                teach_and_score,
                network,
                examples,
                is_wanted=lambda: is_open() and monotonic() < deadline,
            )
        if not is_open():
            raise closed_error()
        raise TooLarge(
            say(
                "Learning was stopped after {seconds} seconds. Choose a smaller model, or remove "
                "some examples.",
                seconds=MAX_TEACHING_SECONDS,
            )
        )

    def take_over(self, other: "Workspace") -> None:
        """Move another workspace's runs, models, examples and own drawings here, and close it.

        A model whose name is taken gets a number.
        """
        self.own_set.take_over(other.own_set)
        with self.lock, other.lock:
            new_names = {}
            for path in registry.model_files(other.models):
                name = path.stem
                if registry.is_taken(name, self.models):
                    name = registry.next_free_name(registry.to_valid_name(name), self.models)
                move_file(path, self.models / f"{name}.npz")
                new_names[path.stem] = name
            for path in list(other.examples.folder.glob(Examples.pattern)):
                move_file(path, self.folder / path.relative_to(other.folder))
            self.runs.take_over(other.runs, new_names)
            if result := other.teaching.result:
                result["name"] = new_names.get(result["name"], result["name"])
            if other.teaching.state != "idle" and self.teaching.state != "running":
                self.teaching = other.teaching
            other.moved_to, other.is_deleted = self, True
        self.examples.load_all()

    def delete(self) -> None:
        """Delete everything in the workspace, and end its runs and its teaching."""
        with self.lock:
            self.is_deleted = True
            self.runs.remove_all()
            if self.folder.exists():
                shutil.rmtree(self.folder)


def closed_error() -> NotFound:
    """Return the error for a request to a workspace that has been deleted."""
    return NotFound(say("This workspace has just been closed. Reload the page."))


def move_file(source: Path, target: Path) -> None:
    """Move a file, and make the folder for it if need be."""
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)


class Guests:
    """The workspaces of visitors who came with neither the owner's key nor a class's code."""

    def __init__(self, folder: Path, open_workspace: Callable[[Path], Workspace]) -> None:
        self.folder, self.open_workspace = folder, open_workspace
        self.workspaces = {path.name: open_workspace(path) for path in folder.glob("*/")}
        self.lock = Lock()

    def peek(self, guest_id: str) -> Workspace:
        """Return the guest's workspace, or an empty one that takes up no place."""
        return self.workspaces.get(guest_id) or self.open_workspace(self.folder / guest_id)

    def open(self, guest_id: str) -> Workspace:
        """Return the guest's workspace, and give a new guest one of the server's places."""
        with self.lock:
            if guest_id not in self.workspaces:
                self._make_room()
            return self.workspaces.setdefault(guest_id, self.peek(guest_id))

    def hand_over(self, guest_id: str, target: Workspace) -> None:
        """Move a guest's work to the workspace that they have as a student or as the owner."""
        with self.lock:
            if guest_id in self.workspaces:
                target.take_over(self.workspaces[guest_id])
                self.workspaces.pop(guest_id).delete()

    def _make_room(self) -> None:
        if len(self.workspaces) >= MAX_GUESTS:
            for guest_id in [key for key, each in self.workspaces.items() if is_abandoned(each)]:
                self.workspaces.pop(guest_id).delete()
        if len(self.workspaces) >= MAX_GUESTS:
            raise TooLarge(
                say(
                    "This server has room for {most} guests, and is full. You can still draw. To "
                    "train, try again later, or ask whoever runs it to make room.",
                    most=MAX_GUESTS,
                )
            )


def is_abandoned(workspace: Workspace) -> bool:
    """Return whether a guest has saved nothing and has been away for a while."""
    limit = IDLE_SECONDS_WITH_RUNS if workspace.runs.all() else IDLE_SECONDS_WITHOUT_RUNS
    return workspace.idle_seconds > limit and not workspace.used_bytes()
