"""Data augmentation: random changes that make each training image look new in every epoch.

Rotating, shifting or bending an image makes each new pixel a blend of four old ones. Such a warp is
a sparse matrix with a row for each pixel, so one sparse product warps a whole stack of images.
"""

from math import ceil
from typing import TYPE_CHECKING, Annotated

import msgspec
import numpy as np
from numpy.random import Generator

from nn.engine.arrays import Array, Size, as_float
from nn.engine.settings import Fraction, Settings
from nn.text.errors import DigitlabError

if TYPE_CHECKING:
    from scipy import sparse

WARPS = 32  # Each call draws this many, and the images take them in turn, so a batch mixes them.
KNOTS = 5  # An elastic distortion pushes the image at 5x5 points.


class Augmentation(Settings, frozen=True):
    """The most that an image may be changed, in either direction. With all zeros, it is not."""

    rotate: Annotated[float, msgspec.Meta(ge=0, le=180)] = 0  # degrees
    shift: Annotated[float, msgspec.Meta(ge=0, le=14)] = 0  # pixels
    scale: Fraction = 0  # of the width and of the height, separately
    shear: Fraction = 0
    elastic: Annotated[float, msgspec.Meta(ge=0, le=5)] = 0  # pixels of a typical smooth bend
    pen: Fraction = 0  # pixels of stroke width
    # Warping blurs a little, so this fraction of the images is spared, to show sharp ones too.
    spared: Fraction = 0

    def apply(self, images: Array, rng: Generator) -> Array:
        """Return randomly changed float copies of (batch, height, width) images."""
        if self == Augmentation():
            return as_float(images)
        count, height, width = images.shape
        if min(height, width) < 2:
            raise DigitlabError(f"Images of {height}x{width} are too thin to be augmented.")
        # Deal the images out to one stack for each warp, with the batch last.
        depth, size = ceil(count / WARPS), (height, width)
        dealt = np.resize(images, (depth, WARPS * height * width))
        stacks = as_float(dealt.T.copy())
        if self.pen:
            for stack in stacks.reshape(WARPS, *size, depth):
                change_stroke_width(stack, rng.choice((-1, 1)) * self.pen * rng.random() ** 2)
        warped = sampling_matrix(self.random_warps(size, rng), size) @ stacks
        return warped.T.reshape(-1, height, width)[:count]

    def random_warps(self, size: Size, rng: Generator) -> Array:
        """Draw warps, as the (row, column) that each pixel comes from: (warps, 2, pixels)."""
        grid = np.indices(size, np.float32).reshape(2, -1)
        centre = grid[:, -1:] / 2
        angle = np.radians(rng.uniform(-self.rotate, self.rotate, WARPS))
        rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]).T
        stretch = np.eye(2) * np.exp(rng.uniform(-self.scale, self.scale, (WARPS, 2, 1)))
        stretch[:, 1, 0] = rng.uniform(-self.shear, self.shear, WARPS)
        shift = rng.uniform(-self.shift, self.shift, (WARPS, 2, 1))
        sources = rotation @ stretch @ (grid - centre - shift) + centre
        if self.elastic:
            pushes = rng.normal(0, self.elastic, (WARPS, 2, KNOTS, KNOTS))
            sources += (bumps(size[0]) @ pushes @ bumps(size[1]).T).reshape(WARPS, 2, -1)
        if self.spared:
            sources[rng.random(WARPS) < self.spared] = grid
        return sources.astype(np.float32)


def bumps(side: int) -> Array:
    """Return Gaussian bumps that spread the knots' pushes along one axis: (side, knots)."""
    distances = np.arange(side)[:, np.newaxis] - np.linspace(0, side - 1, KNOTS)
    return np.exp(-((distances / (0.196 * side)) ** 2))


def sampling_matrix(sources: Array, size: Size) -> "sparse.csr_array[np.float32]":
    """Return bilinear interpolation as a block-diagonal matrix, with a block for each warp."""
    from scipy import sparse  # It is slow to import, and prediction never needs it.

    height, width = size
    corner = np.clip(np.floor(sources), 0, np.array([[height - 2], [width - 2]], np.float32))
    # A pixel's weight falls to 0 one pixel away from it, so outside the image is black.
    near, far = (np.maximum(1 - np.abs(sources - corner - step), 0) for step in (0, 1))
    weights = [down[:, 0] * across[:, 1] for down in (near, far) for across in (near, far)]
    first = (corner[:, 0] * width + corner[:, 1]).astype(np.int32)
    first += height * width * np.arange(len(sources), dtype=np.int32)[:, np.newaxis]
    columns = [first + step for step in (0, 1, width, width + 1)]
    row_starts = np.arange(0, 4 * first.size + 1, 4, dtype=np.int32)
    entries = np.stack(weights, axis=-1).ravel(), np.stack(columns, axis=-1).ravel(), row_starts
    return sparse.csr_array(entries, shape=(first.size, first.size))


def change_stroke_width(stack: Array, change: float) -> None:
    """Thicken or thin the strokes in place, by moving towards each pixel's neighbours."""
    pick, pixels = np.maximum if change > 0 else np.minimum, stack[:-1, :-1]
    extreme = pick(pick(pixels, stack[1:, :-1]), stack[:-1, 1:])
    pixels += (extreme - pixels) * np.float32(abs(change))
