"""Sources that hold arrays of pixels: IDX files and Keras's mnist.npz."""

import io
import re
from math import prod

import numpy as np

from nn.data.dataset import Dataset, joined
from nn.data.files import Entry, Part, blaming
from nn.digits import DIGITS, SIDE
from nn.engine.arrays import Array
from nn.errors import DigitlabError
from nn.reading.single import as_input

IDX_IMAGES = re.compile(r"images[-.]idx3[-.]ubyte(\.gz)?$")


def read_idx(images: list[Entry], everything: list[Entry]) -> Dataset:
    def plain(entry: Entry) -> str:
        """A folder may hold each file both gzipped and not, so the two get one name."""
        return str(entry.path.with_name(entry.path.name.removesuffix(".gz").replace(".", "-")))

    by_name = {plain(entry): entry for entry in everything}
    parts = []
    for name in dict.fromkeys(map(plain, images)):
        labels = IDX_IMAGES.sub("labels-idx1-ubyte", name)
        if labels not in by_name:
            raise DigitlabError(f"{name} has no {labels} beside it.")
        parts.append(from_arrays(idx_array(by_name[name]), idx_array(by_name[labels])))
    return joined(parts)


def idx_array(entry: Entry) -> Array:
    """Two zero bytes, 8 for uint8, the count of axes, each axis's length, then the values."""
    with blaming(entry.path):
        data = entry.read()
        if data[:3] != b"\0\0\x08":
            raise DigitlabError("It is not an IDX file of bytes.")
        shape = np.frombuffer(data, ">u4", count=data[3], offset=4).tolist()
        return np.frombuffer(data, np.uint8, prod(shape), offset=4 + 4 * data[3]).reshape(shape)


def read_npz(entry: Entry, part: Part) -> Dataset:
    with np.load(io.BytesIO(entry.read()), allow_pickle=False) as arrays:
        for suffix in (f"_{part}", "_train", "_test", ""):
            if {f"x{suffix}", f"y{suffix}"} <= set(arrays):
                return from_arrays(arrays[f"x{suffix}"], arrays[f"y{suffix}"])
    raise DigitlabError("It has no arrays x_train and y_train, as Keras's mnist.npz has.")


def from_arrays(images: Array, labels: Array) -> Dataset:
    """Checked, and in MNIST's form."""
    labels = labels.ravel()
    if images.ndim < 2 or len(images) != len(labels) or not images.size:
        raise DigitlabError(f"It has {labels.size} labels for images of shape {images.shape}.")
    if (wrong := np.flatnonzero(~np.isin(labels, range(DIGITS)))).size:
        raise DigitlabError(f"Image {wrong[0] + 1} has the label {labels[wrong[0]]}, not 0 to 9.")
    if images[0].size == SIDE * SIDE:
        images = images.reshape(-1, SIDE, SIDE)
    if images.dtype != np.uint8 or images.max() <= 1:
        in_range = ((images >= 0) & (images <= 255)).reshape(len(images), -1).all(axis=1)
        if not in_range.all():
            raise DigitlabError(f"Image {in_range.argmin() + 1} has a pixel outside 0 to 255.")
        images = np.rint(images * np.float32(255 if images.max() <= 1 else 1)).astype(np.uint8)
    if not is_prepared(images):
        prepared = np.empty((len(images), SIDE, SIDE), np.uint8)
        for index, image in enumerate(images):
            with blaming(f"image {index + 1}"):
                prepared[index] = as_input(image)
        images = prepared
    return Dataset.anonymous("", images, labels.astype(np.uint8))


def is_prepared(images: Array) -> bool:
    """Whether they are in MNIST's form already: bright, about 20 pixels large, and centred."""
    if images.shape[1:] != (SIDE, SIDE):
        return False
    sample = images[:: 1 + len(images) // 200].astype(np.float32)
    profiles = np.array([sample.sum(axis=2), sample.sum(axis=1)])
    centres = profiles @ np.arange(SIDE) / (profiles.sum(axis=2) + 1)
    sizes = np.count_nonzero(profiles, axis=2).max(axis=0)
    return bool(np.mean((np.abs(centres - 14).max(axis=0) < 1) & (np.abs(sizes - 20) < 3)) > 0.9)
