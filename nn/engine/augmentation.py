"""Fresh variations of the training images, made many at a time.

Turning, shifting or bending an image makes each new pixel a blend of four old ones. That is a
sparse matrix with a row for each pixel, so one sparse product warps a whole stack of images.
"""

from math import ceil, gcd
from typing import TYPE_CHECKING, Annotated

import msgspec
import numpy as np
from numpy.random import Generator

from nn.engine.arrays import Array, Size, as_float
from nn.engine.settings import Fraction, Settings
from nn.text.errors import DigitlabError

if TYPE_CHECKING:
    from scipy import sparse

WARPS = 32  # Drawn for each call. Neighbouring images get different ones, so a batch mixes them.
GROUP = 8  # warps whose images fit into the cache together
KNOTS = 5  # An elastic bend pushes at 5x5 points.


class Augmentation(Settings, frozen=True):
    """How far an image may be changed, either way. All zeros leaves it alone."""

    rotate: Annotated[float, msgspec.Meta(ge=0, le=180)] = 0  # degrees
    shift: Annotated[float, msgspec.Meta(ge=0, le=14)] = 0  # pixels
    scale: Fraction = 0  # of the width and of the height, separately
    shear: Fraction = 0
    elastic: Annotated[float, msgspec.Meta(ge=0, le=5)] = 0  # pixels of a typical smooth bend
    pen: Fraction = 0  # pixels of stroke width
    # Warping blurs a little. Sparing some images keeps the network at home with sharp ones.
    spared: Fraction = 0

    def apply(self, images: Array, rng: Generator) -> Array:
        """Varied float copies of (batch, height, width) images."""
        if self == Augmentation():
            return as_float(images)
        count, height, width = images.shape
        if min(height, width) < 2:
            raise DigitlabError(f"Images of {height}x{width} are too thin to be augmented.")
        depth, size = ceil(count / WARPS), (height, width)
        filled = np.resize(images, (depth, WARPS, height * width))
        varied = np.empty(filled.shape, np.float32)
        one_level = as_float(np.ones((), images.dtype))  # Scaling waits for the last pass.
        pens = [self.pen_change(rng) for _ in range(WARPS if self.pen else 0)]
        sources = self.sources(size, rng)
        for warps in (np.s_[start : start + GROUP] for start in range(0, WARPS, GROUP)):
            stacks = filled[:, warps].reshape(depth, -1).T.copy().astype(np.float32, copy=False)
            for stack, pen in zip(stacks.reshape(-1, *size, depth), pens[warps], strict=False):
                vary_pen(stack, pen)
            warped = sampling_matrix(sources[warps], size) @ stacks
            transpose(warped, one_level, out=varied[:, warps].reshape(depth, -1))
        return varied.reshape(-1, height, width)[:count]

    def pen_change(self, rng: Generator) -> float:
        return (1 if rng.random() < 0.5 else -1) * self.pen * rng.random() ** 2

    def sources(self, size: Size, rng: Generator) -> Array:
        """For each warp, the (row, column) that each pixel is taken from: (warps, 2, pixels)."""
        grid = np.indices(size, np.float32).reshape(2, -1)
        centre = grid[:, -1:] / 2
        angle = np.radians(rng.uniform(-self.rotate, self.rotate, WARPS))
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]).T
        stretch = np.eye(2) * np.exp(rng.uniform(-self.scale, self.scale, (WARPS, 2, 1)))
        stretch[:, 1, 0] = rng.uniform(-self.shear, self.shear, WARPS)
        shift = rng.uniform(-self.shift, self.shift, (WARPS, 2, 1))
        sources = turn @ stretch @ (grid - centre - shift) + centre
        if self.elastic:
            pushes = rng.normal(0, self.elastic, (WARPS, 2, KNOTS, KNOTS))
            sources += (bumps(size[0]) @ pushes @ bumps(size[1]).T).reshape(WARPS, 2, -1)
        if self.spared:
            sources[rng.random(WARPS) < self.spared] = grid
        return sources.astype(np.float32)


def bumps(side: int) -> Array:
    """Spreads the pushes at the knots smoothly along one axis: (side, knots)."""
    distances = np.arange(side)[:, np.newaxis] - np.linspace(0, side - 1, KNOTS)
    return np.exp(-((distances / (0.196 * side)) ** 2))


def sampling_matrix(sources: Array, size: Size) -> "sparse.csr_array[np.float32]":
    """Bilinear sampling as one block-diagonal matrix, with a block for each warp."""
    from scipy import sparse  # It would take half of the time that a command needs to start.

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


def vary_pen(stack: Array, change: float) -> None:
    """Thicken or thin the strokes in place, by moving towards each pixel's neighbours."""
    pick, pixels = np.maximum if change > 0 else np.minimum, stack[:-1, :-1]
    extreme = pick(pick(pixels, stack[1:, :-1]), stack[:-1, 1:])
    pixels += (extreme - pixels) * np.float32(abs(change))


def transpose(matrix: Array, scale: Array, out: Array) -> None:
    """`out[:] = scale * matrix.T`, a block of rows at a time, so that each stays in the cache."""
    rows, columns = gcd(len(matrix), 128), matrix.shape[1]
    blocks, places = matrix.reshape(-1, rows, columns).mT, out.reshape(columns, -1, rows)
    np.multiply(blocks, scale, out=places.swapaxes(0, 1), order="C")
