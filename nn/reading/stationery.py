"""Removing what came with the paper: borders, frames, rules, dirt and show-through.

The mask network decides what is writing. This module shows it the ink at the size that it knows,
and erases the rest.
"""

from collections import defaultdict
from collections.abc import Callable
from math import prod
from typing import NamedTuple, TypeVar

import numpy as np
from PIL import Image

from nn.engine.arrays import Array
from nn.pictures.decode import WORKING_PIXELS
from nn.reading.components import Component, pen_width, text_height
from nn.reading.ink import Ink
from nn.reading.mask_network import TEXT_HEIGHT, writing_probabilities

Key = TypeVar("Key")

# A component that passes one of these limits is more likely a rule or a grid than a character.
MAX_HEIGHT_IN_PENS, MAX_ASPECT, MAX_STROKE_LENGTH = 100, 5, 4
# A component is kept whole above this mean probability of being writing. A dot needs the least,
# since to lose a decimal point is worse than to keep a speck.
KEEP_DOT_ABOVE, KEEP_CHARACTER_ABOVE, KEEP_LARGE_ABOVE = 0.2, 0.3, 0.85

# These are in the pixels that the mask network is given.
MIN_MASK_HEIGHT, MAX_CHARACTER_SIZE = 40, 1.5 * TEXT_HEIGHT

MIN_TIGHT_CROP = 0.9  # This is the fraction of the picture's height that the writing takes up.


class Writing(NamedTuple):
    """The ink that is left to be read."""

    ink: Ink  # Its strength is only what no component holds, such as the palest strokes.
    components: list[Component]
    chances: dict[Component, float]  # that each mark was rightly kept or erased

    @property
    def certainty(self) -> float:
        """The probability that nothing was wrongly erased or kept."""
        # A component's pixels are more than one piece of evidence, so their odds count twice.
        return prod(p**2 / (p**2 + (1 - p) ** 2) for p in self.chances.values())

    def split(self, key: Callable[[Component], Key]) -> dict[Key, "Writing"]:
        """Return the writing in parts, with the marks that have the same key in one part."""
        parts: dict[Key, Writing] = defaultdict(lambda: Writing(self.ink, [], {}))
        for each in self.components:
            parts[key(each)].components.append(each)
        for each, chance in self.chances.items():
            parts[key(each)].chances[each] = chance
        return dict(parts)


def remove_stationery(ink: Ink, components: list[Component]) -> Writing:
    """Return the writing among the components."""
    outlines = find_outlines(components)
    if outlines or not ink.is_drawing:
        scale = mask_scale(ink, components, outlines)
        mask = find_writing(ink, scale)
        if outlines or not is_tight_crop(ink, components, mask):
            return apply_mask(ink, components, mask, MAX_CHARACTER_SIZE / scale)
    return Writing(erase(ink, components), components, {})


def apply_mask(ink: Ink, components: list[Component], mask: Array, max_size: float) -> Writing:
    """Keep or erase each component of up to `max_size` whole, and cut the larger ones up.

    A larger one may be a rule that writing touches. Its pieces are judged afterwards.
    """
    is_writing, pieces, kept = mask > 127, components, []
    chances: dict[Component, float] = {}
    for each in components:
        p, is_small = mean_probability(each, mask), each.size < max_size
        keep_small_above = KEEP_DOT_ABOVE if each.is_dot else KEEP_CHARACTER_ABOVE
        is_kept = p > (keep_small_above if is_small else KEEP_LARGE_ABOVE)
        if is_small or is_kept:
            is_writing[each.region][each.ink > 0] = is_kept
            chances |= {each: p if is_kept else 1 - p} if each.is_legible else {}
        if is_kept:
            kept.append(each)
            mask[each.region][each.ink > 0] = 255
    if len(kept) < len(components):
        ink = restore_contrast(ink._replace(strength=ink.strength * is_writing))
        pieces = ink.components()
        # A piece's pixels were chosen for having over one half, so only the excess is evidence.
        judged = {each: 2 * mean_probability(each, mask) - 1 for each in pieces}
        kept = [each for each, p in judged.items() if p > 0.5]
        chances |= {each: max(p, 1 - p) for each, p in judged.items() if each.is_legible}
    return Writing(erase(ink, pieces), kept, chances)


def erase(ink: Ink, components: list[Component]) -> Ink:
    """Return the ink without these components."""
    rest = ink.strength.copy()
    for component in components:
        rest[component.region] *= component.ink == 0
    return ink._replace(strength=rest)


def mean_probability(component: Component, mask: Array) -> float:
    """Return the mean probability that the component's pixels are writing."""
    return float(mask[component.region][component.ink > 0].mean()) / 255


def is_tight_crop(ink: Ink, components: list[Component], mask: Array) -> bool:
    """Return whether a character fills a drawing's height, so that a 1 may look like a border."""
    return not ink.is_photo and any(
        each.height * ink.scale > MIN_TIGHT_CROP * ink.picture_size[1]
        and mean_probability(each, mask) > KEEP_CHARACTER_ABOVE
        and each.stroke_length < MAX_STROKE_LENGTH
        for each in components
    )


def find_outlines(components: list[Component]) -> set[Component]:
    """Return the components that may be rules or frames: the very wide, and those around others."""
    boxes = [(c.left, c.right, c.top, c.bottom) for c in components if c.is_legible]
    left, right, top, bottom = np.reshape(boxes, (-1, 4)).T

    def is_frame(c: Component) -> bool:
        is_inside = (c.left < left) & (right < c.right) & (c.top < bottom) & (top < c.bottom)
        return bool((bottom - top) @ is_inside > c.height / 4)  # Less may be its own loose stroke.

    return {
        c for c in components if c.is_legible and c.width > MAX_ASPECT * c.height or is_frame(c)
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
    # Padding makes even a thread of a picture as tall as MIN_MASK_HEIGHT.
    return min(scale, WORKING_PIXELS / MIN_MASK_HEIGHT / max(ink.strength.shape), 1)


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
