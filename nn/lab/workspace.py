"""One person's part of the lab: their runs, their saved models and their taught examples."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock
from time import monotonic

from nn.lab.examples import Examples
from nn.lab.runs import Runs
from nn.model.network import Network
from nn.store import registry
from nn.text.errors import NotFound, TooLarge
from nn.text.messages import say

MAX_BYTES = 50 * 2**20


class Workspace:
    """Its folder appears with the first thing that is saved. Its runs live in memory."""

    def __init__(self, folder: Path, runs: Runs, most_bytes: int | None) -> None:
        self.folder, self.runs, self.most_bytes = folder, runs, most_bytes
        self.models = folder / "models"
        self.examples = Examples(folder / "examples", self.room_for)
        self.last_seen = monotonic()
        self.is_deleted = False
        self.lock = Lock()  # held while the folder grows or goes

    @property
    def idle_seconds(self) -> float:
        return monotonic() - self.last_seen

    def visited(self) -> "Workspace":
        self.last_seen = monotonic()
        return self

    def used_bytes(self) -> int:
        used = 0
        for path in [*registry.own_files(self.models), *self.examples.paths().values()]:
            with suppress(FileNotFoundError):  # It has just been deleted.
                used += path.stat().st_size
        return used

    @contextmanager
    def room_for(self, size: int) -> Iterator[None]:
        """Write `size` bytes in this block. Nothing is ever dropped to make the room."""
        with self.lock:
            if self.is_deleted:
                raise NotFound(say("This workspace has just been closed. Reload the page."))
            if self.most_bytes and (used := self.used_bytes()) + size > self.most_bytes:
                raise TooLarge(
                    say(
                        "You can keep {most} MB here. You have {used:.1f} MB, and this takes "
                        "{size:.1f} MB. Under Models, download and delete a model to make room.",
                        most=self.most_bytes >> 20,
                        used=used / 2**20,
                        size=size / 2**20,
                    )
                )
            yield

    def save_new(self, network: Network, name: str) -> str:
        with self.room_for(network.vector.nbytes):
            return registry.save_new(network, name, self.models).stem

    def save_fresh(self, network: Network, stem: str) -> str:
        with self.room_for(network.vector.nbytes):
            return registry.save_fresh(network, stem, self.models).stem

    def take_over(self, other: "Workspace") -> None:
        """Move all that the other has saved here. A model whose name is taken gets a number."""
        with self.lock, other.lock:
            for path in registry.own_files(other.models):
                name = path.stem
                if registry.is_taken(name, self.models):
                    name = registry.fresh_name(registry.fit_name(name), self.models)
                move(path, self.models / f"{name}.npz")
            for path in other.examples.paths().values():
                move(path, self.folder / path.relative_to(other.folder))
            self.runs.take_over(other.runs)
            other.is_deleted = True  # So nothing more is saved there, only to be lost.

    def delete(self) -> None:
        with self.lock:
            self.is_deleted = True
            self.runs.close()
            if self.folder.exists():
                shutil.rmtree(self.folder)


def move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)
