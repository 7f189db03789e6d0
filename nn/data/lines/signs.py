"""Handwritten signs, and the hasty digits that are legible only among others.

A sign's size and place are part of it, so these are on the line: y is 0 at the digits' top and 1
at their foot.
"""

import numpy as np
from numpy.random import Generator

from nn.data.dataset import Strokes
from nn.data.lines.text import APOSTROPHE, pick
from nn.data.synthesis.glyphs import curve, trace

# Paths as in synthesis/glyphs.py. Alone, many of these would be letters.
HASTY_GLYPHS = {
    "0": (
        "40,4 10,24 2,70 26,100 58,76 60,26 36,2 16,20 34,34 70,14",
        "50,10 20,6 0,50 18,98 52,84 62,36 44,8 26,14",
        "10,14 0,60 22,100 56,84 62,30 44,4",
        "30,0 2,40 14,96 50,90 66,40 40,4 10,30 16,70",
        "60,10 26,4 0,50 20,98 62,84 78,30 60,4 96,2",
        "6,90 4,40 34,2 66,20 70,70 46,100 14,92",
    ),
    "1": (
        "0,100 22,46 36,0! 52,100",
        "0,86 26,40 40,0! 44,60 56,100",
        "-30,84 6,60 36,0! 34,70 44,100",
        "-34,70 -10,62 18,34 34,0! 30,100",
        "-24,60 -6,66 20,36 36,0! 28,100",
        "0,54 34,0! 34,92! 2,100! 70,94",
        "6,40 30,0! 30,100; 0,100 66,96",
        "-10,70 30,0! 30,96; -6,100 74,98",
        "56,0 30,48 0,100",
        "40,0 20,50 0,100",
        "10,0 10,100",
        "10,0 10,100",
        "34,0 22,60 2,98! 50,92",
        "16,22 34,0! 26,80 6,100 0,88 24,88 60,96",
        "-20,50 4,40 30,0! 28,80 34,100 52,92",
        "-10,36 10,40 34,0! 32,100",
    ),
    "2": (
        "14,50 2,30 20,2 50,6 52,44 24,88 2,96 8,78 40,90 72,98",
        "30,46 8,44 4,18 34,0 54,22 34,70 6,98! 40,90 76,98",
        "10,20 30,0 46,18 30,64 6,90 0,76 20,72 44,100 62,96",
        "4,16 26,0 40,20 18,70 4,98! 50,96 96,84",
        "24,24 10,16 26,0 44,14 30,60 10,92 26,100 60,90",
        "6,12 34,2 44,40 34,84 12,100 2,80 30,66 64,74",
        "40,34 18,46 4,28 24,2 52,8 50,46 22,90 2,98 6,82 34,90 66,100",
        "26,40 6,36 10,10 36,0 48,24 28,72 8,100 0,88 18,84 50,98 74,88",
        "22,4 40,0 44,40 30,88 10,100 0,76 22,54 42,76 64,98 80,84",
    ),
    "3": (
        "6,6 44,0! 18,34! 44,46 46,80 22,100 0,96",
        "10,8 36,0 40,18 22,38! 40,54 34,84 0,100",
        "4,20 24,0 44,10 28,40! 56,44 62,72 36,98 10,92 22,78",
    ),
    "4": (
        "24,0 12,44 0,84! 20,66 46,62! 44,100",
        "20,0 2,70! 44,68; 46,44 42,104",
        "16,0 4,56 8,66 40,56! 46,42! 40,100",
        "30,0 0,76! 30,66 52,70 50,100",
        "8,0 2,40 20,46 48,10! 40,56 28,100",
        "34,0 0,64! 76,60; 44,40 38,100",
        "20,0 0,62! 30,66; 48,38 44,100",
        "40,0 4,54 4,66 36,60! 42,30! 36,100",
    ),
    "5": (
        "84,0 44,4 32,22 36,60 26,94 0,96",
        "26,14 26,44 36,72 24,98 0,92; 28,12 56,0 96,-2",
        "30,8 20,36 40,56 40,86 16,100 2,86; 42,4 90,0",
        "70,0 30,6 16,26 44,48 50,78 24,100 0,88 14,70",
        "20,0 12,40! 40,42 50,70 30,98 0,90; 30,22 78,8",
        "14,4 12,40 36,52 40,82 14,100 4,82 30,40 52,10 88,0",
        "60,0 22,2! 26,40 38,70 26,98 0,100",
        "0,66 12,100 26,84 30,30 44,8 92,0",
        "0,80 16,100 32,80 28,34; 26,24 56,6 96,0",
        "24,20 22,50 32,78 20,100 0,88; 34,14 60,2 84,0",
        "64,4 30,0 6,20 30,42 62,62 52,94 20,100 0,84",
    ),
    "6": (
        "54,0 20,34 2,78 14,100 42,88 46,66 24,70 14,96",
        "40,0 10,40 2,84 24,100 52,80 40,62 10,76 -6,90",
        "60,4 36,4 8,44 4,88 30,98 50,74 32,62 28,82 62,84",
    ),
    "7": (
        "0,14 8,2 30,6 48,0! 40,52 30,100; 8,56 78,48",
        "4,4 44,0! 38,60 34,100! 14,66! 76,52",
        "0,24 10,4! 46,2! 44,100; 18,58 84,52",
        "0,8 34,0 46,14 36,60 24,100; 6,60 62,54",
        "10,0 46,2! 28,100; -4,50 70,50",
        "-16,14 16,12 44,0! 50,50 52,100; 8,52 84,46",
        "8,16 22,2 40,6! 36,100; 14,44 76,36",
    ),
    "8": (
        "10,10 8,60 4,96! 36,100 56,76 26,48! 52,24 36,0 8,10",
        "50,8 26,0 12,18 36,56 34,92 10,100 4,78 36,44 76,6",
        "40,0 14,10 22,40 40,72 22,100 2,82 26,48 52,16",
    ),
    "9": (
        "50,6 22,2 4,22 18,40 50,20! 52,66 34,96 2,100",
        "48,4 20,6 8,26 28,34 52,10! 44,56 20,100",
        "34,40 8,34 10,10 40,0 58,16 40,56 10,100",
        "54,8 26,0 4,18 20,38 52,28! 58,66 44,96 14,98 6,80",
        "46,10 22,0 2,20 16,44 46,30! 46,70 40,98 10,100 -14,90",
        "44,0 14,8 6,30 30,36 48,16! 44,60 48,100",
        "58,14 36,0 8,16 14,38 40,50 50,76 34,100 18,96",
        "40,34 58,12 36,0 10,16 16,36 36,44 36,72 24,100",
        "62,16 40,0 10,14 10,38 44,36 60,18! 46,44 54,74 40,98 14,96",
        "44,26 56,10 34,0 6,20 20,44 44,40! 56,70 70,100",
        "20,36 8,18 28,0 50,10 44,32 18,38! 22,70 12,100",
    ),
}


