"""Cutting a table out of its picture, and sorting its writing into cells."""

from bisect import bisect
from dataclasses import replace

import numpy as np
from PIL import Image
from scipy import ndimage

from nn.engine.arrays import Array
from nn.pictures.decode import Picture
from nn.reading.components import Component
from nn.reading.ink import Box, find_ink
from nn.reading.result import Reading
from nn.reading.stationery import Writing, remove_stationery

Place = tuple[int, ...]  # a cell's row and column


class FlatTable:
    """A table with its perspective and its bends undone, so that its rules lie at `xs` and `ys`."""

    def __init__(self, picture: Picture, grid: Array) -> None:
        self.grid = grid * np.divide(picture.size, picture.image.size)
        heights, widths = (
            np.linalg.norm(np.diff(grid, axis=axis), axis=2).mean(axis=1 - axis) for axis in (0, 1)
        )
        self.ys, self.xs = (
            np.cumsum([0, *np.ceil(sides)], dtype=int).tolist() for sides in (heights, widths)
        )
        self.shape = len(heights), len(widths)
        corners = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
        quads = np.concatenate(corners, axis=2)
        mesh = [(self.bounds(*cell), quads[cell].tolist()) for cell in np.ndindex(self.shape)]
        self.image = picture.image.convert("L").transform(
            (self.xs[-1], self.ys[-1]), Image.Transform.MESH, mesh, Image.Resampling.BILINEAR
        )

    def bounds(self, row: int, column: int) -> tuple[int, int, int, int]:
        """Return a cell's left, top, right and bottom in the flat table."""
        return self.xs[column], self.ys[row], self.xs[column + 1], self.ys[row + 1]

    def find_writing(self) -> dict[Place, Writing]:
        """Return the writing in each cell, by its row and its column. Some cells have none."""
        ink = find_ink(Picture(self.image, self.image.size))
        if not (ink and (components := ink.components())):
            return {}

        def cell_of(component: Component) -> Place:
            x, y, width, height = ink.box(component)
            return bisect(self.ys, y + height / 2) - 1, bisect(self.xs, x + width / 2) - 1

        return remove_stationery(ink, components).split(cell_of)

    def cell_box(self, row: int, column: int) -> Box:
        """Return a cell's bounding box in the picture."""
        return bounding_box(self.grid[row : row + 2, column : column + 2])

    def place(self, reading: Reading) -> Reading:
        """Move a reading's boxes from the flat table to the picture."""

        def move(box: Box) -> Box:
            x, y, width, height = box
            rows = np.interp((y, y, y + height, y + height), self.ys, range(len(self.ys)))
            columns = np.interp((x, x + width) * 2, self.xs, range(len(self.xs)))
            planes = self.grid.transpose(2, 0, 1)
            corners = [ndimage.map_coordinates(each, (rows, columns), order=1) for each in planes]
            return bounding_box(np.transpose(corners))

        return reading.with_characters(lambda each: replace(each, box=move(each.box)))


def bounding_box(points: Array) -> Box:
    """Return the smallest box around some points."""
    points = points.reshape(-1, 2).clip(0)
    (left, top), (right, bottom) = np.rint([points.min(axis=0), points.max(axis=0)]).tolist()
    return int(left), int(top), int(right - left), int(bottom - top)
