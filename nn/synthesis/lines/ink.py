"""Render one random line, handwritten or printed, as the ink that the reader would find."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageFilter
from scipy import ndimage

from nn.engine.arrays import Array
from nn.reading.ink import INK_THRESHOLD
from nn.reading.line_network import (
    CHARACTERS,
    MAX_GAP,
    SPACE,
    STRIP_HEIGHT,
    UNKNOWN,
    WRITING_HEIGHT,
    normalise_strip,
)
from nn.synthesis import pick
from nn.synthesis.lines.handwriting import random_style, write_line
from nn.synthesis.lines.paper import add_dirt, form_lines, simulate_photo
from nn.synthesis.lines.samples import Samples
from nn.synthesis.lines.typeface import Typeface
from nn.synthesis.text import digits, random_text

MARGIN = 4  # pixels
OVERSAMPLING = 3  # Handwriting is drawn this much larger and then reduced, for smooth edges.
PRINTED_SHARE, PHOTO_SHARE = 0.12, 0.52  # of the lines
BLURRED_SHARE = 0.07  # These are a few printed digits, out of focus.


class Line(NamedTuple):
    """A rendered line, with what it says and where."""

    ink: Array  # float, STRIP_HEIGHT high
    text: str
    spans: Array  # the left and right of each character, and of each space


def random_line(samples: Samples, typefaces: Sequence[Typeface], rng: Generator) -> Line:
    """Return a line with a random text, handwritten or printed, and clean or photographed."""
    is_photo = rng.random() < PHOTO_SHARE
    is_blurred = rng.random() < BLURRED_SHARE
    text = digits(pick((1, 1, 1, 2, 3), rng), rng) if is_blurred else random_text(is_photo, rng)
    # The reader fits the ink to the strip, but a stray mark leaves it small, and a crop may cut it.
    height = WRITING_HEIGHT * (rng.uniform(0.7, 1.15) if rng.random() < 0.1 + is_photo / 8 else 1)
    has_words = any(map(str.isalpha, text))
    if has_words and rng.random() < 0.4:  # A printed label is smaller than the writing beside it.
        height *= rng.uniform(0.4, 0.8)
    if is_blurred or rng.random() < (0.6 if has_words else PRINTED_SHARE):
        height = WRITING_HEIGHT if is_blurred else height
        text, is_in_cells = space_for_print(text, rng) if not is_blurred else (text, False)
        ink, spans = render_printed(
            text, pick(typefaces, rng), height, is_blurred, is_in_cells, rng
        )
    else:
        ink, spans = render_handwritten(text, samples, height, is_photo, rng)
    if is_photo and not is_blurred:
        ink = simulate_photo(ink, rng)
    if is_photo and rng.random() < 0.1:  # A tight crop, which may cut the writing.
        ink[: rng.integers(2, 5)] = ink[-rng.integers(2, 5) :] = 0
    if spans.min() < -MARGIN or spans.max() > ink.shape[1] + MARGIN:  # Some of the print is blank.
        return random_line(samples, typefaces, rng)
    return label_line(normalise_strip(ink), text, spans)


def label_line(ink: Array, text: str, spans: Array) -> Line:
    """Return the line with its spaces placed, and with wide gaps closed as the reader closes them.

    `spans` has the left and right of each character but the spaces.
    """
    words = ["".join(c if c in CHARACTERS else UNKNOWN for c in word) for word in text.split()]
    starts = np.cumsum([len(word) for word in words])[:-1]
    for start in starts:
        left, right, x = spans[start - 1, 1], spans[start, 0], np.arange(ink.shape[1])
        is_excess = (left + MAX_GAP / 2 < x) & (x < right - MAX_GAP / 2)
        ink = ink[:, ~is_excess]
        spans[start:] -= is_excess.sum()
    gaps = np.column_stack([spans[starts - 1, 1], spans[starts, 0]])
    return Line(ink, SPACE.join(words), np.insert(spans, starts, gaps, axis=0))


def space_for_print(text: str, rng: Generator) -> tuple[str, bool]:
    """Return the text with the spaces that print may have, and whether it is in a form's cells."""
    if text.isdigit() and 1 < len(text) < 6 and rng.random() < 0.3:
        return "".join(digit + pick(("", "", " " * 6), rng) for digit in text), True
    if rng.random() < 0.4:
        text = re.sub(r"(?<=[\d)])([-+=÷×])(?=.)", r" \1 ", text)
    return re.sub(" ", lambda _: " " * pick((1, 1, 1, 2, 3, 6), rng), text), False


