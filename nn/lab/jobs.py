"""What a worker does with a run: take it from its file, train it for a turn, and put it away."""

import pickle
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from time import thread_time
from typing import Any, NamedTuple

import numpy as np

from nn.lab.checkpoints import load_checkpoint, save_checkpoint
from nn.lab.datasets import Name
from nn.lab.record import Order, Record
from nn.lab.trainee import split
from nn.lab.update import explain_update
from nn.training.fitting import Synthesised, with_synthesis


class Files(NamedTuple):
    before: Path | None  # the checkpoint to go on from
    after: Path
    synthesised: Path | None

    def handwriting(self) -> "Synthesised | None":
        return load_synthesised(self.synthesised) if self.synthesised else None


def take_turn(order: Order, files: Files, seconds: float) -> Record:
    """Train for about so many seconds of CPU time, and for one update at least."""
    trainee, until = load_checkpoint(order, files.before), thread_time() + seconds
    with closing(trainee.updates(files.handwriting(), is_stepping=False)) as updates:
        for _ in updates:
            if thread_time() > until:
                break
    return save_checkpoint(trainee, files.after)


def take_step(order: Order, files: Files) -> tuple[Record, dict[str, Any] | None]:
    """Make one update, and explain it unless it diverged."""
    trainee = load_checkpoint(order, files.before)
    before = trainee.network.copy()
    with closing(trainee.updates(files.handwriting(), is_stepping=True)) as updates:
        now = next(updates, None)
    explanation = now and explain_update(before, trainee.network, now, order.recipe)
    return save_checkpoint(trainee, files.after), explanation


def synthesise(name: Name, outputs: int, seed: int, path: Path) -> None:
    data, rng = split(name)[0], np.random.default_rng(seed)
    made = with_synthesis(data, data.images, data.labels, outputs, rng)
    with path.with_suffix(".part").open("wb") as file:
        pickle.dump(made, file, pickle.HIGHEST_PROTOCOL)
    Path(file.name).replace(path)


@lru_cache(maxsize=1)
def load_synthesised(path: Path) -> Synthesised:
    with path.open("rb") as file:
        return pickle.load(file)
