"""Synthesise what else is on the paper, so that the line network learns to ignore it."""

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from nn.engine.arrays import Array
from nn.synthesis import pick
from nn.synthesis.lines.samples import to_points

FORM_LINE_KINDS = ("under",) * 10 + ("both", "corner") * 2 + ("box", "comb", "cells", "ring")
SPECK_CLEARANCE = 11  # pixels. A speck nearer to a digit could be a point or a minus.


def form_lines(spans: Array, top: float, bottom: float, rng: Generator) -> Array:
    """Return points along an underline, a box, a comb or a ring around the characters.

    `spans` has each character's left and right.
    """
    height = bottom - top
    left, right = spans.min() - rng.uniform(0.1, 0.5), spans.max() + rng.uniform(0.1, 0.5)
    above, below = top - height * rng.uniform(-0.03, 0.25), bottom + height * rng.uniform(-0.2, 0.2)
    under, over = [(left, below), (right, below)], [(left, above), (right, above)]
    kind = pick(FORM_LINE_KINDS, rng)
    if kind == "ring":
        angles = np.linspace(0, rng.uniform(6, 6.8), 40) + rng.uniform(0, 6)
        radii = (right - left) / 2 + 0.2 * height, height * rng.uniform(0.62, 0.85)
        middle = (left + right) / 2, (top + bottom) / 2
        return to_points([np.column_stack([np.cos(angles), np.sin(angles)]) * radii + middle])
    between = ((spans[1:, 0] + spans[:-1, 1]) / 2)[spans[1:, 0] - spans[:-1, 1] > 0.25].tolist()
    lines = {
        "both": [under, over],
        "corner": [under, over, [(x := pick((left, right), rng), above), (x, below)]],
        "box": [under, over, *([(x, above), (x, below)] for x in (left, right))],
        "cells": [under, over, *([(x, above), (x, below)] for x in (left, *between, right))],
        "comb": [
            under,
            *([(x, below - 0.3 * height), (x, below)] for x in (left, *between, right)),
        ],
    }.get(kind, [under])
    return to_points(np.array(lines)) @ [[1, rng.normal(0, 0.012)], [0, 1]]


def security_pattern(shape: tuple[int, ...], rng: Generator) -> Array:
    """Return a cheque's background, from 0 to 1: wavy lines, or a screen of dots."""
    y, x = np.indices(shape, np.float32, sparse=True)
    families = []
    for _ in range(pick((1, 1, 2), rng)):
        angle = rng.normal(0, 0.3) if rng.random() < 0.5 else rng.uniform(0, np.pi)
        across = y * float(np.cos(angle)) + x * float(np.sin(angle))
        sway = np.sin((x + y * rng.normal()) / rng.uniform(3, 25) + rng.uniform(0, 6))
        phase = (across + rng.uniform(0, 6) * rng.random() * sway) * rng.uniform(0.8, 2.8)
        families.append(np.exp((np.cos(phase) - 1) * rng.uniform(0.7, 3)))
    return np.prod(families, axis=0) if rng.random() < 0.25 else np.max(families, axis=0)


def add_dirt(ink: Array, spans: Array, rng: Generator) -> Array:
    """Return the ink with specks and smudges, which keep clear of the characters at `spans`."""
    (height, width), (left, right) = ink.shape, spans.T
    y, x = np.indices((height, width), np.float32, sparse=True)
    for across, down in rng.uniform(0, (width, height), (rng.integers(3, 14), 2)).tolist():
        is_smudge = rng.random() < 0.2
        wide, tall = np.exp(rng.normal(*(2.15, 0.2) if is_smudge else (0.3, 0.5), 2)).tolist()
        clearance = wide + (2 if is_smudge or down < height / 3 else SPECK_CLEARANCE)
        if np.all((across < left - clearance) | (across > right + clearance)):
            blot = np.exp(-(np.hypot((x - across) / wide, (y - down) / tall) ** 3))
            ink = np.maximum(ink, blot * ink.max() * rng.uniform(0.2, 0.5 if is_smudge else 1))
    return ink


def simulate_photo(ink: Array, rng: Generator) -> Array:
    """Return the ink as the reader finds it in a photo: blurred, on faint grain and print."""
    ink = ndimage.gaussian_filter(
        ink, rng.uniform(0.1, 0.75 if rng.random() < 0.85 else 1.2), truncate=2
    )
    # The reader scales the ink so that its darkest tenth is clipped.
    ink = (ink * (rng.uniform(1, 1.4) / max(ink.max(), 1e-6))).clip(max=1)
    paper = rng.standard_normal(ink.shape, np.float32) * (0.01 + 0.1 * rng.random() ** 2)
    if rng.random() < 0.5:
        paper = 2 * ndimage.uniform_filter(paper, 2)
    if rng.random() < 0.55:
        paper += security_pattern(ink.shape, rng) * (0.05 + 0.4 * rng.random() ** 1.5)
    paper -= paper.mean() * rng.uniform(0.3, 1.2) + paper.std() * rng.uniform(0, 0.7)
    return (ink + paper * (1 - ink)).clip(0)
