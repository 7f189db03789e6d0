"""Winograd's algorithm, which convolves with about a quarter of the multiplications of im2col.

A convolution is a product of two polynomials, and a polynomial is fixed by its values at a few
points. So we evaluate a tile of the maps and a kernel at such points, multiply the values, and
transform the products back into a tile of the output:

    y = Aᵀ (G w · Bᵀ x)

A 6x6 tile gives 4x4 outputs of a 3x3 kernel for 36 multiplications, where im2col needs 144. The
three transforms cost little, because all channels share them. Every step is linear, so the backward
pass is the same steps, transposed.
"""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import product
from math import ceil, prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]
Geometry = tuple[Shape, Shape, Shape]  # a kernel's size, padding and stride

# Each further row or column of points costs half a bit of precision.
MAX_POINTS_PER_AXIS, MAX_POINTS_PER_TILE = 10, 64
MIN_IMAGES = MIN_CHANNELS = 4

# These costs were measured, and are in multiplications. They decide which tiles are fastest.
COPY_COST = 9  # to copy one value
GATHER_COST = 100  # to look up one pixel's values for the whole batch
TRANSFORM_COST = 8  # to pass one value through a transform
KERNEL_COST = 30  # to transform one value of a kernel
OVERHEAD = 1e6  # of the extra numpy calls


class Axis(NamedTuple):
    """How the maps are tiled along one axis, down or across.

    The kernel is split into `taps` groups of `depth` pixels, and a group's pixels are treated as
    channels. A stride of one group then becomes a stride of one.
    """

    side: int
    padding: int
    stride: int
    taps: int
    depth: int
    tile_outputs: int

    @property
    def outputs(self) -> int:
        """The length of the output maps."""
        return (self.side + 2 * self.padding - self.taps * self.depth) // self.stride + 1

    @property
    def tiles(self) -> int:
        """The number of tiles."""
        return ceil(self.outputs / self.tile_outputs)

    @property
    def points(self) -> int:
        """The number of points that a tile is evaluated at."""
        return self.tile_outputs + self.taps - 1

    def input_indices(self) -> Array:
        """Return the index in the input maps of each value of each tile."""
        point, pixel, tile = np.indices((self.points, self.depth, self.tiles))
        return (tile * self.tile_outputs + point) * self.stride + pixel - self.padding

    def output_indices(self) -> Array:
        """Return the index in the output maps of each output of each tile."""
        output, _, tile = np.indices((self.tile_outputs, 1, self.tiles))
        return tile * self.tile_outputs + output

    def vandermonde(self, terms: int) -> Array:
        """Return the matrix that evaluates a polynomial of so many terms at the points."""
        # Points that are spread evenly round a half circle keep the rounding errors small.
        angles, powers = np.pi * np.arange(self.points)[:, None] / self.points, np.arange(terms)
        return np.sin(angles) ** powers * np.cos(angles) ** powers[::-1]


class Tiling:
    """The positions of the tiles in maps of one shape. Values outside the maps count as 0."""

    def __init__(self, rows: Array, columns: Array, shape: Shape) -> None:
        self.shape = height, channels, width = shape
        # Tiles are (place down, place across, pixel down, channel, pixel across, row, column).
        row, column = np.expand_dims(rows, (1, 3, 4, 6)), np.expand_dims(columns, (0, 2, 3, 5))
        places = (row * channels + np.arange(channels).reshape(-1, 1, 1, 1)) * width + column
        is_inside = (row >= 0) & (row < height) & (column >= 0) & (column < width)
        self.places = np.where(is_inside, places, -1).reshape(len(rows) * len(columns), -1)
        self.outside = np.flatnonzero(self.places < 0)

    def cut(self, maps: Array) -> Array:
        """Cut the maps into tiles, with a row for each position in a tile."""
        tiles = maps.reshape(-1, maps.shape[-1]).take(self.places.ravel(), axis=0)
        tiles[self.outside] = 0
        return tiles.reshape(len(self.places), -1)

    def assemble(self, tiles: Array) -> Array:
        """Put tiles that do not overlap back together as maps."""
        return tiles.reshape(self.places.size, -1).take(self.sources, 0).reshape(*self.shape, -1)

    def overlap_add(self, tiles: Array) -> Array:
        """Put tiles back together as maps, adding them up where they overlap."""
        return (self.summing @ tiles.reshape(self.places.size, -1)).reshape(*self.shape, -1)

    @cached_property
    def sources(self) -> Array:
        """For each pixel of the maps, its index among the tiles' values."""
        return self.places.argsort(axis=None)[-prod(self.shape) :]

    @cached_property
    def summing(self) -> Any:
        """The sparse matrix that is the transpose of `cut`."""
        from scipy import sparse  # It is slow to import, and prediction never needs it.

        inside = np.flatnonzero(self.places >= 0).astype(np.int32)
        entries = np.ones(len(inside), np.float32), (self.places.take(inside).astype("i4"), inside)
        return sparse.csr_array(entries, shape=(prod(self.shape), self.places.size))


class Transform(NamedTuple):
    """A linear transform of tiles, as one small matrix for each axis."""

    down: Array
    across: Array

    def __call__(self, tiles: Array) -> Array:
        x = tiles.reshape(self.down.shape[1], self.across.shape[1], -1)
        for matrix in self:
            x = x.swapaxes(0, 1) if matrix.size == 1 else matrix @ x.swapaxes(0, 1)
        return x

    @property
    def T(self) -> "Transform":
        """The transposed transform."""
        return Transform(self.down.T, self.across.T)


