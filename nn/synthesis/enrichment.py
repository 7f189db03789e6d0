"""What a network must see, beyond its sources, to read real handwriting."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import repeat
from typing import cast

import numpy as np
from numpy.random import Generator
from PIL import ImageFont

from nn.data.dataset import Dataset, Strokes, joined
from nn.model.digits import DIGITS, OTHER, SEVERAL, SIDE
from nn.reading.pieces import Piece
from nn.reading.prepare import prepare
from nn.synthesis import sketches
from nn.synthesis.hand import bend, normalised, restyle
from nn.synthesis.pen import draw_with_any_pen, reinked
from nn.synthesis.printed import printed
from nn.synthesis.weeding import weeded

# Synthesised images for each image of the sources, so that a small trial run stays small.
MADE_UP_DIGITS, CUT_DIGITS, RULED_DIGITS = 0.8, 0.06, 0.05
LETTERS, RULED_LETTERS, SCRIBBLES, NUMBERS = 0.08, 0.015, 0.04, 0.2
REDRAWN_DIGIT, REDRAWN_DOODLE = 5, 12  # times each
WRITERS_HELD_BACK = 1 / 10
ANONYMOUS_HELD_BACK = 1 / 50


def hold_back(data: Dataset, rng: Generator) -> tuple[Dataset, Dataset]:
    """(to train on, to calibrate on). A writer is wholly on one side."""
    writers = np.unique(data.writers[data.writers != ""])
    unseen = rng.permutation(writers)[: int(len(writers) * WRITERS_HELD_BACK)]
    by_lot = (data.writers == "") & (rng.random(len(data)) < ANONYMOUS_HELD_BACK)
    held = np.isin(data.writers, unseen) | by_lot
    return data.subset(~held), data.subset(held)


def enrich(data: Dataset, rng: Generator) -> Dataset:
    """The data, in other hands and inks too, and made-up digits, letters, doodles and numbers."""
    font = cast(ImageFont.FreeTypeFont, ImageFont.load_default(size=20))
    pictures = data.subset(~np.isin(range(len(data)), list(data.drawings)))
    scans = pictures.subset(pictures.writers != "")  # Few beside MNIST, so they count twice.
    made = [prepared(made_up(data, rng)), printed(font)]
    varied = [scans, as_if_drawn(pictures, rng), redrawn(data, rng)]
    enriched = joined([data, *varied, *made])
    return weeded(enriched, len(data), rng) if OTHER in data.labels else enriched


def as_if_drawn(data: Dataset, rng: Generator) -> Dataset:
    """The same shapes with a canvas's ink, so that the ink's texture tells the network nothing."""
    images = data.images.copy()
    for image in images:
        if piece := reinked(image, rng):
            image[:] = prepare(piece)
    return replace(data, images=images)


def redrawn(data: Dataset, rng: Generator) -> Dataset:
    def again() -> Iterator[tuple[Strokes, int]]:
        for index, strokes in data.drawings.items():
            label = int(data.labels[index])
            if label < DIGITS:
                yield from repeat((strokes, label), REDRAWN_DIGIT)
            else:
                yield from ((sketches.reposed(strokes, rng), label) for _ in range(REDRAWN_DOODLE))

    return prepared((by_hand(strokes, label, rng), label) for strokes, label in again())


def made_up(data: Dataset, rng: Generator) -> Iterator[tuple[Piece, int]]:
    real_digits = [s for index, s in data.drawings.items() if data.labels[index] < DIGITS]
    doodles = [s for index, s in data.drawings.items() if data.labels[index] == OTHER]

    def any_digit() -> Strokes:
        if real_digits and rng.random() < 0.5:
            return real_digits[rng.integers(len(real_digits))]
        return sketches.digit(int(rng.integers(DIGITS)), rng)

    def any_other() -> Strokes:
        if doodles and rng.random() < 0.5:
            return doodles[rng.integers(len(doodles))]
        return sketches.letter_or_sign(rng) if rng.random() < 0.6 else sketches.scribble(rng)

    def digit_values(ratio: float) -> list[int]:
        return [index % DIGITS for index in range(int(ratio * len(data)))]

    for value in digit_values(MADE_UP_DIGITS):
        yield by_hand(sketches.digit(value, rng), value, rng), value
    for value in digit_values(CUT_DIGITS):
        cut = sketches.cut_from_a_number(sketches.digit(value, rng), any_digit(), rng)
        yield draw_with_any_pen(cut, rng), value
    for value in digit_values(RULED_DIGITS):
        yield by_program(sketches.digit_glyph(value, rng), rng), value
    for _ in range(int(RULED_LETTERS * len(data))):
        yield by_program(sketches.other_glyph(rng), rng), OTHER
    for _ in range(int(LETTERS * len(data))):
        yield by_hand(sketches.letter_or_sign(rng), OTHER, rng), OTHER
    for _ in range(int(SCRIBBLES * len(data))):
        yield by_hand(sketches.scribble(rng), OTHER, rng), OTHER
    for _ in range(int(NUMBERS * len(data))):
        yield by_hand(sketches.several(any_digit, any_other, rng), SEVERAL, rng), SEVERAL


def by_program(glyph: str, rng: Generator) -> Piece:
    """Such clean lines stay legible with a bolder pen than handwriting does."""
    return draw_with_any_pen(sketches.with_a_ruler(glyph, rng), rng, boldest=0.24)


def by_hand(strokes: Strokes, label: int, rng: Generator) -> Piece:
    if label == SEVERAL:  # Already styled digit by digit, and the pen goes by their height.
        width, height = np.ptp(np.concatenate(strokes), axis=0)
        return draw_with_any_pen(strokes, rng, max(0.17 * height / max(width, height), 0.06))
    if label == OTHER and rng.random() < 0.7:  # Roughened, many a doodle would be a digit.
        return draw_with_any_pen(bend(normalised(strokes), rng), rng)
    return draw_with_any_pen(restyle(strokes, rng), rng)


def prepared(shapes: Iterator[tuple[Piece, int]]) -> Dataset:
    examples = [(prepare(piece), label) for piece, label in shapes]
    images = np.array([image for image, _ in examples], np.uint8).reshape(-1, SIDE, SIDE)
    labels = np.array([label for _, label in examples], np.uint8)
    return Dataset.anonymous("synthesised", images, labels)
