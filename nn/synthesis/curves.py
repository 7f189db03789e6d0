"""The geometry of strokes: tracing a glyph's path, and smoothing, resampling and cutting it."""

from functools import cache
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from nn.data.dataset import Strokes
from nn.data.strokes import normalise
from nn.engine.arrays import Array

CATMULL_ROM = np.array([[-1, 3, -3, 1], [2, -5, 4, -1], [-1, 0, 1, 0], [0, 2, 0, 0]]) / 2
SPLINE_WEIGHTS = np.vander(np.linspace(0, 1, 6), 4) @ CATMULL_ROM  # six points to a segment


@cache
def parse_glyph(path: str) -> list[tuple[Array, list[int]]]:
    """Return each stroke of a glyph's path: its points, and the indices of its ends and corners."""
    strokes = []
    for stroke in path.split(";"):
        words = stroke.split()
        points = np.array([word.rstrip("!").split(",") for word in words], float)
        corners = [index for index, word in enumerate(words) if word.endswith("!")]
        strokes.append((points, [0, *corners, len(words) - 1]))
    return strokes


def trace_glyph(path: str, rng: Generator, jitter: float = 3.5) -> Strokes:
    """Return a glyph as a hand might write it, with every point off by about `jitter`."""
    strokes = []
    for points, corners in parse_glyph(path):
        moved = points + rng.normal(0, jitter, points.shape)
        stroke = np.concatenate(
            [spline(moved[start : end + 1]) for start, end in pairwise(corners)]
        )
        strokes.append(stroke + rng.normal(0, jitter / 2, 2))
    return strokes


def spline(points: Array) -> Array:
    """Return a smooth curve that passes through every point: a Catmull-Rom spline."""
    padded = np.concatenate([points[:1], points, points[-1:]])
    controls = np.stack([padded[:-3], padded[1:-2], padded[2:-1], padded[3:]], axis=1)
    return (SPLINE_WEIGHTS @ controls).reshape(-1, 2)


def resample(stroke: Array, step: float) -> Array:
    """Return points along the stroke that are about `step` apart."""
    distances = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(stroke, axis=0).T))])
    places = np.linspace(0, distances[-1], max(round(distances[-1] / step), 1) + 1)
    return np.column_stack([np.interp(places, distances, axis) for axis in stroke.T])


def rotate_randomly(strokes: Strokes, rng: Generator, max_angle: float = np.pi) -> Strokes:
    """Return the strokes turned by up to `max_angle` either way, and normalised."""
    angle = rng.uniform(-max_angle, max_angle)
    rotation = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    return normalise([stroke @ rotation for stroke in strokes])


def clip_strokes(strokes: Strokes, limit: float, side: int = 1) -> Strokes:
    """Return the parts of the strokes where `side * x` is at most `limit`. `side` is 1 or -1."""
    parts = []
    for stroke in strokes:
        points = resample(stroke, 0.02)
        runs = np.split(points, np.flatnonzero(np.diff(side * points[:, 0] <= limit)) + 1)
        parts += [run for run in runs if side * run[0, 0] <= limit]
    return parts
