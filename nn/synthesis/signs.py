"""Handwritten signs.

A sign's size and place are part of it, so these are on the line: y is 0 at the digits' top and 1
at their foot.
"""

import numpy as np
from numpy.random import Generator

from nn.data.dataset import Strokes
from nn.synthesis.chance import pick
from nn.synthesis.glyphs.hasty import HASTY_RING
from nn.synthesis.tracing import curve, trace

APOSTROPHE = "'"  # It is written, as in 1'5, but is no character of the alphabet.


def dot(y: float, rng: Generator) -> Strokes:
    """A touch of the pen, a flick, or a tiny ring."""
    if rng.random() < 0.08:
        return [trace(HASTY_RING, rng)[0] * rng.uniform(0.08, 0.2) / 100 + (0, y - 0.08)]
    reach = pick((0.004, 0.004, 0.015, 0.03, 0.045), rng)
    return [curve(rng.normal((0, y), reach, (pick((2, 2, 4), rng), 2)))]


def stroke(*points: tuple[float, float], rng: Generator, wander: float = 0.02) -> Strokes:
    return [curve(rng.normal(points, wander))]


def bar(y: float, length: float, rng: Generator, left: float = 0) -> Strokes:
    rise = length * (rng.normal(0.02, 0.08) if rng.random() < 0.9 else rng.uniform(0.1, 0.5))
    points = (left, y + rise / 2), (left + length / 2, y), (left + length, y - rise / 2)
    return stroke(*points, rng=rng, wander=0.015)


def trailed(strokes: Strokes, rng: Generator) -> Strokes:
    """At times the pen drags part of the way from the first stroke to the second."""
    end, start = strokes[0][-1], strokes[1][0]
    trail = np.array([end, end + rng.uniform(0.3, 1) * (start - end)])
    return [*strokes, trail] if rng.random() < 0.12 else strokes


def bracket(side: int, rng: Generator) -> Strokes:
    height = rng.uniform(0.85, 1.7)
    top, bow = 0.52 - height / 2 + rng.normal(0, 0.09), side * height * rng.uniform(0.07, 0.3)
    belly, shoulder = rng.uniform(0.4, 0.62), rng.uniform(0.6, 0.85)
    path = (0, 0), (shoulder, belly / 2.2), (1, belly), (shoulder, (1.2 + belly) / 2.2), (0, 1)
    lean = rng.normal(0, 0.08)
    return stroke(*((x * bow + y * lean, top + y * height) for x, y in path), rng=rng, wander=0.012)


def slash(height: float, rng: Generator) -> Strokes:
    top, run = 0.55 - height / 2 + rng.normal(0, 0.08), height * rng.uniform(0.18, 0.6)
    return stroke((run, top), (run / 2, top + height / 2), (0, top + height), rng=rng)


def tick(top: float, length: float, rng: Generator) -> Strokes:
    run, bow = length * rng.uniform(0, 0.7), length * rng.uniform(-0.03, 0.25)
    points = (run, top), (run / 2 + bow, top + length / 2), (0, top + length)
    return stroke(*points, rng=rng, wander=0.012)


def percent(rng: Generator) -> Strokes:
    (line,) = slash(rng.uniform(0.9, 1.3), rng)
    middle, size = line.mean(axis=0), rng.uniform(0.04, 0.4) / 100
    rings = [trace(HASTY_RING, rng)[0] - (30, 50) for _ in range(2)]
    away = rng.uniform((0.22, 0.18), (0.42, 0.34), (2, 2)) * [[-1], [1]]
    return [line, *(middle + way + size * ring for way, ring in zip(away, rings, strict=True))]


def sign(character: str, rng: Generator) -> Strokes:
    level, size = float(np.clip(rng.normal(0.63, 0.19), 0.2, 1)), np.exp(rng.normal(-0.55, 0.37))
    match character:
        case ".":
            return dot(rng.normal(0.95, 0.06) if rng.random() < 0.85 else level + 0.1, rng)
        case ",":
            return tick(rng.normal(0.86, 0.1), rng.uniform(0.2, 0.65), rng)
        case ":":
            return dot(rng.normal(0.33, 0.08), rng) + dot(rng.normal(0.83, 0.08), rng)
        case "-":
            return bar(level, size, rng)
        case "=":
            apart, other = rng.uniform(0.09, 0.19), size * rng.uniform(0.7, 1.3)
            lower = bar(level + apart, other, rng, rng.normal(0, 0.07))
            return trailed(bar(level - apart, size, rng) + lower, rng)
        case "+":
            x, half = size * rng.uniform(0.25, 0.75), min(size, 0.9) * rng.uniform(0.36, 0.65)
            y = level + rng.normal(0, 0.28 * half)
            upright = stroke((x, y - half), (x, y), (x, y + half), rng=rng)
            return trailed(upright + bar(level, size, rng), rng)
        case "/":
            return slash(rng.uniform(1.05, 1.8), rng)
        case "(" | ")":
            return bracket(-1 if character == "(" else 1, rng)
        case "%":
            return percent(rng)
    assert character == APOSTROPHE
    return tick(rng.normal(-0.15, 0.08), rng.uniform(0.2, 0.42), rng)
