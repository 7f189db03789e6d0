"""The thrifty way (Toom and Cook; Winograd): about a quarter of the multiplications.

Convolving is multiplying polynomials, and a polynomial is fixed by its values at a few points. So
take a tile of the maps and a kernel to such points, multiply there, and bring the products back:

    y = Aᵀ (G w · Bᵀ x)

A 6x6 tile gives 4x4 outputs of a 3x3 kernel for 36 multiplications, where patches need 144. The
three matrices cost little, as all channels share them. Every step is linear, so the way back is
the same steps, transposed.
"""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import product
from math import ceil, prod
from typing import Any, NamedTuple

import numpy as np

from nn.engine.arrays import Array, Geometry, Shape
from nn.speed.products import times

# Along one axis, and in a whole tile. Each row or column of points costs half a bit of precision.
MAX_POINTS, MAX_IN_A_TILE = 10, 64
MIN_IMAGES = MIN_CHANNELS = 4
# As measured, in multiplications: to move a value, to start on a run of them, to pass it through
# a transform, to bring a kernel's value to the points, and numpy's calls.
MOVE, RUN, PASS, KERNEL, CALLS = 9, 100, 8, 30, 1e6


class Axis(NamedTuple):
    """The tiles down or across. A kernel is `taps` groups of `depth` pixels side by side.

    A group's pixels count as channels. That is how a stride drops out: each group is one step.
    """

    side: int
    padding: int
    stride: int
    taps: int
    depth: int
    reach: int  # outputs of one tile

    @property
    def outputs(self) -> int:
        return (self.side + 2 * self.padding - self.taps * self.depth) // self.stride + 1

    @property
    def tiles(self) -> int:
        return ceil(self.outputs / self.reach)

    @property
    def points(self) -> int:
        return self.reach + self.taps - 1

    def inputs_of_tiles(self) -> Array:
        point, pixel, tile = np.indices((self.points, self.depth, self.tiles))
        return (tile * self.reach + point) * self.stride + pixel - self.padding

    def outputs_of_tiles(self) -> Array:
        output, _, tile = np.indices((self.reach, 1, self.tiles))
        return tile * self.reach + output

    def at_points(self, terms: int) -> Array:
        """Vandermonde's matrix. Points spread evenly round a half circle keep it well behaved."""
        angles, powers = np.pi * np.arange(self.points)[:, None] / self.points, np.arange(terms)
        return np.sin(angles) ** powers * np.cos(angles) ** powers[::-1]


class Tiling:
    """Where the tiles lie in maps of one shape. What lies outside the maps is 0."""

    def __init__(self, rows: Array, columns: Array, shape: Shape) -> None:
        self.shape = height, channels, width = shape
        # Tiles are (place down, place across, pixel down, channel, pixel across, row, column).
        row, column = np.expand_dims(rows, (1, 3, 4, 6)), np.expand_dims(columns, (0, 2, 3, 5))
        places = (row * channels + np.arange(channels).reshape(-1, 1, 1, 1)) * width + column
        is_inside = (row >= 0) & (row < height) & (column >= 0) & (column < width)
        self.places = np.where(is_inside, places, -1).reshape(len(rows) * len(columns), -1)
        self.outside = np.flatnonzero(self.places < 0)

    def cut(self, maps: Array) -> Array:
        """The tiles, with a row for each place in a tile."""
        tiles = maps.reshape(-1, maps.shape[-1]).take(self.places.ravel(), axis=0)
        tiles[self.outside] = 0
        return tiles.reshape(len(self.places), -1)

    def lay_out(self, tiles: Array) -> Array:
        """Tiles that do not overlap, back in their places."""
        return tiles.reshape(self.places.size, -1).take(self.sources, 0).reshape(*self.shape, -1)

    def add_up(self, tiles: Array) -> Array:
        """`cut`, transposed: the tiles back in their places, and summed where they overlap."""
        return (self.summing @ tiles.reshape(self.places.size, -1)).reshape(*self.shape, -1)

    @cached_property
    def sources(self) -> Array:
        return self.places.argsort(axis=None)[-prod(self.shape) :]

    @cached_property
    def summing(self) -> Any:
        from scipy import sparse  # It is slow to import, and reading never needs it.

        inside = np.flatnonzero(self.places >= 0).astype(np.int32)
        entries = np.ones(len(inside), np.float32), (self.places.take(inside).astype("i4"), inside)
        return sparse.csr_array(entries, shape=(prod(self.shape), self.places.size))


class Transform(NamedTuple):
    """A small matrix for each axis of a tile."""

    down: Array
    across: Array

    def __call__(self, tiles: Array) -> Array:
        x = tiles.reshape(self.down.shape[1], self.across.shape[1], -1)
        for matrix in self:
            x = x.swapaxes(0, 1) if matrix.size == 1 else matrix @ x.swapaxes(0, 1)
        return x

    @property
    def T(self) -> "Transform":
        return Transform(self.down.T, self.across.T)


