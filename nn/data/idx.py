"""IDX, the format of MNIST and its relatives: one file of images, and one of labels."""

import re
from math import prod
from pathlib import PurePosixPath

import numpy as np

from nn.data.arrays import from_arrays, names_of
from nn.data.examples import Examples
from nn.data.files import File, blaming, first_few
from nn.engine.arrays import Array
from nn.text.errors import DigitlabError

IMAGES = re.compile(r"images[-.]idx3[-.]ubyte(\.gz)?$")
LABELS = re.compile(r"labels[-.](idx1[-.]ubyte|idx2[-.]int)(\.gz)?$")
TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def read_idx(images: list[File], everything: list[File]) -> Examples:
    """`images` are copies of one file. Its labels are somewhere among `everything`."""
    if len(sets := {set_of(file): file.path for file in images}) > 1:
        raise DigitlabError(
            f"It holds several sets of IDX files ({first_few(list(sets.values()))}). Put the one "
            "that you want in a folder of its own."
        )
    labels = read_array(labels_for(images[0], everything))
    if labels.ndim == 2:  # QMNIST tells more of each image, after its class.
        labels = labels[:, 0]
    return from_arrays(lambda: read_array(images[0]), names_of(labels), images[0].path.name)


def set_of(file: File) -> tuple[PurePosixPath, str]:
    """What images and their labels share, gzipped or not: a folder and the start of a name."""
    folder = file.path.parent
    if IMAGES.search(folder.name) or LABELS.search(folder.name):  # Kaggle wraps each file in one.
        folder = folder.parent
    return folder, LABELS.sub("", IMAGES.sub("", file.path.name)).replace(".", "-")


def labels_for(images: File, everything: list[File]) -> File:
    """The file beside the images, or else the only one of its name."""
    folder, start = set_of(images)
    labels = {set_of(file): file for file in everything if LABELS.search(file.path.name)}
    namesakes = [file for (_, name), file in labels.items() if name == start]
    if found := labels.get((folder, start), namesakes[0] if len(namesakes) == 1 else None):
        return found
    raise DigitlabError(
        f"{images.path} needs {start}labels-idx1-ubyte. Give a folder that holds them both."
    )


def read_array(file: File) -> Array:
    """Two zero bytes, the values' type, the count of axes, each axis's length, then the values."""
    with blaming(file.path):
        data = file.read()
        if data[:2] != b"\0\0" or data[2] not in TYPES:
            raise DigitlabError("It is not an IDX file.")
        shape = np.frombuffer(data, ">u4", count=data[3], offset=4).tolist()
        values = np.frombuffer(data, TYPES[data[2]], prod(shape), offset=4 + 4 * data[3])
        return values.reshape(shape)
