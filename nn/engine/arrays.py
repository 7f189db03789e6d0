"""The shapes of the arrays that pass through a network.

Outside the network, images are (batch, height, width), with bright ink on black. They are bytes
from 0 to 255, or floats from 0 to 1. Inside the network, the batch is the last axis:

    neurons         (neurons, batch)
    feature maps    (height, channels, width, batch)

With one image in each column, a dense layer is `W @ x + b`. That is the transpose of PyTorch's
`X @ W.T + b`, with the same weight matrix. The reason is speed. One pixel's values for the whole
batch lie side by side in memory, so convolution and pooling work on long runs of numbers, which
numpy handles far faster than a kernel's three or five.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]
Size = tuple[int, int]  # height and width

DEFAULT_SIZE = (28, 28)


def as_float(images: Array) -> Array:
    """Return the images as float32, from 0 to 1."""
    if images.dtype.kind in "iu":
        return np.multiply(images, 1 / 255, dtype=np.float32)
    return images.astype(np.float32, copy=False)


def as_bytes(images: Array) -> Array:
    """Return the images as uint8, from 0 to 255."""
    return np.rint(255 * as_float(images).clip(0, 1)).astype(np.uint8)


def batch_last(images: Array) -> Array:
    """Return a view of one image or many as feature maps of one channel."""
    height, width = images.shape[-2:]
    return images.reshape(-1, height * width).T.reshape(height, 1, width, -1)
