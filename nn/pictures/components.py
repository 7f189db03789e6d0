"""Connected components, found among the runs of pixels along the rows.

Writing has few runs, so this is several times quicker than visiting every pixel, as scipy does.
"""

from functools import cached_property

import numpy as np

from nn.engine.arrays import Array


class Components:
    """Those of a mask, numbered from 1 in reading order. `corners` lets them touch diagonally."""

    def __init__(self, mask: Array, corners: bool) -> None:
        height, width = mask.shape
        self.shape = height, pitch = height, width + 1  # A blank column ends every row's last run.
        pixels = np.zeros(1 + height * pitch, bool)
        pixels[1:].reshape(height, pitch)[:, :width] = mask
        self.edges = (pixels[1:] != pixels[:-1]).nonzero()[0]
        self.starts, self.stops = starts, stops = self.edges.reshape(-1, 2).T.copy()

        def first_touching(step: int) -> Array:
            """For each run, the first that it touches in the row so far on, or else itself."""
            first = stops.searchsorted(starts + (step - corners), "right")
            touches = (first < len(runs)) & (
                starts.take(first, mode="clip") < stops + step + corners
            )
            return np.where(touches, first, runs)

        runs = np.arange(len(starts))
        roots = united(first_touching(-pitch), first_touching(pitch))
        numbers = (roots == runs).cumsum(dtype=np.int32)
        self.of_runs, self.count = numbers[roots], int(numbers.max(initial=0))

    @cached_property
    def labels(self) -> Array:
        """Each pixel's component, or 0."""
        values = np.zeros(len(self.edges) + 1, np.int32)
        values[1::2] = self.of_runs
        bounds = np.concatenate([[0], self.edges, [self.shape[0] * self.shape[1]]])
        return values.repeat(bounds[1:] - bounds[:-1]).reshape(self.shape)[:, :-1]

    def reaching(self, image: Array, level: int) -> list[int]:
        """The components in which the image passes `level`. Outside them, it must not."""
        starts = self.starts - self.starts // self.shape[1]  # The image has no blank column.
        peaks = np.maximum.reduceat(image.ravel(), starts)
        return np.flatnonzero(np.bincount(self.of_runs[peaks > level])).tolist()

    def boxes(self) -> list[tuple[slice, slice]]:
        """Each component's rows and columns."""
        rows, lefts = np.divmod(self.starts, self.shape[1])
        least = np.full((4, self.count + 1), np.iinfo(np.intp).max)
        sides = rows, lefts, -rows - 1, self.starts - self.stops - lefts
        for out, values in zip(least, sides, strict=True):
            np.minimum.at(out, self.of_runs, values)
        return [
            np.s_[top:bottom, left:right] for top, left, bottom, right in abs(least).T[1:].tolist()
        ]


def united(parents: Array, partners: Array) -> Array:
    """Union-find, for all at once: the first of each item's set. It shares one with its partner."""
    while True:
        while ((above := parents[parents]) != parents).any():
            parents = above
        theirs = parents[partners]
        if not (apart := (theirs != parents).nonzero()[0]).size:
            return parents
        ours, theirs = parents[apart], theirs[apart]
        np.minimum.at(parents, np.maximum(ours, theirs), np.minimum(ours, theirs))