def top_margin(height: float, rng: Generator) -> float:
    """Return the room above writing of this height, which lies about the middle of the strip."""
    return (STRIP_HEIGHT - height) / 2 + rng.uniform(-0.5, 0.5) * abs(WRITING_HEIGHT - height)


def render_printed(
    text: str,
    typeface: Typeface,
    height: float,
    is_blurred: bool,
    is_in_cells: bool,
    rng: Generator,
) -> tuple[Array, Array]:
    """Return the text as printed ink, `height` pixels tall, and each character's span."""
    height *= min(rng.uniform(0.55, 1.3), 1) if is_in_cells else 1
    max_tracking = 26 if is_in_cells else pick((1, 1, 1, 9), rng)
    image, spans = typeface.typeset(text, rng.uniform(10 if is_in_cells else -2, max_tracking), rng)
    if is_blurred:
        image = defocus(image, rng)
    elif rng.random() < 0.4:  # small print, enlarged
        coarse = np.divide(image.size, rng.uniform(1.8, 3.4)).astype(int).tolist()
        image = image.resize(coarse, Image.Resampling.BOX).resize(image.size)
        image = image.point(lambda grey: grey * (grey > INK_THRESHOLD))
    left, top, right, bottom = map(float, image.getbbox() or (0, 0, 1, 1))
    y_scale = max(bottom - top, 16) / height
    x_scale = y_scale * float(np.exp(rng.normal(0, 0.12)))
    size = int((right - left) / x_scale + 2 * MARGIN), STRIP_HEIGHT
    left, top = left - MARGIN * x_scale, top - top_margin(height, rng) * y_scale
    region = left, top, left + size[0] * x_scale, top + size[1] * y_scale
    image = image.transform(size, Image.Transform.EXTENT, region, Image.Resampling.BILINEAR)
    ink, spans = np.asarray(image, np.float32), (spans - left) / x_scale
    return add_dirt(ink, spans, rng) if is_in_cells else ink, spans  # Dirt is not a point.


def defocus(image: Image.Image, rng: Generator) -> Image.Image:
    """Return print as a poor camera sees it: bolder, blurred, grainy and thresholded."""
    image = image.filter(ImageFilter.MaxFilter(3)) if rng.random() < 0.4 else image
    blur = rng.uniform(1.8, 4.8) * rng.uniform(0.85, 1.15, 2)
    ink = np.asarray(image.filter(ImageFilter.GaussianBlur(blur.tolist())), np.float32)
    grain = ndimage.uniform_filter(rng.standard_normal(ink.shape, np.float32), 4)
    ink = ink / ink.max() * (1 + grain * rng.uniform(0, 0.3))
    if rng.random() < 0.25:  # The camera has sharpened it again.
        ink += rng.uniform(0.3, 1.2) * (ink - ndimage.gaussian_filter(ink, 5, truncate=2))
    ink = (ink / ink.max() * rng.uniform(1, 1.25)).clip(0, 1)
    return Image.fromarray((255 * ink * (ink > rng.uniform(0.14, 0.35))).astype(np.uint8))


