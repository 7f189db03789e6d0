"""From a glyph's path to strokes."""

from functools import cache

import numpy as np
from numpy.random import Generator

from nn.data.dataset import Strokes
from nn.engine.arrays import Array

CATMULL_ROM = np.array([[-1, 3, -3, 1], [2, -5, 4, -1], [-1, 0, 1, 0], [0, 2, 0, 0]]) / 2
SPLINE = np.vander(np.linspace(0, 1, 6), 4) @ CATMULL_ROM


def trace(path: str, rng: Generator, wander: float = 3.5) -> Strokes:
    """The path as one hand might write it: every point is a little off."""
    strokes = []
    for points, corners in parse(path):
        moved = points + rng.normal(0, wander, points.shape)
        runs = zip(corners, corners[1:], strict=False)
        stroke = np.concatenate([curve(moved[start : end + 1]) for start, end in runs])
        strokes.append(stroke + rng.normal(0, wander / 2, 2))
    return strokes


def ruled(path: str) -> Strokes:
    """The path's points joined by exactly straight lines."""
    return [points for points, _ in parse(path)]


@cache
def parse(path: str) -> list[tuple[Array, list[int]]]:
    """Each stroke's points, and the indices of its ends and corners."""
    strokes = []
    for stroke in path.split(";"):
        words = stroke.split()
        points = np.array([word.rstrip("!").split(",") for word in words], float)
        corners = [index for index, word in enumerate(words) if word.endswith("!")]
        strokes.append((points, [0, *corners, len(words) - 1]))
    return strokes


def curve(points: Array) -> Array:
    """A Catmull-Rom spline: it passes through each point, parallel to its neighbours' chord."""
    padded = np.concatenate([points[:1], points, points[-1:]])
    controls = np.stack([padded[:-3], padded[1:-2], padded[2:-1], padded[3:]], axis=1)
    return (SPLINE @ controls).reshape(-1, 2)
