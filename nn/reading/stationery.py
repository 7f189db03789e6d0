"""Removing what came with the paper: dark edges, frames, boxes, grids and ruled lines.

Within a line of text, the line network can ignore such things. They are removed here because
they would hide where the lines are. Each step takes the ink and its components, and returns both.
"""

import numpy as np
from PIL import Image, ImageFilter
from scipy import ndimage

from nn.engine.arrays import Array
from nn.reading.components import MAX_DOT_SIZE, Component, find_components, pen_width, text_height
from nn.reading.ink import Ink

Cleaned = tuple[Ink, list[Component]]

# These lengths are in text heights.
MIN_RULE_LENGTH = 3  # No character has a straight stroke this long.
MIN_BOX_SIDE = 1.15  # A box is at least this much larger than what is written in it.
MIN_PAGE_HEIGHT = 5  # So tall a picture is no tight crop, so its writing keeps off the border.
SMALL_PRINT_HEIGHT = 2 / 3
MIN_FRAMED_HEIGHT = 0.5  # An outline that holds nothing taller is a doodle, such as a face.

# A dark edge's length and thickness are fractions of the picture's sides.
MIN_EDGE_LENGTH, MAX_EDGE_THICKNESS = 0.97, 0.1

MAX_FRAMES = 100  # Only this many of the largest components are tested for being frames.
BOX_SIZE_TOLERANCE = 0.1  # The boxes of one form differ in size by less than this fraction.
MIN_FRAMED_STRENGTH = 1 / 3  # of the frame's own. Anything paler inside a frame is paper.

MIN_RULE_SLENDERNESS = 20  # A rule is at least this many pen widths long.
RULE_WOBBLE = 1 / 9  # A rule may stray by this much of its length, as in a photo taken askew.
RULE_EXTENSION = 1.6  # A rule is followed for this many lengths, out to its bent ends.
RULE_FADING = 24  # A rule is followed until it is this far below the ink's threshold.
RULE_FRINGE = 5  # pixels across a rule's soft edges
CROSSING_WEIGHT = 1.5  # Where there is this many times a rule's ink, a stroke lies on the rule.


def remove_stationery(ink: Ink, components: list[Component]) -> Cleaned:
    """Return the ink for the line network, which may keep underlines, and the writing in it."""
    for step in (remove_dark_edges, remove_frames, remove_ruling, remove_border_clutter):
        if components:
            ink, components = step(ink, components)
    return ink, components


def erase(unwanted: list[Component], ink: Ink, components: list[Component]) -> Cleaned:
    """Erase some of the components, along with their soft edges."""
    strength = ink.strength.copy() if unwanted else ink.strength
    for component in unwanted:
        strength[component.region][ndimage.maximum_filter(component.ink, 3) > 0] = 0
    return ink._replace(strength=strength), [each for each in components if each not in unwanted]


def remove_dark_edges(ink: Ink, components: list[Component]) -> Cleaned:
    """Remove the thin bands that a scanner leaves from one side of the picture to the other."""

    def is_edge(component: Component) -> bool:
        shorter, longer = sorted(np.divide(ink.box(component)[2:], ink.picture_size))
        goes_round_a_corner = shorter > MIN_EDGE_LENGTH and is_hollow(component)
        return goes_round_a_corner or (longer > MIN_EDGE_LENGTH and shorter < MAX_EDGE_THICKNESS)

    edges = list(filter(is_edge, components))
    heights = [each.height for each in components if each not in edges and each.is_legible]
    # In a tight crop, a 1 also runs from one side to the other.
    tallest = max(heights, default=np.inf) * ink.scale
    is_tight_crop = tallest > (1 - MAX_EDGE_THICKNESS) * ink.picture_size[1]
    return erase([] if is_tight_crop else edges, ink, components)


def remove_frames(ink: Ink, components: list[Component]) -> Cleaned:
    """Remove the boxes, rings and grids that surround writing."""
    largest = sorted(components, key=lambda component: -component.ink.size)[:MAX_FRAMES]
    frames = {frame: inside for frame in largest if (inside := enclosed_by(frame, components))}
    if not frames:
        return ink, components
    height = text_height([each for inside in frames.values() for each in inside])
    if height < MIN_FRAMED_HEIGHT * text_height([c for c in components if c not in frames]):
        return ink, components

    def has_a_frames_size(component: Component) -> bool:  # This also finds a form's empty boxes.
        shape = component.ink.shape
        return any(np.allclose(shape, frame.ink.shape, BOX_SIZE_TOLERANCE) for frame in frames)

    outlines = [each for each in largest if has_a_frames_size(each) and is_hollow(each)]
    ink, components = erase(outlines, ink, components)

    # A frame that is not hollow is a grid, or a box that a digit touches. Only its sides can go.
    if not (grids := [frame for frame in frames if frame in components]):
        return ink, components
    is_in_grid = np.zeros(ink.strength.shape, bool)
    for grid in grids:
        is_in_grid[grid.region] = True
    cleared = remove_rules(ink.strength, ink.threshold, MIN_BOX_SIDE * height, vertical=True)
    ink = ink._replace(strength=np.where(is_in_grid, cleared, ink.strength))
    return ink, ink.components()


def enclosed_by(frame: Component, components: list[Component]) -> list[Component]:
    """Return the writing that has the frame's ink to its left and right, above it and below it."""

    def is_enclosed(inner: Component) -> bool:
        if not (frame.left < inner.left and inner.right < frame.right):
            return False
        if not (frame.top < inner.top and inner.bottom < frame.bottom and inner.is_legible):
            return False
        x, y = int(inner.x) - frame.left, int(inner.y) - frame.top
        sides = frame.ink[y, :x], frame.ink[y, x:], frame.ink[:y, x], frame.ink[y:, x]
        return (
            inner.height > MAX_DOT_SIZE * frame.stroke_width
            and inner.peak > MIN_FRAMED_STRENGTH * frame.peak
            and all(map(np.any, sides))
        )

    return list(filter(is_enclosed, components))


