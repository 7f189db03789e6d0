"""Small files of each format, and how to compare what is loaded from them."""

import struct

import numpy as np

PIXEL_NAMES = [f"pixel{index}" for index in range(784)]
HEADER = ["label", *PIXEL_NAMES]


def idx(array):
    """Return an array as the bytes of an IDX file."""
    kind = {"uint8": 8, "int32": 12}[array.dtype.name]
    head = struct.pack(f">HBB{array.ndim}I", 0, kind, array.ndim, *array.shape)
    return head + array.astype(array.dtype.newbyteorder(">")).tobytes()


def rows_of(data):
    """Return a row for each image: its label, and then its pixels."""
    return [[label, *image.ravel()] for image, label in zip(data.images, data.labels, strict=True)]


def csv(rows, separator=",", end="\n"):
    """Return rows as the text of a CSV file."""
    return "".join(separator.join(map(str, row)) + end for row in rows)


def put(path, content):
    """Write text or bytes to a path, making its folders, and return the path."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def names_in(data):
    """Return the class name of each image."""
    return [data.classes[label] for label in data.labels]


def assert_same(found, expected):
    assert np.array_equal(found.images, expected.images)
    assert np.array_equal(found.labels, expected.labels)
