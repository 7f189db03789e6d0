"""Fresh variations of the training images, made many at a time.

Turning, shifting or bending an image makes each new pixel a blend of four old ones. That is a
sparse 784x784 matrix, so one sparse product warps a whole stack of images.
"""

from typing import Annotated

import msgspec
import numpy as np
from numpy.random import Generator
from scipy import sparse

from nn.digits import SIDE
from nn.engine.arrays import Array, as_float

WARPS = 32  # Drawn for each call. Neighbouring images get different ones, so a batch mixes them.
PIXELS = SIDE * SIDE
CENTRE = (SIDE - 1) / 2
GRID = np.indices((SIDE, SIDE), np.float32).reshape(2, PIXELS) - CENTRE
# Spreads random pushes at 5x5 points smoothly over the image, one axis at a time.
BUMPS = np.exp(-(((np.arange(SIDE)[:, np.newaxis] - np.linspace(0, SIDE - 1, 5)) / 5.5) ** 2))

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Augmentation(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How far an image may be changed, either way. All zeros leaves it alone."""

    rotate: Annotated[float, msgspec.Meta(ge=0, le=180)] = 0  # degrees
    shift: Annotated[float, msgspec.Meta(ge=0, le=14)] = 0  # pixels
    scale: Share = 0  # of the width and of the height, separately
    shear: Share = 0
    elastic: Annotated[float, msgspec.Meta(ge=0, le=5)] = 0  # pixels of a typical smooth bend
    pen: Share = 0  # pixels of stroke width
    # Warping blurs a little. Sparing some images keeps the network at home with sharp ones.
    spared: Share = 0

    def apply(self, images: Array, rng: Generator) -> Array:
        """Varied float copies of (batch, 28, 28) images."""
        if self == Augmentation():
            return as_float(images)
        count = len(images)
        filled = np.resize(images, (-(-count // WARPS), WARPS * PIXELS))
        stacks = as_float(np.ascontiguousarray(filled.T))
        if self.pen:
            vary_pen(stacks.reshape(WARPS, SIDE, SIDE, -1), self.pen, rng)
        warped = sampling_matrix(self.sources(rng)) @ stacks
        return warped.T.reshape(-1, SIDE, SIDE)[:count]

    def sources(self, rng: Generator) -> Array:
        """For each warp, the (row, column) that each pixel is taken from: (warps, 2, 784)."""
        angle = np.radians(rng.uniform(-self.rotate, self.rotate, WARPS))
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]).T
        stretch = np.eye(2) * np.exp(rng.uniform(-self.scale, self.scale, (WARPS, 2, 1)))
        stretch[:, 1, 0] = rng.uniform(-self.shear, self.shear, WARPS)
        shift = rng.uniform(-self.shift, self.shift, (WARPS, 2, 1))
        sources = turn @ stretch @ (GRID - shift) + CENTRE
        if self.elastic:
            pushes = rng.normal(0, self.elastic, (WARPS, 2, 5, 5))
            sources += (BUMPS @ pushes @ BUMPS.T).reshape(WARPS, 2, PIXELS)
        if self.spared:
            sources[rng.random(WARPS) < self.spared] = GRID + CENTRE
        return sources.astype(np.float32)


def sampling_matrix(sources: Array) -> "sparse.csr_array[np.float32]":
    """Bilinear sampling as one block-diagonal matrix, with a 784x784 block for each warp."""
    corner = np.clip(np.floor(sources), 0, SIDE - 2)
    # A pixel's weight falls to 0 one pixel away from it, so outside the image is black.
    near, far = (np.maximum(1 - np.abs(sources - corner - step), 0) for step in (0, 1))
    weights = [down[:, 0] * across[:, 1] for down in (near, far) for across in (near, far)]
    first = (corner[:, 0] * SIDE + corner[:, 1]).astype(np.int32)
    first += PIXELS * np.arange(len(sources), dtype=np.int32)[:, np.newaxis]
    columns = [first + step for step in (0, 1, SIDE, SIDE + 1)]
    row_starts = np.arange(0, 4 * first.size + 1, 4, dtype=np.int32)
    entries = np.stack(weights, axis=-1).ravel(), np.stack(columns, axis=-1).ravel(), row_starts
    return sparse.csr_array(entries, shape=(first.size, first.size))


def vary_pen(stacks: Array, most: float, rng: Generator) -> None:
    """Thicken or thin the strokes in place, by moving towards each pixel's neighbours."""
    for stack in stacks:
        pick = np.maximum if rng.random() < 0.5 else np.minimum
        pixels = stack[:-1, :-1]
        extreme = pick(pick(pixels, stack[1:, :-1]), stack[:-1, 1:])
        pixels += (extreme - pixels) * np.float32(most * rng.random() ** 2)