def is_hollow(component: Component) -> bool:
    """Return whether the middle of the component's box is empty."""
    height, width = component.height, component.width
    top, left = height // 4, width // 4
    return not component.ink[top : height - top, left : width - left].any()


def remove_ruling(ink: Ink, components: list[Component]) -> Cleaned:
    """Remove the lines of ruled or squared paper."""
    rows, columns = ink.strength.shape
    long = max(columns / 3, MIN_RULE_SLENDERNESS * pen_width(components))
    # On a page, the rules may be too faint to have become components.
    has_wide_component = any(each.width >= max(columns / 2, long) for each in components)
    if not (has_wide_component or is_page(ink, components)):
        return ink, components

    # Rules join the lines of text together, so the text's height shows only once the longest
    # rules are gone. Vertical lines stay in a drawing, where they are the stems of digits.
    rest = remove_rules(ink.strength, ink.threshold, long, vertical=ink.is_photo)
    if rest is ink.strength:
        return ink, components
    legible = [each for each in find_components(rest, ink.threshold) if each.is_legible]
    length = MIN_RULE_LENGTH * text_height(legible) if legible else long
    rest = remove_rules(ink.strength, ink.threshold, length, vertical=ink.is_photo)
    # In a picture of one line, the line network reads better with the underline left in.
    cleaned = ink._replace(strength=rest) if rows > length else ink
    return cleaned, find_components(rest, ink.threshold)


def remove_border_clutter(ink: Ink, components: list[Component]) -> Cleaned:
    """Remove what the border of a page's photo cuts through, and the small print along it."""
    if not is_page(ink, components):
        return ink, components
    (rows, columns), height = ink.strength.shape, text_height(components)

    def is_at_border(each: Component) -> bool:
        margin = min(each.left, each.top, columns - each.right, rows - each.bottom)
        return margin <= (height / 2 if each.height < SMALL_PRINT_HEIGHT * height else RULE_FRINGE)

    return erase(list(filter(is_at_border, components)), ink, components)


def is_page(ink: Ink, components: list[Component]) -> bool:
    """Return whether the picture is a photo of a page, rather than a drawing or a tight crop."""
    return ink.is_photo and text_height(components) < len(ink.strength) / MIN_PAGE_HEIGHT


def remove_rules(strength: Array, threshold: int, length: float, vertical: bool) -> Array:
    """Erase the straight lines of at least this length, but keep the strokes that cross them.

    Horizontal lines are always erased. If there are no lines, `strength` itself is returned.
    """
    faint = threshold - RULE_FADING
    rules, is_bare_rule = np.zeros_like(strength), np.zeros(strength.shape, bool)
    for axis in (0, 1) if vertical else (1,):
        # Long lines show roughly where the rules are, and short ones show it exactly.
        centres = line_centres(strength, length, axis)
        if centres.max() <= faint:
            continue
        long_lines = grow_lines(centres, length, axis)
        found = np.minimum(long_lines, line_strength(strength, length / 5, axis))
        # Blurring across a rule adds up its ink, which is heavier where a stroke lies on it.
        blur = ImageFilter.BoxBlur((RULE_FRINGE - 1, 0) if axis == 0 else (0, RULE_FRINGE - 1))
        weight = np.asarray(Image.fromarray(strength).filter(blur))
        excess = (weight - np.float32(threshold / 2)) / CROSSING_WEIGHT
        is_bare_rule |= (found > faint) & (excess < line_strength(weight, length, axis))
        rules = np.maximum(rules, found)
    if not is_bare_rule.any():
        return strength

    # A scrap that is left on a rule is writing only if it is twice as strong as the rule in places.
    rest = strength * ~is_bare_rule
    labels, count = ndimage.label(rest > faint)
    is_stronger = rest // 2 > np.minimum(rules, 127) + threshold // 2
    is_writing = np.bincount(labels[is_stronger], minlength=count + 1) > RULE_FRINGE
    return rest * (is_writing[labels] | (rules <= faint))


def line_strength(strength: Array, length: float, axis: int) -> Array:
    """Return the strength of the straight line along `axis` that passes near each pixel.

    This is a morphological opening: an erosion by a long, thin window, and then a dilation.
    """
    return grow_lines(line_centres(strength, length, axis), length, axis)


def line_centres(strength: Array, length: float, axis: int) -> Array:
    """Erode the ink to the centres of its lines. It is thickened first, so a line may wobble."""
    thickened = dilate_along(strength, max(RULE_WOBBLE * length, RULE_FRINGE), 1 - axis)
    return ndimage.minimum_filter1d(thickened, int(max(length, 15)) | 1, axis, mode="constant")


def grow_lines(centres: Array, length: float, axis: int) -> Array:
    """Dilate the centres of lines back to the lines' full length and width."""
    lengthened = dilate_along(centres, RULE_EXTENSION * length, axis)
    return dilate_along(lengthened, max(RULE_WOBBLE * length, RULE_FRINGE) - 3, 1 - axis)


def dilate_along(strength: Array, size: float, axis: int) -> Array:
    """Give each pixel the strongest value in a window of about `size` along one axis."""
    return ndimage.maximum_filter1d(strength, int(size) | 1, axis, mode="constant")
