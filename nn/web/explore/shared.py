"""Results that are worked out once, for all who ask."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from hashlib import sha256
from typing import Generic, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from nn.engine.arrays import Array
from nn.model.network import Network
from nn.speed.concurrency import Limiter

Result = TypeVar("Result")


class Fingerprint(NamedTuple):
    design: Hashable
    numbers: bytes


ONE_SLICE_AT_A_TIME = Limiter(1)
fingerprints: WeakKeyDictionary[Network, Fingerprint] = WeakKeyDictionary()


class Shared(Generic[Result]):
    """Keeps the `most` latest results. Each is a short slice of work, and the slices take turns."""

    def __init__(self, most: int, turns: Limiter = ONE_SLICE_AT_A_TIME) -> None:
        self.slot: Callable[[Hashable], list[Result]] = lru_cache(most)(lambda key: [])
        self.turns = turns

    def get(self, key: Hashable, work: Callable[[], Result]) -> Result:
        if not (slot := self.slot(key)):
            with self.turns.hold():
                if not slot:  # Whoever was ahead in the queue may have done it.
                    slot.append(work())
        return slot[0]


def fingerprint(network: Network) -> Fingerprint:
    """Results are kept by what a model is, never by its name, which another visitor may use too."""
    if network not in fingerprints:
        numbers = digest(*(array for params in network.params for array in params.values()))
        design = network.layers, network.size, network.reads_digits
        fingerprints[network] = Fingerprint(design, numbers)
    return fingerprints[network]


def digest(*arrays: Array) -> bytes:
    return sha256(b"".join(array.tobytes() for array in arrays)).digest()
