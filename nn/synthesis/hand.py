"""What a different hand, a finger or a mouse does to the same strokes."""

import numpy as np
from numpy.random import Generator

from nn.data.dataset import Strokes
from nn.engine.arrays import Array


def normalised(strokes: Strokes) -> Strokes:
    """Moved to the origin, and scaled until the longer side is 1."""
    points = np.concatenate(strokes)
    corner, size = points.min(axis=0), max(float(np.ptp(points, axis=0).max()), 1e-6)
    return [(stroke - corner) / size for stroke in strokes]


def restyle(strokes: Strokes, rng: Generator) -> Strokes:
    """The strokes in other proportions, often with a slip of the pen or an unsteady line."""
    strokes = bend(normalised(strokes), rng, strength=1.6 if rng.random() < 0.25 else 1)
    return with_any_line(with_any_slip(strokes, rng), rng)


def with_any_slip(strokes: Strokes, rng: Generator) -> Strokes:
    slip = rng.random()
    if slip < 0.2:
        return [hooked(stroke, rng) for stroke in strokes]
    if slip < 0.27:
        return [*strokes, retraced(strokes[rng.integers(len(strokes))], rng)]
    if slip < 0.32:
        return [part for stroke in strokes for part in broken(stroke, rng)]
    if slip < 0.35:  # The pen is not lifted.
        return [np.concatenate(strokes)]
    return strokes


def with_any_line(strokes: Strokes, rng: Generator) -> Strokes:
    line = rng.random()
    if line < 0.13:
        return [angular(stroke, rng) for stroke in strokes]
    if line < 0.2:
        return [boxy(stroke, rng) for stroke in strokes]
    if line < 0.36:
        return [shaky(stroke, rng) for stroke in strokes]
    if line < 0.42:
        cell = rng.uniform(0.03, 0.09)  # A coarse tablet, or a tiny drawing enlarged.
        return [np.round(resampled(stroke, 0.03) / cell) * cell for stroke in strokes]
    return strokes


def bend(strokes: Strokes, rng: Generator, strength: float = 1) -> Strokes:
    """Slant, width, and slow waves that shift the proportions."""
    slant, tilt = rng.normal(-0.08, 0.16), rng.normal(-0.02, 0.07)
    widening = np.exp(rng.normal(0.3 * (strength - 1), 0.22))  # A careless hand sprawls.
    linear = np.array([[widening, tilt * strength], [slant, 1]])
    waves, phases = rng.normal(0, 3 * strength, (2, 3)), rng.uniform(0, 2 * np.pi, 3)
    pushes = rng.normal(0, 0.027, (3, 2))
    return [(stroke + np.sin(stroke @ waves + phases) @ pushes) @ linear for stroke in strokes]


def resampled(stroke: Array, step: float) -> Array:
    """Points evenly spaced along the stroke."""
    along = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(stroke, axis=0).T))])
    places = np.linspace(0, along[-1], max(round(along[-1] / step), 1) + 1)
    return np.column_stack([np.interp(places, along, axis) for axis in stroke.T])


def angular(stroke: Array, rng: Generator) -> Array:
    """A quick finger: few points, joined by straight lines."""
    points = resampled(stroke, rng.uniform(0.1, 0.24))
    return points + rng.normal(0, 0.012, points.shape)


def boxy(stroke: Array, rng: Generator) -> Array:
    """A mouse, which likes to move straight across or straight down."""
    points = resampled(stroke, rng.uniform(0.06, 0.16))
    for before, point in zip(points, points[1:], strict=False):
        move = np.abs(point - before)
        if move.min() < 0.75 * move.max():
            point[move.argmin()] = before[move.argmin()]
    return points


def shaky(stroke: Array, rng: Generator) -> Array:
    points = resampled(stroke, rng.uniform(0.04, 0.1))
    return points + rng.normal(0, rng.uniform(0.006, 0.018), points.shape)


def hooked(stroke: Array, rng: Generator) -> Array:
    """A stylus that lands early and lifts late."""
    ends = stroke[[0, -1]] + rng.normal(0, 0.085, (2, 2)) * (rng.random((2, 1)) < 0.6)
    return np.concatenate([ends[:1], stroke, ends[1:]])


def retraced(stroke: Array, rng: Generator) -> Array:
    """A part of the stroke gone over again, not quite in the same place."""
    points = resampled(stroke, 0.04)
    start = rng.integers(len(points))
    part = points[start : start + rng.integers(6, 25)]
    return part + np.linspace(0, rng.normal(0, 0.07, 2), len(part))


def broken(stroke: Array, rng: Generator) -> Strokes:
    """A pen that skips."""
    points = resampled(stroke, 0.04)
    if len(points) < 25:
        return [points]
    gap = rng.integers(4, len(points) - 8)
    return [points[:gap], points[gap + rng.integers(2, 4) :]]
