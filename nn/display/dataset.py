"""A dataset as a few images of each class."""

from xml.etree.ElementTree import Element

import numpy as np

from nn.data.dataset import Dataset, format_count
from nn.display.tags import LEFT, RIGHT, heading, table, tag, tiles, truncation_note

MAX_CLASSES = 20
SAMPLES = 10


def show_dataset(data: Dataset) -> list[Element]:
    """Show each class with its count and a few of its images."""
    labels, rows = np.unique(data.labels), []
    for label in labels[:MAX_CLASSES]:
        name, members = data.classes[label], np.flatnonzero(data.labels == label)
        # Spread out, because neighbours are often by one writer.
        chosen = np.linspace(0, len(members) - 1, min(SAMPLES, len(members)), dtype=int)
        rows.append((name, f"{len(members):,}", tiles(data.images[members[chosen]])))
    _, height, width = data.images.shape
    classes = format_count(len(labels), "class", "classes")
    return [
        heading(data.name, f"{format_count(len(data), 'image')} of {height}×{width}, in {classes}"),
        table({"class": LEFT, "images": RIGHT, "a sample": LEFT}, rows),
        *truncation_note(len(rows), len(labels), "first classes"),
        *(tag("p", f"Passed over {what}.") for what in data.passed_over),
    ]
