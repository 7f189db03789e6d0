"""Removing what came with the paper: borders, frames, rules, dirt and show-through.

The mask network decides what is writing. This module shows it the ink at the size that it knows,
and erases the rest.
"""

from math import prod
from typing import NamedTuple

import numpy as np
from PIL import Image

from nn.engine.arrays import Array
from nn.reading.components import Component, pen_width, text_height
from nn.reading.ink import Ink
from nn.reading.mask_network import TEXT_HEIGHT, writing_probabilities

# A component that passes one of these limits is more likely a rule or a grid than a character.
MAX_HEIGHT_IN_PENS, MAX_ASPECT, MAX_STROKE_LENGTH = 60, 5, 4
# These are mean probabilities of being writing, for a character beside other writing, for a piece
# that was cut out of something larger, and for a large component that is kept whole.
KEEP_CHARACTER_ABOVE, KEEP_PIECE_ABOVE, KEEP_LARGE_ABOVE = 0.3, 0.82, 0.9

# These are in the pixels that the mask network is given.
MIN_MASK_HEIGHT, MAX_MASK_PIXELS = 40, 400_000
MAX_CHARACTER_SIZE = 1.5 * TEXT_HEIGHT

# These are fractions of the picture's height that the writing takes up.
MIN_TIGHT_CROP, MAX_PAGE_TEXT = 0.9, 0.2


class Writing(NamedTuple):
    """The ink that is left to be read."""

    ink: Ink
    components: list[Component]
    certainty: float = 1  # that nothing was wrongly erased or kept


def remove_stationery(ink: Ink, components: list[Component]) -> Writing:
    """Return the writing. If that is all of the ink, it holds the same components."""
    outlines = find_outlines(components)
    if ink.is_drawing and not outlines:
        return Writing(ink, components)
    scale = mask_scale(ink, components, outlines)
    mask = find_writing(ink, scale)
    if not outlines and is_tight_crop(ink, components, mask):
        return Writing(ink, components)
    writing = apply_mask(ink, components, mask, MAX_CHARACTER_SIZE / scale)
    return writing._replace(components=without_border_clutter(ink, writing.components))


def apply_mask(ink: Ink, components: list[Component], mask: Array, max_size: float) -> Writing:
    """Keep or erase each component of up to `max_size` whole, and cut the larger ones up.

    A larger one may be a rule that writing touches. Its pieces are judged afterwards.
    """
    probabilities = [mean_probability(each, mask) for each in components]
    keep_character_above = KEEP_CHARACTER_ABOVE if max(probabilities) > 0.5 else 0.5
    is_writing, kept, chances = mask > 127, [], []  # `chances` are of each decision being right.
    for each, p in zip(components, probabilities, strict=True):
        is_small = each.size < max_size
        is_kept = p > (keep_character_above if is_small else KEEP_LARGE_ABOVE)
        if is_small or is_kept:
            is_writing[each.region][each.ink > 0] = is_kept
            chances += [p if is_kept else 1 - p] if each.is_legible else []
        if is_kept:
            kept.append(each)
            mask[each.region][each.ink > 0] = 255
    if len(kept) < len(components):
        ink = restore_contrast(ink._replace(strength=ink.strength * is_writing))
        pieces = {each: mean_probability(each, mask) for each in ink.components()}
        kept = [each for each, p in pieces.items() if p > KEEP_PIECE_ABOVE]
        chances += [p for each, p in pieces.items() if each.is_legible]
    # A component's pixels are more than one piece of evidence, so their odds count twice.
    return Writing(ink, kept, prod(p**2 / (p**2 + (1 - p) ** 2) for p in chances))


def mean_probability(component: Component, mask: Array) -> float:
    """Return the mean probability that the component's pixels are writing."""
    return float(mask[component.region][component.ink > 0].mean()) / 255


def is_tight_crop(ink: Ink, components: list[Component], mask: Array) -> bool:
    """Return whether a character fills a drawing's height, so that a 1 may look like a border."""
    return not ink.is_photo and any(
        each.height * ink.scale > MIN_TIGHT_CROP * ink.picture_size[1]
        and mean_probability(each, mask) > 0.5
        and each.stroke_length < MAX_STROKE_LENGTH
        for each in components
    )


def find_outlines(components: list[Component]) -> set[Component]:
    """Return the components that may be rules or frames: the very wide, and those around others."""
    boxes = [(c.left, c.right, c.top, c.bottom) for c in components if c.is_legible]
    left, right, top, bottom = np.reshape(boxes, (-1, 4)).T
    return {
        c
        for c in components
        if (c.is_legible and c.width > MAX_ASPECT * c.height)
        or np.any((c.left < left) & (right < c.right) & (c.top < bottom) & (top < c.bottom))
    }


def mask_scale(ink: Ink, components: list[Component], outlines: set[Component]) -> float:
    """Return the factor that shrinks the writing to about the network's TEXT_HEIGHT."""
    tallest = MAX_HEIGHT_IN_PENS * pen_width(components)
    characters = [
        c for c in components if c.is_legible and c.height < tallest and c not in outlines
    ]
    if characters:
        height = text_height(characters)
    else:  # If all the writing touches a grid, then the finer the grid, the smaller the writing.
        largest = max(components, key=lambda component: component.height)
        height = largest.height * min(MAX_STROKE_LENGTH / largest.stroke_length, 1)
    scale = max(TEXT_HEIGHT / height, MIN_MASK_HEIGHT * ink.scale / ink.picture_size[1])
    longest = MAX_MASK_PIXELS / MIN_MASK_HEIGHT  # Padding makes even a thread of a picture so tall.
    return min(
        scale, (MAX_MASK_PIXELS / ink.strength.size) ** 0.5, longest / max(ink.strength.shape), 1
    )


def find_writing(ink: Ink, scale: float) -> Array:
    """Return each pixel's probability of being writing, out of 255."""
    image = Image.fromarray(ink.strength)
    width, height = (max(round(side * scale), 1) for side in image.size)
    small = np.asarray(image.resize((width, height), Image.Resampling.BOX), np.float32) / 255
    # A drawing was cropped to its ink. Without its margins, a 1 would look like a border.
    margins = np.ceil(scale * ink.margins.round()).clip(0, TEXT_HEIGHT).astype(int)
    top, left = margins[:, 0]
    probabilities = writing_probabilities(np.pad(small * ink.contrast, margins))
    probabilities = probabilities[top : top + height, left : left + width]
    enlarged = Image.fromarray((255 * probabilities).astype(np.uint8))
    return np.array(enlarged.resize(image.size, Image.Resampling.BILINEAR))


def restore_contrast(ink: Ink) -> Ink:
    """Bring the ink back to full strength, since what was erased may have been darker."""
    peak = max(int(ink.strength.max()), ink.threshold)
    if peak == 255:
        return ink
    strength = (ink.strength * np.float32(255 / peak)).astype(np.uint8)
    return ink._replace(strength=strength, contrast=ink.contrast * peak / 255)


def without_border_clutter(ink: Ink, components: list[Component]) -> list[Component]:
    """Leave out what the edge of a page's photo cuts through, and the small print along it."""
    rows, columns = ink.strength.shape
    height = text_height(components) if components else rows
    if not ink.is_photo or height > MAX_PAGE_TEXT * rows:
        return components

    def is_at_edge(each: Component) -> bool:
        margin = min(each.left, each.top, columns - each.right, rows - each.bottom)
        return margin <= max(min(height - each.height, height / 2), each.stroke_width)

    return [each for each in components if not is_at_edge(each)]
