"""Things to draw: digits, what is no digit, and several shapes in a row."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from nn.data.dataset import Strokes
from nn.synthesis.chance import pick
from nn.synthesis.glyphs.digits import DIGIT_GLYPHS, RING
from nn.synthesis.glyphs.others import OTHER_GLYPHS, SIGN_GLYPHS
from nn.synthesis.hand import bend, normalised, resampled
from nn.synthesis.signs import sign
from nn.synthesis.tracing import curve, ruled, trace

Sketcher = Callable[[], Strokes]


def digit(value: int, rng: Generator) -> Strokes:
    return trace(digit_glyph(value, rng), rng, wander=rng.uniform(1, 4.5))


def letter_or_sign(rng: Generator) -> Strokes:
    return trace(other_glyph(rng), rng, wander=rng.uniform(1, 4))


def digit_glyph(value: int, rng: Generator) -> str:
    glyphs = DIGIT_GLYPHS[value]
    return glyphs[rng.integers(len(glyphs))]


def other_glyph(rng: Generator) -> str:
    glyphs = SIGN_GLYPHS if rng.random() < 0.2 else OTHER_GLYPHS
    return glyphs[rng.integers(len(glyphs))]


def with_a_ruler(glyph: str, rng: Generator) -> Strokes:
    """Exactly straight and upright, as a program or a line tool draws it."""
    widening = np.array([np.exp(rng.normal(0.05, 0.22)), 1])
    return [stroke * widening for stroke in ruled(glyph)]


def scribble(rng: Generator) -> Strokes:
    kind = rng.integers(6)
    if kind == 0:  # a tangle
        return [curve(rng.random((rng.integers(9, 22), 2)))]
    if kind == 1:  # sticks
        return list(rng.random((rng.integers(4, 9), 2, 2)))
    if kind == 2:  # a spiral
        turn = np.linspace(0, rng.uniform(4.5, 8) * np.pi, 80)
        return turned([np.column_stack([turn * np.cos(turn), turn * np.sin(turn)])], rng)
    if kind == 3:  # a zigzag or a wave
        steps = np.arange(rng.integers(7, 14))
        points = np.column_stack([steps / len(steps), steps % 2 * rng.uniform(0.15, 0.9)])
        points += rng.normal(0, 0.03, points.shape)
        return turned([curve(points) if rng.random() < 0.5 else points], rng)
    if kind == 4:  # a sun or a wheel
        angles = np.linspace(0, 2 * np.pi, rng.integers(5, 11), endpoint=False) + rng.random()
        reach = np.array([[0], [50]] if rng.random() < 0.4 else [[rng.uniform(50, 70)], [100]])
        ring = [(stroke - (31, 50)) * (1.6, 1) for stroke in trace(RING, rng)]
        return ring + [reach * (np.cos(angle), np.sin(angle)) for angle in angles]
    parts = [normalised(letter_or_sign(rng)) for _ in range(rng.integers(2, 4))]  # a jumble
    places = rng.uniform(0, 0.5, (len(parts), 2))
    return [s + place for part, place in zip(parts, places, strict=True) for s in turned(part, rng)]


def reposed(doodle: Strokes, rng: Generator) -> Strokes:
    """A new doodle from an old one. A long one stays level, or it might make a 1."""
    doodle, change = normalised(doodle), rng.random()
    if change < 0.2 and len(doodle) > 3:  # simpler
        doodle = [doodle[index] for index in rng.permutation(len(doodle))[: -len(doodle) // 3]]
    elif change > 0.8:
        doodle = symmetrical(turned(doodle, rng), rng)
    width, height = np.ptp(np.concatenate(doodle), axis=0)
    mirror = rng.choice([-1, 1]) * np.exp(rng.normal(-0.05, 0.22)), 1
    may_spin = width < 2.2 * height and rng.random() < 0.4
    return turned([stroke * mirror for stroke in doodle], rng, np.pi if may_spin else 0.2)


def symmetrical(strokes: Strokes, rng: Generator) -> Strokes:
    """The left part and its mirror image. Most things that people draw are so, and few digits."""
    axis = np.concatenate(strokes)[:, 0].max() * rng.uniform(0.3, 0.7)
    half = short_of(axis, strokes) or strokes
    return half + [stroke * (-1, 1) + (2 * axis, 0) for stroke in half]


def short_of(cut: float, strokes: Strokes, side: int = 1) -> Strokes:
    """The parts of the strokes where `side` times x is at most `cut`."""
    parts = []
    for stroke in strokes:
        points = resampled(stroke, 0.02)
        runs = np.split(points, np.flatnonzero(np.diff(side * points[:, 0] <= cut)) + 1)
        parts += [run for run in runs if side * run[0, 0] <= cut]
    return parts


def turned(strokes: Strokes, rng: Generator, most: float = np.pi) -> Strokes:
    angle = rng.uniform(-most, most)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    return normalised([stroke @ turn for stroke in strokes])


def several(any_digit: Sketcher, any_other: Sketcher, rng: Generator) -> Strokes:
    """A number: touching or spaced, at times with a sign, a point, a doodle or a second line."""
    count = rng.choice([2, 3, 4, 5, 7, 10], p=[0.55, 0.23, 0.09, 0.05, 0.05, 0.03])
    shapes = [in_line(any_digit(), rng) for _ in range(count)]
    gaps = rng.uniform(-0.08, 0.1 if rng.random() < 0.6 else 0.5, count + 1)
    extra = rng.random()
    if extra < 0.04:
        shapes[rng.integers(count)], gaps = normalised(any_other()), gaps.clip(0) + 0.25
    elif extra < 0.07:
        shapes, gaps = [sign("(", rng), *shapes[1:], sign(")", rng)], gaps.clip(0) + 0.1
    elif extra < 0.07 * (count + 1):  # The longer the row, the likelier it is a sum.
        for index in range(rng.integers(2) if count > 2 else 0, count - 1, 3):
            shapes[index] = sign(pick(".,--+/=" if index else "--+", rng), rng)
        gaps = gaps.clip(0) + rng.uniform(0.1, 0.4)
    row, right = [], 0.0
    for shape, gap in zip(shapes, gaps, strict=False):
        xs = np.concatenate(shape)[:, 0]
        row += [stroke + np.array([right + gap - xs.min(), 0]) for stroke in shape]
        right += gap + np.ptp(xs)
    if extra > 0.95:
        drop = np.array([rng.uniform(0, 0.4), rng.uniform(1.25, 1.7)])
        below = in_line(any_digit(), rng)
        return (row if rng.random() < 0.6 else shapes[0]) + [stroke + drop for stroke in below]
    lean = np.array([[1, 0], [rng.normal(-0.07, 0.12), 1]])
    return [stroke @ lean for stroke in row]


def cut_from_a_number(digit: Strokes, neighbour: Strokes, rng: Generator) -> Strokes:
    """A digit parted from one that it touched: with a stub of the other, or short of an edge."""
    digit, neighbour = in_line(digit, rng), in_line(neighbour, rng)
    side = rng.choice([-1, 1])  # the neighbour's
    own, other = (side * np.concatenate(shape)[:, 0] for shape in (digit, neighbour))
    shift = np.array([side * (own.max() - other.min()), 0])
    # By the narrower one's width, or a whole 1 could be lost, or come along.
    cut = own.max() + rng.uniform(-0.12, 0.16) * min(np.ptp(own), np.ptp(other))
    return short_of(cut, digit + [stroke + shift for stroke in neighbour], side)


def in_line(strokes: Strokes, rng: Generator) -> Strokes:
    size, drop = np.exp(rng.normal(0, 0.12)), np.array([0, rng.normal(0, 0.07)])
    return [stroke * size + drop for stroke in normalised(bend(normalised(strokes), rng))]
