"""A trainee in a file, between its turns."""

import pickle
from functools import lru_cache
from pathlib import Path

from nn.engine.arrays import Array
from nn.lab.record import Order, Record
from nn.lab.trainee import Trainee
from nn.model.network import Network


def save_checkpoint(trainee: Trainee, path: Path) -> Record:
    """The network goes first, so that the server can read it and leave the rest."""
    with path.open("wb") as file:
        pickler = pickle.Pickler(file, pickle.HIGHEST_PROTOCOL)
        pickler.dump((trainee.network, trainee.first_weights))
        if not trainee.record.ending:
            pickler.dump(trainee)
    return trainee.record


def load_checkpoint(order: Order, path: Path | None) -> Trainee:
    if path is None:
        return Trainee(order)
    with path.open("rb") as file:
        unpickler = pickle.Unpickler(file)
        unpickler.load()
        return unpickler.load()


@lru_cache(maxsize=8)
def network_in(path: Path) -> tuple[Network, Array]:
    """Its network, which is shared and so read-only, and its first `weight_pictures`."""
    with path.open("rb") as file:
        network, first_weights = pickle.load(file)
    return network.locked(), first_weights