class Plan:
    """All that depends only on the shapes."""

    def __init__(self, down: Axis, across: Axis, channels: int, filters: int, dtype: Any) -> None:
        def both_ways(matrix: Any) -> Transform:
            return Transform(matrix(down).astype(dtype), matrix(across).astype(dtype))

        self.A = both_ways(lambda axis: axis.at_points(axis.reach))
        self.G = both_ways(lambda axis: axis.at_points(axis.taps))
        self.B = both_ways(lambda axis: np.linalg.inv(axis.at_points(axis.points)))
        self.points, self.depth = down.points * across.points, down.depth * channels * across.depth
        self.kernels = filters, down.taps, down.depth, channels, across.taps, across.depth
        before, after = (down.side, channels, across.side), (down.outputs, filters, across.outputs)
        self.inputs = Tiling(down.inputs_of_tiles(), across.inputs_of_tiles(), before)
        self.outputs = Tiling(down.outputs_of_tiles(), across.outputs_of_tiles(), after)

    def by_tap(self, weights: Array) -> Array:
        """A view of the weights, with the taps down and across first."""
        return weights.reshape(self.kernels).transpose(1, 4, 0, 2, 3, 5)


class Tiles:
    """One batch of maps, cut up for a convolution and taken to the points."""

    def __init__(self, x: Array, plan: Plan) -> None:
        self.plan, self.points, self.filters = plan, plan.points, plan.kernels[0]
        self.x = plan.B.T(plan.inputs.cut(x)).reshape(self.points, plan.depth, -1)
        self.latest: tuple[Array, Array] | None = None

    def forward(self, weights: Array) -> Array:
        plan = self.plan
        self.kernels = plan.G(plan.by_tap(weights)).reshape(self.points, self.filters, -1)
        y = times(self.kernels, self.x)  # At each point, a dense layer.
        return plan.outputs.lay_out(plan.A.T(y))

    def backward(self, weights: Array, dy: Array) -> Array:
        dx = times(self.kernels.mT, self.at_points(dy))
        self.latest = None
        return self.plan.inputs.add_up(self.plan.B(dx))

    def gradient(self, dy: Array, out: Array) -> None:
        by_tap = self.plan.by_tap(out)
        by_tap[:] = self.plan.G.T(times(self.at_points(dy), self.x.mT)).reshape(by_tap.shape)

    def at_points(self, dy: Array) -> Array:
        """`gradient` and `backward` both start from this, so it is kept from one to the other."""
        if not (self.latest and self.latest[0] is dy):
            there = self.plan.A(self.plan.outputs.cut(dy))
            self.latest = dy, there.reshape(self.points, self.filters, -1)
        return self.latest[1]


def ways_to_tile(side: int, size: int, padding: int, stride: int) -> Iterator[Axis]:
    yield Axis(side, padding, stride, 1, size, 1)  # as patches
    if size % stride == 0 and (taps := size // stride) > 1:
        for reach in range(2, MAX_POINTS - taps + 2):
            yield Axis(side, padding, stride, taps, stride, reach)


@lru_cache(maxsize=256)
def best_tiles(shape: Shape, filters: int, geometry: Geometry) -> tuple[Axis, ...] | None:
    """The quickest tiles for this batch, or None if patches are quicker still."""
    height, channels, width, batch = shape
    if batch < MIN_IMAGES or channels < MIN_CHANNELS:
        return None
    ways = [list(ways_to_tile(*each)) for each in zip((height, width), *geometry, strict=True)]

    def cost(axes: tuple[Axis, ...]) -> float:
        down, across = axes
        points, reach = down.points * across.points, down.reach * across.reach
        depth, move = down.depth * channels * across.depth, MOVE + RUN / batch
        passes = sum(axis.points > 1 and PASS + axis.points for axis in axes)
        there = points * depth * (move + passes)
        back = filters * (points * MOVE + (points + reach) / 2 * passes + reach * move)
        a_tile = there + points * filters * depth + back
        return a_tile * down.tiles * across.tiles * batch + KERNEL * points * filters * depth

    down, across = ways[0][0], ways[1][0]
    as_patches = down.outputs * across.outputs * batch * down.depth * channels * across.depth
    precise = [axes for axes in product(*ways) if axes[0].points * axes[1].points <= MAX_IN_A_TILE]
    best = min(precise, key=cost)
    return best if cost(best) + CALLS < as_patches * (filters + MOVE) else None


plan_for = lru_cache(maxsize=32)(Plan)


def tiles_if_quicker(x: Array, filters: int, geometry: Geometry) -> Tiles | None:
    if not (axes := best_tiles(x.shape, filters, geometry)):
        return None
    return Tiles(x, plan_for(*axes, x.shape[1], filters, np.result_type(x, np.float32)))
