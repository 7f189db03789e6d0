"""Sketch the strokes of random digits, letters, scribbles and numbers."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from nn.data.dataset import Strokes
from nn.data.strokes import normalise
from nn.reading.line_network import SIGNS
from nn.synthesis import pick
from nn.synthesis.curves import clip_strokes, parse_glyph, rotate_randomly, spline, trace_glyph
from nn.synthesis.glyphs.digits import DIGIT_GLYPHS, RING
from nn.synthesis.glyphs.hasty import HASTY_GLYPHS
from nn.synthesis.glyphs.others import OTHER_GLYPHS, SIGN_GLYPHS
from nn.synthesis.hand import warp
from nn.synthesis.signs import APOSTROPHE, sketch_sign
from nn.synthesis.text import (
    amount,
    arithmetic,
    decimal,
    digits,
    in_brackets,
    long_integer,
    number_with_non_digit,
    signed_number,
)


def digit(value: int, rng: Generator) -> Strokes:
    """Return a handwritten digit."""
    return trace_glyph(choose_digit_glyph(value, rng), rng, jitter=rng.uniform(1, 4.5))


def hasty_digit(value: int, rng: Generator) -> Strokes:
    """Return a digit in a cursive hand."""
    return trace_glyph(pick(HASTY_GLYPHS[str(value)], rng), rng, jitter=rng.uniform(1, 4.5))


def letter_or_sign(rng: Generator) -> Strokes:
    """Return a handwritten letter, sign or doodle that looks like no digit."""
    return trace_glyph(choose_other_glyph(rng), rng, jitter=rng.uniform(1, 4))


def choose_digit_glyph(value: int, rng: Generator) -> str:
    """Return the path of one of the ways to write a digit."""
    glyphs = DIGIT_GLYPHS[value]
    return glyphs[rng.integers(len(glyphs))]


def choose_other_glyph(rng: Generator) -> str:
    """Return the path of something that is no digit."""
    glyphs = SIGN_GLYPHS if rng.random() < 0.2 else OTHER_GLYPHS
    return glyphs[rng.integers(len(glyphs))]


def straight_glyph(path: str, rng: Generator) -> Strokes:
    """Return a glyph in exactly straight lines, as a program or a line tool draws it."""
    widening = np.array([np.exp(rng.normal(0.05, 0.22)), 1])
    return [points * widening for points, _ in parse_glyph(path)]


def scribble(rng: Generator) -> Strokes:
    """Return one of six kinds of scribble."""
    kind = rng.integers(6)
    if kind == 0:  # a tangle
        return [spline(rng.random((rng.integers(9, 22), 2)))]
    if kind == 1:  # sticks
        return list(rng.random((rng.integers(4, 9), 2, 2)))
    if kind == 2:  # a spiral
        angle = np.linspace(0, rng.uniform(4.5, 8) * np.pi, 80)
        spiral = np.column_stack([angle * np.cos(angle), angle * np.sin(angle)])
        return rotate_randomly([spiral], rng)
    if kind == 3:  # a zigzag or a wave
        steps = np.arange(rng.integers(7, 14))
        points = np.column_stack([steps / len(steps), steps % 2 * rng.uniform(0.15, 0.9)])
        points += rng.normal(0, 0.03, points.shape)
        return rotate_randomly([spline(points) if rng.random() < 0.5 else points], rng)
    if kind == 4:  # a sun or a wheel
        angles = np.linspace(0, 2 * np.pi, rng.integers(5, 11), endpoint=False) + rng.random()
        radii = np.array([[0], [50]] if rng.random() < 0.4 else [[rng.uniform(50, 70)], [100]])
        ring = [(stroke - (31, 50)) * (1.6, 1) for stroke in trace_glyph(RING, rng)]
        return ring + [radii * (np.cos(angle), np.sin(angle)) for angle in angles]
    letters = [normalise(letter_or_sign(rng)) for _ in range(rng.integers(2, 4))]  # a jumble
    places = rng.uniform(0, 0.5, (len(letters), 2))
    return [
        stroke + place
        for letter, place in zip(letters, places, strict=True)
        for stroke in rotate_randomly(letter, rng)
    ]


def vary_doodle(doodle: Strokes, rng: Generator) -> Strokes:
    """Return a new doodle from an old one, by dropping strokes, mirroring and turning it."""
    doodle, chance = normalise(doodle), rng.random()
    if chance < 0.2 and len(doodle) > 3:
        doodle = [doodle[index] for index in rng.permutation(len(doodle))[: -len(doodle) // 3]]
    elif chance > 0.8:
        doodle = make_symmetrical(rotate_randomly(doodle, rng), rng)
    width, height = np.ptp(np.concatenate(doodle), axis=0)
    mirror = rng.choice([-1, 1]) * np.exp(rng.normal(-0.05, 0.22)), 1
    may_spin = width < 2.2 * height and rng.random() < 0.4  # On end, a long doodle could be a 1.
    return rotate_randomly([stroke * mirror for stroke in doodle], rng, np.pi if may_spin else 0.2)


def make_symmetrical(strokes: Strokes, rng: Generator) -> Strokes:
    """Return the left part beside its mirror image. Many doodles are so, but few digits."""
    axis = np.concatenate(strokes)[:, 0].max() * rng.uniform(0.3, 0.7)
    half = clip_strokes(strokes, axis) or strokes
    return half + [stroke * (-1, 1) + (2 * axis, 0) for stroke in half]


def number(
    random_digit: Callable[[int], Strokes], random_other: Callable[[], Strokes], rng: Generator
) -> Strokes:
    """Return characters in a row, touching or spaced, and at times with a digit below them."""
    text = several_characters(rng)
    gaps = rng.uniform(-0.08, 0.1 if rng.random() < 0.55 else 0.6, len(text))
    room_for_signs = rng.uniform(0.08, pick((0.3, 0.6, 1.3), rng))
    digit_size = rng.uniform(0.6, 1) if "(" in text else 1

    row, right = [], 0.0
    for index, character in enumerate(text):
        if character.isdigit():
            shape = fit_to_line(random_digit(int(character)), rng)
            shape = [(stroke - 0.5) * digit_size + 0.5 for stroke in shape]
        elif character in SIGNS + APOSTROPHE:
            shape = sketch_sign(character, rng)
        else:
            shape = normalise(random_other())
        pair, gap = text[max(index - 1, 0) : index + 1], gaps[index]
        if not pair.isdigit():
            gap = max(gap, 0) + (room_for_signs if pair.strip("0123456789.,()") else 0.2)
        elif "1" in pair:
            gap = max(gap, 0.12)  # A bare stem would vanish into its neighbour.
        xs = np.concatenate(shape)[:, 0]
        row += [stroke + np.array([right + gap - xs.min(), 0]) for stroke in shape]
        right += gap + np.ptp(xs)
    if len(text) == 1 or rng.random() < 0.03:
        offset = np.array([rng.uniform(0, 0.4), rng.uniform(1.3, 1.8)])
        below = fit_to_line(random_digit(int(rng.integers(10))), rng)
        row += [stroke + offset for stroke in below]
    slant, slope, widening = rng.normal((-0.12, -0.01, 0.05), (0.17, 0.04, 0.15))
    return [stroke @ np.array([[np.exp(widening), slope], [slant, 1]]) for stroke in row]


def several_characters(rng: Generator) -> str:
    """Return the text of a row. Pairs are the likeliest, as they are the most like one digit."""
    digit = digits(1, rng)
    pairs = (*[digits(2, rng)] * 9, f"1{digit}", f"{digit}1", f".{digit}", pick("--+", rng) + digit)
    short_sum = pick(("", "-", "+"), rng) + digit + pick("+-==/,", rng) + digits(1, rng)
    kinds = (*[long_integer] * 4, amount, amount, decimal, signed_number, arithmetic, in_brackets)
    longer = (*[pick(kinds, rng)(rng)] * 14, *[digits(3, rng)] * 2, number_with_non_digit(rng))
    return pick((*pairs, *longer, short_sum, short_sum, digit), rng).replace(" ", "")


def cut_from_neighbour(shape: Strokes, neighbour: Strokes, rng: Generator) -> Strokes:
    """Return a digit cut from one that it touched, with a stub of that one or a missing edge."""
    shape, neighbour = fit_to_line(shape, rng), fit_to_line(neighbour, rng)
    side = rng.choice([-1, 1])  # on which the neighbour stands
    own, other = (side * np.concatenate(strokes)[:, 0] for strokes in (shape, neighbour))
    shift = np.array([side * (own.max() - other.min()), 0])
    # The narrower digit sets how far off the cut may be, or a whole 1 could be lost or gained.
    cut = own.max() + rng.uniform(-0.12, 0.16) * min(np.ptp(own), np.ptp(other))
    return clip_strokes(shape + [stroke + shift for stroke in neighbour], cut, side)


def fit_to_line(strokes: Strokes, rng: Generator) -> Strokes:
    """Return the strokes warped, about 1 tall, and a little above or below the line."""
    size, offset = np.exp(rng.normal(0, 0.12)), np.array([0, rng.normal(0, 0.07)])
    return [stroke * size + offset for stroke in normalise(warp(normalise(strokes), rng))]
