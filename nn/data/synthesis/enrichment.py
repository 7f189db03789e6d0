"""What a network must see, beyond its sources, to read real handwriting."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import repeat
from typing import cast

import numpy as np
from numpy.random import Generator
from PIL import ImageFont

from nn.data.dataset import Dataset, Strokes, joined
from nn.data.synthesis import sketches
from nn.data.synthesis.hand import bend, normalised, restyle
from nn.data.synthesis.pen import draw_with_any_pen, reinked
from nn.data.synthesis.printed import printed
from nn.digits import DIGITS, OTHER, SEVERAL
from nn.engine.arrays import Array
from nn.reading.prepare import prepare

# Synthesised images for each image of the sources, so that a small trial run stays small.
MADE_UP_DIGITS, LETTERS, SCRIBBLES, NUMBERS = 0.7, 0.08, 0.05, 0.22
REDRAWN_DIGIT, REDRAWN_DOODLE = 2, 7  # times each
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
    """The data, its drawings in other hands, and forms, letters, scribbles and numbers."""
    font = cast(ImageFont.FreeTypeFont, ImageFont.load_default(size=20))
    pictures = data.subset(~np.isin(range(len(data)), list(data.drawings)))
    scans = pictures.subset(pictures.writers != "")  # Few beside MNIST, so they count twice.
    extra = [redrawn(data, rng), drawn(made_up(data, rng), rng), printed(font)]
    return joined([data, scans, as_if_drawn(pictures, rng), *extra])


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

    return drawn(again(), rng)


def made_up(data: Dataset, rng: Generator) -> Iterator[tuple[Strokes, int]]:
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

    for index in range(int(MADE_UP_DIGITS * len(data))):
        yield sketches.digit(index % DIGITS, rng), index % DIGITS
    for _ in range(int(LETTERS * len(data))):
        yield sketches.letter_or_sign(rng), OTHER
    for _ in range(int(SCRIBBLES * len(data))):
        yield sketches.scribble(rng), OTHER
    for _ in range(int(NUMBERS * len(data))):
        yield sketches.several(any_digit, any_other, rng), SEVERAL


def drawn(drawings: Iterator[tuple[Strokes, int]], rng: Generator) -> Dataset:
    images: list[Array] = []
    labels = []
    for strokes, label in drawings:
        if label == SEVERAL:  # Already styled digit by digit, and the pen goes by their height.
            width, height = np.ptp(np.concatenate(strokes), axis=0)
            piece = draw_with_any_pen(strokes, rng, max(0.17 * height / max(width, height), 0.06))
        elif label == OTHER and rng.random() < 0.5:  # Roughened, many a doodle would be a digit.
            piece = draw_with_any_pen(bend(normalised(strokes), rng), rng)
        else:
            piece = draw_with_any_pen(restyle(strokes, rng), rng)
        images.append(prepare(piece))
        labels.append(label)
    stack = np.array(images, np.uint8).reshape(-1, 28, 28)
    return Dataset.anonymous("synthesised", stack, np.array(labels, np.uint8))