class Plan:
    """The transforms and tilings of a convolution, which depend only on its shapes."""

    def __init__(self, down: Axis, across: Axis, channels: int, filters: int, dtype: Any) -> None:
        def both_ways(matrix: Any) -> Transform:
            return Transform(matrix(down).astype(dtype), matrix(across).astype(dtype))

        self.A = both_ways(lambda axis: axis.vandermonde(axis.tile_outputs))
        self.G = both_ways(lambda axis: axis.vandermonde(axis.taps))
        self.B = both_ways(lambda axis: np.linalg.inv(axis.vandermonde(axis.points)))
        self.points, self.depth = down.points * across.points, down.depth * channels * across.depth
        self.kernels = filters, down.taps, down.depth, channels, across.taps, across.depth
        before, after = (down.side, channels, across.side), (down.outputs, filters, across.outputs)
        self.inputs = Tiling(down.input_indices(), across.input_indices(), before)
        self.outputs = Tiling(down.output_indices(), across.output_indices(), after)

    def by_tap(self, weights: Array) -> Array:
        """Return a view of the weights, with the taps down and across first."""
        return weights.reshape(self.kernels).transpose(1, 4, 0, 2, 3, 5)


class WinogradConvolution:
    """The convolution of one batch, with the same methods as the engine's Im2colConvolution."""

    def __init__(self, x: Array, plan: Plan) -> None:
        self.plan, self.points, self.filters = plan, plan.points, plan.kernels[0]
        self.x = plan.B.T(plan.inputs.cut(x)).reshape(self.points, plan.depth, -1)
        self.last_dy: tuple[Array, Array] | None = None

    def forward(self, weights: Array) -> Array:
        """Return the output maps."""
        plan = self.plan
        self.kernels = plan.G(plan.by_tap(weights)).reshape(self.points, self.filters, -1)
        y = self.kernels @ self.x  # At each point, this is a dense layer.
        return plan.outputs.assemble(plan.A.T(y))

    def backward(self, weights: Array, dy: Array) -> Array:
        """Return the gradient of the input maps."""
        dx = self.kernels.mT @ self.transformed(dy)
        self.last_dy = None
        return self.plan.inputs.overlap_add(self.plan.B(dx))

    def weight_gradient(self, dy: Array, out: Array) -> None:
        """Write the gradient of the weights into `out`."""
        by_tap = self.plan.by_tap(out)
        by_tap[:] = self.plan.G.T(self.transformed(dy) @ self.x.mT).reshape(by_tap.shape)

    def transformed(self, dy: Array) -> Array:
        """Return `dy` at the points. Both gradients need it, so it is computed once for the two."""
        if not (self.last_dy and self.last_dy[0] is dy):
            tiles = self.plan.A(self.plan.outputs.cut(dy))
            self.last_dy = dy, tiles.reshape(self.points, self.filters, -1)
        return self.last_dy[1]


def ways_to_tile(side: int, size: int, padding: int, stride: int) -> Iterator[Axis]:
    """Yield the possible tilings of one axis. The first, with one output a tile, is im2col."""
    yield Axis(side, padding, stride, 1, size, 1)
    if size % stride == 0 and (taps := size // stride) > 1:
        for tile_outputs in range(2, MAX_POINTS_PER_AXIS - taps + 2):
            yield Axis(side, padding, stride, taps, stride, tile_outputs)


@lru_cache(maxsize=256)
def best_tiles(shape: Shape, filters: int, geometry: Geometry) -> tuple[Axis, ...] | None:
    """Return the fastest tiling for a batch of this shape, or None if im2col is faster."""
    height, channels, width, batch = shape
    if batch < MIN_IMAGES or channels < MIN_CHANNELS:
        return None
    ways = [list(ways_to_tile(*each)) for each in zip((height, width), *geometry, strict=True)]

    def cost(axes: tuple[Axis, ...]) -> float:
        down, across = axes
        points, outputs = down.points * across.points, down.tile_outputs * across.tile_outputs
        depth, gather = down.depth * channels * across.depth, COPY_COST + GATHER_COST / batch
        transform = sum(TRANSFORM_COST + axis.points for axis in axes if axis.points > 1)
        to_points = points * depth * (gather + transform)
        from_points = points * COPY_COST + (points + outputs) / 2 * transform + outputs * gather
        one_tile = to_points + filters * (points * depth + from_points)
        return one_tile * down.tiles * across.tiles * batch + KERNEL_COST * points * filters * depth

    down, across = ways[0][0], ways[1][0]
    im2col_values = down.outputs * across.outputs * batch * down.depth * channels * across.depth
    accurate = [(a, b) for a, b in product(*ways) if a.points * b.points <= MAX_POINTS_PER_TILE]
    best = min(accurate, key=cost)
    return best if cost(best) + OVERHEAD < im2col_values * (filters + COPY_COST) else None


cached_plan = lru_cache(maxsize=32)(Plan)


def convolution_if_faster(x: Array, filters: int, geometry: Geometry) -> WinogradConvolution | None:
    """Prepare to convolve `x` by Winograd's algorithm, or return None if im2col is faster."""
    if not (axes := best_tiles(x.shape, filters, geometry)):
        return None
    dtype = np.result_type(x, np.float32)
    return WinogradConvolution(x, cached_plan(*axes, x.shape[1], filters, dtype))
