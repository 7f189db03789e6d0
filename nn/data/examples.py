"""What the reader of each format returns."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from tqdm import tqdm

from nn.data.dataset import Strokes
from nn.engine.arrays import Array, Size

Item = TypeVar("Item")


class Images(NamedTuple):
    pixels: Array
    whole_pictures: bool = False


@dataclass
class Examples:
    """The names are read at once, and the images only when they are asked for.

    So it costs little to learn the classes of the part that is not being loaded.
    """

    names: Sequence[str]  # of each example's class
    images: Callable[[Size], Images]
    writers: Sequence[str] = ()
    drawings: Sequence[Strokes] = ()
    passed_over: list[str] = field(default_factory=list)
    opposite_names: set[str] = field(default_factory=set)  # those in the source's other part
    place: str = ""  # to blame for a broken image


def with_progress(items: Iterable[Item]) -> Iterable[Item]:
    """A bar, in a terminal, once the work has taken a while."""
    return tqdm(items, "Preparing", unit=" images", delay=2, leave=False, disable=None)
