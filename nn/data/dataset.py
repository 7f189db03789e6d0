"""Labelled images, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from nn.engine.arrays import Array

Strokes = list[Array]  # One drawing: for each stroke, its (points, 2) x and y, with y down.


@dataclass(frozen=True)
class Dataset:
    """`images` is (count, 28, 28) uint8, and `labels` holds 0 to 9, or OTHER for no digit.

    `writers` names who wrote each image, or is "" where nobody knows. `drawings` has the strokes
    of the images that came from a stroke file, by index, so that they can be drawn again.
    """

    name: str
    images: Array
    labels: Array
    writers: Array
    drawings: dict[int, Strokes] = field(default_factory=dict)

    @classmethod
    def anonymous(cls, name: str, images: Array, labels: Array) -> "Dataset":
        return cls(name, images, labels, np.full(len(labels), ""))

    def __len__(self) -> int:
        return len(self.labels)

    def subset(self, chosen: Array | slice) -> "Dataset":
        """The images picked by a slice, a mask or a list of indices."""
        kept = enumerate(np.arange(len(self))[chosen].tolist())
        drawings = {new: self.drawings[old] for new, old in kept if old in self.drawings}
        arrays = self.images[chosen], self.labels[chosen], self.writers[chosen]
        return Dataset(self.name, *arrays, drawings)


def joined(parts: Sequence[Dataset]) -> Dataset:
    if len(parts) == 1:
        return parts[0]
    starts = np.cumsum([0, *map(len, parts)]).tolist()
    return Dataset(
        " + ".join(part.name for part in parts),
        np.concatenate([part.images for part in parts]),
        np.concatenate([part.labels for part in parts]),
        np.concatenate([part.writers for part in parts]),
        {
            start + index: strokes
            for start, part in zip(starts, parts, strict=False)
            for index, strokes in part.drawings.items()
        },
    )
