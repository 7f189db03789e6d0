"""Vary strokes as another hand, a finger or a mouse would, and draw them with a random pen."""

from itertools import pairwise

import numpy as np
from numpy.random import Generator

from nn.data.dataset import Strokes
from nn.data.strokes import draw_strokes, normalise
from nn.engine.arrays import Array
from nn.reading.components import Component
from nn.synthesis.curves import resample


def draw_with_random_pen(strokes: Strokes, rng: Generator, max_width: float = 0.17) -> Component:
    """Return the strokes as ink, with lines of up to `max_width` times the drawing's size."""
    if rng.random() < 0.12:  # as in a paint program, on a canvas of a few dozen pixels
        return draw_strokes(strokes, rng.uniform(0.03, 0.6 * max_width), int(rng.integers(14, 32)))
    return draw_strokes(strokes, rng.uniform(0.02, max_width), 80)


def restyle(strokes: Strokes, rng: Generator) -> Strokes:
    """Return the strokes in other proportions, often with a slip of the pen or an unsteady line."""
    strokes = warp(normalise(strokes), rng, strength=1.6 if rng.random() < 0.25 else 1)
    return roughen(add_slip(strokes, rng), rng)


def warp(strokes: Strokes, rng: Generator, strength: float = 1) -> Strokes:
    """Return the strokes slanted and stretched, and bent by three slow waves."""
    slant, tilt = rng.normal(-0.08, 0.16), rng.normal(-0.02, 0.07)
    widening = np.exp(rng.normal(0.3 * (strength - 1), 0.22))  # A careless hand writes wide.
    linear = np.array([[widening, tilt * strength], [slant, 1]])
    waves, phases = rng.normal(0, 3 * strength, (2, 3)), rng.uniform(0, 2 * np.pi, 3)
    amplitudes = rng.normal(0, 0.027, (3, 2))
    return [(stroke + np.sin(stroke @ waves + phases) @ amplitudes) @ linear for stroke in strokes]


def add_slip(strokes: Strokes, rng: Generator) -> Strokes:
    """Return the strokes, about one time in three with one of four slips of the pen."""
    chance = rng.random()
    if chance < 0.2:
        return [add_hooks(stroke, rng) for stroke in strokes]
    if chance < 0.27:
        return [*strokes, retrace(strokes[rng.integers(len(strokes))], rng)]
    if chance < 0.32:
        return [part for stroke in strokes for part in add_gap(stroke, rng)]
    if chance < 0.35:  # The pen is not lifted between strokes.
        return [np.concatenate(strokes)]
    return strokes


def add_hooks(stroke: Array, rng: Generator, spread: float = 0.085) -> Array:
    """Return the stroke with the hooks that a stylus leaves when it lands early or lifts late."""
    ends = stroke[[0, -1]] + rng.normal(0, spread, (2, 2)) * (rng.random((2, 1)) < 0.6)
    return np.concatenate([ends[:1], stroke, ends[1:]])


def retrace(stroke: Array, rng: Generator) -> Array:
    """Return a part of the stroke gone over again, not quite in the same place."""
    points = resample(stroke, 0.04)
    start = rng.integers(len(points))
    part = points[start : start + rng.integers(6, 25)]
    return part + np.linspace(0, rng.normal(0, 0.07, 2), len(part))


def add_gap(stroke: Array, rng: Generator) -> Strokes:
    """Return a long stroke in two parts, as if the pen had skipped."""
    points = resample(stroke, 0.04)
    if len(points) < 25:
        return [points]
    gap = rng.integers(4, len(points) - 8)
    return [points[:gap], points[gap + rng.integers(2, 4) :]]


def roughen(strokes: Strokes, rng: Generator) -> Strokes:
    """Return the strokes, about four times in ten with one of four kinds of unsteady line."""
    chance = rng.random()
    if chance < 0.13:
        return [make_angular(stroke, rng) for stroke in strokes]
    if chance < 0.2:
        return [make_boxy(stroke, rng) for stroke in strokes]
    if chance < 0.36:
        return [make_shaky(stroke, rng) for stroke in strokes]
    if chance < 0.42:  # A coarse tablet, or a tiny drawing that was enlarged, snaps to a grid.
        cell = rng.uniform(0.03, 0.09)
        return [np.round(resample(stroke, 0.03) / cell) * cell for stroke in strokes]
    return strokes


def make_angular(stroke: Array, rng: Generator) -> Array:
    """Return the stroke as a quick finger leaves it: a few points, joined by straight lines."""
    points = resample(stroke, rng.uniform(0.1, 0.24))
    return points + rng.normal(0, 0.012, points.shape)


def make_boxy(stroke: Array, rng: Generator) -> Array:
    """Return the stroke as a mouse draws it, moving mostly straight across or straight down."""
    points = resample(stroke, rng.uniform(0.06, 0.16))
    for before, point in pairwise(points):
        move = np.abs(point - before)
        if move.min() < 0.75 * move.max():
            point[move.argmin()] = before[move.argmin()]
    return points


def make_shaky(stroke: Array, rng: Generator) -> Array:
    """Return the stroke with a slight tremor."""
    points = resample(stroke, rng.uniform(0.04, 0.1))
    return points + rng.normal(0, rng.uniform(0.006, 0.018), points.shape)