def dot(y: float, rng: Generator) -> Strokes:
    """A touch of the pen, a flick, or a tiny ring."""
    reach = pick((0.004, 0.004, 0.015, 0.03, 0.045), rng)
    return [curve(rng.normal((0, y), reach, (pick((2, 2, 4), rng), 2)))]


def stroke(*points: tuple[float, float], rng: Generator, wander: float = 0.02) -> Strokes:
    return [curve(rng.normal(points, wander))]


def bar(y: float, length: float, rng: Generator, left: float = 0) -> Strokes:
    rise = length * rng.normal(0.02, 0.08)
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
    top, run = 0.55 - height / 2 + rng.normal(0, 0.08), height * rng.uniform(0.14, 0.6)
    return stroke((run, top), (run / 2, top + height / 2), (0, top + height), rng=rng)


def tick(top: float, length: float, rng: Generator) -> Strokes:
    run, bow = length * rng.uniform(0, 0.7), length * rng.uniform(-0.03, 0.25)
    points = (run, top), (run / 2 + bow, top + length / 2), (0, top + length)
    return stroke(*points, rng=rng, wander=0.012)


def percent(rng: Generator) -> Strokes:
    (line,) = slash(rng.uniform(0.9, 1.3), rng)
    middle, size = line.mean(axis=0), rng.uniform(0.04, 0.4) / 100
    rings = [trace(HASTY_GLYPHS["0"][1], rng)[0] - (30, 50) for _ in range(2)]
    away = rng.uniform((0.22, 0.18), (0.42, 0.34), (2, 2)) * [[-1], [1]]
    return [line, *(middle + way + size * ring for way, ring in zip(away, rings, strict=True))]


def sign(character: str, rng: Generator) -> Strokes:
    level, size = float(np.clip(rng.normal(0.62, 0.16), 0.3, 1)), np.exp(rng.normal(-0.55, 0.33))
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
