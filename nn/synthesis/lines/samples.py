"""Collect many ways to write each character.

A sample is an array of (x, y) points that lie close together along the pen's path. Strokes, images
and fonts can all be turned into such points, and any pen can then draw them.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from string import ascii_letters, digits
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image

from nn.data.dataset import Dataset, Strokes
from nn.data.strokes import normalise
from nn.engine.arrays import Array
from nn.model.digits import DIGITS
from nn.reading.line_network import SIGNS
from nn.synthesis import pick, sketches
from nn.synthesis.curves import resample, spline, trace_glyph
from nn.synthesis.glyphs.digits import DIGIT_GLYPHS
from nn.synthesis.glyphs.hasty import HASTY_GLYPHS
from nn.synthesis.glyphs.others import LIT_SEGMENTS, OTHER_GLYPHS, SEGMENTS, SYMBOL_GLYPHS
from nn.synthesis.hand import restyle
from nn.synthesis.lines.typeface import CAPITAL_HEIGHT, CAPITAL_TOP, Typeface
from nn.synthesis.signs import APOSTROPHE, sketch_sign, slash
from nn.synthesis.text import BARE_ONE, DOODLE, FRACTION, LETTER

Hand = dict[str, list[Array]]  # one writer's samples of each character

POINT_SPACING = 0.02  # as a fraction of a digit's height
MAX_SYNTHETIC_SAMPLES = 1500  # of each character
SKELETON_ZOOM, SKELETON_MARGIN = 2, 2
SKELETON_BATCH = 64  # images, which is few enough to stay in the processor's cache
# A pixel's eight neighbours as (y, x), clockwise from the one above.
NEIGHBOURS = ((-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1))


class Samples(NamedTuple):
    """The hands that lines are written in. All but the alphabets include synthetic signs."""

    writers: list[Hand]  # the digits of each named writer
    anonymous: Hand  # the digits of unknown writers, as in MNIST
    synthetic: Hand  # digits, signs, lone letters and doodles
    hasty: Hand  # cursive digits
    steady: Hand  # digits as a careful mouse draws them
    displays: list[Hand]  # digits of seven segments
    alphabets: list[Hand]  # each typeface's letters, thinned to a pen's path
    scripts: list[Hand]  # the digits and signs of each typeface that imitates handwriting


def collect_samples(
    data: Dataset, typefaces: Sequence[Typeface], rng: Generator, scripts: Sequence[Typeface] = ()
) -> Samples:
    """Return samples from the data's digits and doodles, the typefaces, and the glyphs.

    `scripts` are typefaces that imitate handwriting. They have the signs that datasets lack.
    """
    hands: dict[str, Hand] = defaultdict(lambda: defaultdict(list))
    skeletons = skeletonise(data.images)
    for index in np.flatnonzero(data.labels < DIGITS).tolist():
        strokes = data.drawings.get(index)
        if len(points := to_points(normalise(strokes)) if strokes else skeletons[index]) > 10:
            hands[data.writers[index]][str(data.labels[index])].append(deslant(points))
    doodles = [strokes for index, strokes in data.drawings.items() if data.labels[index] >= DIGITS]
    count = min(MAX_SYNTHETIC_SAMPLES, len(data) // 10 + 1)
    synthetic = synthetic_hand(count, doodles, rng)
    hasty = synthetic | {
        digit: [deslant(trace_random(paths, rng)) for _ in range(2 * count)]
        for digit, paths in HASTY_GLYPHS.items()
    }
    steady = synthetic | {
        str(digit): [deslant(to_points(normalise(trace_glyph(p, rng, jitter=0)))) for p in paths]
        for digit, paths in DIGIT_GLYPHS.items()
    }
    bare_stem = to_points([np.array([(0, 0), (0, 1)])])  # With a mouse, many draw a 1 like this.
    steady["1"] += [bare_stem] * len(steady["1"])
    anonymous = synthetic | hands.pop("", {})
    writers = [synthetic | hand for hand in hands.values()] or [anonymous]
    displays = [synthetic | display_digits(gap) for gap in np.linspace(0, 0.2, 6)]
    alphabets = [trace_typeface(each, ascii_letters) for each in (*typefaces, *scripts)]
    script_hands = [synthetic | script_hand(each) for each in scripts] or [synthetic]
    return Samples(writers, anonymous, synthetic, hasty, steady, displays, alphabets, script_hands)


def synthetic_hand(count: int, doodles: list[Strokes], rng: Generator) -> Hand:
    """Return about `count` samples of every digit and sign, and of letters and doodles."""
    hand: Hand = {}
    for digit, paths in DIGIT_GLYPHS.items():
        hand[str(digit)] = [deslant(trace_random(paths, rng)) for _ in range(2 * count)]
    hand[BARE_ONE] = [bare_one(rng) for _ in range(count)]
    for character in SIGNS + APOSTROPHE:
        hand[character] = [to_points(sketch_sign(character, rng)) for _ in range(count)]
    hand[LETTER] = [to_unit_height(trace_random(OTHER_GLYPHS, rng)) for _ in range(count)]
    # A page that is upside down must read badly, so that the reader can tell.
    hand[LETTER] += [to_unit_height(-pick(hand[pick("347", rng)], rng)) for _ in range(count // 5)]
    hand[FRACTION] = [fraction(hand, rng) for _ in range(2 * count)]
    for symbol, paths in SYMBOL_GLYPHS.items():
        traced = (trace_glyph(pick(paths, rng), rng) for _ in range(count // 5 + 1))
        hand[symbol] = [to_points(stroke / 100 for stroke in each) for each in traced]
    scribbles = [sketches.scribble(rng) for _ in range(count // 2 + 1)]
    varied = [sketches.vary_doodle(doodle, rng) for doodle in doodles]
    hand[DOODLE] = [to_unit_height(to_points(normalise(s))) for s in doodles + varied + scribbles]
    return hand


def bare_one(rng: Generator) -> Array:
    """Return a 1 of one stroke. Only context tells some of these from a slash or a bracket."""
    lean, bend = rng.normal((0.1, -0.01), (0.17, 0.065))
    return to_points([spline(np.array([(lean, 0), (lean / 2 + bend, 0.5), (0, 1)]))])


def fraction(hand: Hand, rng: Generator) -> Array:
    """Return a sample of ½, ¼ or ¾: two small digits on either side of a slash or a bar."""
    above, below = (pick(hand[digit], rng) for digit in pick(("12",) * 8 + ("14", "34"), rng))
    if rng.random() < 0.6:  # So small a 1 is usually a bare stem.
        above = to_points([np.array([(rng.uniform(-0.05, 0.3), 0), (0, 1)])])
    above, below = above * rng.uniform(0.3, 0.7), below * rng.uniform(0.35, 0.7)
    if rng.random() < 0.12:
        bar = to_points([np.array([(-0.15, 0.5), (0.5, rng.normal(0.48, 0.04))])])
        return np.concatenate([above + (0.1, 0.38 - above[:, 1].max()), bar, below + (0, 0.62)])
    line = to_points(slash(rng.uniform(0.9, 1.6), rng))
    x, y = line.mean(axis=0)
    left, up, right, down = rng.uniform((0.05, -0.12, 0, -0.2), (0.3, 0.15, 0.25, 0.1))
    above, below = above - above.max(axis=0) + (x - left, y - up), below + (x + right, y + down)
    return np.concatenate([above, line, below])


def display_digits(gap: float) -> Hand:
    """Return the digits of a seven-segment display. Each segment stops short by `gap` of itself."""
    shorten = np.array([[1 - gap, gap], [gap, 1 - gap]])
    return {
        str(digit): [to_points(shorten @ SEGMENTS[name] * (0.52, 1) for name in lit)]
        for digit, lit in enumerate(LIT_SEGMENTS)
    }


def trace_random(paths: Sequence[str], rng: Generator) -> Array:
    """Return a sample of one of these glyphs."""
    strokes = trace_glyph(pick(paths, rng), rng, jitter=rng.uniform(1, 5))
    return to_points(restyle(strokes, rng) if rng.random() < 0.3 else normalise(strokes))


def trace_typeface(typeface: Typeface, characters: str) -> Hand:
    """Return one sample of each of these characters, with y from 0 to 1 over a capital."""
    skeletons = skeletonise(np.array([typeface.glyphs[each].ink for each in characters]))
    return {
        character: [(points / SKELETON_ZOOM - SKELETON_MARGIN - CAPITAL_TOP) / CAPITAL_HEIGHT]
        for character, points in zip(characters, skeletons, strict=True)
        if len(points)
    }


def script_hand(typeface: Typeface) -> Hand:
    """Return the digits and signs of a typeface that imitates handwriting."""
    hand = trace_typeface(typeface, f"{digits}{SIGNS}$£")
    return hand | {digit: [deslant(hand[digit][0])] for digit in digits if digit in hand}


def to_points(strokes: Iterable[Array]) -> Array:
    """Return evenly spaced points along all the strokes, as one array."""
    return np.concatenate([resample(stroke, POINT_SPACING) for stroke in strokes], dtype=np.float32)


def to_unit_height(points: Array) -> Array:
    """Return the points scaled to run from 0 to 1 in y, unless that would make them very wide."""
    width, height = np.ptp(points, axis=0)
    return (points - points.min(axis=0)) / max(height, width / 2.5, 1e-6)


def deslant(points: Array) -> Array:
    """Return a digit at unit height with half its slant, since a line adds its own slant."""
    x, y = (points - points.mean(axis=0)).T
    slant = np.clip(x @ y / (y @ y + 1e-6), -1, 1)
    return to_unit_height(np.column_stack([x - slant / 2 * y, y]))


def skeletonise(images: Array) -> list[Array]:
    """Return, for each uint8 image, the (x, y) points along the middle of its strokes."""
    skeletons = []
    margins = (0, 0), (SKELETON_MARGIN,) * 2, (SKELETON_MARGIN,) * 2
    for start in range(0, len(images), SKELETON_BATCH):
        batch = np.pad(images[start : start + SKELETON_BATCH], margins)
        stacked = Image.fromarray(np.concatenate(batch))
        size = SKELETON_ZOOM * stacked.width, SKELETON_ZOOM * stacked.height
        large = np.asarray(stacked.resize(size, Image.Resampling.BICUBIC))
        ink = large.reshape(len(batch), -1, size[0]) > 135
        skeletons += [np.argwhere(image.T).astype(np.float32) for image in thin(ink)]
    return skeletons


def removal_table(sides: tuple[tuple[int, ...], ...]) -> Array:
    """Return, for each of the 256 patterns of neighbours, whether thinning removes the pixel.

    It is removed if that neither breaks nor shortens a stroke, and each of `sides` has a gap.
    """
    neighbours = np.arange(256)[:, np.newaxis] >> np.arange(8) & 1
    count, arcs = neighbours.sum(axis=1), (neighbours < np.roll(neighbours, 1, axis=1)).sum(axis=1)
    is_exposed = ~np.any([neighbours[:, side].all(axis=1) for side in sides], axis=0)
    return (count >= 3) & (count <= 6) & (arcs == 1) & is_exposed


THINNING_PASSES = removal_table(((0, 2, 4), (2, 4, 6))), removal_table(((0, 2, 6), (0, 4, 6)))


def thin(ink: Array) -> Array:
    """Thin strokes to one pixel by Zhang and Suen's method. `ink` needs a blank margin."""
    pixels, width = ink.ravel().astype(np.uint8), ink.shape[-1]
    offsets = [y * width + x for y, x in NEIGHBOURS]
    remaining, count_before = np.flatnonzero(pixels), 0
    while len(remaining) != count_before:
        count_before = len(remaining)
        for is_removed in THINNING_PASSES:
            pattern = sum(pixels[remaining + offset] << bit for bit, offset in enumerate(offsets))
            pixels[remaining[is_removed[pattern]]] = 0
            remaining = remaining[~is_removed[pattern]]
    return pixels.reshape(ink.shape)
