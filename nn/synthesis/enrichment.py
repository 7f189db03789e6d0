"""Add to a dataset of digits what a network must also see in order to read real handwriting."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import repeat
from typing import cast

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageFont

from nn.data.dataset import Dataset, Strokes, concatenate_datasets
from nn.data.fonts import render_font
from nn.data.strokes import normalise
from nn.engine.layers import Dense
from nn.engine.training import run_epochs
from nn.model.digits import DIGITS, OTHER, SEVERAL, SIDE
from nn.model.recipes import QUICK
from nn.reading.components import Component, crop_to_ink
from nn.reading.prepare import prepare
from nn.synthesis import pick, sketches
from nn.synthesis.hand import draw_with_random_pen, restyle, warp

# How many of each kind are synthesised for each real image, so that a small trial stays small.
SYNTHETIC_SHARES = {
    "digits": 0.8,
    "hasty digits": 0.04,
    "cut digits": 0.06,
    "straight digits": 0.05,
    "straight letters": 0.015,
    "letters": 0.08,
    "scribbles": 0.04,
    "numbers": 0.3,
}
LEGIBLE_IN_HASTE = 2, 2, 3, 6  # The other hasty digits look like letters when alone.
DIGIT_REDRAWS, DOODLE_REDRAWS = 5, 12  # times that each real drawing is drawn again
WRITERS_HELD_BACK = 1 / 10
ANONYMOUS_IMAGES_HELD_BACK = 1 / 50

# The judge is small and briefly trained, so it learns kinds of shape and not single images.
JUDGE = QUICK.replace(layers=(*QUICK.layers[:-1], Dense(SEVERAL + 1)), epochs=1, label_smoothing=0)
DIGIT_LIKE_ABOVE = 0.7  # the judge's probability of any one digit
EASY_ABOVE = 0.985  # the judge's probability of the right answer
EASY_SHARE_KEPT = 0.25
DOUBTFUL_ABOVE = 0.05  # the judge's probability that a real digit is no digit
DOUBTFUL_COPIES = 8


def hold_back(data: Dataset, rng: Generator) -> tuple[Dataset, Dataset]:
    """Split the data into a part to train on and one to calibrate on, with no writer in both."""
    writers = np.unique(data.writers[data.writers != ""])
    held_writers = rng.permutation(writers)[: int(len(writers) * WRITERS_HELD_BACK)]
    held_anonymous = (data.writers == "") & (rng.random(len(data)) < ANONYMOUS_IMAGES_HELD_BACK)
    held = np.isin(data.writers, held_writers) | held_anonymous
    return data.subset(~held), data.subset(held)


def enrich(data: Dataset, rng: Generator) -> Dataset:
    """Return the data, copies in other hands and inks, and synthetic digits and non-digits."""
    font = cast(ImageFont.FreeTypeFont, ImageFont.load_default(size=20))
    pictures = data.subset(~np.isin(range(len(data)), list(data.drawings)))
    scans = pictures.subset(pictures.writers != "")  # They are few beside MNIST, so count twice.
    synthetic = [to_dataset(synthesise(data, rng)), render_font(font)]
    copies = [scans, with_canvas_ink(pictures, rng), redraw_strokes(data, rng)]
    enriched = concatenate_datasets([data, *copies, *synthetic])
    return rebalance(enriched, len(data), rng) if OTHER in data.labels else enriched


def with_canvas_ink(data: Dataset, rng: Generator) -> Dataset:
    """Return the images as if they had been drawn on a canvas: large, hard-edged and often wider.

    Otherwise the network could tell real digits from synthetic non-digits by the ink's texture.
    """
    images = data.images.copy()
    for image in images:
        size = round(112 * np.exp(rng.normal(0.1, 0.18))), 112
        large = np.asarray(Image.fromarray(image).resize(size, Image.Resampling.BICUBIC))
        if shape := crop_to_ink((large > rng.uniform(0.42, 0.75) * large.max()) * np.uint8(255)):
            image[:] = prepare(shape)
    return replace(data, images=images)


def redraw_strokes(data: Dataset, rng: Generator) -> Dataset:
    """Return several new images of each example whose strokes are known."""

    def variants(strokes: Strokes, label: int) -> Iterable[Strokes]:
        if label < DIGITS:
            return repeat(strokes, DIGIT_REDRAWS)
        return (sketches.vary_doodle(strokes, rng) for _ in range(DOODLE_REDRAWS))

    labelled = ((strokes, int(data.labels[index])) for index, strokes in data.drawings.items())
    return to_dataset(
        (draw_by_hand(variant, label, rng), label)
        for strokes, label in labelled
        for variant in variants(strokes, label)
    )


def synthesise(data: Dataset, rng: Generator) -> Iterator[tuple[Component, int]]:
    """Yield synthetic shapes with their labels, in numbers that SYNTHETIC_SHARES sets."""
    real = defaultdict(list)
    for index, strokes in data.drawings.items():
        real[data.labels[index]].append(strokes)
    counts = {kind: int(share * len(data)) for kind, share in SYNTHETIC_SHARES.items()}

    def random_digit(value: int) -> Strokes:
        if real[value] and rng.random() < 0.4:
            return pick(real[value], rng)
        return pick((sketches.digit, sketches.digit, sketches.hasty_digit), rng)(value, rng)

    def random_other() -> Strokes:
        if real[OTHER] and rng.random() < 0.5:
            return pick(real[OTHER], rng)
        return sketches.letter_or_sign(rng) if rng.random() < 0.6 else sketches.scribble(rng)

    def digit_values(kind: str) -> list[int]:
        return [index % DIGITS for index in range(counts[kind])]

    for value in digit_values("digits"):
        yield draw_by_hand(sketches.digit(value, rng), value, rng), value
    for value in rng.choice(LEGIBLE_IN_HASTE, counts["hasty digits"]).tolist():
        yield draw_by_hand(sketches.hasty_digit(value, rng), value, rng), value
    for value in digit_values("cut digits"):
        neighbour = random_digit(int(rng.integers(DIGITS)))
        cut = sketches.cut_from_neighbour(sketches.digit(value, rng), neighbour, rng)
        yield draw_with_random_pen(cut, rng), value
    for value in digit_values("straight digits"):
        yield draw_straight(sketches.choose_digit_glyph(value, rng), rng), value
    for _ in range(counts["straight letters"]):
        yield draw_straight(sketches.choose_other_glyph(rng), rng), OTHER
    for _ in range(counts["letters"]):
        yield draw_by_hand(sketches.letter_or_sign(rng), OTHER, rng), OTHER
    for _ in range(counts["scribbles"]):
        yield draw_by_hand(sketches.scribble(rng), OTHER, rng), OTHER
    for _ in range(counts["numbers"]):
        yield draw_by_hand(sketches.number(random_digit, random_other, rng), SEVERAL, rng), SEVERAL


def draw_straight(path: str, rng: Generator) -> Component:
    """Draw a glyph in straight lines, which stay legible with a bolder pen than handwriting."""
    return draw_with_random_pen(sketches.straight_glyph(path, rng), rng, max_width=0.24)


def draw_by_hand(strokes: Strokes, label: int, rng: Generator) -> Component:
    """Draw the strokes in a random hand, with as much distortion as their label allows."""
    if label == SEVERAL:  # Each digit is warped already, and the pen must suit their height.
        width, height = np.ptp(np.concatenate(strokes), axis=0)
        return draw_with_random_pen(strokes, rng, max(0.17 * height / max(width, height), 0.06))
    if label == OTHER and rng.random() < 0.7:  # Roughening would turn many doodles into digits.
        return draw_with_random_pen(warp(normalise(strokes), rng), rng)
    return draw_with_random_pen(restyle(strokes, rng), rng)


def to_dataset(shapes: Iterable[tuple[Component, int]]) -> Dataset:
    """Return labelled shapes as a dataset of prepared images."""
    examples = [(prepare(shape), label) for shape, label in shapes]
    images = np.array([image for image, _ in examples], np.uint8).reshape(-1, SIDE, SIDE)
    labels = np.array([label for _, label in examples], np.uint8)
    return Dataset.anonymous("synthesised", images, labels)


def rebalance(data: Dataset, real_count: int, rng: Generator) -> Dataset:
    """Drop misleading and easy images, and repeat hard ones, as a small network judges them.

    A doodle of a potato looks like a 0. A network that must refuse it learns to refuse lumpy zeros
    too, which is the worse mistake. So such doodles go, and of the first `real_count` images, which
    people wrote, the digits at risk of being refused are repeated. An image that any network gets
    right has almost no gradient, so most of those go as well.
    """
    judge = JUDGE.build()
    for _ in run_epochs(judge, data.images, data.labels, JUDGE):
        pass
    probabilities = judge.predict(data.images)
    as_digit, as_no_digit = probabilities[:, :DIGITS].max(1), probabilities[:, DIGITS:].sum(1)
    misleads = (data.labels == OTHER) & (as_digit > DIGIT_LIKE_ABOVE)
    is_easy = probabilities[np.arange(len(data)), data.labels] > EASY_ABOVE
    is_doubtful = (data.labels < DIGITS) & (as_no_digit > DOUBTFUL_ABOVE)
    copies = (~misleads & (~is_easy | (rng.random(len(data)) < EASY_SHARE_KEPT))).astype(int)
    copies[:real_count][is_doubtful[:real_count]] = DOUBTFUL_COPIES
    return data.subset(np.arange(len(data)).repeat(copies))
