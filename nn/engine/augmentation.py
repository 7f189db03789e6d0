"""Fresh variations of the training images, made many at a time.

Turning, shifting or bending an image makes each new pixel a blend of four old ones. That is a
sparse matrix with a row for each pixel, so one sparse product warps a whole stack of images.
"""

from typing import TYPE_CHECKING, Annotated

import msgspec
import numpy as np
from numpy.random import Generator

from nn.engine.arrays import Array, Size, as_float
from nn.engine.settings import Fraction, Settings
from nn.errors import DigitlabError

if TYPE_CHECKING:
    from scipy import sparse

WARPS = 32  # Drawn for each call. Neighbouring images get different ones, so a batch mixes them.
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
        filled = np.resize(images, (-(-count // WARPS), WARPS * height * width))
        stacks = as_float(np.ascontiguousarray(filled.T))
        if self.pen:
            vary_pen(stacks.reshape(WARPS, height, width, -1), self.pen, rng)
        warped = sampling_matrix(self.sources((height, width), rng), (height, width)) @ stacks
        return warped.T.reshape(-1, height, width)[:count]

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


def vary_pen(stacks: Array, most: float, rng: Generator) -> None:
    """Thicken or thin the strokes in place, by moving towards each pixel's neighbours."""
    for stack in stacks:
        pick = np.maximum if rng.random() < 0.5 else np.minimum
        pixels = stack[:-1, :-1]
        extreme = pick(pick(pixels, stack[1:, :-1]), stack[:-1, 1:])
        pixels += (extreme - pixels) * np.float32(most * rng.random() ** 2)
