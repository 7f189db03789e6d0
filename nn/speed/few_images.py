"""Reading a few images, where numpy's cost for each call rivals the arithmetic.

With the batch last, a lone image has no long runs of memory. So here the maps keep their shape, but
lie in memory with the channels last. What depends only on the weights is worked out once.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from nn.engine.arrays import Array, Geometry, Shape, Size
from nn.engine.layers import Arrays, BatchNorm, Conv, Layer, MaxPool, ReLU
from nn.engine.layers.base import pair
from nn.engine.layers.batchnorm import scale_and_shift

Step = Callable[[Array], Array]

MAX_IMAGES = 7
MAX_PIXELS = 100_000  # in all. Whole patches are written out, which takes memory.
ZERO = np.zeros((), np.float32)


def suits(images: Array) -> bool:
    return len(images) <= MAX_IMAGES and images.size <= MAX_PIXELS


class Shortcut:
    """A network's layers as steps that only read. It holds until their numbers change."""

    def __init__(self, layers: Sequence[Layer], params: list[Arrays]) -> None:
        self.steps = list(steps_for(layers, params))
        self.as_they_were = [
            (ours, name, bytearray(array.data))
            for layer, ours in zip(layers, params, strict=True)
            for name, array in ours.items()
            if type(layer) in (Conv, BatchNorm) and array.flags.writeable
        ]

    def holds(self) -> bool:
        return all(then == ours[name] for ours, name, then in self.as_they_were)

    def __call__(self, x: Array) -> Array:
        for step in self.steps:
            x = step(x)
        return x


def steps_for(layers: Sequence[Layer], params: list[Arrays]) -> Iterator[Step]:
    """A convolution takes in the pooling, the BatchNorm and the ReLU that follow it."""
    waiting = deque(zip(layers, params, strict=True))

    def take(kind: type[Layer]) -> Any:
        return waiting.popleft() if waiting and type(waiting[0][0]) is kind else None

    while waiting:
        if conv := take(Conv):
            pool, norm, relu = take(MaxPool), take(BatchNorm), take(ReLU)
            block = pair(pool[0].size if pool else 1)
            yield Convolution(conv[0], conv[1], block, norm and norm[1], bool(relu))
        elif norm := take(BatchNorm):
            yield partial(scaled, *scale_and_shift(norm[1]))
        elif take(ReLU):
            yield partial(np.maximum, ZERO)
        else:
            yield partial(as_usual, *waiting.popleft())


def as_usual(layer: Layer, params: Arrays, x: Array) -> Array:
    return layer.forward(params, np.ascontiguousarray(x), None)[0]


def scaled(scale: Array, shift: Array, x: Array) -> Array:
    return x * scale + shift if x.ndim == 2 else x * scale[..., None] + shift[..., None]


class Convolution:
    """Every patch is written out as a row, so that one matrix product does it all."""

    def __init__(
        self, layer: Conv, params: Arrays, pool: Size, norm: Arrays | None, rectifies: bool
    ) -> None:
        self.geometry, self.pool, self.rectifies = layer.geometry, pool, rectifies
        ones = np.ones((layer.filters, 1), np.float32)
        scale, shift = scale_and_shift(norm) if norm else (ones, 0 * ones)
        self.shift = (shift + scale * params.get("bias", 0)).ravel()
        # The scale goes into the kernels. A minus would make pooling pick the least, so it waits.
        self.signs = np.sign(scale.ravel()) if (scale < 0).any() else None
        kernels = params["weights"].transpose(1, 3, 2, 0) * np.abs(scale.ravel())
        self.kernels = np.ascontiguousarray(kernels).reshape(-1, layer.filters)

    def __call__(self, x: Array) -> Array:
        (top, left), (height, channels, width, batch) = self.geometry[1], x.shape
        if top or left:
            maps = np.zeros((batch, height + 2 * top, width + 2 * left, channels), np.float32)
            maps[:, top : top + height, left : left + width] = x.transpose(3, 0, 2, 1)
        else:
            maps = np.ascontiguousarray(x.transpose(3, 0, 2, 1), np.float32)
        shape, strides = patches_in(maps.shape, self.geometry, self.pool)
        view = np.ndarray(shape, np.float32, maps, 0, strides)
        depth, filters = self.kernels.shape
        if channels == 1:  # The longer runs are then along the rows.
            patches = view.transpose(5, 6, 0, 1, 2, 3, 4).reshape(depth, -1).T
        else:
            patches = view.reshape(-1, depth)
        y = np.dot(patches, self.kernels)
        if (rivals := shape[0] * shape[1]) > 1:
            y = np.maximum.reduce(y.reshape(rivals, -1, filters))
        if self.signs is not None:
            y *= self.signs
        y += self.shift
        if self.rectifies:
            np.maximum(y, ZERO, out=y)
        return y.reshape(*shape[2:5], filters).transpose(1, 3, 2, 0)


@lru_cache(maxsize=256)
def patches_in(maps: Shape, geometry: Geometry, pool: Size) -> tuple[Shape, Shape]:
    """The shape and strides of (place in the pool's block down and across, image, row, column,
    the kernel's row, its pixels and channels)."""
    (batch, height, width, channels), ((down, across), _, stride) = maps, geometry
    rows, columns = (height - down) // stride[0] + 1, (width - across) // stride[1] + 1
    shape = *pool, batch, rows // pool[0], columns // pool[1], down, across * channels
    row = width * channels
    step_down, step_across = stride[0] * row, stride[1] * channels
    blocks = height * row, pool[0] * step_down, pool[1] * step_across
    return shape, tuple(ZERO.itemsize * n for n in (step_down, step_across, *blocks, row, 1))