def render_handwritten(
    text: str, samples: Samples, height: float, is_photo: bool, rng: Generator
) -> tuple[Array, Array]:
    """Return the text as handwritten ink, `height` pixels tall, and each character's span."""
    characters, ligatures = write_line(text, samples, random_style(is_photo, rng), rng)
    # A long line is drawn small on a pad, and so with a bolder pen for its height.
    max_pen = 0.145 if is_photo else 0.13 + 0.013 * len(text)
    max_pen = min(max_pen * (1.8 if rng.random() < 0.1 else 1), 0.36)
    pen = rng.uniform(0.045 if is_photo else 0.02, max_pen)
    spans = np.array([(points[:, 0].min(), points[:, 0].max()) for points in characters])
    writing = np.concatenate(characters + ligatures)
    strength = pen_pressure([*characters, *ligatures], len(characters), is_photo, rng)
    layers = [(writing, pen, strength)]  # Each has points, a pen's width, and their darkness.
    top, bottom = writing[:, 1].min(), writing[:, 1].max()
    if rng.random() < (0.17 if is_photo else 0.04):  # The mask network erases most of these.
        lines = form_lines(spans, top, bottom, rng)
        layers.append((lines, rng.uniform(0.02, 0.08), np.full(len(lines), rng.uniform(0.2, 1))))
    if rng.random() < 0.1:  # dirt
        specks = rng.uniform((spans.min(), top - 0.2), (spans.max(), bottom + 0.2), (3, 2))
        layers.append((specks, pen * rng.uniform(0.2, 0.6), rng.uniform(0.2, 0.8, 3)))
    if rng.random() < 0.03:  # a slip of the pen, too high to be a point
        slip = rng.uniform((spans.min() - 0.6, top - 0.3), (spans.max() + 0.6, top + 0.1), (1, 2))
        layers.append((slip, pen, np.ones(1)))

    everything = np.concatenate([points for points, _, _ in layers])
    corner, size = everything.min(axis=0) - pen / 2, np.ptp(everything, axis=0) + pen
    scale = height / max(size[1], 0.4)
    offset = np.array([MARGIN, top_margin(scale * size[1], rng)]) - corner * scale
    width = int(size[0] * scale) + 2 * MARGIN
    canvas = np.zeros((OVERSAMPLING * STRIP_HEIGHT, OVERSAMPLING * width), np.uint8)
    for points, thickness, darkness in reversed(layers):
        zoomed = OVERSAMPLING * (points * scale + offset)
        stamp(canvas, zoomed, OVERSAMPLING * thickness * scale, darkness)
    ink = np.asarray(Image.fromarray(canvas).reduce(OVERSAMPLING), np.float32)
    return ink, spans * scale + offset[0]


def pen_pressure(
    shapes: list[Array], character_count: int, is_photo: bool, rng: Generator
) -> Array:
    """Return the darkness of every point. `shapes` has the characters, and then the ligatures."""
    by_shape = np.ones(len(shapes))
    by_shape[character_count:] = min(rng.uniform(0.4, 1.3), 1)
    if rng.random() < 0.09:  # Some characters were written with another pen.
        by_shape[:character_count][rng.random(character_count) < 0.35] = rng.uniform(0.18, 0.7)
    darkness = by_shape.repeat([len(points) for points in shapes])
    if is_photo:  # A ballpoint fades and darkens along a stroke.
        ripple = np.sin(np.concatenate(shapes) @ rng.normal(0, 5, (2, 3))).mean(axis=1)
        darkness *= 1 - rng.uniform(0.05, 0.75) * (ripple + 1) / 2
    return darkness


@cache
def disc_offsets(diameter: int) -> Array:
    """Return the (x, y) of each pixel of a disc, from its centre."""
    pixels = np.argwhere(np.ones((diameter, diameter))) - (diameter - 1) / 2
    return np.floor(pixels[np.hypot(*pixels.T) <= diameter / 2]).astype(np.intp)


def stamp(canvas: Array, points: Array, diameter: float, darkness: Array) -> None:
    """Draw a disc on the canvas at each point, with that point's darkness."""
    disc, at = disc_offsets(max(round(diameter), 2)), np.rint(points).astype(np.intp)
    x = (at[:, :1] + disc[:, 0]).clip(0, canvas.shape[1] - 1)
    y = (at[:, 1:] + disc[:, 1]).clip(0, len(canvas) - 1)
    canvas.ravel()[y * canvas.shape[1] + x] = (255 * darkness).astype(np.uint8)[:, np.newaxis]
