"""What the arrays hold, and which way round.

Outside the network, images are (batch, height, width): uint8 from 0 to 255, or floats from 0 to
1, with bright ink on black. Inside, the batch is the *last* axis:

    neurons         (neurons, batch)
    feature maps    (height, channels, width, batch)

So a dense layer is the textbook `W @ x`, and a convolution works on long runs of memory.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]
Size = tuple[int, int]  # down and across, or height and width
Geometry = tuple[Size, Size, Size]  # a kernel's size, padding and stride

DEFAULT_SIZE = (28, 28)


def as_float(images: Array) -> Array:
    """The images as float32 from 0 to 1."""
    if images.dtype.kind in "iu":
        return np.multiply(images, 1 / 255, dtype=np.float32)
    return images.astype(np.float32, copy=False)


def batch_last(images: Array) -> Array:
    """One image or many, as the network's input. The result is a view: nothing is copied."""
    height, width = images.shape[-2:]
    return images.reshape(-1, height * width).T.reshape(height, 1, width, -1)
