"""Many ways to write each character. A specimen is (points, 2): x and y all along the pen's path.

Points are all that a pen needs, and strokes, images and fonts can all be turned into them.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from string import ascii_letters
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from nn.data.dataset import Dataset, Strokes
from nn.engine.arrays import Array
from nn.model.digits import DIGITS
from nn.reading.alphabet import SIGNS
from nn.synthesis import sketches
from nn.synthesis.chance import pick
from nn.synthesis.glyphs.digits import DIGIT_GLYPHS
from nn.synthesis.glyphs.hasty import HASTY_GLYPHS
from nn.synthesis.glyphs.others import OTHER_GLYPHS
from nn.synthesis.hand import normalised, resampled, restyle
from nn.synthesis.lines.skeletons import ZOOM, skeletons
from nn.synthesis.lines.text import DOODLE, LETTER
from nn.synthesis.lines.typeface import CAPITAL_HEIGHT, CAPITAL_TOP, Typeface
from nn.synthesis.signs import APOSTROPHE, sign
from nn.synthesis.tracing import trace

Hand = dict[str, list[Array]]  # for each character, its specimens

STEP = 0.02  # between points, in digits' heights
MADE_UP = 1500  # specimens of each character, or a tenth as many as there are real digits


class Specimens(NamedTuple):
    writers: list[Hand]  # the digits of each named writer
    crowd: Hand  # the digits of nameless writers, as in MNIST
    made_up: Hand  # digits, signs, lone letters and doodles
    hasty: Hand  # the same, with cursive digits
    steady: Hand  # the same, with digits as a careful mouse draws them
    alphabets: list[Hand]  # letters, along the middle of each typeface's


def collect(data: Dataset, typefaces: Sequence[Typeface], rng: Generator) -> Specimens:
    hands: dict[str, Hand] = defaultdict(lambda: defaultdict(list))
    paths = skeletons(data.images)
    for index in np.flatnonzero(data.labels < DIGITS).tolist():
        strokes = data.drawings.get(index)
        if len(points := along(normalised(strokes)) if strokes else paths[index]) > 10:
            hands[data.writers[index]][str(data.labels[index])].append(as_digit(points))
    doodles = [strokes for index, strokes in data.drawings.items() if data.labels[index] >= DIGITS]
    count = min(MADE_UP, len(data) // 10 + 1)
    invented = made_up(count, doodles, rng)
    hasty = invented | {
        digit: [as_digit(traced(paths, rng)) for _ in range(2 * count)]
        for digit, paths in HASTY_GLYPHS.items()
    }
    steady = invented | {
        str(digit): [as_digit(along(normalised(trace(path, rng, wander=0)))) for path in paths]
        for digit, paths in DIGIT_GLYPHS.items()
    }
    steady["1"] += [along([np.array([(0, 0), (0, 1)])])] * len(steady["1"])  # Most are a bare stem.
    crowd = invented | hands.pop("", {})
    writers = [invented | hand for hand in hands.values()]
    return Specimens(
        writers or [crowd], crowd, invented, hasty, steady, list(map(alphabet, typefaces))
    )


def made_up(count: int, doodles: list[Strokes], rng: Generator) -> Hand:
    hand: Hand = {}
    for digit, paths in DIGIT_GLYPHS.items():
        hand[str(digit)] = [as_digit(traced(paths, rng)) for _ in range(2 * count)]
    for character in SIGNS + APOSTROPHE:
        hand[character] = [along(sign(character, rng)) for _ in range(count)]
    hand[LETTER] = [boxed(traced(OTHER_GLYPHS, rng)) for _ in range(count)]
    scribbles = [sketches.scribble(rng) for _ in range(count // 2 + 1)]
    reposed = [sketches.reposed(doodle, rng) for doodle in doodles]
    hand[DOODLE] = [boxed(along(normalised(each))) for each in doodles + reposed + scribbles]
    return hand


def traced(paths: Sequence[str], rng: Generator) -> Array:
    strokes = trace(pick(paths, rng), rng, wander=rng.uniform(1, 5))
    return along(restyle(strokes, rng) if rng.random() < 0.3 else normalised(strokes))


def alphabet(typeface: Typeface) -> Hand:
    paths = skeletons(np.array([typeface.glyphs[letter].ink for letter in ascii_letters]))
    return {
        letter: [(path / ZOOM - 2 - CAPITAL_TOP) / CAPITAL_HEIGHT]
        for letter, path in zip(ascii_letters, paths, strict=True)
        if len(path)
    }


def along(strokes: Iterable[Array]) -> Array:
    return np.concatenate([resampled(stroke, STEP) for stroke in strokes], dtype=np.float32)


def boxed(points: Array) -> Array:
    """From 0 to 1 in height, unless that would make it very wide."""
    width, height = np.ptp(points, axis=0)
    return (points - points.min(axis=0)) / max(height, width / 2.5, 1e-6)


def as_digit(points: Array) -> Array:
    """Boxed, and with half of its lean taken out: a line gives all its digits one slant."""
    x, y = (points - points.mean(axis=0)).T
    lean = np.clip(x @ y / (y @ y + 1e-6), -1, 1)
    return boxed(np.column_stack([x - lean / 2 * y, y]))
