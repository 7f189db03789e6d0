"""The Dataset class, which holds labelled images as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from nn.engine.arrays import Array
from nn.model.digits import CLASS_NAMES, DIGITS
from nn.text.errors import DigitlabError
from nn.text.reprs import Displayed, one_line

# One drawing. Each stroke is an array of (x, y) points, and y points down.
Strokes = list[Array]

MAX_CLASSES_LISTED = 12


@dataclass(frozen=True)
class Dataset(Displayed):
    """A set of images, with a label for each.

    `images` is uint8 in the shape (count, height, width), and each of `labels` is an index into
    `classes`. `writers` names who wrote each image, or is "" if that is unknown. `drawings` has the
    strokes of the images that came from a stroke file, by index, so that they can be drawn again.
    `passed_over` has notes on what the sources hold that was not read. `whole_pictures` is true if
    the images are not drawings, and so were only scaled, not cropped to their ink and centred.
    `unsplit_sources` names the sources that have no separate parts for training and testing.
    """

    name: str
    images: Array
    labels: Array
    writers: Array
    drawings: dict[int, Strokes] = field(default_factory=dict)
    classes: tuple[str, ...] = CLASS_NAMES[:DIGITS]
    passed_over: tuple[str, ...] = ()
    whole_pictures: bool = False
    unsplit_sources: tuple[str, ...] = ()

    @classmethod
    def anonymous(cls, name: str, images: Array, labels: Array) -> "Dataset":
        """Return a dataset of digits whose writers are unknown."""
        classes = CLASS_NAMES[: max(DIGITS, int(labels.max(initial=0)) + 1)]
        return cls(name, images, labels, np.full(len(labels), ""), classes=classes)

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        size, classes = self.images.shape[1:], len(self.classes)
        return one_line(self, name=self.name, images=len(self), size=size, classes=classes)

    def subset(self, chosen: Array | slice) -> "Dataset":
        """Return the images picked by a slice, a mask or a list of indices."""
        kept = enumerate(np.arange(len(self))[chosen].tolist() if self.drawings else ())
        return replace(
            self,
            images=self.images[chosen],
            labels=self.labels[chosen],
            writers=self.writers[chosen],
            drawings={new: self.drawings[old] for new, old in kept if old in self.drawings},
        )

    def summary(self) -> str:
        """Return text that says how many examples each class has, and what was not read."""
        counts = np.bincount(self.labels, minlength=len(self.classes))
        found = [f"{self.classes[label]} ({counts[label]:,})" for label in np.flatnonzero(counts)]
        classes = format_count(len(found), "class", "classes")
        total = f"{format_count(len(self), 'example')} of {classes}"
        if len(found) > MAX_CLASSES_LISTED:
            found[MAX_CLASSES_LISTED - 2 : -1] = ["..."]
        lines = [f"Found {total} in {self.name}: {', '.join(found)}."]
        if self.whole_pictures:
            lines.append("They are not drawings, so each picture is used whole.")
        return "\n".join(lines + [f"Passed over {what}." for what in self.passed_over])


def format_count(count: int, noun: str, plural: str = "") -> str:
    """Return a count with its noun, as in "1 file" or "2,000 files"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"


def concatenate_datasets(parts: Sequence[Dataset]) -> Dataset:
    """Return the datasets one after another. A label must mean the same in all of them."""
    if len(parts) == 1:
        return parts[0]
    classes = max((part.classes for part in parts), key=len)
    if any(part.classes != classes[: len(part.classes)] for part in parts):
        raise DigitlabError("These datasets have different classes. Load their sources together.")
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
        classes,
        tuple(what for part in parts for what in part.passed_over),
        any(part.whole_pictures for part in parts),
    )
