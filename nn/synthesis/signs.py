"""Sketch handwritten signs, such as a point, a minus or a bracket.

A sign's size and place are part of it, so these strokes sit on the line of writing: y is 0 at the
top of the digits and 1 at their foot.
"""

import numpy as np
from numpy.random import Generator

from nn.data.dataset import Strokes
from nn.synthesis import pick
from nn.synthesis.curves import spline, trace_glyph
from nn.synthesis.glyphs.hasty import HASTY_RING
from nn.synthesis.hand import add_hooks

APOSTROPHE = "'"  # People write it, as in 1'5, but it is not in the line network's alphabet.


def sketch_sign(character: str, rng: Generator) -> Strokes:
    """Return the strokes of one of . , : - = + / ( ) % or the apostrophe."""
    level, size = float(np.clip(rng.normal(0.63, 0.19), 0.2, 1)), np.exp(rng.normal(-0.55, 0.37))
    match character:
        case ".":
            return dot(rng.normal(0.95, 0.06) if rng.random() < 0.85 else level + 0.1, rng)
        case ",":
            return tick(rng.normal(0.86, 0.1), rng.uniform(0.2, pick((0.5, 0.65, 0.95), rng)), rng)
        case ":":
            return dot(rng.normal(0.33, 0.08), rng) + dot(rng.normal(0.83, 0.08), rng)
        case "-":
            return bar(level, size, rng)
        case "=":
            half_gap, lower_size = rng.uniform(0.06, 0.24), size * rng.uniform(0.5, 1.6)
            lower = bar(level + half_gap, lower_size, rng, rng.laplace(0, 0.08))
            return add_drag_mark(bar(level - half_gap, size, rng) + lower, rng)
        case "+":
            x, half = size * rng.beta(2.5, 2.5), min(size, 0.85) * rng.uniform(0.3, 0.9)
            y, lean = level + rng.normal(0, 0.33 * half), half * rng.normal(0.05, 0.2)
            upright = stroke_through((x + lean, y - half), (x, y), (x - lean, y + half), rng=rng)
            return add_drag_mark(upright + bar(level, size, rng), rng)
        case "/":
            return slash(rng.uniform(1.1, 1.85), rng)
        case "(" | ")":
            return bracket(-1 if character == "(" else 1, rng)
        case "%":
            return percent(rng)
    assert character == APOSTROPHE
    return tick(rng.normal(-0.15, 0.08), rng.uniform(0.2, 0.42), rng)


def stroke_through(*points: tuple[float, float], rng: Generator, jitter: float = 0.02) -> Strokes:
    """Return one smooth stroke that passes near the points."""
    return [spline(rng.normal(points, jitter))]


def add_drag_mark(strokes: Strokes, rng: Generator) -> Strokes:
    """Return two strokes, sometimes with the mark of a pen that dragged from one to the other."""
    end, start = strokes[0][-1], strokes[1][0]
    mark = np.array([end, end + rng.uniform(0.3, 1) * (start - end)])
    return [*strokes, mark] if rng.random() < 0.12 else strokes


def dot(y: float, rng: Generator) -> Strokes:
    """Return a dot at height `y`: a touch of the pen, a flick, or a tiny ring."""
    if rng.random() < 0.08:
        return [trace_glyph(HASTY_RING, rng)[0] * rng.uniform(0.08, 0.2) / 100 + (0, y - 0.08)]
    spread = pick((0.004, 0.004, 0.015, 0.03, 0.045), rng)
    return [spline(rng.normal((0, y), spread, (pick((2, 2, 4), rng), 2)))]


def bar(y: float, length: float, rng: Generator, left: float = 0) -> Strokes:
    """Return a roughly level line at height `y`."""
    rise = length * (rng.normal(0.02, 0.08) if rng.random() < 0.9 else rng.uniform(0.1, 0.5))
    points = (left, y + rise / 2), (left + length / 2, y), (left + length, y - rise / 2)
    (line,) = stroke_through(*points, rng=rng, jitter=0.015)
    return [add_hooks(line, rng, spread=0.05) if rng.random() < 0.25 else line]


def bracket(side: int, rng: Generator) -> Strokes:
    """Return a bracket that bulges to the left if `side` is -1, or to the right if it is 1."""
    height = rng.uniform(0.85, 1.7)
    top = 0.52 - height / 2 + rng.normal(0, 0.09)
    bulge = side * height * rng.uniform(0.11 - 0.04 * height, 0.28)  # A tall one may be straighter.
    middle, shoulder = rng.uniform(0.4, 0.62), rng.uniform(0.6, 0.85)
    path = (0, 0), (shoulder, middle / 2.2), (1, middle), (shoulder, (1.2 + middle) / 2.2), (0, 1)
    lean = rng.normal(0, 0.08)
    points = ((x * bulge + y * lean, top + y * height) for x, y in path)
    return stroke_through(*points, rng=rng, jitter=0.012)


def slash(height: float, rng: Generator) -> Strokes:
    """Return a slash of this height."""
    top, width = (
        0.55 - height / 2 + rng.normal(0, 0.08),
        height * rng.uniform(0.4 - 0.22 * height, 0.6),
    )
    return stroke_through((width, top), (width / 2, top + height / 2), (0, top + height), rng=rng)


def tick(top: float, length: float, rng: Generator) -> Strokes:
    """Return the short, curved stroke of a comma or an apostrophe."""
    width, bulge = length * rng.uniform(0, 0.7), length * rng.uniform(-0.03, 0.25)
    points = (width, top), (width / 2 + bulge, top + length / 2), (0, top + length)
    return stroke_through(*points, rng=rng, jitter=0.012)


def percent(rng: Generator) -> Strokes:
    """Return a slash with a small ring on either side."""
    (line,) = slash(rng.uniform(0.9, 1.3), rng)
    middle, size = line.mean(axis=0), rng.uniform(0.04, 0.4) / 100
    rings = [trace_glyph(HASTY_RING, rng)[0] - (30, 50) for _ in range(2)]
    offsets = rng.uniform((0.22, 0.18), (0.42, 0.34), (2, 2)) * [[-1], [1]]
    return [line, *(middle + at + size * ring for at, ring in zip(offsets, rings, strict=True))]
